//! `darwinjit sweep`: one scenario over many seeds and a grid of settings.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use darwinjit_lab::{Difference, Engine, Options, Processes, StopReason, Sweep};

use crate::failure::{Failure, Outcome};
use crate::flags::{self, SourceFlags, StopFlags};
use crate::{monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceFlags,
    /// A key and its values, as in sun.energy=10,20,40. Several make a grid
    #[arg(long, value_name = "KEY=VALUE,…")]
    vary: Vec<Axis>,
    /// How many seeds each setting runs under, counting up from the scenario's or from --seed
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The cycle at which each run ends, counted from the very start [default: 10000 cycles after it begins]
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// Record each run in a full folder of its own, within runs/
    #[arg(long)]
    keep_runs: bool,
    /// The sweep's folder. The same command goes on with what it holds, and may add seeds or cycles
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Sample the statistics every N cycles
    #[arg(long, value_name = "N", default_value = "100")]
    stats_every: NonZeroU64,
    /// Save a run that is under way when its last checkpoint is this old
    #[arg(long, value_name = "TIME", default_value = "10min", value_parser = humantime::parse_duration)]
    checkpoint_interval: Duration,
    /// Threads to use. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    stops: StopFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit sweep pond.toml --seeds 20 --out replicates
  darwinjit sweep pond.toml --vary sun.energy=10,20,40 --vary mutation.multiplier=1,4 --out grid
  darwinjit sweep pond --seeds 20 --keep-runs --out forks   forks of the run in the folder pond";

/// A key, and the values that it takes.
#[derive(Clone)]
struct Axis(String, Vec<String>);

impl std::str::FromStr for Axis {
    type Err = &'static str;

    /// A comma within brackets or quotes is part of its value.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, list) =
            text.split_once('=').ok_or("write KEY=VALUE,VALUE,…, such as sun.energy=10,20,40")?;
        let (mut depth, mut quote) = (0, None);
        let parts = |c: char| {
            match (c, quote) {
                ('"' | '\'', None) => quote = Some(c),
                (_, Some(open)) => quote = Some(open).filter(|&open| open != c),
                ('[' | '{', None) => depth += 1,
                (']' | '}', None) => depth -= 1,
                _ => {}
            }
            c == ',' && depth == 0 && quote.is_none()
        };
        let values: Vec<String> = list.split(parts).map(|value| value.trim().to_owned()).collect();
        if values.iter().any(String::is_empty) {
            return Err("a value is missing");
        }
        Ok(Self(key.trim().to_owned(), values))
    }
}

pub fn main(args: &Args) -> Outcome {
    let processes = Processes::join(&monitor::new(args.quiet))?;
    let sweep = Sweep::new(args.source.source(), &args.out)
        .seeds(args.seeds)
        .cycles(args.cycles)
        .keep_runs(args.keep_runs)
        .stats_every(args.stats_every.get())
        .checkpoint_interval(args.checkpoint_interval)
        .stop(args.stops.conditions())
        .threads(args.threads)
        .options(Options::default().engine(args.engine));
    play(
        args.vary.iter().fold(sweep, |sweep, Axis(key, values)| sweep.vary(key, values)),
        args.quiet,
        &processes,
    )
}

pub fn play(sweep: Sweep, quiet: bool, processes: &Processes) -> Outcome {
    let result = sweep
        .monitor(monitor::new(quiet))
        .play_on(processes)
        .map_err(|error| Failure::of_job(error, processes))?;
    monitor::clear_bar();
    let (prints, folder) = (processes.is_root() && !quiet, result.folder.display().to_string());
    if let Some(reason) = result.stopped_by {
        if prints {
            terminal::tell("saved", &format!("`darwinjit resume` goes on with {folder}"));
        }
        return if reason == StopReason::Interrupt { Err(Failure::Interrupted) } else { Ok(()) };
    }
    if !prints {
        return Ok(());
    }
    let stopped = match result.runs.iter().filter(|run| run.stopped_by.is_some()).count() {
        0 => String::new(),
        count => format!(", or where a stop condition ended {count} of the runs"),
    };
    let differences = Some(Difference::table(&result.differences)).filter(|table| !table.rows.is_empty());
    let differences = differences
        .map(|it| terminal::table(&it.heading, &it.rows, 1))
        .map(|table| format!("\n{table}\nThe mean differences seed by seed, with 95% intervals.\n"));
    terminal::print(format_args!(
        "{}\nThe medians of {} seeds after {} cycles{stopped}. All {} runs are in {}: see sweep.csv and report.html.\n{}",
        terminal::table(&result.table.heading, &result.table.rows, 1),
        result.seeds,
        terminal::grouped(result.cycles),
        result.runs.len(),
        terminal::plain(&folder),
        differences.unwrap_or_default(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_brackets_and_quotes_part_nothing() {
        let Axis(key, values) = " a.b = [0, 1], 'x,y' ,\"it's\",3".parse().unwrap();
        assert_eq!((&*key, values), ("a.b", ["[0, 1]", "'x,y'", "\"it's\"", "3"].map(String::from).to_vec()));
        assert!("a=1,,2".parse::<Axis>().is_err() && "a".parse::<Axis>().is_err());
    }
}
