//! All of a world that is neither a bot nor a shot. Checkpoints store the fields of these types in this order.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{BotId, SpeciesTable};
use crate::scenario::Scenery;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Environment {
    /// The cycles completed.
    pub cycles: u64,
    /// The highest id that has been given out.
    pub last_id: BotId,
    pub scenery: Scenery,
    pub species: SpeciesTable,
    pub economy: Economy,
    pub climate: Climate,
}

/// The state of dynamic costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Economy {
    /// The factor on every price.
    pub multiplier: f64,
    /// The multiplier that was in force before `free_below` made everything free.
    pub aside: Option<f64>,
    /// It counts down while the population stays the same. At 0 the multiplier is steered all the same.
    pub patience: i64,
    /// The counts of the last two censuses, the older first.
    pub populations: [u64; 2],
    /// The population in every tenth cycle, the newest first.
    pub samples: VecDeque<u64>,
}

/// The state of the sun and of the plant cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Climate {
    /// The world's chloroplasts, counted in fresh plants.
    pub stock: u64,
    /// The share of the field that bots covered in the last lit cycle.
    pub shade: f64,
    pub total_energy: f64,
    pub day: bool,
    /// Whether the sun shone in the last cycle. A threshold of energy can make this differ from `day`.
    pub lit: bool,
    /// The cycles since the last sunrise or sunset.
    pub day_clock: u32,
    /// The cycles of low stock since plants were last added.
    pub replanting_clock: u64,
    pub band: SunBand,
}

/// The strip of the field that a wandering sun lights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SunBand {
    /// As a share of the field's width.
    pub centre: f64,
    /// From 0, at which the strip covers a quarter of the field, to 1, at which it covers all.
    pub spread: f64,
    /// The ways in which the centre and the spread are changing: −1, 0 or 1.
    pub heading: i32,
    pub growth: i32,
}
