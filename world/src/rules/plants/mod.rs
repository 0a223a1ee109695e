//! Sunlight, chloroplasts, and the stock of plants.

pub(crate) mod chloroplasts;
pub(crate) mod sun;
mod totals;

pub(crate) use self::totals::Totals;

/// The chloroplasts of a fresh plant by default. It is also the unit in which the stock of plants is counted.
const STANDARD: f64 = 16000.0;
