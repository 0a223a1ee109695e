//! How much `simplify` takes out of the bots in some folders, such as `evolve` fills, and how long the tools take on
//! the genomes that strain the compiler most. Each result is also held to its promise.
//!
//! `cargo run --release -p darwinjit-benches --example shrinkage -- FOLDER...`

use std::time::Instant;

use darwinjit_benches::{bots, hostile};
use darwinjit_compiler::BotFile;
use darwinjit_compiler::unstable::tools::{Keep, check, explain, simplify};
use darwinjit_fuzz::{oracles, seeded};

fn main() {
    for folder in std::env::args().skip(1) {
        let bots = bots::bots_in(folder.as_ref());
        let mean = |of: &dyn Fn(&bots::Bot) -> f64| bots.iter().map(of).sum::<f64>() / bots.len() as f64;
        println!("{folder}: {} genomes of {:.0} tokens", bots.len(), mean(&|bot| bot.dna.length() as f64));
        for (label, keeps) in [("plain", false), ("keeping identity", true)] {
            let keep = Keep { signature: keeps, gene_numbers: keeps };
            let left = mean(&|bot| simplify(&bot.dna, keep).dna().length() as f64 / bot.dna.length() as f64);
            println!("  {label}: {:.1}% shorter", 100.0 * (1.0 - left));
        }
        for (seed, bot) in (0..).zip(&bots) {
            seeded(seed, |u| oracles::tools::is_served(u, &bot.dna));
        }
    }

    println!(
        "\n{:<36}{:>10}{:>13}{:>12}{:>14}",
        "32,000 tokens of", "check ms", "simplify ms", "explain ms", "bytes a token"
    );
    for (name, dna) in hostile::genomes() {
        let text = dna.to_string();
        let file = BotFile::parse(&text).expect("plain text loads");
        let timed = |tool: &dyn Fn() -> usize| {
            let (start, size) = (Instant::now(), tool());
            (start.elapsed().as_millis(), size)
        };
        let (checking, _) = timed(&|| check(&file, &text).len());
        let (simplifying, _) = timed(&|| simplify(&dna, Keep::default()).dna().length());
        let (explaining, bytes) = timed(&|| explain(&file, &text).len());
        println!("{name:<36}{checking:>10}{simplifying:>13}{explaining:>12}{:>14}", bytes / dna.length());
    }
}
