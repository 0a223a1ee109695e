//! The folder of a fight: its page, and a scenario for each round.

use std::path::Path;

use super::MatchResult;
use super::arena::{Arena, COLORS};
use super::debrief::{COUNT_INTERVAL, RoundLog};
use crate::chart::{Chart, Series, Style};
use crate::error::{Error, Result};
use crate::listing::Listing;
use crate::monitor::Monitor;
use crate::palette::Color;
use crate::report::page::Page;
use crate::storage::{self, Folder, LOCK, ResultFiles};

const MOST_CHARTS: usize = 12;
const MOST_GENES: usize = 200;

/// Opens a folder that is new, or empty, or holds an earlier result with a page of this name.
pub fn open_folder(path: &Path, page: &str, monitor: &Monitor) -> Result<Folder> {
    let is_in_use =
        storage::entries(path).any(|entry| !entry.ends_with(LOCK) && !storage::is_partial(&entry));
    if is_in_use && !path.join(page).exists() {
        return Err(Error::bad_input(format!("{} is not empty: choose another folder", path.display())));
    }
    Ok(Folder::lock(path, monitor)?.removed_if_unused())
}

pub fn write(folder: &Folder, result: &MatchResult, logs: &[RoundLog], arena: &Arena) -> Result {
    let mut files = ResultFiles::open(folder)?;
    files.write_page("fight.html", &render(result, logs, arena))?;
    let name = |number: u32| format!("round-{number}.toml");
    for ((log, round), number) in logs.iter().zip(&result.rounds).zip(result.first_round..) {
        let advice = format!(
            "# This repeats a round of a fight: darwinjit run {} --cycles {}",
            name(number),
            round.cycles
        );
        files.write(&name(number), |file| {
            write!(
                file,
                "{advice}\n# Its events remove the bots that the referee removed.\n\n{}",
                log.scenario
            )
        })?;
    }
    // An earlier fight in this folder may have had other rounds.
    let own = result.first_round..result.first_round + logs.len() as u32;
    let number_of =
        |path: &Path| path.file_name()?.to_str()?.strip_prefix("round-")?.strip_suffix(".toml")?.parse().ok();
    let stale = storage::entries(&folder.path())
        .filter_map(|path| number_of(&path))
        .filter(|number| !own.contains(number));
    Vec::from_iter(stale).into_iter().try_for_each(|number| files.remove(&name(number)))?;
    files.write("fight.json", |file| writeln!(file, "{}", result.to_json()))?;
    files.finish()
}

fn render(result: &MatchResult, logs: &[RoundLog], arena: &Arena) -> String {
    let mut page =
        Page::new(&result.fighters.join(" against "), &format!("{} ({})", result.verdict(), result.title));
    page.table("Rounds", "with the bots that each side had left", &result.table());
    for (log, number) in logs.iter().zip(result.first_round..).take(MOST_CHARTS) {
        let line = |(place, name)| {
            Series::new(
                name,
                Color(COLORS[place % COLORS.len()]),
                log.counts.iter().map(|counts| counts[place] as f64),
            )
        };
        let cycles = (0..log.counts.len() as u64).map(|count| (count * COUNT_INTERVAL) as f64).collect();
        page.half_chart(
            &Chart::new(
                &format!("Round {number}"),
                Style::Lines,
                cycles,
                result.fighters.iter().enumerate().map(line),
            )
            .note("bots"),
        );
    }
    page.heading(
        "What happened",
        "The figures are sums over all rounds. Each round-N.toml beside this page repeats a round.",
    );
    for (table, title) in result.debrief_tables().iter().map(|table| (table, table.heading[0].as_str())) {
        page.table(&(title[..1].to_uppercase() + &title[1..]), "", table);
    }
    page.heading("Genes that never fired", "None of their stores ran, in any bot and in any round.");
    for (fighter, debrief) in arena.fighters.iter().zip(&result.debriefs) {
        let listing = Listing::of(&fighter.dna);
        let gene = |&gene: &usize| {
            let lines = listing.lines.iter().filter(|line| line.gene == Some(gene));
            format!(
                "<p><small>gene {gene}</small></p>{}",
                String::from_iter(lines.map(|line| listing.html(line, |_| false)))
            )
        };
        let note = format!("{} of {}", debrief.silent_genes.len(), fighter.dna.gene_count());
        let genes = String::from_iter(debrief.silent_genes.iter().take(MOST_GENES).map(gene));
        page.titled(&fighter.name, &note, &format!("<div class=\"dna\">{genes}</div>"));
    }
    page.html()
}
