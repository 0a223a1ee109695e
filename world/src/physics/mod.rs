//! Motion: forces, turning, collisions, edges and obstacles.

mod bounds;
mod collision;
mod forces;
mod jump;
mod motion;

pub(crate) use self::bounds::{MARGIN, leave_obstacles, meet_edges, near_edge};
pub(crate) use self::collision::{collide, overlap, parting_share};
pub(crate) use self::forces::{Attractor, added_mass, anchor_and_weigh, attract, push, set_buoyancy, weigh};
pub(crate) use self::jump::{Organism, teleport};
pub(crate) use self::motion::{integrate, report_motion, turn};

/// A lower speed counts as rest.
const REST: f64 = 1e-5;
