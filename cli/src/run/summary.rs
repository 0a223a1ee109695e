//! The closing figures of a run, as text.

use std::fmt::{self, Write};

use darwinjit_lab::{SpeciesSummary, StopReason, Summary};

use crate::terminal::{compact, grouped, plain, table};

/// The text lists no more species than this.
const LISTED: usize = 20;

pub fn text(summary: &Summary) -> String {
    let mut text = String::new();
    write(&mut text, summary).expect("a string takes any text");
    text
}

fn reason(stop: StopReason) -> &'static str {
    match stop {
        StopReason::Interrupt => "it was interrupted",
        StopReason::Extinction => "the bots died out",
        StopReason::Population => "the population passed --max-population",
        StopReason::Memory => "it reached its limit of memory",
        StopReason::Time => "--max-time was up",
        _ => "a stop condition held",
    }
}

fn row(species: &SpeciesSummary) -> Vec<String> {
    let means =
        [(species.generation, 1), (species.mutations, 1), (species.dna_length, 1), (species.energy, 0)];
    let means = means.map(|(mean, digits)| mean.map_or("-".to_owned(), |mean| format!("{mean:.digits$}")));
    [species.name.clone(), grouped(species.population), grouped(species.genomes)]
        .into_iter()
        .chain(means)
        .collect()
}

fn write(f: &mut String, summary: &Summary) -> fmt::Result {
    let (cycles, population) = (grouped(summary.cycles), grouped(summary.population));
    let place = if summary.islands > 1 { format!(" on {} islands", summary.islands) } else { String::new() };
    let stop = match (summary.condition_bot, summary.condition_island.filter(|_| summary.islands > 1)) {
        (Some(bot), Some(island)) => Some(format!("bot {bot} of island {island} met --stop-when")),
        (Some(bot), None) => Some(format!("bot {bot} met --stop-when")),
        (None, _) => summary.stopped_by.map(|stop| reason(stop).to_owned()),
    };
    let stop = stop.map(|why| format!(" The run stopped as {why}.")).unwrap_or_default();
    writeln!(
        f,
        "{population} bots are alive{place} after {cycles} cycles, with seed {}.{stop}\n",
        summary.seed
    )?;
    let heading = ["species", "bots", "genomes", "generation", "mutations", "DNA length", "energy"];
    f.write_str(&table(&heading, &Vec::from_iter(summary.species.iter().take(LISTED).map(row)), 1))?;
    if summary.species.len() > LISTED {
        writeln!(f, "and {} more species", summary.species.len() - LISTED)?;
    }
    let speed = compact(summary.bot_cycles as f64 / summary.seconds.max(1e-9));
    let threads =
        if summary.threads == 1 { "1 thread".to_owned() } else { format!("{} threads", summary.threads) };
    writeln!(f, "\nspeed    {speed} bot-cycles a second for {:.1} s, on {threads}", summary.seconds)?;
    let (seen, compiled) = (grouped(summary.genomes_seen), grouped(summary.genomes_compiled));
    writeln!(
        f,
        "genomes  {seen} seen, {compiled} wholly in machine code; {:.2} s of compiling",
        summary.compile_seconds
    )?;
    let tiers = summary.tier_shares.iter().filter(|(_, share)| **share > 0.0);
    let tiers: Vec<String> = tiers.map(|(tier, share)| format!("{:.1}% {tier}", 100.0 * share)).collect();
    if !tiers.is_empty() {
        writeln!(f, "DNA ran  {}", tiers.join(", "))?;
    }
    writeln!(f, "state    {}", summary.state_hash)?;
    summary.folder.iter().try_for_each(|folder| {
        writeln!(
            f,
            "saved    in {}: open its report.html, or go on with `darwinjit resume`",
            plain(&folder.display().to_string())
        )
    })
}
