//! The parts of a bot that have to do with its DNA and with passing it on.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use darwinjit_compiler::{Dna, Token};
use darwinjit_runtime::Genome;

use super::LineageId;
use crate::math::count_to_cell;
use crate::scenario::Rates;

/// A bot's DNA, with the counts that the bot and others can sense of it.
#[derive(Clone)]
pub(crate) struct Genotype {
    pub genome: Genome,
    /// What `.dnalen` shows.
    pub length: i16,
    /// What `.genes` shows.
    pub genes: i16,
    /// What `.myup` to `.myvenom` show. That of a corpse is all 0.
    pub signature: [i16; 11],
}

impl Genotype {
    pub fn of(genome: Genome) -> Self {
        let dna = *genome.facts();
        let (length, genes) = (count_to_cell(dna.length() as u64), count_to_cell(dna.genes as u64));
        Self { length, genes, signature: dna.signature, genome }
    }

    /// A mutant's tokens are put together anew for each call.
    #[inline]
    pub fn dna(&self) -> Cow<'_, Dna> {
        self.genome.assemble_dna()
    }
}

/// Two worlds intern their genomes separately, so bots are compared by their tokens.
impl PartialEq for Genotype {
    fn eq(&self, other: &Self) -> bool {
        self.signature == other.signature && self.dna().tokens() == other.dna().tokens()
    }
}

impl fmt::Debug for Genotype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (signature, dna) = (&self.signature, self.dna().to_string());
        f.debug_struct("Genotype").field("dna", &dna).field("signature", signature).finish()
    }
}

/// What a child takes over from its parent, besides DNA and goods.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heredity {
    pub rates: Arc<Rates>,
    /// The ages at which the operators `point` and `sysvar_point` next strike. An age that is past is drawn afresh.
    pub clocks: [u32; 2],
    /// The weight of the mutations that count towards an epigenetic reset.
    pub load: f64,
    pub generation: u32,
    /// The mutations in its whole line, since its species was founded.
    pub mutations: u32,
    pub color: [u8; 3],
}

impl Heredity {
    pub fn new(rates: Arc<Rates>, color: [u8; 3]) -> Self {
        Self { rates, clocks: [0; 2], load: 0.0, generation: 0, mutations: 0, color }
    }
}

/// Cells 976 to 990 of a young bot's parent. The bot gets one of them in each cycle, and then this is emptied.
pub(crate) type Inheritance = Option<Box<[i16; 15]>>;

/// The DNA that a shot of sperm carries.
#[derive(Clone)]
pub(crate) struct Sperm {
    pub genome: Genome,
    /// The lineage of the bot that fired it.
    pub donor: LineageId,
}

impl PartialEq for Sperm {
    fn eq(&self, other: &Self) -> bool {
        self.donor == other.donor && self.genome.dna().tokens() == other.genome.dna().tokens()
    }
}

impl fmt::Debug for Sperm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dna = self.genome.dna().to_string();
        f.debug_struct("Sperm").field("dna", &dna).field("donor", &self.donor).finish()
    }
}

/// Whether a bot can have a child by sex.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fertility {
    pub sperm: Option<Sperm>,
    /// The last cycle in which it ignores sperm, after a mate that was too unlike it.
    pub shuns_until: u64,
    /// The cycles for which the sperm keeps. It is −1 once there is none.
    pub countdown: i8,
}

/// The virus that a bot is making or holding.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Virus {
    pub gene: Option<Arc<Vec<Token>>>,
    /// It is 0 without a virus, and counts down to 1, at which the virus is ready.
    pub timer: i16,
}
