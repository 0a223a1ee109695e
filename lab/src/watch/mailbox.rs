//! The state that the server's thread and the simulation's thread share.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darwinjit_world::World;
use darwinjit_world::unstable::Condition;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;

use super::actions::{Action, PendingAction};
use super::frame::{Frame, Request};
use super::history::{History, Sample};
use super::settings;
use super::tracking::{Plot, Tracker};

/// This long after the last page has closed, a run that is not paused goes on at full speed. Reloading takes less time.
const GRACE: Duration = Duration::from_secs(10);
const MOST_REQUESTS: usize = 16;
/// The speeds that a page may ask for, in cycles a second.
const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=1e6;

pub struct Mailbox {
    /// This lock is held only for short copies.
    state: Mutex<State>,
    changed: Condvar,
    tracker: Mutex<Tracker>,
}

#[derive(Default)]
struct State {
    status: Status,
    requests: Vec<Question>,
    actions: VecDeque<PendingAction>,
    pages: usize,
    /// When the last page closed, unless another has opened since.
    unwatched_since: Option<Instant>,
    /// Whether the run has been left paused, and the user is yet to be told.
    is_abandoned: bool,
    /// The history of each island.
    histories: Vec<History>,
}

#[derive(Clone, Default, Serialize)]
pub struct Status {
    /// A counter that rises whenever something changes that a page shows.
    pub stamp: u64,
    #[serde(flatten)]
    pace: Pace,
    pub ended: bool,
    pub saved_in: Option<Arc<str>>,
    is_contest: bool,
    pub banner: Option<Arc<str>>,
    /// The latest thing that the run has had to say.
    pub news: Option<Arc<str>>,
    /// The cycle that the run has reached, and the earliest that it can go back to.
    present: u64,
    pub earliest: Option<u64>,
    /// The condition to pause on.
    condition: Option<Arc<str>>,
    /// The cycle in which that last held, with the island and the id of the bot.
    met: Option<(u64, usize, u64)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Pace {
    paused: bool,
    /// The single steps that have been asked for and not yet run.
    #[serde(skip)]
    steps: u32,
    /// The most cycles in a second.
    speed: Option<f64>,
    #[serde(skip)]
    awaits_page: bool,
    /// Whether the rest of a round is played at full speed.
    #[serde(skip)]
    hurries: bool,
}

impl Pace {
    /// Whether no cycle may run.
    pub fn is_held(self) -> bool {
        self.awaits_page || self.paused && self.steps == 0
    }

    /// The limit that holds now. A single step never waits.
    pub fn speed(self) -> Option<f64> {
        self.speed.filter(|_| self.steps == 0 && !self.hurries)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Pause,
    Resume,
    Step,
    Speed(Option<f64>),
    SkipRound,
    /// Empty text drops the condition.
    PauseWhen(String),
    Plot {
        island: usize,
        id: u64,
        cells: Vec<String>,
    },
}

/// A request that needs the world, with the way back to the page.
pub enum Question {
    Frame(Box<Request>, Box<Status>, oneshot::Sender<Option<Frame>>),
    Settings(usize, oneshot::Sender<Option<Value>>),
}

impl Question {
    /// The answer is `None` for an island that does not exist. A page that has gone meanwhile needs none.
    pub fn run(self, worlds: &[World]) {
        match self {
            Self::Frame(request, status, reply) => drop(reply.send(Frame::take(worlds, *request, *status))),
            Self::Settings(island, reply) => drop(reply.send(worlds.get(island).map(settings::values))),
        }
    }

    fn is_due(&self, stamp: u64) -> bool {
        !matches!(self, Self::Frame(request, ..) if request.seen == Some(stamp))
    }

    fn is_closed(&self) -> bool {
        matches!(self, Self::Frame(.., reply) if reply.is_closed())
    }
}

/// Counts as one open page until it is dropped.
pub struct Presence(Arc<Mailbox>);

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.change(|state| {
            state.pages -= 1;
            state.unwatched_since = (state.pages == 0).then(Instant::now);
        });
    }
}

