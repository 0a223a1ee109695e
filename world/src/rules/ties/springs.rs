//! What a tie does by itself: it breaks, hardens, pulls like a spring, and holds an angle.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use darwinjit_compiler::Cell;
use smallvec::SmallVec;

use crate::cells::Cells;
use crate::math::{Vec2, limit, sign, wrap_angle};
use crate::state::{BotId, Forces, Heading, Identity, MOST_TIES, Motion, TieKind, Ties};

const BREAKING_GAP: f64 = 1000.0;
/// The age at which a birth tie breaks.
const WEANING: u8 = 99;
/// The age at which a soft tie hardens, and the stiffness that it then has.
const HARDENING: u8 = 19;
pub(crate) const HARD_STIFFNESS: u8 = 20;
/// A tie that is within these of its length and its angle does nothing.
const LENGTH_SLACK: f64 = 20.0;
const ANGLE_SLACK: f64 = 5.0 * PI / 180.0;
const MOST_TORQUE: f64 = 100.0;

/// What a bot needs to know of the other end of a tie.
pub(crate) struct FarEnd {
    offset: Vec2,
    velocity: Vec2,
    radius: f64,
    /// The impulse that the partner gets from holding its own angle. This bot gets the opposite.
    torque: Vec2,
}

impl FarEnd {
    /// The end that the bot with this id and position is tied to. The other arguments are the partner's.
    #[inline]
    pub fn of(
        (id, position): (BotId, Vec2),
        partner: Identity,
        motion: &Motion,
        heading: &Heading,
        ties: &Ties,
    ) -> Self {
        let can_turn = ties.multibot && partner.is_active();
        let lock = if can_turn { ties.place_of(id).and_then(|place| ties.ends[place].lock) } else { None };
        let torque =
            lock.map_or(Vec2::ZERO, |lock| torque(position - motion.position, heading.angle, lock).1);
        Self { offset: motion.position - position, velocity: motion.velocity, radius: motion.radius, torque }
    }
}

/// By how much the angle of a tie is off beyond the slack, and the impulse that this gives the bot that holds it.
#[inline]
fn torque(offset: Vec2, heading: f64, lock: f64) -> (f64, Vec2) {
    let error = wrap_angle(offset.angle() - heading - lock);
    if error.abs() <= ANGLE_SLACK {
        return (0.0, Vec2::ZERO);
    }
    let error = error - ANGLE_SLACK * sign(error);
    (error, (offset.right() * (-0.01 * error)).limited(MOST_TORQUE))
}

/// Ages a bot's ties and applies their forces, given the far end of each. Returns the partners whose ties break, which
/// the bot is then to [untie](super::untie). Both ends of a tie come to the same verdict on it.
#[inline]
pub(crate) fn pull(
    bot: Identity,
    motion: &Motion,
    heading: &mut Heading,
    forces: &mut Forces,
    ties: &mut Ties,
    far_ends: &[FarEnd],
    cells: &mut impl Cells,
) -> SmallVec<[BotId; MOST_TIES]> {
    let (mut broken, mut total_error, mut last_locked) = (SmallVec::new(), 0.0, None);
    for (place, (tie, far)) in ties.ends.iter_mut().zip(far_ends).enumerate() {
        let length = far.offset.length();
        tie.age = tie.age.saturating_add(u8::from(tie.kind != TieKind::Hard));
        let is_weaned = tie.kind == TieKind::Birth && tie.age == WEANING;
        if is_weaned || length - (motion.radius + far.radius) > BREAKING_GAP {
            broken.push(tie.partner);
            continue;
        }
        if tie.kind == TieKind::Soft && tie.age == HARDENING {
            (tie.kind, tie.rest_length, tie.stiffness) = (TieKind::Hard, length, HARD_STIFFNESS);
            tie.lock = tie.made.then(|| wrap_angle(far.offset.angle() - heading.angle));
            ties.multibot = true;
            cells.set(Cell::MULTI, 1);
        }
        let compression = tie.rest_length - length;
        if compression.abs() > LENGTH_SLACK && length > 0.0 {
            let away = far.offset * (-1.0 / length);
            let spring = 0.0025 * (compression - LENGTH_SLACK * sign(compression));
            let damping = 0.005 * (motion.velocity - far.velocity).dot(away);
            forces.impulse += away * (f64::from(tie.stiffness) * (spring - damping));
        }
        forces.impulse -= far.torque;
        if let Some(lock) = tie.lock.filter(|_| bot.is_active()) {
            let (error, impulse) = torque(far.offset, heading.angle, lock);
            forces.impulse += impulse;
            (total_error, last_locked) = (total_error + error, Some(place));
        }
    }
    // Angles that are off by more than a whole turn in all cannot be held, so the last of them gives way.
    if let Some(place) = last_locked.filter(|_| total_error.abs() > TAU) {
        ties.ends[place].lock = Some(wrap_angle(far_ends[place].offset.angle() - heading.angle));
    } else if total_error != 0.0 {
        heading.spin = limit(total_error, FRAC_PI_4);
    }
    broken
}
