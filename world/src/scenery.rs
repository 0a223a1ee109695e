//! Obstacles and teleporters, and how they wander.

use serde::{Deserialize, Serialize};

use crate::bot::{Bot, BotId};
use crate::cycle::Cycle;
use crate::math::{Axis, Rect, Vec2};
use crate::random::{Dice, Purpose};
use crate::record::are_tame;
use crate::scenario::TeleporterKeys;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scenery {
    pub obstacles: Vec<Obstacle>,
    pub teleporters: Vec<Teleporter>,
}

impl Scenery {
    pub fn wander(&mut self, cycle: &Cycle) {
        let mut dice = cycle.chance.dice(BotId::NONE, Purpose::Scenery);
        self.obstacles.iter_mut().for_each(|obstacle| obstacle.wander(cycle, &mut dice));
        self.teleporters.iter_mut().for_each(|teleporter| teleporter.wander(cycle, &mut dice));
    }

    pub fn is_sound(&self) -> bool {
        let obstacles = self.obstacles.iter().flat_map(|it| [it.rect.min, it.rect.max, it.velocity]);
        let teleporters =
            self.teleporters.iter().flat_map(|it| [it.rect.min, it.rect.max, it.velocity, it.mouth]);
        are_tame(obstacles.chain(teleporters).flat_map(|vector| [vector.x, vector.y]))
    }

    /// The area that obstacles take from the light. Overlaps and parts outside the field count too.
    pub fn covered_area(&self) -> f64 {
        self.obstacles.iter().map(|obstacle| obstacle.rect.size()).map(|size| size.x * size.y).sum()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    pub rect: Rect,
    pub velocity: Vec2,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Teleporter {
    pub rect: Rect,
    velocity: Vec2,
    /// The centre of the disc that swallows bots. It follows the box's corrections a cycle late.
    pub mouth: Vec2,
    drifts: [bool; 2],
    takes_plants: bool,
    takes_animals: bool,
    takes_corpses: bool,
}

impl Teleporter {
    pub fn new(rect: Rect, keys: TeleporterKeys) -> Self {
        Self {
            rect,
            velocity: Vec2::ZERO,
            mouth: Self::mouth_of(&rect),
            drifts: [keys.drift_x, keys.drift_y],
            takes_plants: keys.plants,
            takes_animals: keys.animals,
            takes_corpses: keys.animals && keys.corpses,
        }
    }

    fn mouth_of(rect: &Rect) -> Vec2 {
        rect.min + Vec2::new(0.5 * rect.size().x, 0.3 * rect.size().y)
    }

    pub fn mouth_radius(&self) -> f64 {
        self.rect.size().x / 2.0
    }

    pub fn swallows(&self, bot: &Bot) -> bool {
        let takes = match (bot.is_corpse(), bot.is_plant()) {
            (true, _) => self.takes_corpses,
            (false, true) => self.takes_plants,
            (false, false) => self.takes_animals,
        };
        let reach = self.mouth_radius() + bot.radius;
        takes && (bot.position - self.mouth).length_squared() < reach * reach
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
