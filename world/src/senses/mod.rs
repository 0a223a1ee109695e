//! Sight, touch, taste and the self senses.
//!
//! Sight is most of the work of a cycle, and most DNA reads little of it. So the sensing step only publishes a
//! [`Scene`], and leaves each bot's [`Look`] pending until something needs one of its cells.

mod cone;
mod description;
mod eye;
mod glance;
mod look;
mod optics;
mod own;
mod plain;
mod rivals;
mod scene;
mod search;
mod sight;
mod touch;

pub use self::cone::Cone;
pub(crate) use self::cone::cones;
pub(crate) use self::description::{Description, relative_velocity};
pub(crate) use self::look::{Batch, Interests, Look, Observer, Sighting, forget, forget_plainly};
pub(crate) use self::own::sense_self;
pub(crate) use self::scene::{Portrait, Scene};
pub(crate) use self::sight::{Method, Target};
pub(crate) use self::touch::{taste, touch};
