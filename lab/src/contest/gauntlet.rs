//! One bot against many, with other values for its `def`s.

use std::path::PathBuf;

use darwinjit_world::unstable::read_bot;
use darwinjit_world::{BotFile, Engine};
use serde::Serialize;

use super::arena::Arena;
use super::formats::Schedule;
use super::roster::{self, Entrant, Fighter};
use super::scoreboard::{Pairing, PlayedMatch, Scoreboard};
use super::{Execution, Rules, fight_page};
use crate::chart::intervals;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::report::page::Page;
use crate::statistics::Estimate;
use crate::storage::{Folder, ResultFiles};
use crate::text::{self, Table};

const MOST_VARIANTS: usize = 1000;
const MOST_MATCHES: usize = 100_000;

/// Plays one bot against each of some rivals, for 10 rounds unless the rules say otherwise. This is `darwinjit fight --against`.
///
/// ```no_run
/// use darwinjit_lab::Gauntlet;
///
/// let result = Gauntlet::new("mine.txt").against("rivals").vary("range", [20, 40, 80]).play()?;
/// println!("{} is best", result.best().variant);
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Gauntlet {
    bot: PathBuf,
    rivals: Vec<Entrant>,
    varied: Vec<(String, Vec<i16>)>,
    rules: Rules,
    folder: Option<PathBuf>,
    execution: Execution,
}

/// How one variant of the bot has done against one rival, or against all.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The values of the `def`s, as in `range=40 speed=9`. If none is varied, it is the bot's name.
    pub variant: String,
    /// It is `None` for all rivals together.
    pub rival: Option<String>,
    /// The rounds won.
    pub won: usize,
    /// The rounds lost.
    pub lost: usize,
    /// The rounds without a winner.
    pub void: usize,
    /// The share of the rounds won, a void one counting as half, with Wilson's interval.
    pub win_rate: Estimate,
}

/// The result of a [`Gauntlet`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GauntletResult {
    /// The rules in a few words, as in `F2, seed 7`.
    pub title: String,
    /// Variant by variant, the score against each rival.
    pub scores: Vec<Score>,
    /// The score of each variant against all rivals.
    pub totals: Vec<Score>,
}

impl Gauntlet {
    /// For the bot in this file.
    pub fn new(bot: impl Into<PathBuf>) -> Self {
        Self { bot: bot.into(), ..Self::default() }
    }

    /// Adds the rival in a file, or those in a folder. The bot's own file is left out of a folder.
    #[must_use]
    pub fn against(mut self, path: impl Into<PathBuf>) -> Self {
        self.rivals.push(Entrant::FileOrFolder(path.into()));
        self
    }

    /// Tries each of these values for a `def`, with every combination of the others that are varied.
    #[must_use]
    pub fn vary(mut self, name: impl Into<String>, values: impl IntoIterator<Item = i16>) -> Self {
        self.varied.push((name.into(), values.into_iter().collect()));
        self
    }

