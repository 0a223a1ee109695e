//! One match.

use std::path::PathBuf;

use darwinjit_world::{Dna, Engine};

use super::arena::Arena;
use super::formats::Schedule;
use super::roster::{self, Entrant};
use super::scoreboard::{Pairing, Scoreboard};
use super::{Debrief, Execution, MatchResult, Rules, fight_page};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::watch::Watch;

const MOST_FIGHTERS: usize = 20;

/// An F1 match between 2 to 20 bots. This is `darwinjit fight`.
///
/// ```
/// use darwinjit_lab::{BotFile, Fight, Rules};
///
/// let dna = |text| BotFile::parse(text).map(|file| file.dna().clone());
/// let result = Fight::new()
///     .bot("stone", dna("cond start stop")?)
///     .bot("spendthrift", dna("start -2 .shoot store 500 .shootval store 100 .strbody store stop")?)
///     .rules(Rules::new().rounds(3))
///     .play()?;
/// assert_eq!(result.verdict(), "stone wins 2–0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fight {
    entrants: Vec<Entrant>,
    rules: Rules,
    debrief: bool,
    folder: Option<PathBuf>,
    execution: Execution,
}

impl Fight {
    /// A match without fighters yet, under the default rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the bot in a file, named after the file. If that name is taken, a number is put after it.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.entrants.push(Entrant::File(path.into()));
        self
    }

    /// Adds a bot from memory.
    #[must_use]
    pub fn bot(mut self, name: impl Into<String>, dna: Dna) -> Self {
        self.entrants.push(Entrant::Bot(name.into(), dna));
        self
    }

    /// Writes a page about the match to this folder, and for each round a scenario that repeats it.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    setters! {
        /// Also finds out what happened to each fighter, for [`MatchResult::debriefs`]. That takes longer, and changes no result.
        debrief(bool) => debrief;
        /// The rules, with the seed.
        rules(Rules) => rules;
        /// The threads, each of which plays whole rounds. The default is one for each core. It never changes a result.
        threads(Option<usize>) => execution.threads;
        /// What runs the DNA. It never changes a result.
        engine(Engine) => execution.engine;
        /// Shows the rounds in a browser, one after another. The match waits until the page is open.
        watch(Option<Watch>) => execution.watch;
        /// Receives messages and progress, and can stop the match.
        monitor(Monitor) => execution.monitor;
    }

    /// Plays rounds until the match is decided.
    pub fn play(self) -> Result<MatchResult> {
        self.in_arena(|arena, pairing| {
            let mut schedule = Schedule::fixed([pairing]);
            super::play(
                arena,
                &mut schedule,
                Scoreboard::new(arena.rules),
                None,
                self.execution.start_viewer()?,
                &self.execution,
            )?;
            Ok(MatchResult::of(&schedule.played[0], arena))
        })
    }

    /// Plays only one round of the match, counted from 1.
    pub fn replay(self, round: u32) -> Result<MatchResult> {
        self.in_arena(|arena, pairing| super::replay(arena, pairing, round, &self.execution))
    }

    fn in_arena(&self, play: impl FnOnce(&Arena, Pairing) -> Result<MatchResult>) -> Result<MatchResult> {
        let (count, monitor) = (self.entrants.len(), &self.execution.monitor);
        if !(2..=MOST_FIGHTERS).contains(&count) {
            return Err(Error::bad_input(format!(
                "a fight takes from 2 to {MOST_FIGHTERS} bots, not {count}"
            )));
        }
        let (fighters, rules) = (roster::load(&self.entrants, monitor)?, self.rules.resolve(monitor)?);
        let mut arena = Arena::new(&rules, &fighters, &self.execution)?;
        let folder = self
            .folder
            .as_ref()
            .map(|path| fight_page::open_folder(path, "fight.html", monitor))
            .transpose()?;
        if self.debrief || folder.is_some() {
            arena.keep_logs();
        }
        let mut result = play(&arena, Pairing { fighters: (0..count).collect(), leg: 0 })?;
        let logs =
            arena.take_logs(result.first_round - 1..result.first_round - 1 + result.rounds.len() as u32);
        let debrief = |place: usize| logs.iter().map(|log| log.debriefs[place].clone()).reduce(Debrief::and);
        result.debriefs = (0..count).filter_map(debrief).collect();
        folder.map_or(Ok(()), |folder| fight_page::write(&folder, &result, &logs, &arena))?;
        Ok(result)
    }
}
