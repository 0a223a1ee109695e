//! Sunlight, chloroplasts, and the stock of plants.

mod chloroplasts;
mod sun;

pub(crate) use self::chloroplasts::{digest, keep_chloroplasts};
pub(crate) use self::sun::{Climate, Tally, show_daytime};

/// The chloroplasts of a fresh plant by default, and one unit of the stock.
const STANDARD: f64 = 16000.0;
