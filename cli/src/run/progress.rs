//! Counts the work of a run, and shows it as a bar if standard error is a terminal.

use std::time::{Duration, Instant};

use darwinjit_world::World;
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::{compact, grouped};

const REFRESH: Duration = Duration::from_millis(200);

pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    bot_cycles: u64,
    /// When the bar was last drawn, and the cycles and bot-cycles since.
    recent: (Instant, u64, u64),
}

impl Progress {
    pub fn new(last_cycle: Option<u64>, quiet: bool) -> Self {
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
        let start = Instant::now();
        Self { bar, start, bot_cycles: 0, recent: (start, 0, 0) }
    }

    /// Notes a cycle that began with so many living bots.
    pub fn count(&mut self, world: &World, bots: usize, now: Instant) {
        self.bot_cycles += bots as u64;
        let (drawn, cycles, bot_cycles) = &mut self.recent;
        (*cycles, *bot_cycles) = (*cycles + 1, *bot_cycles + bots as u64);
        if now - *drawn < REFRESH || self.bar.is_hidden() {
            return;
        }
        let rate = |count: u64| compact(count as f64 / (now - *drawn).as_secs_f64());
        let (bots, genomes) =
            (grouped(world.population() as u64), grouped(world.engine_stats().genomes_alive));
        self.bar.set_message(format!(
            "{bots} bots  {genomes} genomes  {} cycles/s  {} bot-cycles/s",
            rate(*cycles),
            rate(*bot_cycles)
        ));
        self.bar.set_position(world.cycle());
        self.recent = (now, 0, 0);
    }

    /// Gives the bot-cycles and the seconds.
    pub fn finish(self) -> (u64, f64) {
        self.bar.finish_and_clear();
        (self.bot_cycles, self.start.elapsed().as_secs_f64())
    }
}
