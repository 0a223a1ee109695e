//! Where the server and the simulation meet. No lock here is held for longer than a copy takes.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use darwinjit_world::World;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::frame::{Frame, Request};
use super::history::{History, Sample};

/// So long after the last page has closed, the run goes on at full speed. A reload takes less.
const GRACE: Duration = Duration::from_secs(2);
const MOST_ERRANDS: usize = 16;
/// In cycles a second.
const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=1e6;

pub struct Desk {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    status: Status,
    errands: Vec<Errand>,
    pages: usize,
    /// When the last page closed, unless another has opened since.
    deserted: Option<Instant>,
    /// One for each island.
    histories: Vec<History>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Status {
    /// Changes whenever anything does that a page shows.
    pub stamp: u64,
    #[serde(flatten)]
    pace: Pace,
    ended: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Pace {
    paused: bool,
    /// The cycles that may run although it is paused.
    #[serde(skip)]
    steps: u32,
    /// The most cycles in a second.
    pub speed: Option<f64>,
}

impl Pace {
    pub fn is_held(self) -> bool {
        self.paused && self.steps == 0
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Pause,
    Resume,
    Step,
    Speed(Option<f64>),
}

pub struct Errand {
    request: Request,
    status: Status,
    reply: oneshot::Sender<Option<Frame>>,
}

impl Errand {
    pub fn run(self, worlds: &[World]) {
        // A page that has gone meanwhile needs no answer.
        let _ = self.reply.send(Frame::take(worlds, self.request, self.status));
    }
}

/// Stands for an open page for as long as it lives.
pub struct Presence(Arc<Desk>);

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.change(|state| {
            state.pages -= 1;
            state.deserted = (state.pages == 0).then(Instant::now);
        });
    }
}

impl State {
    fn is_due(&self, errand: &Errand) -> bool {
        errand.request.seen != Some(self.status.stamp)
    }
}

impl Desk {
    pub fn new(paused: bool) -> Self {
        let status = Status { pace: Pace { paused, ..Pace::default() }, ..Status::default() };
        let state = State { status, errands: Vec::new(), pages: 0, deserted: None, histories: Vec::new() };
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
impl Desk {
    pub fn greet(self: Arc<Self>) -> Presence {
        self.change(|state| (state.pages, state.deserted) = (state.pages + 1, None));
        Presence(self)
    }

    /// Tells whether the order makes sense.
    pub fn obey(&self, order: &Order) -> bool {
        self.change(|State { status: Status { stamp, pace, .. }, .. }| {
            match *order {
                Order::Pause => pace.paused = true,
                Order::Resume => (pace.paused, pace.steps) = (false, 0),
                Order::Step => (pace.paused, pace.steps) = (true, pace.steps.saturating_add(1)),
                Order::Speed(Some(speed)) if !SPEEDS.contains(&speed) => return false,
                Order::Speed(speed) => pace.speed = speed,
            }
            *stamp += 1;
            true
        })
    }

    /// `None` if too many are waiting. The answer is `None` for an island that is not there.
    pub fn ask(&self, request: Request) -> Option<oneshot::Receiver<Option<Frame>>> {
        let (reply, answer) = oneshot::channel();
        self.change(|state| {
            state.errands.retain(|errand| !errand.reply.is_closed());
            let errand = Errand { request, status: state.status, reply };
            (state.errands.len() < MOST_ERRANDS).then(|| state.errands.push(errand))
        })?;
        Some(answer)
    }

    pub fn history(&self, island: usize) -> Option<History> {
        self.lock().histories.get(island).cloned()
    }
}

/// The simulation's side.
impl Desk {
    /// Notes that the worlds have changed.
    pub fn turn_page(&self, worlds: &[World]) {
        let mut state = self.lock();
        state.status.stamp += 1;
        state.histories.resize_with(worlds.len(), History::default);
    }

    pub fn pace(&self) -> Pace {
        let mut state = self.lock();
        if state.deserted.take_if(|since| since.elapsed() > GRACE).is_some() {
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

    /// Those that have something new to fetch.
    pub fn take_errands(&self) -> Vec<Errand> {
        let mut state = self.lock();
        let (status, waiting) = (state.status, std::mem::take(&mut state.errands));
        let (due, waiting): (Vec<_>, _) = waiting
            .into_iter()
            .filter(|errand| !errand.reply.is_closed())
            .partition(|errand| state.is_due(errand));
        state.errands = waiting;
        due.into_iter().map(|errand| Errand { status, ..errand }).collect()
    }

    /// Sleeps until the pace is another, an errand is due or a page comes or goes, and at most so long.
    pub fn wait(&self, pace: Pace, most: Duration) {
        let state = self.lock();
        if state.status.pace == pace && !state.errands.iter().any(|errand| state.is_due(errand)) {
            drop(self.changed.wait_timeout(state, most));
        }
    }
}
