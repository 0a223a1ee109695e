//! `darwinjit league`: many bots, ranked by duels.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;

use super::folder::{Charter, Journal};
use super::formats::{Fixtures, Format};
use super::ledger::Ledger;
use super::rounds::Arena;
use super::standings::standings;
use super::tables::{self, Named};
use super::{Means, page, replay, roster, rules, schedule};
use crate::failure::{Failure, Outcome};
use crate::{files, terminal};

/// A round robin of so many has two million matches.
const MOST_FIGHTERS: usize = 2000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders of bot files, or bot files
    #[arg(value_name = "FOLDER | BOT.txt", required_unless_present = "resume")]
    bots: Vec<PathBuf>,
    /// Who meets whom
    #[arg(long, default_value = "round-robin", ignore_case = true)]
    format: Format,
    /// Keep every round in this folder, and write the standings there as CSV and HTML. The same command resumes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the league in this folder, with the bots and rules that it began with
    #[arg(long, value_name = "DIR", conflicts_with_all = ["bots", "format", "out"])]
    resume: Option<PathBuf>,
    /// Play one round again, by the numbers in rounds.csv
    #[arg(long, value_name = "MATCH:ROUND", value_parser = match_and_round)]
    replay: Option<(usize, u32)>,
    #[command(flatten)]
    means: Means,
    #[command(flatten)]
    rules: rules::Flags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit league bots
  darwinjit league bots mine.txt --format swiss --class f2 --out spring
  darwinjit league --resume spring
  darwinjit league --resume spring --replay 17:2 --watch --paused";

fn match_and_round(text: &str) -> Result<(usize, u32), String> {
    let (number, round) = text.split_once(':').unwrap_or((text, "1"));
    match (number.trim().parse(), round.trim().parse()) {
        (Ok(number @ 1..), Ok(round @ 1..)) => Ok((number, round)),
        _ => Err("write two numbers from 1 up, as in 17:2 for round 2 of match 17".to_owned()),
    }
}

impl Args {
    fn charter(&self, warnings: &mut Vec<String>) -> Outcome<Charter> {
        let check = |count: usize| match count {
            2..=MOST_FIGHTERS => Ok(()),
            _ => {
                Err(Failure::bad_input(format!("a league takes from 2 to {MOST_FIGHTERS} bots, not {count}")))
            }
        };
        if let Some(folder) = &self.resume {
            if self.rules != rules::Flags::default() {
                return Err(Failure::bad_input("a league keeps its rules, so `--resume` takes none"));
            }
            let charter = Charter::read(folder, warnings)?;
            return check(charter.fighters.len()).map(|()| charter);
        }
        let files = roster::files(&self.bots)?;
        check(files.len())?;
        Ok(Charter {
            format: self.format,
            fighters: roster::load(&files, warnings)?,
            rules: self.rules.rules(warnings)?,
        })
    }
}

pub fn main(args: &Args) -> Outcome {
    let (mut warnings, start) = (Vec::new(), Instant::now());
    let charter = args.charter(&mut warnings)?;
    let arena = Arena::new(&charter.rules, &charter.fighters, args.means.engine)?;
    let (folder, mut ledger) = (args.resume.as_deref().or(args.out.as_deref()), Ledger::new(&charter.rules));
    let open = |folder| Journal::open(folder, &charter, &mut ledger, &mut warnings);
    let mut journal = folder.map(open).transpose()?;
    args.means.warn(&warnings);

    let mut fixtures = Fixtures::new(charter.format, arena.draw());
    let replay = args.replay.or(args.means.watching.is_on().then_some((1, 1)));
    // Who meets in a match can depend on all the matches before it.
    let last = replay.map_or(usize::MAX, |(number, _)| number);
    fixtures.end_after(last);
    let ending = schedule::play(&arena, &mut fixtures, (ledger, journal.as_mut()), &args.means);
    if let Err(Failure::Interrupted) = ending {
        let advice = folder
            .map_or("a league can be resumed if it has an `--out` folder".to_owned(), |folder| {
                format!("go on with `darwinjit league --resume {}`", folder.display())
            });
        terminal::tell("interrupted", &format!("after {} matches; {advice}", fixtures.played.len()));
    }
    ending?;
    if let Some((number, round)) = replay {
        drop(journal);
        return replay_round(&arena, &fixtures, number, round, args);
    }
    publish(&charter, &fixtures, folder, args.means.json)?;
    if !args.means.quiet {
        let files = folder.map(|folder| format!("; see {}", folder.join("standings.html").display()));
        let (matches, seconds) = (fixtures.played.len(), start.elapsed().as_secs_f64());
        terminal::tell(
            "finished",
            &format!("{matches} matches in {seconds:.1} s{}", files.unwrap_or_default()),
        );
    }
    Ok(())
}

fn replay_round(arena: &Arena, fixtures: &Fixtures, number: usize, round: u32, args: &Args) -> Outcome {
    let Some(played) = fixtures.played.get(number - 1) else {
        let matches = fixtures.played.len();
        return Err(Failure::bad_input(format!("there is no match {number}: the league has {matches}")));
    };
    if round as usize > played.rounds.len() {
        let rounds = played.rounds.len();
        return Err(Failure::bad_input(format!("there is no round {round}: match {number} has {rounds}")));
    }
    replay::replay(arena, played.pairing.clone(), round, &args.means)
}

fn publish(charter: &Charter, fixtures: &Fixtures, folder: Option<&Path>, as_json: bool) -> Outcome {
    let standings = standings(&charter.fighters, fixtures);
    let matches = Vec::from_iter(fixtures.played.iter().map(|played| Named::new(played, &charter.fighters)));
    let title = format!("{}: {}", charter.format.words(), charter.rules.title());
    if let Some(folder) = folder {
        tables::write_csvs(folder, &standings, &matches)?;
        files::replace(&folder.join("standings.html"), |file| {
            page::write(file, &title, &standings, &matches)
        })?;
    }
    if as_json {
        let matches = Vec::from_iter(matches.iter().map(Named::json));
        let (format, seed) = (charter.format, charter.rules.seed);
        let result = json!({ "format": format, "seed": seed, "standings": standings, "matches": matches });
        return terminal::print(format_args!("{result}\n"));
    }
    let (heading, rows) = tables::columns(&standings);
    terminal::print(format_args!("{}\n\n{}", terminal::plain(&title), terminal::table(&heading, &rows, 2)))
}
