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
    fn pairs<'a>(&self, contrast: &'a Contrast) -> impl Iterator<Item = [Trial<'a>; 2]> + use<'a> {
        let (genomes, first_seed) = ([&contrast.tested, &contrast.reference], self.seed);
        let (digests, setup) = (genomes.map(digest), mix(self.garden.digest, self.cycles));
        (0..self.seeds).map(move |pair| {
            [0, 1].map(|leg| {
                let seed = mix(first_seed, 2 * pair + if contrast.shares_draws { 0 } else { leg as u64 });
                let digest = [digests[leg], digests[1 - leg], seed].into_iter().fold(setup, mix);
                Trial { genomes: [genomes[leg], genomes[1 - leg]], seed, digest }
            })
        })
    }

    /// Fills in each effect from its contrast. One without a contrast has been proved neutral.
    pub fn measure(&mut self, questions: Vec<(Effect, Option<Contrast>)>) -> Result<Vec<Effect>> {
        let contrasts = questions.iter().filter_map(|(_, contrast)| contrast.as_ref());
        let (mut trials, mut known) =
            (Vec::from_iter(contrasts.flat_map(|it| self.pairs(it)).flatten()), HashSet::new());
        trials.retain(|trial| known.insert(trial.digest));
        self.play(&trials)?;
        let outcome =
            |trial: &Trial| self.journal.outcome(trial.digest).expect("every world has been played");
        if !trials.is_empty()
            && trials.iter().all(|trial| outcome(trial) == [u64::from(self.garden.founders); 2])
        {
            self.monitor.warn_of_input(["both genomes ended every world with as many bots as they began with; more --cycles may tell them apart"]);
        }
        let fill = |(effect, contrast): &(Effect, Option<Contrast>)| {
            let Some(contrast) = contrast else { return Effect { proved_neutral: true, ..effect.clone() } };
            let pairs = self.pairs(contrast).map(|[first, second]| {
                [outcome(&first), {
                    let [a, b] = outcome(&second);
                    [b, a]
                }]
            });
            let pairs = Vec::from_iter(pairs);
            let rates = pairs.iter().map(|pair| pair.map(|bots| selection_rate(bots, self.cycles)));
            let advantage =
                Estimate::mean(&Vec::from_iter(rates.map(|[first, second]| first.midpoint(second))));
            let [extinctions, reference_extinctions] =
                [0, 1].map(|side| pairs.iter().flatten().filter(|bots| bots[side] == 0).count() as u64);
            Effect {
                advantage: advantage.unwrap_or_default(),
                extinctions,
                reference_extinctions,
                ..effect.clone()
            }
        };
        Ok(questions.iter().map(fill).collect())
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
