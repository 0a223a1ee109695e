//! Times a run, and shows it as a bar if standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::stops::Poll;
use crate::terminal::{compact, grouped};

const REFRESH: Duration = Duration::from_millis(200);

pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    /// When the bar was last drawn, with the cycle and the bot-cycles then.
    drawn: (Instant, u64, u64),
}

impl Progress {
    pub fn new(first_cycle: u64, last_cycle: Option<u64>, quiet: bool) -> Self {
        let (bar, template) = match last_cycle {
            _ if quiet => (ProgressBar::hidden(), ""),
            Some(last) => {
                (ProgressBar::new(last), "{bar:20.green/dim} cycle {human_pos}  {wide_msg} {eta} left")
            }
            None => (ProgressBar::no_length(), "{spinner:.green} cycle {human_pos}  {wide_msg} {elapsed}"),
        };
        bar.set_style(
            ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸━"),
        );
        bar.set_position(first_cycle);
        bar.reset_eta();
        let start = Instant::now();
        Self { bar, start, drawn: (start, first_cycle, 0) }
    }

    pub fn show(&mut self, cycle: u64, poll: &Poll, now: Instant) {
        let (then, old_cycle, old_bot_cycles) = self.drawn;
        if now - then < REFRESH || self.bar.is_hidden() {
            return;
        }
        let rate = |count: u64| compact(count as f64 / (now - then).as_secs_f64());
        self.bar.set_message(format!(
            "{} bots  {} cycles/s  {} bot-cycles/s",
            grouped(poll.population),
            rate(cycle - old_cycle),
            rate(poll.bot_cycles - old_bot_cycles)
        ));
        self.bar.set_position(cycle);
        self.drawn = (now, cycle, poll.bot_cycles);
    }

    /// Gives the seconds.
    pub fn finish(&self) -> f64 {
        self.bar.finish_and_clear();
        self.start.elapsed().as_secs_f64()
    }
}
