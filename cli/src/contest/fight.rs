//! `darwinjit fight`: one match.

use std::path::PathBuf;

use super::formats::Fixtures;
use super::ledger::{Ledger, Pairing};
use super::rounds::Arena;
use super::tables::Named;
use super::{Means, replay, roster, rules, schedule};
use crate::failure::Outcome;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// From 2 to 20 bot files
    #[arg(value_name = "BOT.txt", required = true, num_args = 2..=20)]
    bots: Vec<PathBuf>,
    /// Play only this round of the match
    #[arg(long, value_name = "ROUND", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    replay: Option<u32>,
    #[command(flatten)]
    means: Means,
    #[command(flatten)]
    rules: rules::Flags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit fight mine.txt rival.txt
  darwinjit fight mine.txt rival.txt --class f2 --rounds 21 --json
  darwinjit fight mine.txt rival.txt --replay 3 --watch --paused";

pub fn main(args: &Args) -> Outcome {
    let mut warnings = Vec::new();
    let (fighters, rules) = (roster::load(&args.bots, &mut warnings)?, args.rules.rules(&mut warnings)?);
    args.means.warn(&warnings);
    let arena = Arena::new(&rules, &fighters, args.means.engine)?;
    let pairing = Pairing { fighters: (0..fighters.len()).collect(), leg: 0 };
    if let Some(round) = args.replay.or(args.means.watching.is_on().then_some(1)) {
        return replay::replay(&arena, pairing, round, &args.means);
    }
    let mut fixtures = Fixtures::single(pairing);
    schedule::play(&arena, &mut fixtures, (Ledger::new(&rules), None), &args.means)?;
    let named = Named::new(&fixtures.played[0], &fighters);
    if args.means.json {
        let mut result = named.json();
        result["seed"] = rules.seed.into();
        terminal::print(format_args!("{result}\n"))
    } else {
        let verdict = terminal::plain(&format!("{} ({}).", named.verdict(), rules.title()));
        terminal::print(format_args!("{}\n{verdict}\n", named.rounds_table(1)))
    }
}
