//! `darwinjit simplify`: a genome without its junk, and what the world can still notice of that.

use std::path::PathBuf;

use darwinjit_compiler::Cell;
use darwinjit_compiler::unstable::tools::{Keep, Simplified, simplify};
use darwinjit_compiler::unstable::words::{Basic, Store};

use super::{Pricing, Source, energy, interval};
use crate::failure::Outcome;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit simplify evolved.txt --keep-identity > lean.txt")]
pub struct Args {
    /// The bot file. It is left as it is
    bot: PathBuf,
    /// Keep the signature, by which kin know the bot, and the numbers of its genes
    #[arg(long)]
    keep_identity: bool,
    #[command(flatten)]
    pricing: Pricing,
    /// Do not tell what the world can still notice
    #[arg(long)]
    quiet: bool,
}

pub fn main(args: &Args) -> Outcome {
    let (source, prices) = (Source::load(&args.bot)?, args.pricing.prices()?);
    let simplified =
        simplify(source.file.dna(), Keep { signature: args.keep_identity, gene_numbers: args.keep_identity });
    terminal::print(simplified.text(&source.file, &source.text))?;
    if args.quiet {
        return Ok(());
    }

    let both = [source.file.dna(), simplified.dna()];
    let change = |[old, new]: [String; 2]| {
        if old == new { format!("still {old}") } else { format!("{old}, now {new}") }
    };
    terminal::tell("length", &change(both.map(|dna| dna.length().to_string())));
    let cost = change(both.map(|dna| interval(energy(dna, &prices))));
    terminal::tell("energy", &format!("{cost}, a cycle at {}", args.pricing.name()));
    terminal::tell("genes", &change(both.map(|dna| dna.gene_count().to_string())));
    let counts = (0..)
        .map(|count| Cell::MYUP.offset(count))
        .zip(both[0].signature().into_iter().zip(both[1].signature()));
    let counts: Vec<String> = counts
        .filter(|(_, (old, new))| old != new)
        .map(|(cell, (old, new))| format!("{cell} {old}, now {new}"))
        .collect();
    terminal::tell("signature", &if counts.is_empty() { "the same".to_owned() } else { counts.join("; ") });
    if !counts.is_empty() || both[0].gene_count() != both[1].gene_count() {
        terminal::tell("note", "`--keep-identity` keeps the signature and the gene numbers");
    }
    if moves_draws(&simplified) {
        terminal::tell(
            "note",
            "a `rnd` or `rndstore` has moved, so one seed gives it other draws, with the same odds",
        );
    }
    Ok(())
}

fn moves_draws(simplified: &Simplified) -> bool {
    let draws = [Basic::Rnd.token(), Store::Rnd.token()];
    let mut tokens = simplified.dna().tokens().iter().enumerate();
    tokens.any(|(index, token)| draws.contains(token) && simplified.origin(index) != Some(index))
}
