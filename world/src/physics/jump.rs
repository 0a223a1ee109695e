//! Jumps across a wrapped edge or through a teleporter.

use crate::bot::Bot;
use crate::cycle::Cycle;
use crate::math::{Vec2, round, sign};
use crate::parallel::{Sharded, Slot};
use crate::random::Purpose;
use crate::scenery::Teleporter;

/// The most bots that one jump carries.
const LARGEST_ORGANISM: usize = 50;

/// The shift that takes the nearest member to the target. `margin` is by how much its radius is the smaller.
fn shift(nearest: Vec2, target: Vec2, margin: f64) -> Vec2 {
    (target - nearest).map(|way| way + sign(way) * (margin - 1.0))
}

fn land(bot: &mut Bot, shift: Vec2) {
    bot.position += shift;
    bot.origin = bot.position;
    bot.lose_footprint();
}

/// What jumps: a bot alone, or a multibot with all that hangs on it.
pub(crate) trait Traveller {
    /// The bot that sets the jump off.
    fn bot(&mut self) -> &mut Bot;
    fn jump(&mut self, target: Vec2);
}

impl Traveller for Bot {
    fn bot(&mut self) -> &mut Bot {
        self
    }

    fn jump(&mut self, target: Vec2) {
        land(self, shift(self.position, target, 0.0));
    }
}

pub(crate) struct Organism<'a> {
    pub bots: &'a mut Sharded<Bot>,
    pub leader: Slot,
}

impl Traveller for Organism<'_> {
    fn bot(&mut self) -> &mut Bot {
        &mut self.bots[self.leader]
    }

    fn jump(&mut self, target: Vec2) {
        jump_together(self.bots, self.leader, target);
    }
}

fn jump_together(bots: &mut Sharded<Bot>, leader: Slot, target: Vec2) {
    let mut members = vec![leader];
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        next += 1;
        for tie in bots[member].ties.iter().filter(|_| bots[member].multibot) {
            if members.len() < LARGEST_ORGANISM && !members.contains(&tie.partner) {
                members.push(tie.partner);
            }
        }
    }
    let distance = |&slot: &Slot| (bots[slot].position - target).length_squared();
    let nearest =
        &bots[members.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(leader)];
    let shift = shift(nearest.position, target, bots[leader].radius - nearest.radius);
    members.into_iter().for_each(|member| land(&mut bots[member], shift));
}

/// Sends a bot through each teleporter that swallows it.
pub(crate) fn teleport(traveller: &mut impl Traveller, teleporters: &[Teleporter], cycle: &Cycle) {
    let mut dice = None;
    for teleporter in teleporters {
        let bot = traveller.bot();
        if teleporter.swallows(bot) {
            let dice = dice.get_or_insert_with(|| cycle.chance.dice(bot.id, Purpose::Teleport));
            let x = round(dice.uniform() * cycle.field.x);
            traveller.jump(Vec2::new(x, round(dice.uniform() * cycle.field.y)));
        }
    }
}
