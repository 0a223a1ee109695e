//! Sight, deferred and vectorised.
//!
//! Sight is much of the work of a cycle, and most DNA reads little of it. So the sensing phase only takes a [`Snapshot`]
//! of the world, and leaves each bot's look *pending*. Just before a bot's DNA runs, it gets the eyes and the description
//! that its DNA can notice. Until then its memory holds stale values in those cells, so whatever else reads one of them
//! asks a [`SenseReader`], which works it out from the snapshot.

mod exact;
mod eye_sets;
mod many_eyes;
mod one_eye;
mod pending;
mod reader;
mod snapshot;
mod spied_cells;
mod view;

pub(crate) use self::pending::{PendingLook, SenseState, SensesUsed, forget};
pub(crate) use self::reader::{LookBatch, SenseReader, Sighting};
pub(crate) use self::snapshot::{BotSnapshot, Snapshot};
pub(crate) use self::spied_cells::SpiedCells;
pub(crate) use self::view::Method;
