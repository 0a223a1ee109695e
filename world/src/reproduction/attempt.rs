//! The tests that an attempt to reproduce must pass.

use super::Request;
use crate::bot::{Bot, Size};
use crate::cycle::Cycle;
use crate::math::{Axis, Rect, Vec2, round};
use crate::physics::MARGIN;
use crate::plants::Climate;
use crate::random::Purpose;
use crate::scenario::settings::Physics;
use crate::scenery::Obstacle;

const LEAST_BODY: f64 = 5.0;
/// Above this share of the cap, a plant's attempt goes ahead with this chance.
const CROWDED: f64 = 0.9;
const LOTTERY: f64 = 1.0 / 11.0;
/// A parent that offers fewer percent is stingy.
const GENEROUS: u8 = 3;

/// The tests that concern the parent alone. They may doom a stingy one.
#[inline]
pub(crate) fn may_try(parent: &mut Bot, request: Request, cycle: &Cycle, climate: &Climate) -> bool {
    let settings = cycle.settings;
    let allowed = if parent.is_plant() {
        let crowded = climate.stock as f64 > CROWDED * settings.plants.max_population as f64;
        !climate.is_overgrown(settings)
            && (!crowded || cycle.chance.once(parent.id, Purpose::PlantLottery) < LOTTERY)
    } else {
        request.sexual || settings.rules.asexual_reproduction
    };
    if !allowed || parent.body < LEAST_BODY {
        return false;
    }
    parent.doomed |= settings.rules.kill_stingy_parents && request.percent < GENEROUS;
    request.percent > 0 && parent.energy > 0.0
}

/// Where a child would be born.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Birthplace {
    pub centre: Vec2,
    pub child_radius: f64,
    /// The centre in whole numbers, and the parent's radius: the square that must be free.
    pub tested: Vec2,
    pub room: f64,
}

impl Birthplace {
    pub fn of(parent: &Bot, request: Request, physics: &Physics) -> Self {
        let radius = |share: f64| Size::of(share * parent.body).radius(share * parent.chloroplasts, physics);
        let child_radius = radius(request.share());
        let centre = parent.position + parent.forward * round(child_radius + radius(1.0 - request.share()));
        Self { centre, child_radius, tested: centre.map(round), room: parent.radius }
    }

    #[inline]
    pub fn is_blocked_by(&self, centre: Vec2, radius: f64) -> bool {
        let (offset, reach) = (centre - self.tested, self.room + radius);
        offset.x.abs() < reach && offset.y.abs() < reach
    }

    pub fn is_walled_off(&self, parent: &Bot, obstacles: &[Obstacle], cycle: &Cycle) -> bool {
        let (margin, way) = (self.room + MARGIN, Rect::spanning(parent.position.map(round), self.tested));
        let near_wall = |axis: Axis| {
            !cycle.settings.field.wraps(axis)
                && (self.tested[axis] < margin || self.tested[axis] > cycle.field[axis] - margin)
        };
        Axis::BOTH.into_iter().any(near_wall) || obstacles.iter().any(|obstacle| obstacle.rect.meets(&way))
    }
}
