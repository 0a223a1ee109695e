//! Fights and leagues. A *round* is one world, a *match* is a series of rounds, and a *league* is many matches.
//!
//! A round's result follows from the rules, the seed and the fighters' DNA alone. So rounds can be played in any order,
//! before they are known to be needed, or after a restart. Everything else is worked out from the finished rounds.

mod arena;
mod fight;
mod folder;
mod formats;
mod league;
mod page;
mod referee;
mod results;
mod roster;
mod rules;
mod scoreboard;
mod standings;
mod tables;
mod workers;

use darwinjit_world::Engine;

use self::arena::Arena;
pub use self::fight::Fight;
pub use self::formats::Format;
pub use self::league::League;
pub use self::referee::{Ending, Round};
pub use self::results::{LeagueResult, MatchResult};
pub use self::rules::{Class, Judge, Rules, Ruleset};
use self::scoreboard::{Pairing, PlayedMatch};
pub use self::standings::Standing;
use crate::error::{Error, ErrorKind, Result};
use crate::machine;
use crate::monitor::Monitor;
use crate::watch::Viewer;

/// How a contest is played. None of it changes a result.
#[derive(Clone, Debug)]
struct Execution {
    threads: Option<usize>,
    engine: Engine,
    monitor: Monitor,
}

impl Default for Execution {
    fn default() -> Self {
        Self { threads: None, engine: Engine::Auto, monitor: Monitor::new() }
    }
}

fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "the contest was interrupted")
}

/// Plays one round by itself. `number` counts from 1.
fn replay(
    arena: &Arena,
    pairing: Pairing,
    number: u32,
    mut viewer: Option<Viewer>,
    monitor: &Monitor,
) -> Result<MatchResult> {
    let index = number.checked_sub(1).ok_or_else(|| Error::bad_input("rounds are counted from 1"))?;
    let (world, round) = machine::pool(1)?.install(|| {
        arena.play(&pairing, index, |world| {
            viewer.iter_mut().for_each(|viewer| viewer.before_cycle(std::slice::from_ref(world)));
            !monitor.is_stopped()
        })
    })?;
    viewer.into_iter().for_each(|viewer| viewer.finish(std::slice::from_ref(&world)));
    let played = PlayedMatch { pairing, rounds: vec![round.ok_or_else(interrupted)?], winner: None };
    Ok(MatchResult { first_round: number, ..MatchResult::of(&played, arena) })
}
