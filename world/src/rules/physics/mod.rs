//! Motion: forces, turning, collisions, edges and obstacles.

pub(crate) mod collision;
pub(crate) mod edges;
pub(crate) mod forces;
pub(crate) mod jump;
pub(crate) mod motion;
pub(crate) mod obstacles;

/// A lower speed counts as rest.
const REST: f64 = 1e-5;
