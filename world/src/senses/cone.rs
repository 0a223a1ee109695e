//! An eye as a picture shows it.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

use super::eye::{Eye, focus_eye, light};
use crate::bot::Bot;
use crate::cells::{EYE_SHAPES, EYES};
use crate::scenario::Settings;

/// What an eye covers and sees. Distances are gaps between the edges of two bots.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Cone {
    /// The right edge and the left, in radians counter-clockwise from the heading.
    pub edges: [f64; 2],
    /// How far it sees, in the light that there is.
    pub reach: f64,
    /// What its cell holds.
    pub reading: i16,
    /// How far off a bot is that gives this reading.
    pub distance: Option<f64>,
    /// Whether `.focuseye` selects it.
    pub focused: bool,
}

pub(crate) fn cones(bot: &Bot, memory: &Memory, day: bool, settings: &Settings) -> [Cone; 9] {
    let (shapes, light) = (EYE_SHAPES.get(memory), light(bot.position.y, day, settings));
    std::array::from_fn(|index| {
        let (eye, reading) = (Eye::new(index, &shapes), memory.get(EYES[index]));
        let reach = eye.limit(&shapes) * light;
        let distance = (reading > 0).then(|| (eye.reach * light / f64::from(reading).sqrt()).min(reach));
        let focused = index == focus_eye(memory.get(Cell::FOCUSEYE));
        Cone { edges: eye.edges, reach, reading, distance, focused }
    })
}
