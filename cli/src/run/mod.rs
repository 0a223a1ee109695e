//! `darwinjit run` and `darwinjit resume`.

mod flags;
mod repro;
pub mod resume;
mod summary;

use darwinjit_lab::{ErrorKind, Processes, Run, StopReason};
use darwinjit_world::StepError;

use self::flags::RunFlags;
use crate::failure::{Failure, Outcome};
use crate::flags::SourceFlags;
use crate::{monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    flags: RunFlags,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit run --watch
  darwinjit run mine.txt rival.txt --set mutation.enabled=false
  darwinjit run pond.toml --cycles 100000 --seed 7 --summary pond.json
  darwinjit run pond.toml --forever --out pond --stop-on-extinction";

pub fn main(args: &Args) -> Outcome {
    let processes = Processes::join(&monitor::new(args.flags.quiet))?;
    play(Run::new(args.source.source()).out_numbered(args.source.is_built_in()), &args.flags, &processes)
}

fn play(run: Run, flags: &RunFlags, processes: &Processes) -> Outcome {
    let run = flags.apply(run).save_if_out_of_memory(true);
    let result = run.monitor(monitor::new(flags.quiet)).play_on(processes);
    monitor::clear_bar();
    let summary = result.as_ref().map_or_else(darwinjit_lab::Error::summary, Some);
    let is_saved = summary.is_some_and(|summary| summary.folder.is_some());
    let mut printed = Ok(());
    if let Some(summary) = summary.filter(|_| processes.is_root()) {
        if flags.prints_summary_as_json() {
            printed = terminal::print(summary.to_json() + "\n");
        }
        match (flags.quiet, flags.prints_json()) {
            (true, _) => {}
            (false, true) => summary::text(summary).lines().for_each(terminal::eprint_line),
            (false, false) => printed = terminal::print(summary::text(summary)),
        }
    }
    match result {
        Ok(summary) if summary.stopped_by == Some(StopReason::Interrupt) => Err(Failure::Interrupted),
        Ok(_) => printed,
        // The reader of the trace has gone, which has ended the run early.
        Err(error) if error.kind() == ErrorKind::OutputClosed && is_saved => Err(Failure::Interrupted),
        Err(error) => {
            if let Some(StepError::Disagreement(finding)) = error.step_error() {
                repro::write(finding, flags.engine);
            }
            Err(Failure::of_job(error, processes))
        }
    }
}
