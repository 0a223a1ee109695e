//! Jumps across a joined edge or through a teleporter. A multibot takes its organism along, and any other bot goes alone.

use crate::math::{Vec2, round, sign};
use crate::rules::random::Dice;
use crate::state::Motion;

/// The most bots that one jump carries.
const LARGEST_ORGANISM: usize = 50;

/// The bots that jump with a leader, the leader first. `carried_by` lists the partners of a bot if it is a multibot, and
/// nothing otherwise.
pub(crate) fn organism<K: Copy + PartialEq, P: Iterator<Item = K>>(
    leader: K,
    carried_by: impl Fn(K) -> P,
) -> Vec<K> {
    let (mut members, mut next) = (vec![leader], 0);
    while let Some(&member) = members.get(next) {
        next += 1;
        for partner in carried_by(member) {
            if members.len() < LARGEST_ORGANISM && !members.contains(&partner) {
                members.push(partner);
            }
        }
    }
    members
}

/// How far all members move when their leader jumps to a target. The member that is nearest to the target lands there.
pub(crate) fn shift<'a>(leader: &'a Motion, members: impl Iterator<Item = &'a Motion>, target: Vec2) -> Vec2 {
    let distance = |member: &Motion| (member.position - target).length_squared();
    let nearest = members.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(leader);
    let margin = leader.radius - nearest.radius;
    (target - nearest.position).map(|way| way + sign(way) * (margin - 1.0))
}

/// A member after the jump. The jump does not count towards how far it has moved in this cycle.
pub(crate) fn land(motion: Motion, shift: Vec2) -> Motion {
    let position = motion.position + shift;
    Motion { position, origin: position, ..motion }
}

/// Where a teleporter sends a bot.
pub(crate) fn random_target(field: Vec2, dice: &mut Dice) -> Vec2 {
    let x = round(dice.uniform() * field.x);
    Vec2::new(x, round(dice.uniform() * field.y))
}
