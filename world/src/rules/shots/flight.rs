//! A shot on its way: edges, the bot that it meets, obstacles and age.

use crate::math::{Axis, Rect, Vec2, max};
use crate::rules::{Cycle, Obstacles};
use crate::state::{Identity, Life, Motion, Shot, ShotKind};

/// A shot cannot hit its owner's child up to this age.
const NEWBORN: u32 = 1;

/// How far from its position a bot can count as standing while shots fly. A search for the bots that a shot may meet
/// has to allow for this.
#[inline(always)]
pub(crate) fn stride(velocity: Vec2, displacement: Vec2) -> f32 {
    let start = displacement - velocity;
    (max(start.length_squared(), (start + displacement).length_squared()) as f32).sqrt()
}

impl Shot {
    /// Brings a shot that has left the field back in: across a joined edge, or by bouncing off a wall.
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

    /// When in the coming step, from 0 to 1, it meets a bot that it can hit. The bot is taken to move as it did in the
    /// last cycle. A shot hits the bot that it meets first, and of two at the same time the one with the lower id.
    #[inline]
    pub fn meets(&self, bot: &Identity, motion: &Motion, life: &Life) -> Option<f64> {
        let start = motion.position - motion.velocity + motion.displacement;
        let (offset, closing) = (self.position - start, self.velocity - motion.displacement);
        let clearance = offset.length_squared() - motion.radius * motion.radius;
        let (along, pace) = (closing.dot(offset), closing.length_squared());
        let discriminant = along * along - pace * clearance;
        if (clearance >= 0.0) & ((discriminant < 0.0) | (along > 0.0)) {
            return None;
        }
        // If the two do not move against each other this is not a number, and so lies in no range.
        let time = if clearance < 0.0 { 0.0 } else { (-along - discriminant.sqrt()) / pace };
        let owner = self.serial.owner;
        let is_spared = || bot.id == owner || (bot.parent == owner && life.age <= NEWBORN);
        ((0.0..=1.0).contains(&time) && !is_spared()).then_some(time)
    }

    /// The rest of a step in which it hit nothing. Returns whether it flies on.
    #[inline]
    pub fn advance(&mut self, obstacles: &(impl Obstacles + ?Sized), cycle: &Cycle) -> bool {
        let point = Rect::around(self.position, 0.0);
        if obstacles.any_meets(point) {
            if cycle.settings.obstacles.absorb_shots {
                return false;
            }
            self.bounce(point, obstacles);
        }
        self.previous = self.position;
        self.position += self.velocity;
        self.age += u32::from(self.decays(cycle));
        f64::from(self.age) <= self.range
    }

    /// Turns it back from each obstacle that it has entered.
    fn bounce(&mut self, point: Rect, obstacles: &(impl Obstacles + ?Sized)) {
        for (_, obstacle) in obstacles.near(point).filter(|(_, obstacle)| obstacle.rect.meets(&point)) {
            for axis in Axis::BOTH.into_iter().filter(|&axis| !obstacle.rect.spans(axis, self.previous[axis]))
            {
                self.velocity[axis] = -self.velocity[axis];
            }
        }
    }

    #[inline]
    fn decays(&self, cycle: &Cycle) -> bool {
        let rules = &cycle.settings.shots;
        (rules.energy_decay || !matches!(self.kind, ShotKind::Energy))
            && (rules.waste_decay || !matches!(self.kind, ShotKind::Waste))
    }
}
