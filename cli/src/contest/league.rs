//! `darwinjit league`: many bots, ranked by duels.

use std::path::PathBuf;
use std::time::Instant;

use darwinjit_lab::{Format, League};

use super::rules::RuleFlags;
use super::{ContestFlags, print_replay};
use crate::failure::Outcome;
use crate::flags::choice;
use crate::{monitor, terminal};

const FORMATS: &[(&str, Format, &str)] = &[
    ("round-robin", Format::RoundRobin, "Everyone meets everyone"),
    (
        "double-round-robin",
        Format::DoubleRoundRobin,
        "Everyone meets everyone twice, with the seeding order swapped",
    ),
    ("swiss", Format::Swiss, "A few stages in which equal scores meet"),
    ("ladder", Format::Ladder, "Each newcomer challenges from the top rung down"),
    ("knock-out", Format::KnockOut, "Winners go on to the next stage, until one is left"),
    ("king-of-the-hill", Format::KingOfTheHill, "Each bot in turn challenges the winner so far"),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders of bot files, or bot files
    #[arg(value_name = "FOLDER | BOT.txt", required_unless_present = "resume")]
    bots: Vec<PathBuf>,
    /// Who meets whom
    #[arg(long, default_value = "round-robin", ignore_case = true, value_parser = choice(FORMATS))]
    format: Format,
    /// Keep every round in this folder, and write the standings there as CSV and HTML. The same command resumes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the league in this folder, with the bots and rules that it began with
    #[arg(long, value_name = "DIR", conflicts_with_all = ["bots", "format", "out"])]
    resume: Option<PathBuf>,
    /// With --resume: enter these bots, and play only their matches. One with the name of a fighter replaces it
    #[arg(long, value_name = "BOT.txt", num_args = 1.., requires = "resume", conflicts_with_all = ["bots", "replay"])]
    add: Vec<PathBuf>,

    /// Play one round again, by the numbers in rounds.csv
    #[arg(long, value_name = "MATCH:ROUND", value_parser = match_and_round)]
    replay: Option<(usize, u32)>,
    #[command(flatten)]
    flags: ContestFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit league bots
  darwinjit league bots mine.txt --format swiss --class f2 --out spring
  darwinjit league --resume spring
  darwinjit league --resume spring --add challenger.txt
  darwinjit league --resume spring --replay 17:2 --watch";

fn match_and_round(text: &str) -> Result<(usize, u32), String> {
    let (number, round) = text.split_once(':').unwrap_or((text, "1"));
    match (number.trim().parse(), round.trim().parse()) {
        (Ok(number @ 1..), Ok(round @ 1..)) => Ok((number, round)),
        _ => Err("write two numbers from 1 up, as in 17:2 for round 2 of match 17".to_owned()),
    }
}

pub fn main(args: &Args) -> Outcome {
    let (flags, start) = (&args.flags, Instant::now());
    let league = match &args.resume {
        Some(folder) => args.add.iter().fold(League::resume(folder), League::path),
        None => args
            .out
            .iter()
            .fold(args.bots.iter().fold(League::new(), League::path), League::out)
            .format(args.format),
    };
    let league = league
        .rules(args.rules.rules())
        .threads(flags.threads)
        .engine(flags.engine)
        .monitor(monitor::new(flags.quiet))
        .watch(flags.watch.watch());
    if let Some((number, round)) = args.replay {
        return print_replay(
            &league.replay(number, round).inspect_err(monitor::tell_how_to_go_on)?,
            flags.json,
        );
    }
    let result = league.play().inspect_err(monitor::tell_how_to_go_on)?;
    monitor::clear_bar();
    if flags.json {
        terminal::print(result.to_json() + "\n")?;
    } else {
        let (title, table) = (terminal::plain(&result.title), result.table());
        terminal::print(format_args!("{title}\n\n{}", terminal::table(&table.heading, &table.rows, 2)))?;
    }
    if !flags.quiet {
        let page = result.folder.map(|folder| format!("; see {}", folder.join("standings.html").display()));
        let (matches, seconds) = (result.matches.len(), start.elapsed().as_secs_f64());
        terminal::tell(
            "finished",
            &format!(
                "{matches} {} in {seconds:.1} s{}",
                if matches == 1 { "match" } else { "matches" },
                page.unwrap_or_default()
            ),
        );
    }
    Ok(())
}