    /// Writes the scores to this folder, as a table and a page.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    setters! {
        /// The rules, with the seed and the rounds.
        rules(Rules) => rules;
        /// The threads, each of which plays whole rounds. The default is one for each core. It never changes a result.
        threads(Option<usize>) => execution.threads;
        /// What runs the DNA. It never changes a result.
        engine(Engine) => execution.engine;
        /// Receives messages and progress, and can stop the gauntlet.
        monitor(Monitor) => execution.monitor;
    }

    /// Plays every variant against every rival.
    pub fn play(self) -> Result<GauntletResult> {
        let monitor = &self.execution.monitor;
        let (variants, mut rivals) = (self.variants()?, roster::load(&self.rivals, monitor)?);
        let is_named = |file: &PathBuf| {
            self.rivals.iter().any(|it| matches!(it, Entrant::FileOrFolder(path) if path == file))
        };
        let own = self.bot.canonicalize().ok();
        rivals.retain(|rival| {
            rival.file.as_ref().is_none_or(|file| is_named(file) || file.canonicalize().ok() != own)
        });
        let (count, matches) = (variants.len(), variants.len() * rivals.len());
        if !(1..=MOST_MATCHES).contains(&matches) {
            return Err(Error::bad_input(format!(
                "a gauntlet takes a rival, and has up to {MOST_MATCHES} matches, not {matches}"
            )));
        }
        let labels = Vec::from_iter(variants.iter().map(|variant| variant.name.clone()));
        // No two species of a world may have the same name, and no file's name has a slash.
        let variants = variants
            .into_iter()
            .zip(1..)
            .map(|(variant, number)| Fighter { name: format!("variant/{number}"), ..variant });
        let (fighters, rules) =
            (Vec::from_iter(variants.chain(rivals)), self.rules.resolve_for_all_rounds(monitor)?);
        let arena = Arena::new(&rules, &fighters, &self.execution)?;
        let folder = self
            .folder
            .as_ref()
            .map(|path| fight_page::open_folder(path, "gauntlet.html", monitor))
            .transpose()?;
        let all = fighters.len();
        let mut schedule = Schedule::fixed(
            (0..count).flat_map(|own| (count..all).map(move |rival| Pairing::duel(own, rival, 0))),
        );
        super::play(&arena, &mut schedule, Scoreboard::new(&rules), None, None, &self.execution)?;

        let duel = |played: &PlayedMatch| {
            let [variant, rival] = [0, 1].map(|place| played.pairing.fighters[place]);
            Score::of(&labels[variant], Some(&fighters[rival].name), std::slice::from_ref(played))
        };
        let totals = labels
            .iter()
            .zip(schedule.played.chunks(all - count))
            .map(|(label, played)| Score::of(label, None, played));
        let result = GauntletResult {
            title: rules.title(),
            scores: schedule.played.iter().map(duel).collect(),
            totals: totals.collect(),
        };
        folder.map_or(Ok(()), |folder| result.write(&folder)).map(|()| result)
    }

    fn variants(&self) -> Result<Vec<Fighter>> {
        let (monitor, shown) = (&self.execution.monitor, self.bot.display());
        let own = roster::load(&[Entrant::File(self.bot.clone())], monitor)?;
        if self.varied.is_empty() {
            return Ok(own);
        }
        let parse =
            |text: &str| BotFile::parse(text).map_err(|error| Error::bad_input(format!("{shown}: {error}")));
        let mut variants = vec![(Vec::new(), read_bot(&self.bot)?)];
        let file = parse(&variants[0].1)?;
        for (index, (name, values)) in self.varied.iter().enumerate() {
            let names = || file.definitions().map(|(defined, ..)| defined);
            let wanted = name.trim_start_matches('.');
            let Some(name) = names()
                .find(|&it| it == wanted)
                .or_else(|| names().find(|it| it.eq_ignore_ascii_case(wanted)))
            else {
                let known = text::shortened(&Vec::from_iter(names()).join(", "), 200);
                let known = if known.is_empty() {
                    format!("Add a line such as `def {wanted} 40`, and write `.{wanted}` for the number")
                } else {
                    format!("It defines {known}")
                };
                return Err(Error::bad_input(format!("{shown} has no `def {wanted}` to vary. {known}")));
            };
            if self.varied[..index].iter().any(|(earlier, _)| earlier.trim_start_matches('.') == wanted) {
                return Err(Error::bad_input(format!(
                    "`{name}` is varied twice: give all its values at once"
                )));
            }
            if !(1..=MOST_VARIANTS).contains(&(variants.len() * values.len())) {
                return Err(Error::bad_input(format!(
                    "a gauntlet takes from 1 to {MOST_VARIANTS} combinations of values"
                )));
            }
            let mut varied = Vec::new();
            for ((label, text), value) in
                variants.iter().flat_map(|variant| values.iter().map(move |value| (variant, value)))
            {
                let mut text = text.clone();
                let lines = Vec::from_iter(
                    parse(&text)?.definitions().filter(|it| it.0 == name).map(|(.., line)| line),
                );
                lines
                    .into_iter()
                    .rev()
                    .for_each(|line| text.replace_range(line, &format!("def {name} {value}")));
                varied.push(([label, &[format!("{name}={value}")][..]].concat(), text));
            }
            variants = varied;
        }
        variants.iter().map(|(label, text)| Ok(Fighter::new(&label.join(" "), parse(text)?.dna()))).collect()
    }
}

