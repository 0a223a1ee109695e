//! Assays: how much fitter one genome is than another, measured by letting the two compete. `docs/assays.md` is the manual.

mod garden;
mod journal;
mod line;
mod measure;
mod page;
mod results;

use std::path::{Path, PathBuf};

use darwinjit_compiler::unstable::tools::{Phenotype, gene_knockouts, token_knockouts};
use darwinjit_world::unstable::Edits;
use darwinjit_world::{Dna, Engine};
use rayon::prelude::*;

use self::garden::Garden;
use self::journal::Journal;
use self::line::Line;
use self::measure::{Bench, Contrast};
use self::results::Kind;
pub use self::results::{AssayResult, Effect, TokenOrigin};
use crate::error::{Error, Result};
use crate::listing::Listing;
use crate::monitor::Monitor;
use crate::source::Source;
use crate::{machine, text};

const MOST_SEEDS: u64 = 100_000;
const MOST_MUTANTS: u64 = 100_000;

/// What is switched off in each knockout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Knockouts {
    /// One gene.
    Genes,
    /// One token.
    Tokens,
}

#[derive(Clone, Debug)]
enum Question {
    Against(Dna, Dna),
    Knockouts(Dna, Knockouts),
    Mutants(Dna, u64),
    Line(Option<u64>),
}

/// Measures fitness by competition, in the environment of a run or a scenario and with mutation off. This is
/// `darwinjit assay`.
///
/// ```
/// use darwinjit_lab::{Assay, BotFile, Source};
///
/// let dna = |text| BotFile::parse(text).map(|file| file.dna().clone());
/// let pond = Source::text("[[species]]\nname = 'resident'\ndna = 'stop'");
/// let assay = Assay::against(dna("cond *.robage 10 = start 50 .repro store stop")?, dna("stop")?, pond);
/// let result = assay.seeds(4).cycles(30).play()?;
/// assert!(result.effects[0].advantage.low > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Assay {
    question: Question,
    environment: Source,
    species: Option<String>,
    seeds: Option<u64>,
    seed: Option<u64>,
    cycles: Option<u64>,
    founders: Option<u32>,
    folder: Option<PathBuf>,
    threads: Option<usize>,
    engine: Engine,
    monitor: Monitor,
}

impl Assay {
    fn new(question: Question, environment: Source) -> Self {
        let (species, seeds, seed, cycles, founders, folder, threads, monitor) = Default::default();
        Self {
            question,
            environment,
            species,
            seeds,
            seed,
            cycles,
            founders,
            folder,
            threads,
            engine: Engine::Auto,
            monitor,
        }
    }

    /// The advantage of one genome over another. The one file of the environment may also be a run's folder or a checkpoint.
    pub fn against(bot: Dna, other: Dna, environment: impl Into<Source>) -> Self {
        Self::new(Question::Against(bot, other), environment.into())
    }

    /// The advantage of each knockout over the whole genome.
    pub fn knockouts(bot: Dna, of: Knockouts, environment: impl Into<Source>) -> Self {
        Self::new(Question::Knockouts(bot, of), environment.into())
    }

    /// The advantage of each of so many random single mutants over the genome.
    pub fn mutants(bot: Dna, count: u64, environment: impl Into<Source>) -> Self {
        Self::new(Question::Mutants(bot, count), environment.into())
    }

    /// Fitness along the line of descent of a lineage in this run's folder, and the effect of each of its mutations. Without
    /// an id it takes the most numerous lineage of the species.
    pub fn line(id: impl Into<Option<u64>>, run: impl Into<PathBuf>) -> Self {
        Self::new(Question::Line(id.into()), Source::new().file(run))
    }

    pub(crate) fn is_in(folder: &Path) -> bool {
        folder.join(journal::NAME).exists()
    }

    /// The species whose place the tested genomes take. It is needed only if there are several kinds of animal.
    #[must_use]
    pub fn species(self, name: impl Into<String>) -> Self {
        Self { species: Some(name.into()), ..self }
    }

    /// Changes a key of the environment, as in `sun.energy=20`.
    #[must_use]
    pub fn set(self, assignment: impl Into<String>) -> Self {
        Self { environment: self.environment.set(assignment), ..self }
    }

