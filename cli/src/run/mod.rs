//! `darwinjit run`: a world, from its first cycle to its closing summary.

mod controls;
pub mod interrupt;
pub mod islands;
mod play;
mod progress;
mod repro;
pub mod resume;
pub mod source;
mod stops;
mod summary;
mod trace;

use self::controls::{Controls, DEFAULT_CYCLES};
use self::play::{Desk, Plan};
use self::source::Source;
use crate::failure::Outcome;
use crate::folder::{Folder, Notes};
use crate::team::Team;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    controls: Controls,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit run --watch
  darwinjit run mine.txt rival.txt --set mutation.enabled=false
  darwinjit run pond.toml --cycles 100000 --seed 7 --summary pond.json
  darwinjit run pond.toml --forever --out pond --stop-on-extinction";

pub fn main(args: &Args, team: Team) -> Outcome {
    play::play(team, &args.controls, || prepare(args, team))
}

fn prepare(Args { source, controls }: &Args, team: Team) -> Outcome<(Plan, Desk)> {
    let scenario = source.load()?;
    if !controls.quiet {
        scenario.warnings().for_each(|warning| terminal::tell("warning", warning));
    }
    play::check_memory(&scenario, team)?;
    let folder = match &controls.recording.out {
        Some(path) => Some(Folder::create(path)?),
        None if source.is_built_in() => Folder::create_fresh(),
        None => None,
    };
    // A small world would be over before its page is open.
    let notes = Notes::new(controls.goal().unwrap_or(if controls.watch.watch {
        controls::FOREVER
    } else {
        DEFAULT_CYCLES
    }));
    Desk::set_up(controls, source.files(), (scenario, notes), folder, None)
}
