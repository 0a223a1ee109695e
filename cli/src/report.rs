//! `darwinjit report`: writes a run's results again.

use std::path::PathBuf;

use darwinjit_lab::{RankBy, Report};

use crate::failure::Outcome;
use crate::{flags, monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit report pond")]
pub struct Args {
    /// A run's folder. The run may be going on
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also write every living bot to population.csv, and every genome to population/
    #[arg(long)]
    save_population: bool,
    /// The order of the files in genomes/ [default: as the run was recorded]
    #[arg(long, value_name = "FIGURE", ignore_case = true, value_parser = flags::rank_parser())]
    rank_by: Option<RankBy>,
}

pub fn main(args: &Args) -> Outcome {
    let report = Report::new(&args.folder).save_population(args.save_population).rank_by(args.rank_by);
    let page = report.monitor(monitor::messages_only(false)).write()?;
    terminal::print(format_args!("{}\n", terminal::plain(&page.display().to_string())))
}
