//! Plays the worlds that comparisons need, and estimates each advantage from them.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use darwinjit_runtime::mix;
use darwinjit_world::Dna;

use super::Effect;
use super::garden::Garden;
use super::journal::Journal;
use crate::error::{Error, ErrorKind, Result};
use crate::machine;
use crate::monitor::{Monitor, Progress};
use crate::statistics::Estimate;

/// An advantage is a rate per this many cycles.
const UNIT: f64 = 1000.0;
/// This is added to each count, so that a genome that has died out has a logarithm.
const CONTINUITY: f64 = 0.5;

/// A comparison may end after this many pairs, if all have given exactly 0, or if its estimate is so many half-widths of its
/// interval away from 0. By chance, that happens in one of 170.
const FIRST_PAIRS: u64 = 3;
const BEYOND_DOUBT: f64 = 3.0;

/// Two genomes to be compared.
pub struct Contrast {
    pub tested: Dna,
    pub reference: Dna,
    /// Whether the two worlds of a pair have the same random draws. Genomes that act alike then differ by exactly 0.
    pub shares_draws: bool,
}

/// One world of a comparison.
#[derive(Clone, Copy)]
struct Trial<'a> {
    genomes: [&'a Dna; 2],
    seed: u64,
    digest: u64,
}

pub struct Bench<'a> {
    pub garden: &'a Garden,
    pub seeds: u64,
    /// Whether a comparison ends as soon as its first pairs leave no doubt.
    pub ends_early: bool,
    pub seed: u64,
    pub cycles: u64,
    pub threads: usize,
    pub journal: &'a mut Journal,
    pub monitor: &'a Monitor,
}

fn digest(dna: &Dna) -> u64 {
    dna.tokens()
        .iter()
        .fold(0, |digest, token| mix(digest, (token.class() as u64) << 16 | u64::from(token.value() as u16)))
}

/// The selection rate: the difference of the two genomes' rates of growth, which began with equal numbers.
fn selection_rate([tested, reference]: [u64; 2], cycles: u64) -> f64 {
    (libm::log(tested as f64 + CONTINUITY) - libm::log(reference as f64 + CONTINUITY)) * UNIT / cycles as f64
}

impl Bench<'_> {
    /// For each seed, the world in which the tested genome is seeded first and the one in which it is seeded second.
    fn pairs<'a>(
        &self,
        contrast: &'a Contrast,
        count: u64,
    ) -> impl Iterator<Item = [Trial<'a>; 2]> + use<'a> {
        let (genomes, first_seed) = ([&contrast.tested, &contrast.reference], self.seed);
        let (digests, setup) = (genomes.map(digest), mix(self.garden.digest, self.cycles));
        (0..count).map(move |pair| {
            [0, 1].map(|leg| {
                let seed = mix(first_seed, 2 * pair + if contrast.shares_draws { 0 } else { leg as u64 });
                let digest = [digests[leg], digests[1 - leg], seed].into_iter().fold(setup, mix);
                Trial { genomes: [genomes[leg], genomes[1 - leg]], seed, digest }
            })
        })
    }

    /// Fills in each effect from its contrast. One without a contrast has been proved neutral.
    pub fn measure(&mut self, mut questions: Vec<(Effect, Option<Contrast>)>) -> Result<Vec<Effect>> {
        let stages = [FIRST_PAIRS].into_iter().filter(|_| self.ends_early).chain([self.seeds]);
        let mut open = Vec::from_iter(questions.iter_mut().filter_map(|(effect, contrast)| {
            effect.proved_neutral = contrast.is_none();
            Some((effect, contrast.as_ref()?))
        }));
        for (stage, count) in Vec::from_iter(stages).into_iter().enumerate() {
            let (mut trials, mut known) = (
                Vec::from_iter(open.iter().flat_map(|(_, it)| self.pairs(it, count)).flatten()),
                HashSet::new(),
            );
            trials.retain(|trial| known.insert(trial.digest));
            self.play(&trials)?;
            let is_unchanged = |trial: &Trial| self.outcome(trial) == [u64::from(self.garden.founders); 2];
            if stage == 0 && !trials.is_empty() && trials.iter().all(is_unchanged) {
                self.monitor.warn_of_input(["both genomes ended every world with as many bots as they began with; more --cycles may tell them apart"]);
            }
            open.iter_mut().for_each(|(effect, contrast)| self.estimate(effect, contrast, count));
            open.retain(|(Effect { advantage, .. }, _)| {
                advantage.value.abs() < BEYOND_DOUBT * (advantage.high - advantage.value)
            });
        }
        Ok(questions.into_iter().map(|(effect, _)| effect).collect())
    }

    fn outcome(&self, trial: &Trial) -> [u64; 2] {
        self.journal.outcome(trial.digest).expect("every world has been played")
    }

    fn estimate(&self, effect: &mut Effect, contrast: &Contrast, count: u64) {
        let pair = |[first, second]: [Trial; 2]| {
            let [reference, tested] = self.outcome(&second);
            [self.outcome(&first), [tested, reference]]
        };
        let pairs = Vec::from_iter(self.pairs(contrast, count).map(pair));
        let rates = pairs.iter().map(|pair| pair.map(|bots| selection_rate(bots, self.cycles)));
        effect.advantage =
            Estimate::mean(&Vec::from_iter(rates.map(|[first, second]| first.midpoint(second))))
                .unwrap_or_default();
        [effect.extinctions, effect.reference_extinctions] =
            [0, 1].map(|side| pairs.iter().flatten().filter(|bots| bots[side] == 0).count() as u64);
        effect.seeds = count;
    }

    fn play(&mut self, trials: &[Trial]) -> Result {
        let missing =
            Vec::from_iter(trials.iter().filter(|trial| self.journal.outcome(trial.digest).is_none()));
        let (&mut Self { garden, cycles, monitor, threads, .. }, total) = (&mut *self, trials.len() as u64);
        let done = total - missing.len() as u64;
        monitor.progress(Progress::Assay { worlds: done, total });
        let shared = Mutex::new((&mut *self.journal, done));
        machine::share_out(missing.iter(), threads.min(missing.len()), |trial| {
            let outcome = garden.play(trial.genomes, trial.seed, cycles, monitor)?;
            let (journal, done) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(bots) = outcome else {
                let advice = journal
                    .folder()
                    .map_or("an assay can go on if it has an `--out` folder".to_owned(), |folder| {
                        format!("the same command goes on with {}", folder.display())
                    });
                return Err(Error::new(
                    ErrorKind::Interrupted,
                    format!("after {done} of {total} worlds; {advice}"),
                ));
            };
            *done += 1;
            monitor.progress(Progress::Assay { worlds: *done, total });
            journal.add(trial.digest, bots)
        })
    }
}
