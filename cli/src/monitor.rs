//! Shows a task's messages on standard error, and its progress as a bar if that is a terminal.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use darwinjit_lab::{Message, Monitor, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::signals;
use crate::terminal::{self, compact, grouped};

struct Bar {
    bar: ProgressBar,
    /// When a run last reported, with its cycle and its bot-cycles then.
    last_report: Option<(Instant, u64, u64)>,
}

fn bar() -> MutexGuard<'static, Option<Bar>> {
    static BAR: Mutex<Option<Bar>> = Mutex::new(None);
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A monitor that signals stop. If it is `quiet`, it shows only what the user must know: trouble, and where to look.
pub fn new(quiet: bool) -> Monitor {
    let monitor = messages_only(quiet).stop_token(signals::stop_token());
    if quiet { monitor } else { monitor.on_progress(show_progress) }
}

/// For a task that has nothing to save, and that a signal may end at once.
pub fn messages_only(quiet: bool) -> Monitor {
    Monitor::new().on_message(move |message| {
        if quiet && matches!(message, Message::InputWarning(_) | Message::Note(_) | Message::Resuming { .. })
        {
            return;
        }
        let show = || terminal::eprint_line(&message.to_string());
        bar().as_ref().map_or_else(show, |shown| shown.bar.suspend(show));
    })
}

/// To be called when the task has ended, before anything else is printed.
pub fn clear_bar() {
    bar().take().into_iter().for_each(|shown| shown.bar.finish_and_clear());
}

/// The error of a task that was interrupted says how to go on with it.
pub fn tell_how_to_go_on(error: &darwinjit_lab::Error) {
    if error.kind() == darwinjit_lab::ErrorKind::Interrupted {
        clear_bar();
        terminal::tell("interrupted", &error.to_string());
    }
}

fn show_progress(progress: &Progress) {
    let (position, length, template) = match *progress {
        Progress::Run { cycle, last_cycle: last @ Some(_), .. } => {
            (cycle, last, "{bar:20.green/dim} cycle {human_pos}  {wide_msg} {eta} left")
        }
        Progress::Run { cycle, .. } => {
            (cycle, None, "{spinner:.green} cycle {human_pos}  {wide_msg} {elapsed}")
        }
        Progress::Sweep { runs, total, .. } => {
            (runs, Some(total), "{bar:20.green/dim} {pos} of {len} runs  {eta} left")
        }
        Progress::Assay { worlds, total, .. } => {
            (worlds, Some(total), "{bar:20.green/dim} {human_pos} of {human_len} worlds  {eta} left")
        }
        Progress::Contest { total: Some(1), .. } => (0, None, "{spinner:.green} {wide_msg} {elapsed}"),
        Progress::Contest { matches, total: total @ Some(_), .. } => {
            (matches, total, "{bar:20.green/dim} {human_pos} of {human_len} matches  {wide_msg} {eta} left")
        }
        Progress::Contest { matches, .. } => {
            (matches, None, "{spinner:.green} {human_pos} matches  {wide_msg} {elapsed}")
        }
        _ => return,
    };
    let mut shown = bar();
    let Bar { bar, last_report } = shown.get_or_insert_with(|| {
        let style =
            ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸━");
        let bar = ProgressBar::no_length().with_style(style).with_position(position);
        bar.reset_eta();
        Bar { bar, last_report: None }
    });
    length.inspect(|&length| bar.set_length(length));
    match *progress {
        Progress::Run { cycle, population, bot_cycles, .. } => {
            if let Some((then, old_cycle, old_bot_cycles)) =
                last_report.replace((Instant::now(), cycle, bot_cycles))
            {
                let rate = |count: u64| compact(count as f64 / then.elapsed().as_secs_f64());
                let (cycles, bot_cycles) = (rate(cycle - old_cycle), rate(bot_cycles - old_bot_cycles));
                bar.set_message(format!(
                    "{} bots  {cycles} cycles/s  {bot_cycles} bot-cycles/s",
                    grouped(population)
                ));
            }
        }
        Progress::Contest { rounds, .. } => bar.set_message(format!("{rounds} rounds")),
        _ => {}
    }
    bar.set_position(position);
}
