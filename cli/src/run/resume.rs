//! `darwinjit resume`, which goes on with a run or a sweep.

use std::path::PathBuf;

use darwinjit_lab::{Processes, Run, Sweep};

use super::flags::RunFlags;
use crate::failure::{Failure, Outcome};
use crate::{monitor, sweep};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A run's folder, a sweep's, one checkpoint, or a world that DarwinBots has saved. With --out the run is forked, and the original stays as it is
    #[arg(value_name = "DIR | CHECKPOINT | FILE.sim")]
    from: PathBuf,
    /// Draw from this seed from here on
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Change a setting from here on, as in sun.energy=20 or species.alga.mutation.enabled=false. It is recorded in scenario.toml as an event
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Bring in a new species, named after this bot file or organism
    #[arg(long, value_name = "BOT.txt | FILE.dbo")]
    add: Vec<PathBuf>,
    /// How many founders each of those gets
    #[arg(long, value_name = "N", default_value_t = 5, requires = "add", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    count: u32,
    /// Add the [[event]] tables of this file. One without `at` happens now
    #[arg(long, value_name = "FILE.toml")]
    events: Vec<PathBuf>,
    #[command(flatten)]
    flags: RunFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit resume pond
  darwinjit resume pond --cycles 500000 --set mutation.multiplier=2
  darwinjit resume pond/checkpoints/cycle-000000100000.kept.djc --out pond-b --seed 2 --forever
  darwinjit resume pond --add invader.txt --count 20 --forever
  darwinjit resume old.sim --out old --watch";

pub fn main(Args { from, seed, overrides, add, count, events, flags }: &Args) -> Outcome {
    let processes = Processes::join(&monitor::new(flags.quiet))?;
    if !processes.ask_root(|| Sweep::is_in(from)) {
        let run = overrides.iter().fold(Run::resume(from), Run::set);
        let run = add.iter().fold(run, |run, file| run.add(file, *count));
        let run = events.iter().fold(run, Run::events);
        return super::play(seed.iter().copied().fold(run, Run::seed), flags, &processes);
    }
    let resumed = flags
        .apply_to_sweep(Sweep::resume(from))
        .filter(|_| seed.is_none() && overrides.is_empty() && add.is_empty() && events.is_empty());
    let complaint = "a sweep is resumed with no flags but --cycles, --threads, --engine, --checkpoint-interval, --quiet and the stop conditions";
    sweep::play(resumed.ok_or_else(|| Failure::bad_input(complaint))?, flags.quiet, &processes)
}
