//! A league's standings as one HTML file that needs nothing else and runs no script.

use std::io::{self, Write};

use super::standings::Standing;
use super::tables::{self, Named};
use crate::text::html;

/// With more fighters, a table of everyone against everyone is too large to read.
const MOST_CROSSED: usize = 64;

pub fn write(page: &mut dyn Write, title: &str, standings: &[Standing], matches: &[Named]) -> io::Result<()> {
    let (title, style) = (html(title), include_str!("page.css"));
    let rounds: usize = matches.iter().map(|named| named.played.rounds.len()).sum();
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
    ranking(page, standings)?;
    if standings.len() <= MOST_CROSSED {
        crosstable(page, standings, matches)?;
    }
    writeln!(page, "</html>")
}

fn ranking(page: &mut dyn Write, standings: &[Standing]) -> io::Result<()> {
    let (heading, rows) = tables::columns(standings);
    let cells = |tag: &str, cells: &mut dyn Iterator<Item = &str>| -> String {
        cells.map(|cell| format!("<{tag}>{}</{tag}>", html(cell))).collect()
    };
    writeln!(page, "<h2>Standings</h2>\n<table class=\"ranking\">")?;
    writeln!(page, "<tr>{}<th>rounds won</th></tr>", cells("th", &mut heading.into_iter()))?;
    for (row, standing) in rows.iter().zip(standings) {
        let share = 100 * standing.rounds_won / (standing.rounds_won + standing.rounds_lost).max(1);
        let bar = format!("<div class=\"bar\" title=\"{share}%\"><div style=\"width:{share}%\"></div></div>");
        writeln!(page, "<tr>{}<td>{bar}</td></tr>", cells("td", &mut row.iter().map(String::as_str)))?;
    }
    writeln!(page, "</table>")
}

fn crosstable(page: &mut dyn Write, standings: &[Standing], matches: &[Named]) -> io::Result<()> {
    let mut cells = vec![vec![String::new(); standings.len()]; standings.len()];
    for (Named { played, names }, number) in matches.iter().zip(1..) {
        for (own, other) in [(0, 1), (1, 0)] {
            let class = played.winner.map_or("drawn", |winner| if winner == own { "won" } else { "lost" });
            let hint = html(&format!("match {number}: {} against {}", names[own], names[other]));
            let score = format!("{}–{}", played.wins(own), played.wins(other));
            cells[played.pairing.fighters[own]][played.pairing.fighters[other]] +=
                &format!("<div class=\"{class}\" title=\"{hint}\">{score}</div>");
        }
    }
    let ranks: String =
        standings.iter().map(|row| format!("<th title=\"{}\">{}</th>", html(row.bot), row.rank)).collect();
    writeln!(
        page,
        "<h2>Matches</h2>\n<p>Rounds won by the row's bot, and by the column's. Point at a score"
    )?;
    writeln!(page, "for the number of its match, which <code>--replay</code> takes.</p>")?;
    writeln!(page, "<table class=\"cross\">\n<tr><th>#</th><th>bot</th>{ranks}</tr>")?;
    for row in standings {
        let scores: String = standings
            .iter()
            .map(|column| format!("<td>{}</td>", cells[row.fighter][column.fighter]))
            .collect();
        writeln!(page, "<tr><th>{}</th><th>{}</th>{scores}</tr>", row.rank, html(row.bot))?;
    }
    writeln!(page, "</table>")
}