impl Mailbox {
    pub fn new(paused: bool) -> Self {
        let status = Status { pace: Pace { paused, ..Pace::default() }, ..Status::default() };
        Self {
            state: Mutex::new(State { status, ..State::default() }),
            changed: Condvar::new(),
            tracker: Mutex::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    pub fn change_status<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        self.change(|State { status, .. }| {
            status.stamp += 1;
            change(status)
        })
    }

    pub fn track<T>(&self, work: impl FnOnce(&mut Tracker) -> T) -> T {
        work(&mut self.tracker.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn pause(&self) {
        self.change_status(|Status { pace, .. }| (pace.paused, pace.steps) = (true, 0));
    }
}

/// The server's side.
impl Mailbox {
    pub fn register_page(self: Arc<Self>) -> Presence {
        self.change(|state| {
            (state.pages, state.unwatched_since, state.status.pace.awaits_page) =
                (state.pages + 1, None, false)
        });
        Presence(self)
    }

    /// Carries out a command of the page, or says why not.
    pub fn apply(&self, command: Command) -> Result<(), String> {
        let set_pace = |set: &dyn Fn(&mut Pace)| self.change_status(|status| set(&mut status.pace));
        match command {
            Command::Pause => self.pause(),
            Command::Resume => {
                set_pace(&|pace| (pace.paused, pace.steps, pace.awaits_page) = (false, 0, false))
            }
            Command::Step => {
                set_pace(&|pace| (pace.paused, pace.steps) = (true, pace.steps.saturating_add(1)))
            }
            Command::Speed(Some(speed)) if !SPEEDS.contains(&speed) => {
                return Err("that speed is out of range".to_owned());
            }
            Command::Speed(speed) => set_pace(&|pace| pace.speed = speed),
            Command::SkipRound => set_pace(&|pace| (pace.paused, pace.hurries) = (false, true)),
            Command::PauseWhen(text) => {
                let text = Some(text.trim()).filter(|text| !text.is_empty());
                let condition = text
                    .map(Condition::parse)
                    .transpose()
                    .map_err(|why| format!("the condition cannot be used: {why}"))?;
                self.track(|tracker| tracker.condition = condition);
                self.change_status(|status| status.condition = text.map(Into::into));
            }
            Command::Plot { island, id, cells } => {
                self.track(|tracker| tracker.plot = Plot::new(island, id, &cells))
            }
        }
        Ok(())
    }

    /// Queues a question, unless too many are waiting.
    pub fn ask<T>(
        &self,
        question: impl FnOnce(oneshot::Sender<T>) -> Question,
    ) -> Option<oneshot::Receiver<T>> {
        let (reply, answer) = oneshot::channel();
        self.change(|state| {
            state.requests.retain(|pending| !pending.is_closed());
            (state.requests.len() < MOST_REQUESTS).then(|| state.requests.push(question(reply)))
        })?;
        Some(answer)
    }

    /// The same for an action.
    pub fn request(&self, action: Action) -> Option<oneshot::Receiver<Result<String, String>>> {
        let (reply, answer) = oneshot::channel();
        self.change(|state| {
            (state.actions.len() < MOST_REQUESTS)
                .then(|| state.actions.push_back(PendingAction { action, reply }))
        })?;
        Some(answer)
    }

    pub fn history(&self, island: usize) -> Option<History> {
        self.lock().histories.get(island).cloned()
    }
}

/// The simulation's side.
impl Mailbox {
    pub fn begin_contest(&self, speed: f64) {
        self.change_status(|status| {
            (status.is_contest, status.pace.speed, status.pace.awaits_page) = (true, Some(speed), true)
        });
    }

    pub fn hold(&self) {
        self.change_status(|status| status.pace.paused = true);
    }

    pub fn end_hurry(&self) {
        self.lock().status.pace.hurries = false;
    }

    pub fn note_present(&self, worlds: &[World]) {
        let cycle = worlds[0].cycle();
        let (is_new, is_watched) = {
            let mut state = self.lock();
            state.status.stamp += 1;
            state.histories.resize_with(worlds.len(), History::default);
            (std::mem::replace(&mut state.status.present, cycle) != cycle, state.pages > 0)
        };
        let met = self.track(|tracker| {
            if is_watched {
                tracker.sample_plot(worlds);
            }
            is_new.then(|| tracker.after_cycle(worlds)).flatten()
        });
        if let Some((island, id)) = met {
            self.pause();
            self.change_status(|status| (status.condition, status.met) = (None, Some((cycle, island, id))));
        }
    }

    pub fn forget_after(&self, cycle: Option<u64>) {
        self.track(|tracker| tracker.forget_after(cycle));
        self.lock().histories.iter_mut().for_each(|history| history.forget_after(cycle));
    }

    pub fn set_histories(&self, histories: Vec<History>) {
        self.lock().histories = histories;
    }

    pub fn pace(&self) -> Pace {
        let mut state = self.lock();
        if state.unwatched_since.take_if(|since| since.elapsed() > GRACE).is_some() {
            (state.status.pace.speed, state.is_abandoned) = (None, state.status.pace.paused);
        }
        state.status.pace
    }

    pub fn take_abandonment(&self) -> bool {
        std::mem::take(&mut self.lock().is_abandoned)
    }

    /// Tells whether a single step had been asked for.
    pub fn take_step(&self) -> bool {
        let steps = &mut self.lock().status.pace.steps;
        std::mem::replace(steps, steps.saturating_sub(1)) > 0
    }

    pub fn has_jump(&self) -> bool {
        let state = self.lock();
        state.actions.iter().any(|pending| matches!(pending.action, Action::GoTo(_)))
    }

    /// The steps that were asked for before an action come first.
    pub fn take_action(&self) -> Option<PendingAction> {
        let mut state = self.lock();
        if state.status.pace.steps > 0 { None } else { state.actions.pop_front() }
    }

    pub fn is_watched(&self) -> bool {
        self.lock().pages > 0
    }

    /// A world of the past is not sampled.
    pub fn wants_sample(&self, worlds: &[World], now: Instant) -> bool {
        let state = self.lock();
        let is_watched = state.pages > 0;
        let wants = |(history, world): (&History, &World)| history.wants(world.cycle(), is_watched, now);
        worlds[0].cycle() == state.status.present && state.histories.iter().zip(worlds).any(wants)
    }

    pub fn sample(&self, worlds: &[World]) {
        let samples: Vec<Sample> = worlds.iter().map(Sample::of).collect();
        self.lock().histories.iter_mut().zip(samples).for_each(|(history, sample)| history.add(sample));
    }

    /// Takes the requests whose pages have not yet seen the present state.
    pub fn take_requests(&self) -> Vec<Question> {
        let State { requests, status, .. } = &mut *self.lock();
        requests.retain(|pending| !pending.is_closed());
        let with_status = |pending| match pending {
            Question::Frame(request, _, reply) => Question::Frame(request, Box::new(status.clone()), reply),
            other => other,
        };
        requests.extract_if(.., |pending| pending.is_due(status.stamp)).map(with_status).collect()
    }

    /// Sleeps until the pace changes, a request is due, or a page opens or closes, but no longer than `most`.
    pub fn wait(&self, pace: Pace, most: Duration) {
        let state = self.lock();
        let has_work = state.requests.iter().any(|pending| pending.is_due(state.status.stamp));
        if state.status.pace == pace && !has_work && (state.actions.is_empty() || state.status.ended) {
            drop(self.changed.wait_timeout(state, most));
        }
    }
}
