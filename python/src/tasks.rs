//! Fights, assays, sweeps and phylogenies.

use std::path::PathBuf;

use darwinjit_lab::{Assay, Fight, Knockouts, PhylogenyFormat, Rules, Sweep, export_phylogeny};
use pyo3::prelude::*;

use crate::calls::{self, SourceArguments, bad_value, exception};
use crate::dna::Dna;

#[derive(FromPyObject)]
pub enum Fighter<'py> {
    Named(String, Bound<'py, Dna>),
    File(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FightOptions {
    league_class: String,
    rounds: Option<u32>,
    seed: Option<u64>,
    cycle_cap: Option<u64>,
    assignments: Vec<String>,
    threads: Option<usize>,
}

#[pyfunction]
pub fn fight(py: Python<'_>, fighters: Vec<Fighter>, options: FightOptions) -> PyResult<String> {
    let class = serde_json::from_value(options.league_class.to_lowercase().into()).map_err(bad_value)?;
    let rules = Rules::new()
        .class(Some(class))
        .rounds(options.rounds)
        .seed(options.seed)
        .cycle_cap(options.cycle_cap);
    let fight = fighters.into_iter().fold(Fight::new(), |fight, fighter| match fighter {
        Fighter::Named(name, dna) => fight.bot(name, dna.get().dna()),
        Fighter::File(path) => fight.file(path),
    });
    let fight = fight.rules(options.assignments.into_iter().fold(rules, Rules::set)).threads(options.threads);
    calls::run(py, |monitor| Ok(fight.debrief(true).monitor(monitor).play()?.to_json()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct AssayOptions<'py> {
    against: Option<Bound<'py, Dna>>,
    knockouts: Option<String>,
    mutants: Option<u64>,
    line: Option<(PathBuf, Option<u64>, Vec<String>)>,
    species: Option<String>,
    seeds: Option<u64>,
    seed: Option<u64>,
    cycles: Option<u64>,
    founders: Option<u32>,
    out: Option<PathBuf>,
    threads: Option<usize>,
}

#[pyfunction]
pub fn assay(
    py: Python<'_>,
    bot: Option<Bound<Dna>>,
    environment: SourceArguments,
    options: AssayOptions,
) -> PyResult<String> {
    let (bot, source) = (bot.map(|bot| bot.get().dna()), environment.source());
    let assay = match (bot, options.against, options.knockouts.as_deref(), options.mutants, options.line) {
        (Some(bot), Some(other), None, None, None) => Assay::against(bot, other.get().dna(), source),
        (Some(bot), None, Some("genes"), None, None) => Assay::knockouts(bot, Knockouts::Genes, source),
        (Some(bot), None, Some("tokens"), None, None) => Assay::knockouts(bot, Knockouts::Tokens, source),
        (Some(bot), None, None, Some(count), None) => Assay::mutants(bot, count, source),
        (None, None, None, None, Some((run, id, assignments))) => {
            assignments.into_iter().fold(Assay::line(id, run), Assay::set)
        }
        _ => {
            return Err(bad_value(
                "give a bot with one of against, knockouts ('genes' or 'tokens') and mutants, or give only line",
            ));
        }
    };
    let assay =
        options.out.into_iter().fold(options.species.into_iter().fold(assay, Assay::species), Assay::out);
    let assay =
        assay.seeds(options.seeds).seed(options.seed).cycles(options.cycles).founders(options.founders);
    calls::run(py, |monitor| Ok(assay.threads(options.threads).monitor(monitor).play()?.to_json()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SweepOptions {
    vary: Vec<(String, Vec<String>)>,
    seeds: Option<u64>,
    cycles: Option<u64>,
    stats_every: Option<u64>,
    keep_runs: bool,
    threads: Option<usize>,
}

/// Gives the folder that holds the results.
#[pyfunction]
pub fn sweep(
    py: Python<'_>,
    source: SourceArguments,
    out: PathBuf,
    options: SweepOptions,
) -> PyResult<PathBuf> {
    let sweep = options
        .vary
        .into_iter()
        .fold(Sweep::new(source.source(), out), |sweep, (key, values)| sweep.vary(key, values));
    let sweep = sweep
        .seeds(options.seeds)
        .cycles(options.cycles)
        .stats_every(options.stats_every)
        .keep_runs(options.keep_runs);
    calls::run(py, |monitor| Ok(sweep.threads(options.threads).monitor(monitor).play()?.folder))
}

#[pyfunction]
pub fn phylogeny(py: Python<'_>, run: PathBuf, species: Option<String>, as_newick: bool) -> PyResult<String> {
    let (format, mut text) =
        (if as_newick { PhylogenyFormat::Newick } else { PhylogenyFormat::Alife }, Vec::new());
    py.detach(|| export_phylogeny(run, species.as_deref(), format, &mut text)).map_err(exception)?;
    String::from_utf8(text).map_err(bad_value)
}

/// The id, the cycle and the DNA of each lineage, from the founder on.
#[pyfunction]
pub fn line_of_descent(py: Python<'_>, run: PathBuf, id: u64) -> PyResult<Vec<(u64, u64, Dna)>> {
    let read = || -> darwinjit_lab::Result<Vec<_>> {
        darwinjit_lab::line_of_descent(run, id)?
            .map(|it| it.map(|it| (it.id, it.cycle, Dna::of(it.dna))))
            .collect()
    };
    py.detach(read).map_err(exception)
}
