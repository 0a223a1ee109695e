//! `darwinjit ancestor`: the DNA of any lineage in a run's phylogeny.

use std::path::PathBuf;

use darwinjit_lab::{BotFile, line_of_descent};

use crate::failure::Outcome;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A run's folder, or its phylogeny.csv
    #[arg(value_name = "DIR | FILE")]
    from: PathBuf,
    /// The id of a row there
    id: u64,
    /// List its line of descent from the founder on, in place of its DNA
    #[arg(long)]
    line: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit ancestor pond 4711 > ancestor.txt
  darwinjit ancestor pond 4711 --line";

pub fn main(args: &Args) -> Outcome {
    let (mut rows, mut last) = (Vec::new(), None);
    for ancestor in line_of_descent(&args.from, args.id)? {
        let it = ancestor?;
        rows.push(vec![
            it.id.to_string(),
            it.cycle.to_string(),
            it.origin,
            it.dna.length().to_string(),
            it.edits,
        ]);
        last = Some(it.dna);
    }
    if args.line {
        return terminal::print(terminal::table(
            &["lineage", "cycle", "origin", "DNA length", "edits"],
            &rows,
            5,
        ));
    }
    let dna = last.expect("a line of descent ends with the lineage itself");
    terminal::print(BotFile::new(dna).without_counts().with_tag(&format!("lineage {}", args.id)).export())
}
