//! How obstacles and teleporters wander, and which bots a teleporter takes.

use super::Cycle;
use super::random::{Dice, Purpose};
use crate::math::{Axis, Rect};
use crate::scenario::{Obstacle, Scenery, Teleporter};
use crate::state::{BotId, Identity, Motion};

/// The obstacles of a world, as the rules search them.
pub(crate) trait Obstacles {
    /// The obstacles that may touch a rectangle, each with its place in the list, in the order of the list. It must
    /// yield all that do touch it, and may yield others.
    fn near(&self, area: Rect) -> impl Iterator<Item = (usize, &Obstacle)>;

    /// Whether any obstacle touches a rectangle.
    fn any_meets(&self, area: Rect) -> bool {
        self.near(area).any(|(_, obstacle)| obstacle.rect.meets(&area))
    }
}

impl Obstacles for [Obstacle] {
    fn near(&self, _: Rect) -> impl Iterator<Item = (usize, &Obstacle)> {
        self.iter().enumerate()
    }
}

impl Scenery {
    pub fn wander(&mut self, cycle: &Cycle) {
        let mut dice = cycle.chance.dice(BotId::NONE, Purpose::Scenery);
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.wander(cycle, &mut dice));
        self.teleporters.iter_mut().for_each(|teleporter| teleporter.wander(cycle, &mut dice));
    }

    /// The area that obstacles take from the light. Overlaps and parts outside the field count too.
    pub fn covered_area(&self) -> f64 {
        self.obstacles.iter().map(|obstacle| obstacle.rect.size()).map(|size| size.x * size.y).sum()
    }
}

impl Obstacle {
    /// Velocity for each unit of `drift_rate`.
    const NUDGE: f64 = 0.01;

    fn wander(&mut self, cycle: &Cycle, dice: &mut Dice) {
        let rules = &cycle.settings.obstacles;
        let rate = rules.drift_rate as i32;
        for (axis, drifts) in [(Axis::X, rules.drift_x), (Axis::Y, rules.drift_y)] {
            if drifts {
                self.velocity[axis] += Self::NUDGE * f64::from(dice.between(-rate, rate)) * dice.uniform();
            }
        }
        if rules.drift_x || rules.drift_y {
            self.velocity = self.velocity.shortened(cycle.settings.physics.max_velocity);
        }
        for axis in Axis::BOTH {
            self.rect.shift(axis, self.velocity[axis]);
            if self.rect.max[axis] < 0.0 {
                self.rect.shift(axis, -self.rect.max[axis]);
                self.velocity[axis] = Self::NUDGE * f64::from(rate);
            } else if self.rect.min[axis] > cycle.field[axis] {
                self.rect.shift(axis, cycle.field[axis] - self.rect.min[axis]);
                self.velocity[axis] = -Self::NUDGE * f64::from(rate);
            }
        }
    }
}

impl Teleporter {
    pub fn swallows(&self, bot: Identity, motion: Motion) -> bool {
        let takes = match (bot.is_corpse(), bot.is_plant()) {
            (true, _) => self.takes_corpses,
            (false, true) => self.takes_plants,
            (false, false) => self.takes_animals,
        };
        let reach = self.mouth_radius() + motion.radius;
        takes && (motion.position - self.mouth).length_squared() < reach * reach
    }

    fn wander(&mut self, cycle: &Cycle, dice: &mut Dice) {
        let limit = cycle.settings.physics.max_velocity;
        for (axis, drifts) in Axis::BOTH.into_iter().zip(self.drifts) {
            if drifts {
                self.velocity[axis] += dice.uniform() - 0.5;
            }
        }
        self.velocity = self.velocity.shortened(limit / 4.0);
        Axis::BOTH.into_iter().for_each(|axis| self.rect.shift(axis, self.velocity[axis]));
        self.mouth = Self::mouth_of(&self.rect);
        for axis in Axis::BOTH {
            let (side, size) = (cycle.field[axis], self.rect.size()[axis]);
            let (inwards, overhang) = if self.rect.min[axis] < 0.0 {
                (1.0, -self.rect.min[axis])
            } else if self.rect.max[axis] > side {
                (-1.0, self.rect.max[axis] - side)
            } else {
                continue;
            };
            if overhang > size {
                self.rect.shift(axis, inwards * overhang);
            }
            if cycle.settings.field.wraps(axis) {
                self.rect.shift(axis, inwards * (side - size));
            } else {
                self.velocity[axis] = inwards * limit / 10.0;
            }
        }
    }
}
