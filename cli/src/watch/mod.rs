//! `--watch`: a page on loopback that shows the run as it goes.
//!
//! A server thread takes the page's requests and leaves those that need the world on the [`Desk`]. The simulation's
//! thread answers them between two cycles, by copying what is asked for, and the server does the rest. So the run
//! never waits for a socket, and it spends no more than a fixed share of its time on answers.

mod budget;
mod desk;
mod dossier;
mod frame;
mod guard;
mod history;
mod server;

use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::World;

use self::budget::Budget;
use self::desk::Desk;
use self::server::Server;
use crate::failure::Outcome;
use crate::run::interrupt;
use crate::terminal;

/// The shares of a run's time that frames and the charts' samples may take. Sending a frame and drawing it cost several
/// times what copying it does, and on the same cores.
const FRAME_SHARE: f64 = 0.01;
const SAMPLE_SHARE: f64 = 0.005;
/// How long a paused run sleeps before it looks for an interrupt.
const NAP: Duration = Duration::from_millis(50);
/// How long open pages get to fetch their last picture.
const FAREWELL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[group(id = "watching")]
pub struct Args {
    /// Show the run in a browser, at the address that is printed
    #[arg(long)]
    pub watch: bool,
    /// The port of that address [default: any that is free]
    #[arg(long, value_name = "PORT", requires = "watch")]
    port: Option<u16>,
    /// Wait before the first cycle, until the page lets the run go
    #[arg(long, requires = "watch")]
    paused: bool,
}

impl Args {
    pub fn is_on(&self) -> bool {
        self.watch
    }

    pub fn start(&self) -> Outcome<Option<Viewer>> {
        if !self.watch {
            return Ok(None);
        }
        let desk = Arc::new(Desk::new(self.paused));
        let server = Server::start(self.port.unwrap_or(0), desk.clone())?;
        terminal::tell("watch", &format!("http://{}/", server.address));
        let (frames, samples) = (Budget::new(FRAME_SHARE), Budget::new(SAMPLE_SHARE));
        Ok(Some(Viewer { desk, _server: server, frames, samples, released: Instant::now() }))
    }
}

pub struct Viewer {
    desk: Arc<Desk>,
    _server: Server,
    frames: Budget,
    samples: Budget,
    /// When the last cycle was due to begin.
    released: Instant,
}

impl Viewer {
    /// To be called before each cycle. Returns when that may begin, or soon after an interrupt.
    pub fn attend(&mut self, worlds: &[World]) {
        self.desk.turn_page(worlds);
        loop {
            let (now, pace) = (Instant::now(), self.desk.pace());
            let due = pace.speed.map(|speed| self.released + Duration::from_secs_f64(1.0 / speed));
            // Time that would be slept away is free.
            let is_idle = pace.is_held() || due.is_some_and(|due| due > now);
            if (is_idle || self.samples.allows(now)) && self.desk.wants_sample(worlds, now) {
                self.samples.spend(|| self.desk.sample(worlds));
            }
            if is_idle || self.frames.allows(now) {
                self.answer(worlds);
            }
            if interrupt::has_come() {
                return;
            }
            if !is_idle {
                self.desk.take_step();
                // A short delay is made up for, so that the speed holds although sleeps overrun.
                self.released = due.filter(|&due| now - due < NAP).unwrap_or(now);
                return;
            }
            let rest = due
                .filter(|_| !pace.is_held())
                .map_or(NAP, |due| due.saturating_duration_since(Instant::now()));
            self.desk.wait(pace, rest.min(NAP));
        }
    }

    fn answer(&mut self, worlds: &[World]) {
        let errands = self.desk.take_errands();
        if !errands.is_empty() {
            self.frames.spend(|| errands.into_iter().for_each(|errand| errand.run(worlds)));
        }
    }

    /// Gives the open pages a last picture, and stops the server.
    pub fn finish(mut self, worlds: &[World]) {
        self.desk.turn_page(worlds);
        if self.desk.is_watched() {
            self.desk.sample(worlds);
        }
        self.desk.end();
        let deadline = Instant::now() + FAREWELL;
        while self.desk.is_watched() && Instant::now() < deadline {
            self.answer(worlds);
            self.desk.wait(self.desk.pace(), NAP);
        }
    }
}
