//! A league's standings as one HTML file that needs nothing else and runs no script.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::{Format, LeagueResult};
use crate::text::{Table, html};

/// With more fighters, a table of everyone against everyone is too large to read.
const MOST_CROSSED: usize = 64;

pub fn render(league: &LeagueResult) -> String {
    let mut page = String::new();
    write(&mut page, league).expect("a string takes any text");
    page
}

fn write(page: &mut dyn Write, league: &LeagueResult) -> fmt::Result {
    let LeagueResult { title, standings, matches, .. } = league;
    let (title, style) = (html(title), include_str!("page.css"));
    let rounds: usize = matches.iter().map(|duel| duel.rounds.len()).sum();
    writeln!(
        page,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n\
         <p>{} bots, {} matches, {rounds} rounds</p>",
        standings.len(),
        matches.len(),
    )?;
    ranking(page, league)?;
    if standings.len() <= MOST_CROSSED {
        crosstable(page, league)?;
    }
    writeln!(page, "</html>")
}

fn ranking(page: &mut dyn Write, league: &LeagueResult) -> fmt::Result {
    let Table { heading, rows } = league.table();
    let cells = |tag: &str, cells: &mut dyn Iterator<Item = &str>| -> String {
        cells.map(|cell| format!("<{tag}>{}</{tag}>", html(cell))).collect()
    };
    let rule = match league.format {
        Format::RoundRobin | Format::DoubleRoundRobin | Format::Swiss => {
            "Equal points are ranked by the opponents' points, then by Elo, then by rounds won by extinction."
        }
        Format::Ladder => "The ranks are the rungs of the ladder.",
        Format::KnockOut => "Bots are ranked by the stage that they reached, and then by points.",
        Format::KingOfTheHill => {
            "The last bot to win five in a row has the title. Then comes the last king, and the others by points."
        }
    };
    writeln!(page, "<h2>Standings</h2>\n<p>{rule}</p>\n<table class=\"ranking\">")?;
    let further = ["opponents' points", "by extinction", "rounds won"];
    writeln!(page, "<tr>{}</tr>", cells("th", &mut heading.iter().map(String::as_str).chain(further)))?;
    for (row, standing) in rows.iter().zip(&league.standings) {
        let share = 100 * standing.rounds_won / (standing.rounds_won + standing.rounds_lost).max(1);
        let bar = format!("<div class=\"bar\" title=\"{share}%\"><div style=\"width:{share}%\"></div></div>");
        let tie_breaks = [format!("{:.1}", standing.opponents_points), standing.extinctions.to_string()];
        writeln!(
            page,
            "<tr>{}<td>{bar}</td></tr>",
            cells("td", &mut row.iter().chain(&tie_breaks).map(String::as_str))
        )?;
    }
    writeln!(
        page,
        "</table>\n<p>To watch a round, give its match and its number. In this folder, round 2 of match 1 is"
    )?;
    writeln!(page, "<code>darwinjit league --resume . --replay 1:2 --watch</code></p>")
}

fn crosstable(page: &mut dyn Write, league: &LeagueResult) -> fmt::Result {
    let LeagueResult { standings, matches, .. } = league;
    let index: HashMap<&String, usize> = standings.iter().map(|row| (&row.bot, row.rank - 1)).collect();
    let mut cells = vec![vec![String::new(); standings.len()]; standings.len()];
    for (played, number) in matches.iter().zip(1..) {
        let names = &played.fighters;
        for (own, other) in [(0, 1), (1, 0)] {
            let class = played.winner.map_or("drawn", |winner| if winner == own { "won" } else { "lost" });
            let hint = html(&format!("match {number}: {} against {}", names[own], names[other]));
            let score = format!("{}–{}", played.wins(own), played.wins(other));
            cells[index[&names[own]]][index[&names[other]]] +=
                &format!("<div class=\"{class}\" title=\"{hint}\">{score}</div>");
        }
    }
    let ranks: String =
        standings.iter().map(|row| format!("<th title=\"{}\">{}</th>", html(&row.bot), row.rank)).collect();
    writeln!(
        page,
        "<h2>Matches</h2>\n<p>Rounds won by the row's bot, and by the column's. Point at a score"
    )?;
    writeln!(page, "for the number of its match, which <code>--replay</code> takes.</p>")?;
    writeln!(page, "<div class=\"scroll\"><table class=\"cross\">\n<tr><th>#</th><th>bot</th>{ranks}</tr>")?;
    for row in standings {
        let scores: String = standings
            .iter()
            .map(|column| format!("<td>{}</td>", cells[row.rank - 1][column.rank - 1]))
            .collect();
        writeln!(page, "<tr><th>{}</th><th>{}</th>{scores}</tr>", row.rank, html(&row.bot))?;
    }
    writeln!(page, "</table></div>")
}
