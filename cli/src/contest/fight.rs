//! `darwinjit fight`: one match.

use std::path::PathBuf;

use darwinjit_lab::Fight;

use super::rules::RuleFlags;
use super::{ContestFlags, print_replay, rounds_table};
use crate::failure::Outcome;
use crate::{monitor, terminal};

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
    flags: ContestFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit fight mine.txt rival.txt
  darwinjit fight mine.txt rival.txt --class f2 --rounds 21 --json
  darwinjit fight mine.txt rival.txt --watch";

pub fn main(Args { bots, replay, flags, rules }: &Args) -> Outcome {
    let fight = bots.iter().fold(Fight::new(), Fight::file).rules(rules.rules());
    let fight = fight
        .threads(flags.threads)
        .engine(flags.engine)
        .monitor(monitor::new(flags.quiet))
        .watch(flags.watch.watch());
    if let Some(round) = *replay {
        return print_replay(&fight.replay(round)?, flags.json);
    }
    let result = fight.play()?;
    monitor::clear_bar();
    if flags.json {
        return terminal::print(result.to_json() + "\n");
    }
    let verdict = terminal::plain(&format!("{} ({}).", result.verdict(), result.title));
    terminal::print(format_args!("{}\n{verdict}\n", rounds_table(&result)))
}
