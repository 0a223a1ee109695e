//! The stored form of a world. The state hash, checkpoints and migration all go through these records, so none of them
//! can miss what another has.
//!
//! Checkpoints store the records field by field in this order. So any change here, or in a type that is named here, makes
//! a new version of the format, and old checkpoints then need a migration. `docs/runs.md` describes the format.

mod bot;
mod environment;
pub(crate) mod frames;
mod head;
mod parcel;
mod shot;

use std::collections::HashMap;

use darwinjit_compiler::{Class, Token};
use darwinjit_runtime::{Genome, GenomeId};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use self::bot::BotRecord;
pub(crate) use self::environment::is_sound;
pub use self::head::{CheckpointError, Head, tamper};
pub(crate) use self::parcel::{Parcel, SharedData, Unpacked};
use self::shot::ShotRecord;
use crate::scenario::Rates;
use crate::state::{Bot, Shot};

/// A token as its class and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "(u8, i16)", try_from = "(u8, i16)")]
pub(crate) struct PlainToken(pub Token);

impl From<PlainToken> for (u8, i16) {
    fn from(PlainToken(token): PlainToken) -> Self {
        (token.class() as u8, token.value())
    }
}

impl TryFrom<(u8, i16)> for PlainToken {
    type Error = &'static str;

    fn try_from((class, value): (u8, i16)) -> Result<Self, Self::Error> {
        Ok(Self(Token::new(*Class::ALL.get(usize::from(class)).ok_or("no class of token")?, value)))
    }
}

pub(crate) fn plain_tokens(tokens: &[Token]) -> Vec<PlainToken> {
    tokens.iter().copied().map(PlainToken).collect()
}

/// Stands for a token sequence or a table of rates in a record, since many bots share one.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Key(u128);

/// Gives out keys.
trait Keys {
    fn of_genome(&mut self, genome: &Genome) -> Key;
    fn of_tokens(&mut self, tokens: &[Token]) -> Key;
    fn of_rates(&mut self, rates: &Rates) -> Key;
}

pub(crate) fn digest(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).expect("records hold nothing that cannot be written"))
}

/// Makes the digests of bots and shots. The key of a token sequence or a table of rates is its own digest, which is
/// remembered by its address or its genome's id. So the world must not change while this lives.
#[derive(Default)]
pub(crate) struct Digests {
    genomes: HashMap<GenomeId, Key>,
    tokens: HashMap<*const [Token], Key>,
    rates: HashMap<*const Rates, Key>,
}

impl Digests {
    pub fn of_bot(&mut self, bot: &Bot) -> u128 {
        digest(&BotRecord::of(bot, self).hashed)
    }

    pub fn of_shot(&mut self, shot: &Shot) -> u128 {
        digest(&ShotRecord::of(shot, self).hashed)
    }
}

impl Keys for Digests {
    fn of_genome(&mut self, genome: &Genome) -> Key {
        let make = || Key(digest(&plain_tokens(genome.assemble_dna().tokens())));
        *self.genomes.entry(genome.id()).or_insert_with(make)
    }

    fn of_tokens(&mut self, tokens: &[Token]) -> Key {
        *self.tokens.entry(tokens).or_insert_with(|| Key(digest(&plain_tokens(tokens))))
    }

    fn of_rates(&mut self, rates: &Rates) -> Key {
        *self.rates.entry(rates).or_insert_with(|| Key(digest(rates)))
    }
}

/// Whether numbers from a checkpoint are of a size that the rules can work with.
fn are_in_range(numbers: impl IntoIterator<Item = f64>) -> bool {
    /// This is far above any amount or distance that the rules can reach, and far below where their products overflow.
    const LIMIT: f64 = 1e30;
    numbers.into_iter().all(|number| number.abs() < LIMIT)
}
