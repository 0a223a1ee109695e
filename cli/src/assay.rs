//! `darwinjit assay`: the fitness of genomes, by competition.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use darwinjit_lab::{Assay, Dna, Engine, Knockouts, Source};
use darwinjit_world::load_bot;

use crate::failure::Outcome;
use crate::flags::{self, choice};
use crate::{monitor, terminal};

const KNOCKOUTS: &[(&str, Knockouts, &str)] = &[
    ("genes", Knockouts::Genes, "Switch off one gene at a time"),
    ("tokens", Knockouts::Tokens, "Switch off one token at a time"),
];

/// The text lists no more effects than this.
const LISTED: usize = 60;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("question").required(true))]
pub struct Args {
    /// The bot file to ask about
    #[arg(value_name = "BOT.txt", required_unless_present = "line", conflicts_with = "line")]
    bot: Option<PathBuf>,
    /// Measure its advantage over this bot
    #[arg(long, value_name = "OTHER.txt", group = "question")]
    against: Option<PathBuf>,
    /// Measure each knockout against the whole genome
    #[arg(long, value_name = "PART", group = "question", ignore_case = true, value_parser = choice(KNOCKOUTS))]
    knockouts: Option<Knockouts>,
    /// Measure N random single mutants against the genome
    #[arg(long, value_name = "N", group = "question")]
    mutants: Option<u64>,
    /// Measure the line of descent of this lineage of the run, or of the most numerous
    #[arg(long, value_name = "ID", group = "question")]
    line: Option<Option<u64>>,
    /// The environment: a run's folder, a checkpoint or a scenario
    #[arg(long = "in", value_name = "RUN | SCENARIO.toml")]
    environment: PathBuf,
    /// The species whose place the genomes take. It is needed only if there are several kinds of animal
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    species: Option<String>,
    /// Change a key of the environment, as in sun.energy=20
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// The pairs of worlds for each comparison [default: 8, or 3 for a knockout, mutant or ancestor that leaves no doubt]
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// Fixes every random draw [default: 1]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How long each world runs [default: 1000 with --against, and else 250]
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// The bots that each genome starts with [default: half of the species' founders, up to 500 with --against and else 25]
    #[arg(long, value_name = "N")]
    founders: Option<u32>,
    /// Write tables and a page to this folder. The same command goes on with what it holds
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Threads to use, each playing whole worlds. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print no warnings and no progress
    #[arg(long, short)]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit assay evolved.txt --against founder.txt --in pond --species grazer
  darwinjit assay evolved.txt --knockouts tokens --in pond.toml --out knockouts
  darwinjit assay evolved.txt --mutants 200 --in pond.toml --json
  darwinjit assay --line 4711 --in pond --out line";

pub fn main(args: &Args) -> Outcome {
    let load = |path: &Path| -> Outcome<Dna> {
        let (bot, warning) = load_bot(path)?;
        warning.filter(|_| !args.quiet).inspect(|warning| terminal::tell("warning", warning));
        Ok(bot.dna().clone())
    };
    let environment = Source::new().file(&args.environment);
    let assay = match (args.bot.as_deref().map(load).transpose()?, &args.against, args.knockouts) {
        (None, ..) => Assay::line(args.line.flatten(), &args.environment),
        (Some(bot), Some(other), _) => Assay::against(bot, load(other)?, environment),
        (Some(bot), _, Some(of)) => Assay::knockouts(bot, of, environment),
        (Some(bot), ..) => Assay::mutants(bot, args.mutants.unwrap_or(0), environment),
    };
    let assay = args.overrides.iter().fold(args.species.iter().fold(assay, Assay::species), Assay::set);
    let assay = args.out.iter().fold(assay, Assay::out).seeds(args.seeds).seed(args.seed).cycles(args.cycles);
    let assay = assay.founders(args.founders).threads(args.threads).engine(args.engine);
    let result = assay.monitor(monitor::new(args.quiet)).play().inspect_err(monitor::tell_how_to_go_on)?;
    monitor::clear_bar();
    if let Some(folder) = result.folder.as_ref().filter(|_| !args.quiet) {
        terminal::tell("written", &folder.join("report.html").display().to_string());
    }
    if args.json {
        return terminal::print(result.to_json() + "\n");
    }
    let table = result.table();
    if args.against.is_none() && !table.rows.is_empty() {
        let more = table.rows.len().saturating_sub(LISTED);
        let rest =
            if more > 0 { format!("and {more} more, which --json and --out give\n") } else { String::new() };
        terminal::print(format_args!(
            "{}{rest}\n",
            terminal::table(&table.heading, &table.rows[..table.rows.len() - more], 3)
        ))?;
    }
    terminal::print(format_args!("{}\n{}\n", result.verdict(), terminal::plain(&result.method())))
}
