//! Obstacles, teleporters and zones. A scenario places them, and a world keeps a copy in which they move.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::placed::TeleporterKeys;
use super::{Event, Settings};
use crate::math::{Rect, Vec2};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scenery {
    pub obstacles: Vec<Obstacle>,
    pub teleporters: Vec<Teleporter>,
    /// A checkpoint stores these apart, since its first format had none.
    #[serde(skip)]
    pub zones: Vec<Zone>,
}

/// A part of the field with its own light and prices. Where zones overlap, the last one holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Zone {
    pub rect: Rect,
    pub light: f64,
    pub cost_multiplier: f64,
}

/// A bot keeps the number of its zone in one byte.
pub(crate) const MOST_ZONES: usize = 255;

impl Scenery {
    /// Says so if the scenario has walls that bots can get through, at its start or after one of its events. A bot whose
    /// centre passes the middle of an obstacle is pushed out on the far side, so a wall holds only if it is about two
    /// moves thick.
    pub(super) fn warn_of_thin_walls(&self, settings: &Settings, events: &[Arc<Event>]) -> Option<String> {
        /// An obstacle counts as a wall if it is at least this many times as long as it is thick.
        const WALL: f64 = 5.0;
        let needed = |settings: &Settings| {
            if settings.obstacles.solid { 0.0 } else { 2.0 * settings.physics.max_velocity }
        };
        let after = |event: &Arc<Event>| {
            let mut settings = settings.clone();
            event.changes.apply(&mut settings);
            needed(&settings)
        };
        let needed = events.iter().map(after).fold(needed(settings), f64::max);
        let sides = self
            .obstacles
            .iter()
            .map(|it| it.rect.size())
            .map(|size| (size.x.min(size.y), size.x.max(size.y)));
        let (number, (thickness, _)) = (1..)
            .zip(sides)
            .find(|&(_, (thickness, length))| thickness < needed && length >= WALL * thickness)?;
        Some(format!(
            "has a wall that bots can get through: obstacle {number} is {thickness:.0} thick, and at this speed limit it \
             takes about {needed:.0} to hold them; make it thicker, or set obstacles.solid = true"
        ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    pub rect: Rect,
    pub velocity: Vec2,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Teleporter {
    pub rect: Rect,
    pub velocity: Vec2,
    /// The centre of the disc that swallows bots. When an edge pushes the box back, the disc follows a cycle later.
    pub mouth: Vec2,
    /// Whether it wanders along `x`, and along `y`.
    pub drifts: [bool; 2],
    pub takes_plants: bool,
    pub takes_animals: bool,
    pub takes_corpses: bool,
}

impl Teleporter {
    pub(super) fn new(rect: Rect, keys: TeleporterKeys) -> Self {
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

    pub fn mouth_of(rect: &Rect) -> Vec2 {
        rect.min + Vec2::new(0.5 * rect.size().x, 0.3 * rect.size().y)
    }

    pub fn mouth_radius(&self) -> f64 {
        self.rect.size().x / 2.0
    }
}
