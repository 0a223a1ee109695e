//! Statistics of the living, overall and by species. Sums are in whole numbers, so no split of the work shows in them.

use std::collections::{BTreeMap, HashMap};

use darwinjit_runtime::{Genome, GenomeId, mix};
use rayon::prelude::*;

use super::World;
use crate::history::{Account, Counts, Passage};
use crate::math::{limit, whole};
use crate::state::{BotRef, Cause, SpeciesId, Taxon};

/// Energy and body are added up in parts of this size.
const PARTS: f64 = 4096.0;
/// Finding a genome's junk takes as long as many cycles of a bot, so it is done for a sample of about this many bots of
/// each species.
const SAMPLE_SIZE: u64 = 64;
/// In that sample, a bot counts once for every so many tokens that it has.
const SAMPLED_TOKENS: usize = 8192;

/// The statistics of a world between two cycles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// The cycles completed.
    pub cycle: u64,
    /// Of all living bots.
    pub overall: Figures,
    /// The living bots that are plants.
    pub plants: u64,
    /// The scenario's species, then those that have split off.
    pub species: Vec<SpeciesFigures>,
}

/// The statistics of one species.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpeciesFigures {
    /// Its name.
    pub name: String,
    /// Red, green and blue of its founder.
    pub color: [u8; 3],
    /// Of its members.
    pub figures: Figures,
}

/// The statistics of a set of bots. Means are over the living, and `None` without any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figures {
    /// The living.
    pub population: u64,
    /// Children born so far.
    pub births: u64,
    /// Bots put in so far by repopulation or by events.
    pub planted: u64,
    /// Arrivals from other islands so far.
    pub immigrants: u64,
    /// Departures to them.
    pub emigrants: u64,
    /// Mean energy.
    pub energy: Option<f64>,
    /// Mean body.
    pub body: Option<f64>,
    /// Mean age.
    pub age: Option<f64>,
    /// Mean generation.
    pub generation: Option<f64>,
    /// The highest generation.
    pub max_generation: Option<u64>,
    /// Mean mutations since the species was founded.
    pub mutations: Option<f64>,
    /// Mean length of DNA, as `.dnalen` counts it.
    pub dna_length: Option<f64>,
    /// The greatest length.
    pub max_dna_length: Option<u64>,
    /// The share of their tokens that can have an effect, from 0 to 1: what `darwinjit simplify` would leave. In a
    /// species of more than 64 it is estimated from 32 to 64 of them.
    pub effective_share: Option<f64>,
    /// Different token sequences.
    pub genomes: u64,
    /// The Shannon entropy of the genomes, in bits.
    pub diversity: Option<f64>,
    passages: Counts,
}

impl Figures {
    /// Deaths so far.
    pub fn deaths(&self) -> u64 {
        Cause::ALL.iter().map(|&cause| self.deaths_by(cause)).fold(0, u64::wrapping_add)
    }

    /// Deaths so far from one cause.
    pub fn deaths_by(&self, cause: Cause) -> u64 {
        self.passages.0[Passage::Died(cause).index()]
    }
}