    /// Keeps the outcome of every world in this folder, and writes the results there. The same assay, played again, goes on.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    setters! {
        /// The pairs of worlds for each comparison, from 2 up. The default is 8, or 3 for a knockout, a mutant or an ancestor that leaves no doubt.
        seeds(Option<u64>) => seeds;
        /// Fixes every random draw. The default is 1.
        seed(Option<u64>) => seed;
        /// How long each world runs. The default is 1,000 cycles against another genome, and else 250.
        cycles(Option<u64>) => cycles;
        /// The bots that each genome starts with. The default is half of the species' founders and at least 5. It is at most 500
        /// against another genome, and else 25.
        founders(Option<u32>) => founders;
        /// The threads, each of which plays whole worlds. The default is one for each core. It never changes a result.
        threads(Option<usize>) => threads;
        /// What runs the DNA. It never changes a result.
        engine(Engine) => engine;
        /// Receives messages and progress, and can stop the assay.
        monitor(Monitor) => monitor;
    }

    /// Whether it is one comparison. The other questions take dozens, so their worlds are smaller and shorter.
    fn is_single(&self) -> bool {
        matches!(self.question, Question::Against(..))
    }

    /// Plays the worlds that the folder does not yet hold.
    pub fn play(self) -> Result<AssayResult> {
        let is_single = self.is_single();
        let (seeds, seed, cycles) = (
            self.seeds.unwrap_or(8),
            self.seed.unwrap_or(1),
            self.cycles.unwrap_or(if is_single { 1000 } else { 250 }),
        );
        let mutants = if let Question::Mutants(_, count) = self.question { count } else { 1 };
        for (flag, value, least, most) in [
            ("--seeds", seeds, 2, MOST_SEEDS),
            ("--cycles", cycles, 1, 1_000_000_000),
            ("--founders", self.founders.unwrap_or(1).into(), 1, 1_000_000),
            ("--mutants", mutants, 1, MOST_MUTANTS),
        ] {
            if !(least..=most).contains(&value) {
                return Err(Error::bad_input(format!("{flag} must be from {least} to {most}, not {value}")));
            }
        }
        let threads = machine::threads(self.threads, machine::cores())?;
        let (garden, line) = machine::pool(threads)?.install(|| self.garden_and_line(threads))?;
        let mut journal = Journal::open(self.folder.as_deref(), &self.monitor)?;
        let mut bench = Bench {
            garden: &garden,
            ends_early: self.seeds.is_none() && !is_single,
            seeds,
            seed,
            cycles,
            threads,
            journal: &mut journal,
            monitor: &self.monitor,
        };
        let mut result = AssayResult::new(&garden, seeds, seed, cycles);
        match (self.question, line) {
            (Question::Against(bot, other), _) => {
                let contrast = Contrast { tested: bot.clone(), reference: other, shares_draws: false };
                (result.effects, result.dna) =
                    (bench.measure(vec![(Effect::default(), Some(contrast))])?, bot);
            }
            (Question::Knockouts(bot, of), _) => {
                (result.kind, result.effects) = (Kind::Knockouts, bench.measure(knockouts(&bot, of))?);
                result.dna = bot;
            }
            (Question::Mutants(bot, count), _) => {
                let mutant = |number| {
                    let (dna, operator) = garden.stock.mutant(&bot, seed, number)?;
                    let change = Edits::between(bot.tokens(), dna.tokens()).to_string();
                    Some((Effect { change, operator: Some(operator.to_owned()), ..Effect::default() }, dna))
                };
                let contrasts = variants(&bot, (1..=count).filter_map(mutant));
                (result.kind, result.effects, result.dna) = (Kind::Mutants, bench.measure(contrasts)?, bot);
            }
            (Question::Line(_), line) => line.expect("it has been read").measure(&mut bench, &mut result)?,
        }
        if result.effects.is_empty() && result.kind != Kind::Line {
            return Err(Error::bad_input("the genome has no gene or token to change"));
        }
        result.folder = journal.publish(&result)?;
        Ok(result)
    }

    fn garden_and_line(&self, threads: usize) -> Result<(Garden, Option<Line>)> {
        let garden = |species| Garden::new(self, species, threads);
        let Question::Line(id) = self.question else { return Ok((garden(self.species.as_deref())?, None)) };
        let run = self.environment.files().next().expect("a line has its run");
        if !run.is_dir() {
            return Err(Error::bad_input(format!(
                "--line needs a run's folder, and {} is none",
                run.display()
            )));
        }
        let Some(id) = id else {
            let garden = garden(self.species.as_deref())?;
            let line = Line::read(run, line::most_numerous(run, garden.stock.name())?)?;
            return Ok((garden, Some(line)));
        };
        let line = Line::read(run, id)?;
        Ok((garden(Some(self.species.as_deref().unwrap_or(line.species())))?, Some(line)))
    }
}

/// Each variant against the whole genome, unless the compiler proves the two alike.
fn variants(whole: &Dna, variants: impl Iterator<Item = (Effect, Dna)>) -> Vec<(Effect, Option<Contrast>)> {
    /// So many variants are in memory at a time, besides those that have to be played.
    const BATCH: usize = 256;
    let (phenotype, mut variants, mut all) = (Phenotype::of(whole), variants.peekable(), Vec::new());
    while variants.peek().is_some() {
        all.par_extend(Vec::from_iter(variants.by_ref().take(BATCH)).into_par_iter().map(
            |(effect, tested)| {
                let is_neutral = tested == *whole || Phenotype::of(&tested).is_same(&phenotype);
                (
                    effect,
                    (!is_neutral).then(|| Contrast { tested, reference: whole.clone(), shares_draws: true }),
                )
            },
        ));
    }
    all
}

fn knockouts(bot: &Dna, of: Knockouts) -> Vec<(Effect, Option<Contrast>)> {
    let listing = Listing::of(bot);
    match of {
        Knockouts::Genes => {
            let effect = |(gene, span)| Effect {
                gene: Some(gene),
                change: text::shortened(&listing.text(span), 80),
                ..Effect::default()
            };
            variants(bot, (1..).zip(bot.gene_spans()).map(effect).zip(gene_knockouts(bot)))
        }
        Knockouts::Tokens => {
            let effect = |token: usize| Effect {
                token: Some(token + 1),
                change: listing.text(token..token + 1),
                ..Effect::default()
            };
            variants(bot, (0..bot.tokens().len()).map(effect).zip(token_knockouts(bot)))
        }
    }
}
