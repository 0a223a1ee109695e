//! `darwinjit run`: a world, from its first cycle to its closing summary.

pub mod interrupt;
mod progress;
mod repro;
pub mod source;
mod summary;
mod trace;

use std::path::PathBuf;
use std::time::Instant;

use darwinjit_world::{Engine, Options, StepError, World};

use self::progress::Progress;
use self::source::Source;
use self::summary::{Summary, SummaryFile};
use self::trace::Trace;
use crate::failure::{Failure, Outcome};
use crate::watch::{self, Viewer};
use crate::{machine, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// How many cycles to run
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    cycles: u64,
    /// Run until interrupted
    #[arg(long, conflicts_with = "cycles")]
    forever: bool,
    /// Threads to use. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = machine::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = machine::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Check every run of DNA against the reference interpreter, and exit with 3 on a difference
    #[arg(long)]
    verify: bool,
    /// Like --verify, for one run in N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    verify_every: Option<u64>,
    /// Write the closing figures as one JSON object
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Write every bot's state as one JSON line after each cycle
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only every Kth cycle
    #[arg(long, value_name = "K", default_value_t = 1, requires = "trace", value_parser = clap::value_parser!(u64).range(1..))]
    trace_every: u64,
    #[command(flatten)]
    watch: watch::Args,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit run
  darwinjit run mine.txt rival.txt --set mutation.enabled=false
  darwinjit run pond.toml --cycles 100000 --seed 7 --summary pond.json";

pub fn main(args: Args) -> Outcome {
    let scenario = args.source.load()?;
    if !args.quiet {
        scenario.warnings().for_each(|warning| terminal::tell("warning", warning));
    }
    machine::check_memory(&scenario)?;
    let outputs = [&args.summary, &args.trace].into_iter().flatten();
    source::refuse_clashes(args.source.files(), outputs)?;
    let summary_file = args.summary.as_deref().map(SummaryFile::create).transpose()?;
    let trace = args.trace.as_deref().map(|path| Trace::create(path, args.trace_every)).transpose()?;

    let options =
        Options::default().engine(args.engine).verify(args.verify_every.unwrap_or(args.verify.into()));
    let last_cycle = (!args.forever).then_some(args.cycles);
    let mut viewer = args.watch.start()?;
    let (summary, ending) = machine::pool(args.threads)?.install(|| {
        let mut world = World::new(scenario, options)?;
        let mut progress = Progress::new(last_cycle, args.quiet);
        let ending = play(&mut world, last_cycle, trace, &mut progress, &mut viewer, args.engine);
        let (bot_cycles, seconds) = progress.finish();
        if let Some(viewer) = viewer {
            viewer.finish(std::slice::from_ref(&world));
        }
        let wanted = !args.quiet || summary_file.is_some();
        Ok::<_, Failure>((wanted.then(|| Summary::of(&world, bot_cycles, seconds, args.engine)), ending))
    })?;
    if let Some(summary) = summary {
        summary_file.map_or(Ok(()), |file| file.write(&summary))?;
        if !args.quiet {
            terminal::print(&summary)?;
        }
    }
    ending
}

fn play(
    world: &mut World,
    last_cycle: Option<u64>,
    mut trace: Option<Trace>,
    progress: &mut Progress,
    viewer: &mut Option<Viewer>,
    engine: Engine,
) -> Outcome {
    interrupt::listen();
    let mut ending = Ok(());
    while ending.is_ok() && last_cycle.is_none_or(|last| world.cycle() < last) {
        if let Some(viewer) = viewer {
            viewer.attend(std::slice::from_ref(world));
        }
        let (thinking, stepped) = (world.population(), world.step());
        progress.count(world, thinking, Instant::now());
        trace.as_mut().map_or(Ok(()), |trace| trace.follow(world))?;
        ending = match stepped {
            Err(StepError::Disagreement(finding)) => Err(repro::explain(&finding, engine)),
            Err(error) => Err(Failure::Other(error.to_string())),
            Ok(()) if interrupt::has_come() => Err(Failure::Interrupted),
            Ok(()) => Ok(()),
        };
    }
    trace.map_or(Ok(()), Trace::close).and(ending)
}
