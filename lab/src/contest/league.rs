//! Many bots, ranked by duels.

use std::path::{Path, PathBuf};

use darwinjit_world::{Dna, Engine};

use super::arena::Arena;
use super::folder::{DEFINITION, Definition, LeagueFolder};
use super::formats::{Format, Schedule};
use super::roster::{self, Entrant};
use super::scoreboard::Scoreboard;
use super::standings::standings;
use super::{Execution, LeagueResult, MatchResult, Rules};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::watch::Watch;

/// A round robin of this many bots has two million matches.
const MOST_FIGHTERS: usize = 2000;

/// Ranks 2 to 2,000 bots by F1 duels. This is `darwinjit league`.
///
/// ```
/// use darwinjit_lab::{BotFile, League, Rules};
///
/// let folder = tempfile::tempdir()?;
/// let mut league = League::new().rules(Rules::new().rounds(1).cycle_cap(100)).out(folder.path());
/// for (name, text) in [
///     ("stone", "cond start stop"),
///     ("breeder", "cond *.robage 25 = start 50 .repro store stop"),
///     ("spendthrift", "start -2 .shoot store 500 .shootval store 100 .strbody store stop"),
/// ] {
///     league = league.bot(name, BotFile::parse(text)?.dna().clone());
/// }
/// let result = league.play()?;
/// assert_eq!((result.standings[0].bot.as_str(), result.matches.len()), ("breeder", 3));
///
/// // The folder keeps every round, so nothing is played again.
/// assert_eq!(League::resume(folder.path()).play()?.table(), result.table());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct League {
    entrants: Vec<Entrant>,
    format: Option<Format>,
    rules: Rules,
    folder: Option<PathBuf>,
    resumes: bool,
    execution: Execution,
}

