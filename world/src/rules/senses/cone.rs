//! An eye as a picture shows it.

use super::eye::Eye;
use super::sight::Viewer;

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

/// The nine eyes of a viewer whose cells hold these readings.
pub(crate) fn cones(&Viewer { shapes, light, focus, .. }: &Viewer, readings: [i16; 9]) -> [Cone; 9] {
    std::array::from_fn(|index| {
        let (eye, reading) = (Eye::new(index, &shapes), readings[index]);
        let reach = eye.limit(&shapes) * light;
        let distance = (reading > 0).then(|| (eye.reach * light / f64::from(reading).sqrt()).min(reach));
        Cone { edges: eye.edges, reach, reading, distance, focused: index == focus }
    })
}
