//! The threads that work on one step, and the barrier at the end of each pass.
//!
//! Rayon takes some microseconds to hand out work, and more to wake a thread, which is as long as a whole pass over a
//! thousand bots. So a step recruits *workers* from the pool, which spin until it ends. The thread that runs the step is
//! the *leader*. It opens each pass, works on it too, closes it, and waits only for the workers that have entered it. So a
//! worker that is busy elsewhere, or that the system has put aside, delays nothing.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use rayon::{Scope, Yield};

/// A worker that has had no work for so long goes back to the pool, and the next pass recruits another. The limit also
/// prevents a deadlock, in which a thread became a worker in the middle of something that the step is waiting for.
const PATIENCE: Duration = Duration::from_micros(500);
/// A thread that waits lets others have its core after every so many turns, which are some microseconds.
const SPINS: u32 = 256;

/// More threads than cores would only take turns, and make each other wait.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(usize::MAX, NonZero::get));

/// What each thread does in a pass. It gets the thread's number in the team, which is 0 for the leader.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

thread_local! {
    /// The team that this thread leads, while it is not inside a pass.
    static LED: Cell<*const Leader<'static>> = const { Cell::new(std::ptr::null()) };
    /// Whether this thread is within a step, as its leader or as a worker.
    static IS_ENGAGED: Cell<bool> = const { Cell::new(false) };
}

struct Leader<'a> {
    team: &'a Team,
    /// Asks the pool for the worker with this number.
    recruit: &'a dyn Fn(usize),
}

struct Team {
    gate: CachePadded<Gate>,
    /// For each thread but the leader, whether it has been asked for and has not left.
    is_recruited: Box<[AtomicBool]>,
    recruited: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// All that a waiting worker watches, in one cache line.
#[derive(Default)]
struct Gate {
    /// The number of the latest pass times [`PASS`], the bits [`OPEN`] and [`OVER`], and the number of workers inside.
    state: AtomicU64,
    /// It is valid while the pass is open or has a worker inside.
    job: AtomicPtr<Job<'static>>,
}

const OPEN: u64 = 1 << 30;
const OVER: u64 = 1 << 31;
const PASS: u64 = 1 << 32;
const INSIDE: u64 = OPEN - 1;

/// Runs `step` on the current pool, as the leader of a team of at most so many threads.
pub(crate) fn with_team<T: Send>(threads: usize, step: impl FnOnce() -> T + Send) -> T {
    let workers = threads.min(rayon::current_num_threads()).min(*CORES).saturating_sub(1);
    let team = &Team {
        gate: CachePadded::default(),
        is_recruited: (0..workers).map(|_| AtomicBool::new(false)).collect(),
        recruited: AtomicUsize::new(0),
        panic: Mutex::new(None),
    };
    rayon::scope(|scope: &Scope<'_>| {
        let leader = Leader { team, recruit: &|number| scope.spawn(move |_| team.work(number)) };
        leader.fill_vacancies();
        let (outer, was_engaged) =
            (LED.replace(std::ptr::from_ref(&leader).cast()), IS_ENGAGED.replace(true));
        let _end = scopeguard::guard((), |()| {
            team.gate.state.fetch_or(OVER, Relaxed);
            LED.set(outer);
            IS_ENGAGED.set(was_engaged);
        });
        step()
    })
}

/// The number of threads that [`share`] can call on.
pub(super) fn size() -> usize {
    with_leader(|leader| leader.map_or_else(rayon::current_num_threads, |it| it.team.is_recruited.len() + 1))
}

/// Runs `job` on this thread with the number 0, and on any of the other [`size`] threads that come in time. Returns when
/// all of them have returned. Outside a step, it makes a team for this one job.
pub(super) fn share(job: Job) {
    with_leader(|leader| match leader {
        Some(leader) => leader.share(job),
        None => with_team(usize::MAX, || share(job)),
    });
}

fn with_leader<T>(work: impl FnOnce(Option<&Leader>) -> T) -> T {
    let led = scopeguard::guard(LED.take(), |led| LED.set(led));
    // SAFETY: `with_team` sets the pointer to a local of its own, and resets it before that goes.
    work(unsafe { led.as_ref() })
}

impl Leader<'_> {
    fn fill_vacancies(&self) {
        let Team { is_recruited, recruited, .. } = self.team;
        if recruited.load(Relaxed) < is_recruited.len() {
            for number in (0..is_recruited.len()).filter(|&place| !is_recruited[place].swap(true, Relaxed)) {
                recruited.fetch_add(1, Relaxed);
                (self.recruit)(number + 1);
            }
        }
    }

    fn share(&self, job: Job) {
        let Gate { state, job: posted } = &*self.team.gate;
        self.fill_vacancies();
        posted.store(std::ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        state.fetch_add(PASS | OPEN, Release);
        let close = scopeguard::guard((), |()| {
            state.fetch_and(!OPEN, Relaxed);
            for turn in (1_u32..).take_while(|_| state.load(Acquire) & INSIDE != 0) {
                if turn.is_multiple_of(SPINS) { std::thread::yield_now() } else { std::hint::spin_loop() }
            }
        });
        job(0);
        drop(close);
        if let Some(payload) = self.team.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
            resume_unwind(payload);
        }
    }
}

impl Team {
    fn work(&self, number: usize) {
        if !IS_ENGAGED.replace(true) {
            let mut done = 0;
            while let Some(pass) = self.enter_pass_after(done) {
                // SAFETY: this thread counts as inside, and the leader keeps the job alive until none is.
                let job = unsafe { *self.gate.job.load(Relaxed) };
                if let Err(payload) = catch_unwind(AssertUnwindSafe(|| job(number))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                }
                self.gate.state.fetch_sub(1, Release);
                done = pass;
            }
            IS_ENGAGED.set(false);
        }
        self.recruited.fetch_sub(1, Relaxed);
        self.is_recruited[number - 1].store(false, Relaxed);
    }

    /// Waits for a pass with a higher number, enters it and returns its number. Meanwhile it does the pool's other work.
    fn enter_pass_after(&self, done: u64) -> Option<u64> {
        let (state, mut idle_since) = (&self.gate.state, None);
        loop {
            for _ in 0..SPINS {
                let seen = state.load(Relaxed);
                if seen & OVER != 0 {
                    return None;
                } else if seen & OPEN == 0 || seen / PASS == done {
                    std::hint::spin_loop();
                } else if state.compare_exchange_weak(seen, seen + 1, Acquire, Relaxed).is_ok() {
                    return Some(seen / PASS);
                }
            }
            if rayon::yield_now() == Some(Yield::Executed) {
                idle_since = None;
            } else if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
                std::thread::yield_now();
            } else {
                return None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;
    use rayon::prelude::*;

    use super::*;
    use crate::fast::parallel::for_each;

    #[test]
    fn every_item_is_done_once_even_when_teams_share_a_pool() {
        let step = || {
            let mut counts = [0; 23];
            with_team(4, || (0..50).for_each(|_| for_each(&mut counts[..], |index, count| *count += index)));
            assert!(counts.iter().enumerate().all(|(index, &count)| count == 50 * index));
        };
        let pool = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        pool.install(|| (0..40).into_par_iter().for_each(|_| step()));
    }

    #[test]
    fn a_panic_in_any_task_reaches_the_leader() {
        let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        for bad in 0..8 {
            let task = |index, _| {
                std::thread::sleep(Duration::from_micros(100));
                assert_ne!(index, bad);
            };
            let step = || pool.install(|| with_team(2, || for_each(0..8_usize, task)));
            assert!(catch_unwind(AssertUnwindSafe(step)).is_err());
        }
    }
}
