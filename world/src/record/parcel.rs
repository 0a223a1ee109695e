//! Some bots and shots with all the DNA and rates that they name, ready to be stored or sent.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use darwinjit_compiler::{Dna, MAX_TOKENS, Token};
use darwinjit_runtime::{Genome, GenomeId, Runtime};
use serde::{Deserialize, Serialize};

use super::{BotRecord, Key, Keys, PlainToken, ShotRecord, plain_tokens};
use crate::scenario::Rates;
use crate::state::{Behaviour, Bot, Shot};

/// The records' keys are places in its lists of DNA and of rates.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Parcel {
    dna: Vec<Vec<PlainToken>>,
    rates: Vec<Rates>,
    bots: Vec<BotRecord>,
    shots: Vec<ShotRecord>,
    /// One for each bot, from format 2 on.
    behaviours: Vec<Behaviour>,
}

#[derive(Default)]
struct Packer {
    parcel: Parcel,
    /// The keys that have been given out, by the id or the address of what they stand for.
    genomes: HashMap<GenomeId, Key>,
    tokens: HashMap<*const [Token], Key>,
    rates: HashMap<*const Rates, Key>,
}

fn append<T>(list: &mut Vec<T>, item: T) -> Key {
    list.push(item);
    Key(list.len() as u128 - 1)
}

impl Keys for Packer {
    fn of_genome(&mut self, genome: &Genome) -> Key {
        let make = || append(&mut self.parcel.dna, plain_tokens(genome.assemble_dna().tokens()));
        *self.genomes.entry(genome.id()).or_insert_with(make)
    }

    fn of_tokens(&mut self, tokens: &[Token]) -> Key {
        *self.tokens.entry(tokens).or_insert_with(|| append(&mut self.parcel.dna, plain_tokens(tokens)))
    }

    fn of_rates(&mut self, rates: &Rates) -> Key {
        *self.rates.entry(rates).or_insert_with(|| append(&mut self.parcel.rates, rates.clone()))
    }
}

/// A parcel's DNA and rates, ready to be shared. DNA is compiled when a bot first asks for it.
pub(crate) struct SharedData<'a> {
    runtime: &'a Runtime,
    dna: Vec<(Vec<Token>, OnceLock<Genome>)>,
    rates: Vec<Arc<Rates>>,
}

impl SharedData<'_> {
    pub(super) fn has_dna(&self, key: Key) -> bool {
        key.0 < self.dna.len() as u128
    }

    pub(super) fn has_rates(&self, key: Key) -> bool {
        key.0 < self.rates.len() as u128
    }

    pub(super) fn tokens(&self, key: Key) -> Vec<Token> {
        self.dna[key.0 as usize].0.clone()
    }

    pub(super) fn genome(&self, key: Key) -> Genome {
        // Interning may hand work to other threads, so nothing waits on the cell meanwhile.
        let cell = &self.dna[key.0 as usize].1;
        let genome =
            cell.get().cloned().unwrap_or_else(|| self.runtime.intern(Dna::from_tokens(self.tokens(key))));
        cell.get_or_init(|| genome).clone()
    }

    pub(super) fn rates(&self, key: Key) -> Arc<Rates> {
        self.rates[key.0 as usize].clone()
    }
}

/// A parcel that has been found sound. Its bots are still records, which take less room.
pub(crate) struct Unpacked<'a> {
    pub shared: SharedData<'a>,
    pub bots: Vec<BotRecord>,
    pub shots: Vec<Shot>,
}

impl Parcel {
    /// The bots must be copies of ones that are still in a world, so that their DNA stays at its address.
    pub fn of<'a>(bots: impl Iterator<Item = Bot>, shots: impl Iterator<Item = &'a Shot>) -> Self {
        let mut packer = Packer::default();
        let mut bots: Vec<_> = bots.map(|bot| BotRecord::of(&bot, &mut packer)).collect();
        let behaviours = bots.iter_mut().map(|bot| std::mem::take(&mut bot.behaviour)).collect();
        let shots = shots.map(|shot| ShotRecord::of(shot, &mut packer)).collect();
        Self { bots, shots, behaviours, ..packer.parcel }
    }

    /// `None` if it holds anything that the rules cannot have made.
    pub fn unpack(mut self, runtime: &Runtime) -> Option<Unpacked<'_>> {
        self.bots.iter_mut().zip(self.behaviours).for_each(|(bot, behaviour)| bot.behaviour = behaviour);
        if self.dna.iter().any(|tokens| tokens.len() > MAX_TOKENS) {
            return None;
        }
        let dna = self
            .dna
            .into_iter()
            .map(|tokens| (tokens.into_iter().map(|token| token.0).collect(), OnceLock::new()));
        let shared =
            SharedData { runtime, dna: dna.collect(), rates: self.rates.into_iter().map(Arc::new).collect() };
        let shots = self.shots.iter().map(|shot| shot.to_shot(&shared)).collect::<Option<_>>()?;
        self.bots.iter().all(|bot| bot.is_sound(&shared)).then_some(Unpacked {
            shared,
            bots: self.bots,
            shots,
        })
    }
}
