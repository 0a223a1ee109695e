//! A shot on its way: edges, the bot that it meets, obstacles and age.

use super::{Kind, Shot};
use crate::bot::{Bot, BotId};
use crate::cycle::Cycle;
use crate::math::{Axis, Vec2, max};
use crate::parallel::Slot;
use crate::scenery::Obstacle;

/// Where a bot counts as standing when the coming step begins.
#[inline]
fn start_of(bot: &Bot) -> Vec2 {
    bot.position - bot.velocity + bot.drift
}

/// How far from its position a bot can count as standing during the coming step.
#[inline(always)]
pub(crate) fn stride(velocity: Vec2, drift: Vec2) -> f32 {
    let start = drift - velocity;
    (max(start.length_squared(), (start + drift).length_squared()) as f32).sqrt()
}

/// The bot that a shot meets first in the coming step, of those considered. At equal times it has the lowest id.
#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    pub victim: Slot,
    /// From 0 to 1.
    pub time: f64,
    id: BotId,
}

impl Meeting {
    pub const NONE: Self = Self { victim: Slot::NONE, time: f64::INFINITY, id: BotId::NONE };

    #[inline(always)]
    pub fn consider(&mut self, shot: &Shot, bot: &Bot) {
        if let Some(time) = shot.meets(bot).filter(|&time| (time, bot.id) < (self.time, self.id)) {
            *self = Self { victim: bot.slot, time, id: bot.id };
        }
    }
}

impl Shot {
    /// When in the coming step it meets a bot that it can hit.
    #[inline]
    pub fn meets(&self, bot: &Bot) -> Option<f64> {
        let (offset, closing) = (self.position - start_of(bot), self.velocity - bot.drift);
        let clearance = offset.length_squared() - bot.radius * bot.radius;
        let (along, pace) = (closing.dot(offset), closing.length_squared());
        let discriminant = along * along - pace * clearance;
        if (clearance >= 0.0) & ((discriminant < 0.0) | (along > 0.0)) {
            return None;
        }
        let time = if clearance < 0.0 { 0.0 } else { (-along - discriminant.sqrt()) / pace };
        // A time that is not real is not within the range.
        let met = (0.0..=1.0).contains(&time);
        (met && bot.exists()
            && bot.id != self.serial.owner
            && !(bot.age <= 1 && bot.parent == self.serial.owner))
            .then_some(time)
    }

    #[inline]
    pub fn meet_edges(&mut self, cycle: &Cycle) {
        for axis in Axis::BOTH {
            let (at, side) = (self.position[axis], cycle.field[axis]);
            if at < 0.0 || at > side {
                let inwards = if at < 0.0 { 1.0 } else { -1.0 };
                if cycle.settings.field.wraps(axis) {
                    self.position[axis] += inwards * side;
                } else {
                    self.position[axis] = if at < 0.0 { 0.0 } else { side };
                    self.velocity[axis] = inwards * self.velocity[axis].abs();
                }
            }
        }
    }

    /// The rest of a step in which it hit nothing. Tells whether it flies on.
    #[inline]
    pub fn advance(&mut self, obstacles: &[Obstacle], cycle: &Cycle) -> bool {
        for Obstacle { rect, .. } in obstacles.iter().filter(|obstacle| obstacle.rect.contains(self.position))
        {
            if cycle.settings.obstacles.absorb_shots {
                return false;
            }
            for axis in Axis::BOTH.into_iter().filter(|&axis| !rect.spans(axis, self.previous[axis])) {
                self.velocity[axis] = -self.velocity[axis];
            }
        }
        self.previous = self.position;
        self.position += self.velocity;
        self.age += u32::from(self.decays(cycle));
        f64::from(self.age) <= self.range
    }

    #[inline]
    pub(super) fn decays(&self, cycle: &Cycle) -> bool {
        let rules = &cycle.settings.shots;
        (rules.energy_decay || !matches!(self.kind, Kind::Energy))
            && (rules.waste_decay || !matches!(self.kind, Kind::Waste))
    }
}
