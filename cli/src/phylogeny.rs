//! `darwinjit phylogeny`: a run's lineages, for other tools.

use std::path::PathBuf;

use darwinjit_lab::{PhylogenyFormat, export_phylogeny};

use crate::failure::Outcome;
use crate::flags::choice;

const FORMATS: &[(&str, PhylogenyFormat, &str)] = &[
    ("alife", PhylogenyFormat::Alife, "CSV in the ALife data standard"),
    ("newick", PhylogenyFormat::Newick, "A tree of first parents, with branches in cycles"),
];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit phylogeny pond --species grazer --format newick > grazer.nwk")]
pub struct Args {
    /// A run's folder, or its phylogeny.csv
    #[arg(value_name = "DIR | FILE")]
    from: PathBuf,
    /// Only this species, and those that have split off from it
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    species: Option<String>,
    /// The format to print
    #[arg(long, default_value = "alife", ignore_case = true, value_parser = choice(FORMATS))]
    format: PhylogenyFormat,
}

pub fn main(args: &Args) -> Outcome {
    Ok(export_phylogeny(&args.from, args.species.as_deref(), args.format, std::io::stdout().lock())?)
}
