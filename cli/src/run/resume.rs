//! `darwinjit resume`, which goes on with a run or a sweep.

use std::path::PathBuf;

use darwinjit_lab::{Processes, Run, Sweep};

use super::flags::RunFlags;
use crate::failure::{Failure, Outcome};
use crate::{monitor, sweep};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A run's folder, a sweep's, or one checkpoint. With --out the run is forked, and the original stays as it is
    #[arg(value_name = "DIR | CHECKPOINT")]
    from: PathBuf,
    /// Draw from this seed from here on
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Change a setting from here on, as in sun.energy=20. It is recorded in scenario.toml as an event
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    #[command(flatten)]
    flags: RunFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit resume pond
  darwinjit resume pond --cycles 500000 --set mutation.multiplier=2
  darwinjit resume pond/checkpoints/cycle-000000100000.kept.djc --out pond-b --seed 2 --forever";

pub fn main(Args { from, seed, overrides, flags }: &Args) -> Outcome {
    let processes = Processes::join(&monitor::new(flags.quiet))?;
    if !processes.ask_root(|| Sweep::is_in(from)) {
        let run = overrides.iter().fold(Run::resume(from), Run::set);
        return super::play(seed.iter().copied().fold(run, Run::seed), flags, &processes);
    }
    let resumed =
        flags.apply_to_sweep(Sweep::resume(from)).filter(|_| seed.is_none() && overrides.is_empty());
    let complaint = "a sweep is resumed with no flags but --cycles, --threads, --engine, --checkpoint-interval, --quiet and the stop conditions";
    sweep::play(resumed.ok_or_else(|| Failure::bad_input(complaint))?, flags.quiet, &processes)
}
