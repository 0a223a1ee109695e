//! Shares rounds out among threads. An F1 world is too small to split, so each thread plays whole rounds.
//!
//! A thread takes the earliest round that is sure to be needed. If there is none, it plays one ahead that may be,
//! and drops it as soon as it turns out not to be.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use super::Means;
use super::folder::Journal;
use super::formats::Fixtures;
use super::ledger::{Ledger, Pairing};
use super::referee::Round;
use super::rounds::Arena;
use crate::failure::{Failure, Outcome};
use crate::machine;
use crate::run::interrupt;

#[derive(Clone)]
struct Job {
    pairing: Pairing,
    number: u32,
    is_wanted: Arc<AtomicBool>,
}

struct Desk<'a> {
    fixtures: &'a mut Fixtures,
    ledger: Ledger<'a>,
    journal: Option<&'a mut Journal>,
    running: Vec<Job>,
    /// The first failure ends the work.
    ending: Outcome,
    bar: ProgressBar,
    rounds: u64,
}

/// Plays all matches that the ledger does not yet decide. After a failure, `fixtures` holds those finished so far.
pub fn play<'a>(
    arena: &Arena,
    fixtures: &'a mut Fixtures,
    (ledger, journal): (Ledger<'a>, Option<&'a mut Journal>),
    means: &Means,
) -> Outcome {
    interrupt::listen();
    // In a pool of one, a world keeps its bots in one shard and hands no pass to another thread.
    let pools = (0..means.threads.unwrap_or_else(machine::cores)).map(|_| machine::pool(Some(1)));
    let pools = pools.collect::<Outcome<Vec<_>>>()?;
    let bar = progress_bar(fixtures.total(), means.quiet);
    let mut desk = Desk { fixtures, ledger, journal, running: Vec::new(), ending: Ok(()), bar, rounds: 0 };
    desk.settle();
    desk.bar.reset_eta();
    let (desk, news) = (Mutex::new(desk), Condvar::new());
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| pool.install(|| work(arena, &desk, &news)));
        }
    });
    let desk = desk.into_inner().unwrap_or_else(PoisonError::into_inner);
    desk.bar.finish_and_clear();
    if desk.fixtures.upcoming().next().is_some() { desk.ending } else { Ok(()) }
}

fn progress_bar(matches: Option<usize>, quiet: bool) -> ProgressBar {
    let (bar, template) = match matches {
        _ if quiet => (ProgressBar::hidden(), ""),
        Some(1) => (ProgressBar::no_length(), "{spinner:.green} {wide_msg} {elapsed}"),
        Some(all) => (
            ProgressBar::new(all as u64),
            "{bar:20.green/dim} {human_pos} of {human_len} matches  {wide_msg} {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner:.green} {human_pos} matches  {wide_msg} {elapsed}"),
    };
    bar.with_style(
        ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("━╸━"),
    )
}

fn work(arena: &Arena, desk: &Mutex<Desk>, news: &Condvar) {
    let lock = || desk.lock().unwrap_or_else(PoisonError::into_inner);
    let mut held: MutexGuard<Desk> = lock();
    while held.ending.is_ok() && held.fixtures.upcoming().next().is_some() {
        let Some(job) = held.assign() else {
            held = news.wait(held).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        drop(held);
        let play = || {
            arena
                .play(&job.pairing, job.number, |_| job.is_wanted.load(Relaxed) && !interrupt::has_come())
                .map(|(_, round)| round)
        };
        // The other threads would wait for this round for ever.
        let result = catch_unwind(AssertUnwindSafe(play))
            .unwrap_or_else(|_| Err(Failure::Other("a round ended in a fault of darwinjit".to_owned())));
        held = lock();
        let ending = held.receive(&job, result);
        if held.ending.is_ok() {
            held.ending = ending;
        }
        held.settle();
        news.notify_all();
    }
}

impl Desk<'_> {
    fn assign(&mut self) -> Option<Job> {
        let first_free = |pairing: &Pairing| {
            let is_running =
                |number| self.running.iter().any(|job| job.number == number && job.pairing == *pairing);
            self.ledger.wanted(pairing).find(|&(number, _)| !is_running(number))
        };
        let mut free = self.fixtures.upcoming().filter_map(|pairing| Some((pairing, first_free(pairing)?)));
        let (pairing, (number, _)) =
            free.clone().find(|&(_, (_, is_sure))| is_sure).or_else(|| free.next())?;
        let job = Job { pairing: pairing.clone(), number, is_wanted: Arc::new(true.into()) };
        self.running.push(job.clone());
        Some(job)
    }

    fn receive(&mut self, job: &Job, result: Outcome<Option<Round>>) -> Outcome {
        self.running.retain(|other| !Arc::ptr_eq(&other.is_wanted, &job.is_wanted));
        if let Some(round) = result?.filter(|_| job.is_wanted.load(Relaxed)) {
            self.journal
                .as_mut()
                .map_or(Ok(()), |journal| journal.append(&job.pairing, job.number, &round))?;
            self.ledger.enter(&job.pairing, job.number, round);
            self.rounds += 1;
            self.bar.set_message(format!("{} rounds", self.rounds));
        }
        if interrupt::has_come() { Err(Failure::Interrupted) } else { Ok(()) }
    }

    /// Passes finished matches on in their order, and calls off the rounds that nothing needs any more.
    fn settle(&mut self) {
        loop {
            let next = self.fixtures.upcoming().next().cloned();
            let Some(played) = next.and_then(|pairing| self.ledger.close(pairing)) else { break };
            self.fixtures.record(played);
        }
        for job in self.running.iter().filter(|job| job.is_wanted.load(Relaxed)) {
            let is_open = !self.ledger.is_over(&job.pairing)
                && self.fixtures.upcoming().any(|next| *next == job.pairing);
            job.is_wanted.store(is_open && self.ending.is_ok(), Relaxed);
        }
        self.bar.set_position(self.fixtures.played.len() as u64);
    }
}
