//! `--watch`: a page on loopback that shows the run as it goes.
//!
//! A server thread takes the page's requests and leaves those that need the world in the [`Mailbox`]. The simulation's
//! thread answers them between two cycles, by copying what is asked for, and the server does the rest. So the run
//! never waits for a socket, and it spends no more than a fixed share of its time on answers.

mod budget;
mod details;
mod frame;
mod guard;
mod history;
mod mailbox;
mod server;

use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::World;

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

/// Shows a run or a round in a browser, from a server on this machine's loopback address. The address arrives as
/// [`Message::Watching`]. Watching never changes a result.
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
        monitor.send(Message::Watching(format!("http://{}/", server.address)));
        if self.open_browser {
            let _ = open::that_detached(format!("http://{}/", server.address));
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
    /// Answers the pages, and returns when the next cycle may begin, or soon after the task is stopped.
    pub fn before_cycle(&mut self, worlds: &[World]) {
        self.mailbox.note_change(worlds);
        loop {
            let (now, pace) = (Instant::now(), self.mailbox.pace());
            let due = pace.speed.map(|speed| self.released + Duration::from_secs_f64(1.0 / speed));
            // Work is not held to its budget while the run would be sleeping anyway.
            let is_idle = pace.is_held() || due.is_some_and(|due| due > now);
            if (is_idle || self.samples.allows(now)) && self.mailbox.wants_sample(worlds, now) {
                self.samples.spend(|| self.mailbox.sample(worlds));
            }
            if is_idle || self.frames.allows(now) {
                self.answer(worlds);
            }
            if self.monitor.is_stopped() {
                return;
            }
            if !is_idle {
                self.mailbox.take_step();
                // A short delay is made up for, so that the speed holds although sleeps overrun.
                self.released = due.filter(|&due| now - due < SLEEP).unwrap_or(now);
                return;
            }
            let rest = due
                .filter(|_| !pace.is_held())
                .map_or(SLEEP, |due| due.saturating_duration_since(Instant::now()));
            self.mailbox.wait(pace, rest.min(SLEEP));
        }
    }

    fn answer(&mut self, worlds: &[World]) {
        let requests = self.mailbox.take_requests();
        if !requests.is_empty() {
            self.frames.spend(|| requests.into_iter().for_each(|pending| pending.run(worlds)));
        }
    }

    /// Gives the open pages a last picture, and stops the server.
    pub fn finish(mut self, worlds: &[World]) {
        self.mailbox.note_change(worlds);
        if self.mailbox.is_watched() {
            self.mailbox.sample(worlds);
        }
        self.mailbox.end();
        let deadline = Instant::now() + LAST_FRAME_TIMEOUT;
        while self.mailbox.is_watched() && Instant::now() < deadline {
            self.answer(worlds);
            self.mailbox.wait(self.mailbox.pace(), SLEEP);
        }
    }
}
