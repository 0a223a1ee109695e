//! The logical state of bots and shots, free of slots, cached values and pending looks. The state hash, checkpoints and
//! migration all go through these records, so none can miss what another has.
//!
//! Checkpoints store them field by field in this order: any change here, or in a type named here, is a new format.

mod bot;
mod hash;
mod parcel;
mod shot;

use darwinjit_compiler::{Class, Token};
use serde::{Deserialize, Serialize};

pub(crate) use self::bot::BotRecord;
pub use self::hash::StateHash;
pub(crate) use self::hash::hash;
pub(crate) use self::parcel::{Parcel, Stock, Unpacked};
use self::shot::ShotRecord;
use crate::genetics::Rates;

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

fn plain_tokens(tokens: &[Token]) -> Vec<PlainToken> {
    tokens.iter().copied().map(PlainToken).collect()
}

/// Names a token sequence or a table of rates, as many bots share one.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Key(u128);

trait Keys {
    fn of_tokens(&mut self, tokens: &[Token]) -> Key;
    fn of_rates(&mut self, rates: &Rates) -> Key;
}

/// Far above any amount or distance that the rules can reach, and far below where their products overflow.
const VAST: f64 = 1e30;

pub(crate) fn are_tame(numbers: impl IntoIterator<Item = f64>) -> bool {
    numbers.into_iter().all(|number| number.abs() < VAST)
}