impl Score {
    fn of(variant: &str, rival: Option<&String>, matches: &[PlayedMatch]) -> Self {
        let count = |winner| {
            matches.iter().flat_map(|played| &played.rounds).filter(|round| round.winner == winner).count()
        };
        let [won, lost, void] = [Some(0), Some(1), None].map(count);
        let win_rate =
            Estimate::share(won as f64 + void as f64 / 2.0, (won + lost + void) as f64).unwrap_or_default();
        Self { variant: variant.to_owned(), rival: rival.cloned(), won, lost, void, win_rate }
    }

    /// As in `80% (49–94)`.
    fn percent(&self) -> String {
        let Estimate { value, low, high } = self.win_rate;
        format!("{:.0}% ({:.0}–{:.0})", 100.0 * value, 100.0 * low, 100.0 * high)
    }
}

impl GauntletResult {
    /// The total of the variant that has done best. Among equals it is the first.
    pub fn best(&self) -> &Score {
        self.totals
            .iter()
            .min_by(|a, b| b.win_rate.value.total_cmp(&a.win_rate.value))
            .expect("there is a variant")
    }

    /// The win rates in percent, with their 95% intervals. Of the variants and the rivals, the more numerous are the rows.
    pub fn table(&self) -> Table {
        let by_variant = self.scores.chunks(self.scores.len() / self.totals.len()).zip(&self.totals);
        let row = |(scores, total): (&[Score], &Score)| {
            Vec::from_iter(
                [total.variant.clone()].into_iter().chain(scores.iter().chain([total]).map(Score::percent)),
            )
        };
        let rivals = self.scores[..self.scores.len() / self.totals.len()]
            .iter()
            .filter_map(|score| score.rival.clone());
        let heading =
            Vec::from_iter(["against".to_owned()].into_iter().chain(rivals).chain(["all".to_owned()]));
        let mut grid = Vec::from_iter([heading].into_iter().chain(by_variant.map(row)));
        if grid.len() < grid[0].len() {
            grid = (0..grid[0].len())
                .map(|column| grid.iter().map(|row| row[column].clone()).collect())
                .collect();
        }
        Table { heading: grid.remove(0), rows: grid }
    }

    /// One JSON object, as `darwinjit fight --against --json` prints it.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    fn write(&self, folder: &Folder) -> Result {
        let mut page = Page::new("Gauntlet", &self.title);
        let totals = Vec::from_iter(self.totals.iter().map(|total| (total.variant.clone(), total.win_rate)));
        page.titled(
            "Against all rivals",
            "with 95% intervals",
            &intervals(["variant", "share of rounds won"], &totals),
        );
        page.table("Rounds won", "with 95% intervals", &self.table());
        let mut files = ResultFiles::open(folder)?;
        files.write_page("gauntlet.html", &page.html())?;
        files.write("gauntlet.csv", |file| {
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(["variant", "rival", "won", "lost", "void", "win_rate", "low", "high"])?;
            for Score { variant, rival, won, lost, void, win_rate } in self.scores.iter().chain(&self.totals)
            {
                let names = (text::cell(variant), rival.as_deref().map(text::cell));
                writer.serialize((names, won, lost, void, win_rate.value, win_rate.low, win_rate.high))?;
            }
            writer.flush()
        })?;
        files.finish()
    }
}