impl League {
    /// A league without fighters yet, under the default rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Goes on with the league in this folder, with the bots, the format and the rules that it began with.
    ///
    /// Bots that are then [added](Self::path) enter the league, and one with the name of a fighter replaces it. Only the new
    /// matches are played. A Swiss league and a knock-out take no newcomers.
    pub fn resume(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), resumes: true, ..Self::default() }
    }

    pub(crate) fn is_in(folder: &Path) -> bool {
        folder.join(DEFINITION).exists()
    }

    /// Adds the bot in a file, or the bots in the `.txt` files of a folder. A file in a folder that holds no bot is left
    /// out with a warning.
    #[must_use]
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.entrants.push(Entrant::FileOrFolder(path.into()));
        self
    }

    /// Adds a bot from memory.
    #[must_use]
    pub fn bot(mut self, name: impl Into<String>, dna: Dna) -> Self {
        self.entrants.push(Entrant::Bot(name.into(), dna));
        self
    }

    /// Keeps every round in this folder, and writes the standings there. The same league, played again, goes on.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    setters! {
        /// Who meets whom. The default is a round robin.
        format(Option<Format>) => format;
        /// The rules, with the seed.
        rules(Rules) => rules;
        /// The threads, each of which plays whole rounds. The default is one for each core. It never changes a result.
        threads(Option<usize>) => execution.threads;
        /// What runs the DNA. It never changes a result.
        engine(Engine) => execution.engine;
        /// Shows the rounds in a browser, one after another. The league waits until the page is open.
        watch(Option<Watch>) => execution.watch;
        /// Receives messages and progress, and can stop the league.
        monitor(Monitor) => execution.monitor;
    }

    /// Plays all matches that the folder does not yet decide.
    pub fn play(self) -> Result<LeagueResult> {
        let definition = self.definition()?;
        let arena = Arena::new(&definition.rules, &definition.fighters, &self.execution)?;
        let (schedule, folder) = self.play_matches(&definition, &arena, usize::MAX)?;
        let mut result = LeagueResult {
            format: definition.format,
            seed: definition.rules.seed,
            title: format!("{}: {}", definition.format.words(), definition.rules.title()),
            standings: standings(&definition.fighters, &schedule),
            matches: schedule.played.iter().map(|played| MatchResult::of(played, &arena)).collect(),
            folder: None,
            bot_cycles: arena.bot_cycles(),
        };
        result.folder = folder.map(|folder| folder.publish(&result)).transpose()?;
        Ok(result)
    }

    /// Plays one round again. Matches and rounds are counted from 1, as in
    /// `rounds.csv`. Who meets in a match can depend on the matches before it, so those are played first if need be.
    pub fn replay(mut self, match_number: usize, round: u32) -> Result<MatchResult> {
        let (definition, shown) = (self.definition()?, self.execution.clone());
        self.execution.watch = None;
        let arena = Arena::new(&definition.rules, &definition.fighters, &self.execution)?;
        let (schedule, _) = self.play_matches(&definition, &arena, match_number)?;
        let Some(played) = match_number.checked_sub(1).and_then(|index| schedule.played.get(index)) else {
            let matches = schedule.played.len();
            return Err(Error::bad_input(format!(
                "there is no match {match_number}: the league has {matches}"
            )));
        };
        if round as usize > played.rounds.len() {
            let rounds = played.rounds.len();
            return Err(Error::bad_input(format!(
                "there is no round {round}: match {match_number} has {rounds}"
            )));
        }
        super::replay(&arena, played.pairing.clone(), round, &shown)
    }

    fn definition(&self) -> Result<Definition> {
        let monitor = &self.execution.monitor;
        let definition = match self.folder.as_ref().filter(|_| self.resumes) {
            Some(_) if self.rules != Rules::default() || self.format.is_some() => {
                return Err(Error::bad_input("a league keeps its rules, so `--resume` takes none"));
            }
            Some(folder) => {
                let mut definition = Definition::read(folder, monitor)?;
                if !self.entrants.is_empty() && !definition.format.takes_newcomers() {
                    return Err(Error::bad_input(
                        "a Swiss league or a knock-out takes no newcomers, as they would change every pairing: begin a new league",
                    ));
                }
                let known = definition.fighters.len();
                roster::admit(&mut definition.fighters, roster::load(&self.entrants, monitor)?, monitor);
                Definition { newcomers: definition.fighters.len() - known, ..definition }
            }
            None => {
                let (fighters, mut rules) =
                    (roster::load(&self.entrants, monitor)?, self.rules.resolve(monitor)?);
                // The command that began a league also resumes it, under the rule for fouls that it began with.
                let begun =
                    self.folder.as_ref().and_then(|folder| Definition::read(folder, &Monitor::new()).ok());
                begun.inspect(|begun| rules.own_fouls_only = begun.rules.own_fouls_only);
                Definition { format: self.format.unwrap_or_default(), fighters, rules, newcomers: 0 }
            }
        };
        match definition.fighters.len() {
            2..=MOST_FIGHTERS => Ok(definition),
            count => {
                Err(Error::bad_input(format!("a league takes from 2 to {MOST_FIGHTERS} bots, not {count}")))
            }
        }
    }

    fn play_matches<'a>(
        &self,
        definition: &'a Definition,
        arena: &Arena,
        most: usize,
    ) -> Result<(Schedule, Option<LeagueFolder<'a>>)> {
        let (viewer, mut scoreboard) = (self.execution.start_viewer()?, Scoreboard::new(&definition.rules));
        let open = |path| LeagueFolder::open(path, definition, &mut scoreboard, &self.execution.monitor);
        let mut folder = self.folder.as_deref().map(open).transpose()?;
        let mut schedule = Schedule::new(
            definition.format,
            arena.draw(),
            definition.fighters.iter().map(|it| it.replaces).collect(),
        );
        schedule.end_after(most);
        let Err(error) =
            super::play(arena, &mut schedule, scoreboard, folder.as_mut(), viewer, &self.execution)
        else {
            return Ok((schedule, folder));
        };
        let advice = folder
            .map(|folder| format!("go on with `darwinjit league --resume {}`", folder.path().display()));
        let advice = advice.unwrap_or("a league can be resumed if it has an `--out` folder".to_owned());
        let matches = schedule.played.len();
        Err(match error.kind() {
            ErrorKind::Interrupted => {
                Error::new(ErrorKind::Interrupted, format!("after {matches} matches; {advice}"))
            }
            _ => error.adding(format!("The league stops after {matches} matches; {advice}")),
        })
    }
}
