//! Fights and leagues. A *round* is one world, a *match* is a series of rounds, and a *league* is many matches.
//!
//! A round's result follows from the rules, the seed and the fighters' DNA alone. So rounds can be played in any order,
//! before they are known to be needed, or after a restart. Everything else is worked out from the finished rounds.

mod arena;
mod debrief;
mod fight;
mod fight_page;
mod folder;
mod formats;
mod gauntlet;
mod league;
mod page;
mod planning;
mod referee;
mod results;
mod roster;
mod rules;
mod scoreboard;
mod standings;
mod tables;
mod watching;
mod workers;

use darwinjit_world::Engine;

use self::arena::Arena;
pub use self::debrief::Debrief;
pub use self::fight::Fight;
use self::folder::LeagueFolder;
pub use self::formats::Format;
use self::formats::Schedule;
pub use self::gauntlet::{Gauntlet, GauntletResult, Score};
pub use self::league::League;
pub use self::referee::{Ending, Round};
pub use self::results::{LeagueResult, MatchResult};
pub use self::rules::{Class, Judge, Rules, Ruleset};
use self::scoreboard::{Pairing, PlayedMatch, Scoreboard};
pub use self::standings::Standing;
use crate::error::{Error, ErrorKind, Result};
use crate::machine;
use crate::monitor::Monitor;
use crate::watch::{Viewer, Watch};

/// How a contest is played. None of it changes a result.
#[derive(Clone, Debug)]
struct Execution {
    threads: Option<usize>,
    engine: Engine,
    monitor: Monitor,
    watch: Option<Watch>,
}

impl Default for Execution {
    fn default() -> Self {
        Self { threads: None, engine: Engine::Auto, monitor: Monitor::new(), watch: None }
    }
}

impl Execution {
    fn start_viewer(&self) -> Result<Option<Viewer>> {
        self.watch.as_ref().map(|watch| watch.start_contest(&self.monitor)).transpose()
    }
}

fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "the contest was interrupted")
}

/// Plays all matches that the scoreboard does not yet decide, before the viewer or else on all threads.
fn play(
    arena: &Arena,
    schedule: &mut Schedule,
    scoreboard: Scoreboard,
    folder: Option<&mut LeagueFolder>,
    viewer: Option<Viewer>,
    execution: &Execution,
) -> Result {
    match viewer {
        Some(viewer) => watching::play(arena, schedule, scoreboard, folder, viewer, &execution.monitor),
        None => workers::play(arena, schedule, scoreboard, folder, execution),
    }
}

/// Plays one round by itself. `number` counts from 1.
fn replay(
    arena: &Arena,
    pairing: Pairing,
    number: u32,
    execution @ Execution { monitor, .. }: &Execution,
) -> Result<MatchResult> {
    let index = number.checked_sub(1).ok_or_else(|| Error::bad_input("rounds are counted from 1"))?;
    let round = match execution.start_viewer()? {
        Some(mut viewer) => {
            let (world, round) =
                watching::round(arena, &pairing, index, &format!("Round {number}"), &mut viewer, monitor)?;
            viewer.finish(std::slice::from_ref(&world), None);
            round
        }
        None => machine::pool(1)?
            .install(|| arena.play(&pairing, index, |_| !monitor.is_stopped()))?
            .1
            .ok_or_else(interrupted)?,
    };
    let played = PlayedMatch { pairing, rounds: vec![round], winner: None };
    Ok(MatchResult { first_round: number, ..MatchResult::of(&played, arena) })
}
