//! Shares rounds out among threads. An F1 world is too small to split, so each thread plays whole rounds.
//!
//! A thread takes the earliest round that is sure to be needed. If there is none, it plays a round that may be
//! needed later, and cancels it as soon as the match is decided without it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::arena::Arena;
use super::folder::LeagueFolder;
use super::formats::Schedule;
use super::referee::Round;
use super::scoreboard::{Pairing, Scoreboard};
use super::{Execution, interrupted};
use crate::error::{Error, Result};
use crate::machine;
use crate::monitor::{Monitor, Progress};

#[derive(Clone)]
struct Job {
    pairing: Pairing,
    number: u32,
    is_wanted: Arc<AtomicBool>,
}

/// What the threads share, behind one lock.
struct Scheduler<'a, 'b> {
    schedule: &'a mut Schedule,
    scoreboard: Scoreboard<'a>,
    folder: Option<&'a mut LeagueFolder<'b>>,
    running: Vec<Job>,
    /// The first failure ends the work.
    ending: Result,
    monitor: &'a Monitor,
    rounds: u64,
}

/// Plays all matches that the scoreboard does not yet decide. After a failure, `schedule` holds those finished so far.
pub fn play(
    arena: &Arena,
    schedule: &mut Schedule,
    scoreboard: Scoreboard,
    folder: Option<&mut LeagueFolder>,
    execution: &Execution,
) -> Result {
    // In a pool of one thread, a world never splits its work.
    let pools = (0..machine::threads(execution.threads, machine::cores())?).map(|_| machine::pool(1));
    let (pools, monitor) = (pools.collect::<Result<Vec<_>>>()?, &execution.monitor);
    let mut scheduler =
        Scheduler { schedule, scoreboard, folder, running: Vec::new(), ending: Ok(()), monitor, rounds: 0 };
    scheduler.advance();
    let (scheduler, round_ended) = (Mutex::new(scheduler), Condvar::new());
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| pool.install(|| work(arena, &scheduler, &round_ended)));
        }
    });
    let scheduler = scheduler.into_inner().unwrap_or_else(PoisonError::into_inner);
    if scheduler.schedule.upcoming().next().is_some() { scheduler.ending } else { Ok(()) }
}

fn work(arena: &Arena, scheduler: &Mutex<Scheduler>, round_ended: &Condvar) {
    let lock = || scheduler.lock().unwrap_or_else(PoisonError::into_inner);
    let mut held: MutexGuard<Scheduler> = lock();
    while held.ending.is_ok() && held.schedule.upcoming().next().is_some() {
        let Some(job) = held.assign() else {
            held = round_ended.wait(held).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        let monitor = held.monitor;
        drop(held);
        let play = || {
            arena
                .play(&job.pairing, job.number, |_| job.is_wanted.load(Relaxed) && !monitor.is_stopped())
                .map(|(_, round)| round)
        };
        // After a panic, the other threads would wait for this round forever.
        let result = catch_unwind(AssertUnwindSafe(play))
            .unwrap_or_else(|_| Err(Error::other("a round ended in a fault of darwinjit".to_owned())));
        held = lock();
        let ending = held.receive(&job, result);
        if held.ending.is_ok() {
            held.ending = ending;
        }
        held.advance();
        round_ended.notify_all();
    }
}

impl Scheduler<'_, '_> {
    fn assign(&mut self) -> Option<Job> {
        let first_free = |pairing: &Pairing| {
            let is_running =
                |number| self.running.iter().any(|job| job.number == number && job.pairing == *pairing);
            self.scoreboard.wanted(pairing).find(|&(number, _)| !is_running(number))
        };
        let mut free = self.schedule.upcoming().filter_map(|pairing| Some((pairing, first_free(pairing)?)));
        let (pairing, (number, _)) =
            free.clone().find(|&(_, (_, is_sure))| is_sure).or_else(|| free.next())?;
        let job = Job { pairing: pairing.clone(), number, is_wanted: Arc::new(true.into()) };
        self.running.push(job.clone());
        Some(job)
    }

    fn receive(&mut self, job: &Job, result: Result<Option<Round>>) -> Result {
        self.running.retain(|other| !Arc::ptr_eq(&other.is_wanted, &job.is_wanted));
        if let Some(round) = result?.filter(|_| job.is_wanted.load(Relaxed)) {
            self.folder.as_mut().map_or(Ok(()), |folder| folder.append(&job.pairing, job.number, &round))?;
            self.scoreboard.enter(&job.pairing, job.number, round);
            self.rounds += 1;
        }
        if self.monitor.is_stopped() { Err(interrupted()) } else { Ok(()) }
    }

    /// Moves finished matches to the schedule in their order, and cancels the rounds that are no longer needed.
    fn advance(&mut self) {
        loop {
            let next = self.schedule.upcoming().next().cloned();
            let Some(played) = next.and_then(|pairing| self.scoreboard.close(pairing)) else { break };
            self.schedule.record(played);
        }
        for job in self.running.iter().filter(|job| job.is_wanted.load(Relaxed)) {
            let is_open = !self.scoreboard.is_over(&job.pairing)
                && self.schedule.upcoming().any(|next| *next == job.pairing);
            job.is_wanted.store(is_open && self.ending.is_ok(), Relaxed);
        }
        let (matches, total) =
            (self.schedule.played.len() as u64, self.schedule.total().map(|total| total as u64));
        self.monitor.progress(Progress::Contest { matches, total, rounds: self.rounds });
    }
}
