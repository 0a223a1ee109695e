//! The tests that an attempt to reproduce must pass.

use super::Request;
use crate::math::{Axis, Rect, Vec2, round};
use crate::rules::body::size;
use crate::rules::physics::edges::MARGIN;
use crate::rules::random::Purpose;
use crate::rules::{Cycle, Obstacles};
use crate::scenario::settings::Physics;
use crate::state::{Climate, Heading, Identity, Life, Motion, Reserves};

const LEAST_BODY: f64 = 5.0;
/// Once the stock of plants is above this share of its cap, a plant's attempt goes ahead only with the chance below.
const CROWDED: f64 = 0.9;
const LOTTERY: f64 = 1.0 / 11.0;
/// A parent that offers its child fewer percent than this is stingy.
const GENEROUS: u8 = 3;

/// The tests that concern the parent alone. They may doom a stingy one.
#[inline]
pub(crate) fn may_try(
    request: Request,
    parent: Identity,
    reserves: Reserves,
    life: &mut Life,
    climate: &Climate,
    cycle: &Cycle,
) -> bool {
    let settings = cycle.settings;
    let is_allowed = if parent.is_plant() {
        let is_crowded = climate.stock as f64 > CROWDED * settings.plants.max_population as f64;
        !climate.is_overgrown(settings)
            && (!is_crowded || cycle.chance.once(parent.id, Purpose::PlantLottery) < LOTTERY)
    } else {
        parent.is_alive() && (request.sexual || settings.rules.asexual_reproduction)
    };
    if !is_allowed || reserves.body < LEAST_BODY {
        return false;
    }
    life.doomed |= settings.rules.kill_stingy_parents && request.percent < GENEROUS;
    request.percent > 0 && reserves.energy > 0.0
}

/// Where a child would be born: just ahead of its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Birthplace {
    pub centre: Vec2,
    pub child_radius: f64,
    /// The square that must be free has this centre, which is in whole numbers.
    pub tested: Vec2,
    /// Half the side of that square, which is the parent's radius.
    pub room: f64,
}

impl Birthplace {
    pub fn of(
        request: Request,
        motion: &Motion,
        heading: &Heading,
        reserves: Reserves,
        physics: &Physics,
    ) -> Self {
        let radius = |share: f64| size::radius(share * reserves.body, share * reserves.chloroplasts, physics);
        let child_radius = radius(request.share());
        let centre = motion.position + heading.forward * round(child_radius + radius(1.0 - request.share()));
        Self { centre, child_radius, tested: centre.map(round), room: motion.radius }
    }

    /// Whether a bot other than the parent is in the way. So is a child that was accepted earlier in this cycle.
    #[inline]
    pub fn is_blocked_by(&self, centre: Vec2, radius: f64) -> bool {
        let (offset, reach) = (centre - self.tested, self.room + radius);
        offset.x.abs() < reach && offset.y.abs() < reach
    }

    /// Whether it is too near to a wall, or an obstacle lies between it and the parent.
    pub fn is_walled_off(&self, parent: Vec2, obstacles: &(impl Obstacles + ?Sized), cycle: &Cycle) -> bool {
        let (margin, way) = (self.room + MARGIN, Rect::spanning(parent.map(round), self.tested));
        let is_near_wall = |axis: Axis| {
            !cycle.settings.field.wraps(axis)
                && (self.tested[axis] < margin || self.tested[axis] > cycle.field[axis] - margin)
        };
        Axis::BOTH.into_iter().any(is_near_wall) || obstacles.any_meets(way)
    }
}
