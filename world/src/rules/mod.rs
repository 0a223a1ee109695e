//! The biology and the physics of the world. Each rule is written here once, and both steppers call it.
//!
//! A rule takes the parts of a bot that it needs and returns what they become. One that changes several parts at once
//! borrows them mutably, and so does one that obeys or writes memory cells. Either way its signature shows all that it
//! reads and changes. No rule loops over the world or knows where a bot is stored.
//!
//! `docs/world.md` states the same rules in words, and `plain/mod.rs` applies them in order.

pub(crate) mod body;
mod cycle;
mod economy;
pub(crate) mod editing;
pub(crate) mod fouls;
pub(crate) mod founding;
pub(crate) mod meals;
pub(crate) mod mutation;
pub(crate) mod physics;
pub(crate) mod plants;
pub(crate) mod random;
pub(crate) mod reproduction;
mod scenery;
pub(crate) mod senses;
pub(crate) mod shots;
pub(crate) mod spending;
pub(crate) mod thinking;
pub(crate) mod ties;

pub(crate) use self::cycle::{Cycle, Setup};
pub(crate) use self::scenery::Obstacles;
