//! `darwinjit bench`: throughput over scenarios, engines and thread counts.

mod families;
mod measure;
mod report;

use std::path::{Path, PathBuf};

use darwinjit_lab::Rules;
use darwinjit_lab::unstable::{check_founders, cores, inline};
use darwinjit_world::{Engine, ScenarioBuilder};

use self::measure::{Row, Work};
use self::report::Report;
use crate::failure::{Failure, Outcome};
use crate::{flags, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenario files, or built-in work: ecosystem, league or arena; or meadow, bestiary or churn, with a size as in meadow-10k
    #[arg(value_name = "SCENARIO", default_values = ["ecosystem", "arena", "meadow", "bestiary", "churn"])]
    scenarios: Vec<String>,
    /// The populations for built-in scenarios that name none
    #[arg(long, alias = "size", value_name = "N,…", value_delimiter = ',', value_parser = families::size, default_value = "10k")]
    sizes: Vec<u64>,
    /// The engines to compare
    #[arg(long, alias = "engines", value_name = "E,…", value_delimiter = ',', value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Vec<Engine>,
    /// The thread counts to compare [default: one for each core]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = flags::threads_parser())]
    threads: Vec<usize>,
    /// Cycles in each run, or at most in each round of the league [default: 1000, and fewer for over 10,000 bots]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cycles: Option<u64>,
    /// Runs of each combination. They alternate, and the median counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Override a key in every scenario
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Compare with what --json printed earlier
    #[arg(long, alias = "compare", value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print JSON in place of the tables
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit bench meadow --sizes 1k,10k,100k --threads 1,2
  darwinjit bench pond.toml --engine threaded,native,auto --json > before.json
  darwinjit bench pond.toml --engine auto --baseline before.json";

impl Args {
    /// The work that one name stands for. A family has a scenario for each size.
    fn load(&self, name: &str) -> Outcome<Vec<(String, Work)>> {
        let build = |name: String, builder: ScenarioBuilder| {
            let scenario = self
                .overrides
                .iter()
                .try_fold(builder, |builder, assignment| builder.set(assignment))?
                .build()?;
            check_founders(&scenario, 1, cores(), 1)?;
            Ok((name, Work::World(Box::new(scenario))))
        };
        match families::named(name, &self.sizes) {
            Some(family) => family
                .into_iter()
                .map(|(name, text)| build(name, ScenarioBuilder::from_text(&inline(&text))?))
                .collect(),
            None if name == "league" => {
                let rules = Rules::new().rounds(2).cycle_cap(self.cycles.unwrap_or(1000));
                let league = families::league().rules(self.overrides.iter().fold(rules, Rules::set));
                Ok(vec![(name.to_owned(), Work::League(Box::new(league)))])
            }
            None if Path::new(name).exists() || name.contains(['.', '/']) => {
                Ok(vec![build(name.to_owned(), ScenarioBuilder::from_file(name)?)?])
            }
            None => Err(Failure::bad_input(format!(
                "`{name}` is neither a file nor ecosystem, league, arena, meadow, bestiary or churn"
            ))),
        }
    }
}

pub fn main(args: &Args) -> Outcome {
    let mut scenarios = Vec::new();
    for name in &args.scenarios {
        scenarios.extend(args.load(name)?);
    }
    let baseline = args.baseline.as_deref().map(Report::load).transpose()?;
    let threads = if args.threads.is_empty() { vec![cores()] } else { args.threads.clone() };
    let combinations: Vec<(Engine, usize)> = args
        .engine
        .iter()
        .flat_map(|&engine| threads.iter().map(move |&threads| (engine, threads)))
        .collect();

    let bar =
        indicatif::ProgressBar::new((scenarios.len() * combinations.len()) as u64 * u64::from(args.repeats));
    let mut rows = Vec::new();
    for (name, work) in &scenarios {
        let mut runs = vec![Vec::new(); combinations.len()];
        for _ in 0..args.repeats {
            for (&(engine, threads), runs) in combinations.iter().zip(&mut runs) {
                runs.push(work.run(engine, threads, args.cycles)?);
                bar.inc(1);
            }
        }
        rows.extend(
            combinations
                .iter()
                .zip(runs)
                .map(|(&(engine, threads), runs)| Row::new(name, engine, threads, runs)),
        );
    }
    bar.finish_and_clear();

    let report = Report::new(rows, baseline.as_ref());
    if args.json {
        terminal::print(format_args!("{:#}\n", serde_json::json!(report)))?;
    } else {
        terminal::print(&report)?;
    }
    report.check_hashes()
}
