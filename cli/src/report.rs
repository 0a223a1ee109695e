//! `darwinjit report`: writes a run's results again.

use std::path::PathBuf;

use darwinjit_lab::Report;

use crate::failure::Outcome;
use crate::{monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit report pond")]
pub struct Args {
    /// A run's folder. The run may be going on
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also write every living bot to population.csv, and every genome to population/
    #[arg(long)]
    save_population: bool,
}

pub fn main(args: &Args) -> Outcome {
    let report = Report::new(&args.folder).save_population(args.save_population);
    let page = report.monitor(monitor::messages_only(false)).write()?;
    terminal::print(format_args!("{}\n", terminal::plain(&page.display().to_string())))
}
