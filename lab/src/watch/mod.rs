//! `--watch`: a page on loopback that shows the run as it goes, and lets its owner act on it.
//!
//! A server thread takes the page's requests and leaves those that need the world in the [`Mailbox`]. The simulation's
//! thread answers them between two cycles, by copying what is asked for, and the server does the rest. So the run
//! never waits for a socket, and it spends no more than a fixed share of its time on answers.

mod actions;
mod budget;
mod details;
mod frame;
mod guard;
mod history;
mod mailbox;
mod selection;
mod server;
mod settings;
mod tracking;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::World;

pub use self::actions::{Action, PendingAction};
use self::budget::Budget;
use self::mailbox::Mailbox;
use self::server::Server;
use crate::error::Result;
use crate::monitor::{Message, Monitor};

/// The shares of a run's time that frames and the charts' samples may take. Sending a frame and drawing it cost several
/// times what copying it does, and on the same cores.
const FRAME_SHARE: f64 = 0.01;
const SAMPLE_SHARE: f64 = 0.005;
/// How long a paused run sleeps before it looks at its stop token.
const SLEEP: Duration = Duration::from_millis(50);
/// How long open pages get to fetch their last picture.
const LAST_FRAME_TIMEOUT: Duration = Duration::from_secs(2);
/// The cycles a second at which a contest begins.
const CONTEST_SPEED: f64 = 120.0;

/// Shows a run or a contest in a browser, from a server on this machine's loopback address. The address arrives as
/// [`Message::Watching`]. It holds a secret, without which a page can only look. Looking never changes a result.
///
/// ```
/// use darwinjit_lab::{Message, Monitor, Run, Source, Watch};
///
/// let monitor = Monitor::new().on_message(|message| {
///     if let Message::Watching(url) = message {
///         println!("Open {url}");
///     }
/// });
/// Run::new(Source::text("preset = 'f1'")).cycles(10).watch(Watch::new()).monitor(monitor).play()?;
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Watch {
    port: Option<u16>,
    paused: bool,
    open_browser: bool,
}

impl Watch {
    /// On any free port, without a pause.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The port of the server. The default is any that is free.
        port(Option<u16>) => port;
        /// Waits before the first cycle, until the page lets the run go.
        paused(bool) => paused;
        /// Opens the page in the user's browser, if this machine has a display.
        open_browser(bool) => open_browser;
    }

    pub(crate) fn start(&self, monitor: &Monitor) -> Result<Viewer> {
        let mailbox = Arc::new(Mailbox::new(self.paused));
        let server = Server::start(self.port.unwrap_or(0), mailbox.clone())?;
        monitor.send(Message::Watching(server.address.clone()));
        if self.open_browser && has_display() {
            // The address has been given, so the user can open it by hand if this fails.
            let _ = open::that_detached(&server.one_time_address);
        }
        let (frames, samples) = (Budget::new(FRAME_SHARE), Budget::new(SAMPLE_SHARE));
        Ok(Viewer {
            mailbox,
            _server: server,
            frames,
            samples,
            released: Instant::now(),
            monitor: monitor.clone(),
        })
    }

    /// A contest is over in a moment, so it waits for a page and then plays at a speed that suits the eye.
    pub(crate) fn start_contest(&self, monitor: &Monitor) -> Result<Viewer> {
        self.start(monitor).inspect(|viewer| viewer.mailbox.begin_contest(CONTEST_SPEED))
    }
}

/// Over `ssh`, a browser would open on a screen that the user does not sit at.
fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(any(windows, target_os = "macos")) {
        !is_set("SSH_CONNECTION")
    } else {
        is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
    }
}

/// What the run is to do next.
pub enum Turn {
    /// Run a cycle, as it is not paused or has been stopped.
    Run,
    /// Run the one cycle that the page has asked for.
    Step,
    Act(PendingAction),
    /// Nothing has happened for a while.
    Idle,
}

/// The simulation's end of a running server.
pub struct Viewer {
    mailbox: Arc<Mailbox>,
    _server: Server,
    frames: Budget,
    samples: Budget,
    /// When the last cycle was due to begin.
    released: Instant,
    monitor: Monitor,
}

impl Viewer {
    /// To be called after each cycle and each edit of the present.
    pub fn note_present(&self, worlds: &[World]) {
        self.mailbox.note_present(worlds);
    }

    /// To be called when the page is to show an earlier time, or another one.
    pub fn note_past(&self) {
        self.mailbox.change_status(|_| {});
    }

    /// Tells the page that it can go back as far as this cycle.
    pub fn set_earliest(&self, cycle: Option<u64>) {
        self.mailbox.change_status(|status| status.earliest = cycle);
    }

    /// Marks an edit on the timeline.
    pub fn mark_edit(&self, cycle: u64, label: &str) {
        self.mailbox.track(|tracker| tracker.mark_edit(cycle, label));
    }

