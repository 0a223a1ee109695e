//! The state that the server's thread and the simulation's thread share. The lock is held only for short copies.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darwinjit_world::World;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::frame::{Frame, Request};
use super::history::{History, Sample};

/// This long after the last page has closed, the run goes on at full speed. Reloading a page takes less time.
const GRACE: Duration = Duration::from_secs(2);
const MOST_REQUESTS: usize = 16;
/// The speeds that a page may ask for, in cycles a second.
const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=1e6;

pub struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    status: Status,
    requests: Vec<FrameRequest>,
    pages: usize,
    /// When the last page closed, unless another has opened since.
    unwatched_since: Option<Instant>,
    /// The history of each island.
    histories: Vec<History>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Status {
    /// A counter that rises whenever something changes that a page shows.
    pub stamp: u64,
    #[serde(flatten)]
    pace: Pace,
    ended: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Pace {
    paused: bool,
    /// The single steps that have been asked for and not yet run.
    #[serde(skip)]
    steps: u32,
    /// The most cycles in a second.
    pub speed: Option<f64>,
}

impl Pace {
    /// Whether no cycle may run.
    pub fn is_held(self) -> bool {
        self.paused && self.steps == 0
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Pause,
    Resume,
    Step,
    Speed(Option<f64>),
}

pub struct FrameRequest {
    request: Request,
    status: Status,
    reply: oneshot::Sender<Option<Frame>>,
}

impl FrameRequest {
    pub fn run(self, worlds: &[World]) {
        // A page that has gone meanwhile needs no answer.
        let _ = self.reply.send(Frame::take(worlds, self.request, self.status));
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

impl State {
    fn is_due(&self, pending: &FrameRequest) -> bool {
        pending.request.seen != Some(self.status.stamp)
    }
}

impl Mailbox {
    pub fn new(paused: bool) -> Self {
        let status = Status { pace: Pace { paused, ..Pace::default() }, ..Status::default() };
        let state =
            State { status, requests: Vec::new(), pages: 0, unwatched_since: None, histories: Vec::new() };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }
}

/// The server's side.
impl Mailbox {
    pub fn register_page(self: Arc<Self>) -> Presence {
        self.change(|state| (state.pages, state.unwatched_since) = (state.pages + 1, None));
        Presence(self)
    }

    /// Carries out a command of the page. Returns false if its value is out of range.
    pub fn apply(&self, command: &Command) -> bool {
        self.change(|State { status: Status { stamp, pace, .. }, .. }| {
            match *command {
                Command::Pause => pace.paused = true,
                Command::Resume => (pace.paused, pace.steps) = (false, 0),
                Command::Step => (pace.paused, pace.steps) = (true, pace.steps.saturating_add(1)),
                Command::Speed(Some(speed)) if !SPEEDS.contains(&speed) => return false,
                Command::Speed(speed) => pace.speed = speed,
            }
            *stamp += 1;
            true
        })
    }

    /// Queues a request for a frame, unless too many are waiting. The answer is `None` for an island that does not exist.
    pub fn ask(&self, request: Request) -> Option<oneshot::Receiver<Option<Frame>>> {
        let (reply, answer) = oneshot::channel();
        self.change(|state| {
            state.requests.retain(|pending| !pending.reply.is_closed());
            let pending = FrameRequest { request, status: state.status, reply };
            (state.requests.len() < MOST_REQUESTS).then(|| state.requests.push(pending))
        })?;
        Some(answer)
    }

    pub fn history(&self, island: usize) -> Option<History> {
        self.lock().histories.get(island).cloned()
    }
}

/// The simulation's side.
impl Mailbox {
    /// Notes that the worlds have changed.
    pub fn note_change(&self, worlds: &[World]) {
        let mut state = self.lock();
        state.status.stamp += 1;
        state.histories.resize_with(worlds.len(), History::default);
    }

    pub fn pace(&self) -> Pace {
        let mut state = self.lock();
        if state.unwatched_since.take_if(|since| since.elapsed() > GRACE).is_some() {
            state.status.pace = Pace::default();
        }
        state.status.pace
    }

    pub fn take_step(&self) {
        let steps = &mut self.lock().status.pace.steps;
        *steps = steps.saturating_sub(1);
    }

    pub fn is_watched(&self) -> bool {
        self.lock().pages > 0
    }

    pub fn end(&self) {
        self.lock().status.ended = true;
    }

    pub fn wants_sample(&self, worlds: &[World], now: Instant) -> bool {
        let state = self.lock();
        let is_watched = state.pages > 0;
        let wants = |(history, world): (&History, &World)| history.wants(world.cycle(), is_watched, now);
        state.histories.iter().zip(worlds).any(wants)
    }

    pub fn sample(&self, worlds: &[World]) {
        let samples: Vec<Sample> = worlds.iter().map(Sample::of).collect();
        self.lock().histories.iter_mut().zip(samples).for_each(|(history, sample)| history.add(sample));
    }

    /// Takes the requests whose pages have not yet seen the present state.
    pub fn take_requests(&self) -> Vec<FrameRequest> {
        let mut state = self.lock();
        let (status, waiting) = (state.status, std::mem::take(&mut state.requests));
        let (due, waiting): (Vec<_>, _) = waiting
            .into_iter()
            .filter(|pending| !pending.reply.is_closed())
            .partition(|pending| state.is_due(pending));
        state.requests = waiting;
        due.into_iter().map(|pending| FrameRequest { status, ..pending }).collect()
    }

    /// Sleeps until the pace changes, a request is due, or a page opens or closes, but no longer than `most`.
    pub fn wait(&self, pace: Pace, most: Duration) {
        let state = self.lock();
        if state.status.pace == pace && !state.requests.iter().any(|pending| state.is_due(pending)) {
            drop(self.changed.wait_timeout(state, most));
        }
    }
}
