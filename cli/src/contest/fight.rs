//! `darwinjit fight`: one match, or one bot against many.

use std::fmt::Write;
use std::path::PathBuf;

use darwinjit_lab::{Fight, Gauntlet, MatchResult};

use super::rules::RuleFlags;
use super::{ContestFlags, print_replay, rounds_table};
use crate::failure::{Failure, Outcome};
use crate::{monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// From 2 to 20 bot files, or one with --against
    #[arg(value_name = "BOT.txt", required = true, num_args = 1..=20)]
    bots: Vec<PathBuf>,

    /// Play the bot against each of these in turn, for 10 rounds unless --rounds is given
    #[arg(long, value_name = "FOLDER | BOT.txt", num_args = 1.., conflicts_with_all = ["replay", "watch"])]
    against: Vec<PathBuf>,

    /// Try each of these values for one of the bot's defs. Give it again for a grid
    #[arg(long, value_name = "NAME=A,B,…", value_parser = def_values, requires = "against")]
    vary: Vec<(String, Vec<i16>)>,

    /// Write a page to this folder, and for each round of a match a scenario that repeats it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Play only this round of the match
    #[arg(long, value_name = "ROUND", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    replay: Option<u32>,

    /// Give only the rounds and the winner, which is quicker
    #[arg(long)]
    brief: bool,

    #[command(flatten)]
    flags: ContestFlags,

    #[command(flatten)]
    rules: RuleFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit fight mine.txt rival.txt --out why
  darwinjit fight mine.txt rival.txt --class f2 --rounds 21 --json
  darwinjit fight mine.txt rival.txt --watch
  darwinjit fight mine.txt --against bots --vary range=20,40,80";

fn def_values(text: &str) -> Result<(String, Vec<i16>), String> {
    let (name, values) = text.split_once('=').ok_or("write it as in range=20,40,80")?;
    let value = |text: &str| {
        text.trim().parse().map_err(|_| format!("`{}` is no whole number from -32768 to 32767", text.trim()))
    };
    Ok((name.trim().to_owned(), values.split(',').map(value).collect::<Result<_, _>>()?))
}

pub fn main(args @ Args { bots, replay, flags, rules, out, .. }: &Args) -> Outcome {
    if !args.against.is_empty() {
        return gauntlet(args);
    }
    let fight = out.iter().fold(bots.iter().fold(Fight::new(), Fight::file), Fight::out).rules(rules.rules());
    let fight = fight
        .threads(flags.threads)
        .engine(flags.engine)
        .monitor(monitor::new(flags.quiet))
        .watch(flags.watch.watch());
    if let Some(round) = *replay {
        return print_replay(&fight.replay(round)?, flags.json).inspect(|()| tell_page(args, "fight.html"));
    }
    let result = fight.debrief(!args.brief).play()?;
    monitor::clear_bar();
    let verdict = terminal::plain(&format!("{} ({}).", result.verdict(), result.title));
    let text = if flags.json {
        result.to_json()
    } else {
        format!("{}\n{}{verdict}", rounds_table(&result), debrief(&result))
    };
    terminal::print(text + "\n").inspect(|()| tell_page(args, "fight.html"))
}

fn debrief(result: &MatchResult) -> String {
    let mut text = String::from_iter(
        result.debrief_tables().iter().map(|table| terminal::table(&table.heading, &table.rows, 1) + "\n"),
    );
    let silent =
        result.fighters.iter().zip(&result.debriefs).filter(|(_, debrief)| !debrief.silent_genes.is_empty());
    for (name, debrief) in silent.clone() {
        let genes = Vec::from_iter(debrief.silent_genes.iter().map(usize::to_string)).join(", ");
        let _ = writeln!(text, "Genes of {} that never fired: {genes}", terminal::plain(name));
    }
    text + if silent.count() > 0 { "\n" } else { "" }
}

fn gauntlet(args @ Args { flags, .. }: &Args) -> Outcome {
    let [bot] = &args.bots[..] else {
        return Err(Failure::bad_input("with --against, name one bot before it, and its rivals after it"));
    };
    let gauntlet =
        args.out.iter().fold(args.against.iter().fold(Gauntlet::new(bot), Gauntlet::against), Gauntlet::out);
    let gauntlet =
        args.vary.iter().fold(gauntlet, |gauntlet, (name, values)| gauntlet.vary(name, values.clone()));
    let result = gauntlet
        .rules(args.rules.rules())
        .threads(flags.threads)
        .engine(flags.engine)
        .monitor(monitor::new(flags.quiet))
        .play()?;
    monitor::clear_bar();
    if flags.json {
        return terminal::print(result.to_json() + "\n");
    }
    let (title, table, best) = (terminal::plain(&result.title), result.table(), result.best());
    let mut text = format!(
        "Rounds won, with 95% intervals ({title})\n\n{}",
        terminal::table(&table.heading, &table.rows, 1)
    );
    if result.totals.len() > 1 {
        let overlaps =
            result.totals.iter().filter(|total| total.win_rate.high >= best.win_rate.low).count() > 1;
        let doubt =
            if overlaps { ", but the intervals overlap. More --rounds may tell them apart" } else { "" };
        let equals = result.totals.iter().filter(|total| total.win_rate.value == best.win_rate.value);
        let names =
            terminal::plain(&Vec::from_iter(equals.clone().map(|total| &*total.variant)).join(" and "));
        let verdict = if equals.count() == result.totals.len() {
            "All did equally well".to_owned()
        } else {
            format!("{names} did best{doubt}")
        };
        let _ = writeln!(text, "\n{verdict}.");
    }
    terminal::print(text).inspect(|()| tell_page(args, "gauntlet.html"))
}

fn tell_page(args: &Args, page: &str) {
    if let Some(folder) = args.out.as_ref().filter(|_| !args.flags.quiet) {
        terminal::tell("finished", &format!("see {}", folder.join(page).display()));
    }
}