    /// Forgets the samples and the marks after this cycle, or all of them.
    pub fn forget_after(&self, cycle: Option<u64>) {
        self.mailbox.forget_after(cycle);
    }

    /// Begins the charts with the statistics in a run's folder.
    pub fn load_history(&self, folder: &Path, islands: usize) {
        self.mailbox.set_histories(history::read(folder, islands));
    }

    /// A line above the field, such as the score of a match.
    pub fn set_banner(&self, text: String) {
        self.mailbox.change_status(|status| status.banner = Some(text.into()));
    }

    /// Says something on the page and in the terminal.
    pub fn announce(&self, text: String) {
        self.mailbox.change_status(|status| status.news = Some(text.as_str().into()));
        self.monitor.send(Message::Note(text));
    }

    pub fn is_watched(&self) -> bool {
        self.mailbox.is_watched()
    }

    pub fn pause(&self) {
        self.mailbox.pause();
    }

    /// Pauses, but keeps the single steps that have been asked for.
    pub fn hold(&self) {
        self.mailbox.hold();
    }

    /// Answers the pages while other work goes on. Tells whether that work should give way to a jump to another cycle.
    pub fn is_interrupted(&mut self, worlds: &[World]) -> bool {
        if self.frames.allows(Instant::now()) {
            self.note_past();
            self.answer(worlds);
        }
        self.mailbox.has_jump() || self.monitor.is_stopped()
    }

    /// Answers the pages until there is something to do, but no longer than a moment.
    pub fn next_turn(&mut self, worlds: &[World]) -> Turn {
        let (now, pace) = (Instant::now(), self.mailbox.pace());
        if self.mailbox.take_abandonment() {
            self.monitor.send(Message::Note(
                "the run is paused and its page is closed; open the address again to go on".to_owned(),
            ));
        }
        let due = pace.speed().map(|speed| self.released + Duration::from_secs_f64(1.0 / speed));
        // Work is not held to its budget while the run would be sleeping anyway.
        let is_idle = pace.is_held() || due.is_some_and(|due| due > now);
        if (is_idle || self.samples.allows(now)) && self.mailbox.wants_sample(worlds, now) {
            self.samples.spend(|| self.mailbox.sample(worlds));
        }
        if let Some(action) = self.mailbox.take_action() {
            return Turn::Act(action);
        }
        if is_idle || self.frames.allows(now) {
            self.answer(worlds);
        }
        if self.monitor.is_stopped() {
            return Turn::Run;
        } else if !is_idle {
            // A short delay is made up for, so that the speed holds although sleeps overrun.
            self.released = due.filter(|&due| now - due < SLEEP).unwrap_or(now);
            return if self.mailbox.take_step() { Turn::Step } else { Turn::Run };
        }
        let rest = due
            .filter(|_| !pace.is_held())
            .map_or(SLEEP, |due| due.saturating_duration_since(Instant::now()));
        self.mailbox.wait(pace, rest.min(SLEEP));
        Turn::Idle
    }

    /// For a world that cannot be changed, for this reason. Returns when its next cycle may begin.
    pub fn show(&mut self, worlds: &[World], why_not: &str) {
        self.note_present(worlds);
        loop {
            match self.next_turn(worlds) {
                Turn::Act(pending) => pending.reply(Err(why_not.to_owned())),
                Turn::Idle => {}
                Turn::Run | Turn::Step => return,
            }
        }
    }

    /// Shows the end of a round for so long, if a page is open.
    pub fn linger(&mut self, worlds: &[World], time: Duration) {
        let start = Instant::now();
        self.mailbox.end_hurry();
        self.note_present(worlds);
        while self.is_watched() && start.elapsed() < time && !self.monitor.is_stopped() {
            self.answer(worlds);
            self.mailbox.wait(self.mailbox.pace(), SLEEP);
        }
    }

    fn answer(&mut self, worlds: &[World]) {
        let requests = self.mailbox.take_requests();
        if !requests.is_empty() {
            self.mailbox.track(|tracker| tracker.sample_plot(worlds));
            self.frames.spend(|| requests.into_iter().for_each(|pending| pending.run(worlds)));
        }
    }

    /// Gives the open pages a last picture, and stops the server. The run is saved in the folder, if there is one.
    pub fn finish(mut self, worlds: &[World], folder: Option<&Path>) {
        self.note_present(worlds);
        if self.mailbox.is_watched() {
            self.mailbox.sample(worlds);
        }
        let saved_in = folder.map(|folder| folder.display().to_string().into());
        self.mailbox.change_status(|status| (status.ended, status.saved_in) = (true, saved_in));
        let deadline = Instant::now() + LAST_FRAME_TIMEOUT;
        while self.mailbox.is_watched() && Instant::now() < deadline {
            self.answer(worlds);
            self.mailbox.wait(self.mailbox.pace(), SLEEP);
        }
    }
}
