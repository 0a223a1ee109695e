//! `darwinjit resume`: goes on from a checkpoint, in its own folder or in a new one.

use std::path::PathBuf;

use super::controls::{Controls, DEFAULT_CYCLES};
use super::play::{self, Desk, Plan};
use super::source;
use crate::failure::{Failure, Outcome};
use crate::folder::{self, Checkpoint, Folder};
use crate::sweep;
use crate::team::Team;
use crate::terminal::{self, grouped};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A run's folder, a sweep's, or one checkpoint. With --out the run is forked, and the original stays as it is
    #[arg(value_name = "DIR | CHECKPOINT")]
    from: PathBuf,
    /// Draw from this seed from here on
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Change a setting from here on, as in sun.energy=20. It is recorded in scenario.toml as an event
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    #[command(flatten)]
    controls: Controls,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit resume pond
  darwinjit resume pond --cycles 500000 --set mutation.multiplier=2
  darwinjit resume pond/checkpoints/cycle-000000100000.kept.djc --out pond-b --seed 2 --forever";

pub fn main(args: &Args, team: Team) -> Outcome {
    if !team.agree(|| Ok((sweep::is_sweep(&args.from), ())))?.0 {
        return play::play(team, &args.controls, || prepare(args));
    }
    let means = args.controls.for_sweep().filter(|_| args.seed.is_none() && args.overrides.is_empty());
    let complaint = "a sweep is resumed with no flags but --cycles, --threads, --engine, --checkpoint-interval, --max-time and --quiet";
    sweep::resume(
        team,
        &args.from,
        args.controls.goal(),
        &means.ok_or_else(|| Failure::bad_input(complaint))?,
    )
}

fn prepare(Args { from, seed, overrides, controls }: &Args) -> Outcome<(Plan, Desk)> {
    if source::is_scenario(from) {
        return Err(Failure::bad_input(format!(
            "{} is a scenario and no checkpoint: `darwinjit run` starts it",
            from.display()
        )));
    }
    let (home, out) = (folder::home_of(from)?, controls.recording.out.as_deref());
    let is_home = |out: &std::path::Path| {
        home.as_ref().is_some_and(|home| same_file::is_same_file(home, out).unwrap_or(false))
    };
    let out = out.filter(|&out| !is_home(out));
    let stays =
        out.is_none() && home.as_ref().is_some_and(|home| from.is_dir() || Checkpoint::is_newest(from, home));
    let held = home.as_deref().filter(|_| stays).map(Folder::open).transpose()?;
    let checkpoint = Checkpoint::choose(from)?;

    let (cycle, mut notes, mut scenario) =
        (checkpoint.head.cycle, checkpoint.notes.clone(), checkpoint.scenario.clone());
    let changes: Vec<String> =
        overrides.iter().cloned().chain(seed.map(|seed| format!("seed={seed}"))).collect();
    scenario.schedule(cycle, &changes)?;
    notes.goal = match controls.goal() {
        Some(goal) if goal < cycle => {
            let complaint = format!(
                "{} is at cycle {cycle}, past --cycles {goal}, which counts from the very start",
                from.display()
            );
            return Err(Failure::bad_input(complaint));
        }
        Some(goal) => goal,
        None if notes.goal == 0 => cycle + DEFAULT_CYCLES,
        None => notes.goal.max(cycle),
    };

    let folder = match (held, out) {
        (Some(folder), _) => Some(folder),
        (None, Some(out)) => Some(Folder::create(out)?),
        (None, None) if controls.recording.out.is_some() => {
            return Err(Failure::bad_input(
                "an older checkpoint cannot go on in its own folder: name a new one with --out",
            ));
        }
        (None, None) => None,
    };
    if !controls.quiet {
        terminal::tell("resuming", &format!("{}, at cycle {}", checkpoint.path.display(), grouped(cycle)));
        if folder.is_none() {
            terminal::tell(
                "note",
                "nothing is recorded, as this is no folder's latest checkpoint; --out makes a fork",
            );
        }
        if notes.goal == cycle && controls.goal().is_none() {
            terminal::tell(
                "note",
                "the run has reached its last cycle; --cycles or --forever takes it further",
            );
        }
    }
    Desk::set_up(controls, [from].into_iter(), (scenario, notes), folder, Some(checkpoint))
}
