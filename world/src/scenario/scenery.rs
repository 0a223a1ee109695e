//! Obstacles and teleporters. A scenario places them, and a world keeps a copy in which they move.

use serde::{Deserialize, Serialize};

use super::placed::TeleporterKeys;
use crate::math::{Rect, Vec2};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scenery {
    pub obstacles: Vec<Obstacle>,
    pub teleporters: Vec<Teleporter>,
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
