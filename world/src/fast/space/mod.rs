//! Finds what is near. Nothing here knows a rule of the world. A search yields *candidates*: all that may meet a
//! query, and some that do not. The exact test is left to the rule.

mod bearings;
mod grid;
mod layout;
mod nearest;
mod obstacles;
mod queries;
mod rows;
mod search;
mod vectors;

pub(crate) use self::bearings::{Bearing, Bearings, NEVER, TooManyDiscs, angle_steps, distance_steps};
pub(crate) use self::grid::{Grid, GridWriter, LEEWAY};
pub(crate) use self::nearest::Nearest;
pub(crate) use self::obstacles::ObstacleGrid;
pub(crate) use self::queries::{BATCH, Paths, Queries, Sector, Sectors, Squares};
pub(crate) use self::rows::counting;
pub(crate) use self::search::{Candidate, GridSearch};
pub use self::vectors::VectorWidth;
pub(crate) use self::vectors::Vectors;