#[derive(Clone, Default)]
struct Sums<'a> {
    plants: u64,
    /// Energy, body, age, generation and mutations.
    totals: [i128; 5],
    max_generation: u32,
    carriers: HashMap<GenomeId, (&'a Genome, u64)>,
    /// Each with the number of bots that it stands for.
    sample: Vec<(&'a Genome, u64)>,
}

impl<'a> Sums<'a> {
    fn add(&mut self, bot: BotRef<'a>, members: u64) {
        // A power of two keeps most of the sample from one census to the next, and with it what is known of their genomes.
        let size = bot.genotype.genome.facts().length().div_ceil(SAMPLED_TOKENS) as u64;
        let one_in = (members * size).div_ceil(SAMPLE_SIZE).next_power_of_two();
        self.sample.extend(
            (mix(bot.identity.id.0, 0) & (one_in - 1) == 0).then_some((&bot.genotype.genome, one_in)),
        );
        let parts = |amount: f64| whole(limit(amount, 1e11) * PARTS);
        let (generation, mutations) = (bot.heredity.generation, bot.heredity.mutations);
        let values = [
            parts(bot.reserves.energy),
            parts(bot.reserves.body),
            bot.life.age.into(),
            generation.into(),
            mutations.into(),
        ];
        self.totals.iter_mut().zip(values).for_each(|(total, value)| *total += i128::from(value));
        self.plants += u64::from(bot.identity.is_plant());
        self.max_generation = self.max_generation.max(generation);
        self.carriers.entry(bot.genotype.genome.id()).or_insert((&bot.genotype.genome, 0)).1 += 1;
    }

    fn merge(&mut self, other: &Self) {
        self.totals.iter_mut().zip(other.totals).for_each(|(total, more)| *total += more);
        self.plants += other.plants;
        self.sample.extend(&other.sample);
        self.max_generation = self.max_generation.max(other.max_generation);
        for (&id, &(genome, count)) in &other.carriers {
            self.carriers.entry(id).or_insert((genome, 0)).1 += count;
        }
    }

    fn figures(&self, passages: Counts) -> Figures {
        let carriers: Vec<(&Genome, u64)> = self.carriers.values().copied().collect();
        let total = |size: fn(&Genome) -> usize| -> u64 {
            carriers.iter().map(|&(genome, count)| size(genome) as u64 * count).sum()
        };
        let population = total(|_| 1);
        let mean = |total: f64| (population > 0).then(|| total / population as f64);
        let [energy, body, age, generation, mutations] = self.totals.map(|total| total as f64);
        let weigh = |size: fn(&Genome) -> usize| -> u64 {
            self.sample.par_iter().map(|&(genome, weight)| size(genome) as u64 * weight).sum()
        };
        let tokens = weigh(|genome| genome.facts().tokens);

        let mut counts: Vec<u64> = carriers.iter().map(|&(_, count)| count).collect();
        counts.sort_unstable();
        let surprise = |count: u64| count as f64 * libm::log2(population as f64 / count as f64);
        let count = |passage: Passage| passages.0[passage.index()];
        Figures {
            population,
            births: count(Passage::Born),
            planted: count(Passage::Planted),
            immigrants: count(Passage::Immigrated),
            emigrants: count(Passage::Emigrated),
            energy: mean(energy / PARTS),
            body: mean(body / PARTS),
            age: mean(age),
            generation: mean(generation),
            max_generation: (population > 0).then_some(self.max_generation.into()),
            mutations: mean(mutations),
            dna_length: mean(total(|genome| genome.facts().length()) as f64),
            max_dna_length: carriers.iter().map(|(genome, _)| genome.facts().length() as u64).max(),
            effective_share: (tokens > 0).then(|| weigh(Genome::effective_tokens) as f64 / tokens as f64),
            genomes: carriers.len() as u64,
            diversity: mean(counts.into_iter().map(surprise).sum()),
            passages,
        }
    }
}

impl World {
    /// Counts and measures the living, in one pass over them. Births and deaths count from the world's beginning.
    pub fn census(&self) -> Census {
        self.census_with(|account| account.total)
    }

    /// The census that a sample would give now, without taking one.
    #[doc(hidden)]
    pub fn census_since_sample(&self) -> Census {
        self.census_with(|account| account.total.since(account.sampled))
    }

    /// Like [`census`](Self::census), with births and deaths since the last call, and with the species that have
    /// died out since.
    pub(super) fn sample_census(&mut self) -> Census {
        let census = self.census_since_sample();
        let accounts = &mut self.history.accounts;
        accounts.forget_extinct(&self.environment.species);
        for account in
            accounts.species.values_mut().map(|(_, account)| account).chain([&mut accounts.overall])
        {
            account.sampled = account.total;
        }
        census
    }

    /// The species that a census lists.
    pub(super) fn counted_species(&self) -> BTreeMap<SpeciesId, Taxon> {
        let listed = self.environment.species.entries().iter().map(|entry| (entry.id, entry.taxon));
        listed.chain(self.history.accounts.species.iter().map(|(&id, &(taxon, _))| (id, taxon))).collect()
    }

    fn census_with(&self, passages: impl Fn(&Account) -> Counts) -> Census {
        type BySpecies<'a> = BTreeMap<SpeciesId, Sums<'a>>;
        let (table, accounts) = (&self.environment.species, &self.history.accounts);
        let stepper = &self.stepper;
        let shards = stepper.chunks().into_par_iter().fold(BySpecies::new, |mut sums, chunk| {
            let bots = stepper.handles_in(&chunk).map(|handle| stepper.parts(handle));
            for bot in bots.filter(|bot| bot.identity.is_alive()) {
                sums.entry(bot.identity.species).or_default().add(bot, table.members(bot.identity.species));
            }
            sums
        });
        let sums = shards.reduce(BySpecies::new, |mut sums, more| {
            more.iter().for_each(|(&id, more)| sums.entry(id).or_default().merge(more));
            sums
        });
        let mut overall = Sums::default();
        sums.values().for_each(|sums| overall.merge(sums));

        let species = self.counted_species().into_iter().map(|(id, taxon)| {
            let passages =
                accounts.species.get(&id).map(|(_, account)| passages(account)).unwrap_or_default();
            let figures = sums.get(&id).unwrap_or(&Sums::default()).figures(passages);
            SpeciesFigures { name: table.name(taxon), color: taxon.color, figures }
        });
        Census {
            cycle: self.cycle(),
            overall: overall.figures(passages(&accounts.overall)),
            plants: overall.plants,
            species: species.collect(),
        }
    }
}
