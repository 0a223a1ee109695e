//! `darwinjit sweep`: one scenario over many seeds and a grid of settings, with a whole world on each core.

mod job;
mod plan;
mod report;
mod tables;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use darwinjit_world::{Engine, Options};
use indicatif::{ProgressBar, ProgressStyle};

use self::job::{Record, Worker};
use self::plan::{Axis, Job, Plan};
use crate::failure::{Failure, Outcome};
use crate::folder::{self, Lock};
use crate::run::interrupt;
use crate::run::source::Source;
use crate::team::Team;
use crate::{files, machine, terminal};

const RUNS: &str = "runs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// A key and its values, as in sun.energy=10,20,40. Several make a grid
    #[arg(long, value_name = "KEY=VALUE,…")]
    vary: Vec<Axis>,
    /// How many seeds each setting runs under, counting up from the scenario's or from --seed
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// How many cycles each run takes
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    cycles: u64,
    /// The sweep's folder. The same command goes on with what it holds, and may add seeds or cycles
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Sample the statistics every N cycles
    #[arg(long, value_name = "N", default_value = "100")]
    stats_every: NonZeroU64,
    /// Save a run that is under way when its last checkpoint is this old
    #[arg(long, value_name = "TIME", default_value = "10min", value_parser = humantime::parse_duration)]
    checkpoint_interval: Duration,
    /// Save and stop after this much wall time, as in 12h. The same command goes on
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
    /// Threads to use. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = machine::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = machine::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit sweep pond.toml --seeds 20 --out replicates
  darwinjit sweep pond.toml --vary sun.energy=10,20,40 --vary mutation.multiplier=1,4 --out grid";

/// How a sweep is worked off. None of it changes a result.
pub struct Means {
    pub threads: Option<usize>,
    pub options: Options,
    pub checkpoint_interval: Duration,
    pub max_time: Option<Duration>,
    pub quiet: bool,
}

impl Means {
    fn threads(&self, team: Team) -> usize {
        self.threads.unwrap_or_else(|| machine::cores_among(team.neighbours()))
    }
}

pub fn main(args: &Args, team: Team) -> Outcome {
    let &Args { threads, checkpoint_interval, max_time, quiet, seeds, .. } = args;
    let means = Means {
        threads,
        options: Options::default().engine(args.engine),
        checkpoint_interval,
        max_time,
        quiet,
    };
    sweep(team, &args.out, &means, || {
        let (mut speaks, at_once) = (!quiet, means.threads(team) * team.neighbours());
        let plan = Plan::new(
            (&args.source, &args.vary),
            (seeds, args.cycles, args.stats_every),
            |scenario, runs| {
                if std::mem::take(&mut speaks) {
                    scenario.warnings().for_each(|warning| terminal::tell("warning", warning));
                }
                machine::check_memory(scenario, at_once.min(runs) * scenario.islands() as usize)
            },
        )?;
        let mut ours = tables::NAMES
            .into_iter()
            .chain([report::NAME, RUNS, folder::CHECKPOINTS])
            .map(|name| args.out.join(name));
        match ours.find(|path| path.exists()).filter(|_| !is_sweep(&args.out)) {
            Some(path) => Err(Failure::bad_input(format!(
                "{} is of no sweep; give --out another folder",
                path.display()
            ))),
            None => Ok(plan),
        }
    })
}

pub fn is_sweep(folder: &Path) -> bool {
    folder.join(plan::NAME).exists()
}

/// Goes on with a sweep's folder, perhaps to a later cycle.
pub fn resume(team: Team, folder: &Path, cycles: Option<u64>, means: &Means) -> Outcome {
    sweep(team, folder, means, || {
        let mut plan = Plan::read(folder)?;
        plan.cycles = cycles.unwrap_or(plan.cycles);
        Ok(plan)
    })
}

fn sweep(team: Team, folder: &Path, means: &Means, plan: impl FnOnce() -> Outcome<Plan>) -> Outcome {
    interrupt::listen();
    let start = Instant::now();
    let is_over = || interrupt::has_come() || means.max_time.is_some_and(|limit| start.elapsed() >= limit);
    let ((plan, pending), _lock): ((Plan, Vec<Job>), _) = team.agree(|| {
        let (plan, lock, runs) = (plan()?, Lock::take(folder)?, folder.join(RUNS));
        plan.write(folder)?;
        std::fs::create_dir_all(&runs).map_err(Failure::cannot_create(&runs))?;
        [folder, &runs].into_iter().for_each(files::remove_partials);
        let pending = plan.jobs().filter(|&job| !is_done(job, &plan, folder)).collect();
        Ok(((plan, pending), lock))
    })?;
    if !folder.join(RUNS).is_dir() {
        return Err(Failure::bad_input(format!("every process of a sweep must see {}", folder.display())));
    }
    let mine: Vec<Job> = pending.into_iter().skip(team.rank()).step_by(team.size()).collect();
    let worker = Worker {
        plan: &plan,
        folder,
        options: means.options,
        checkpoint_interval: means.checkpoint_interval,
    };
    work_off(&mine, &worker, (means.threads(team), means.quiet || !team.is_chief()), &is_over)?;
    let (are_done, interrupts): (Vec<bool>, Vec<bool>) = team
        .share((mine.iter().all(|&job| is_done(job, &plan, folder)), interrupt::has_come()))
        .into_iter()
        .unzip();
    if are_done.contains(&false) {
        if team.is_chief() && !means.quiet {
            terminal::tell("saved", &format!("`darwinjit resume` goes on with {}", folder.display()));
        }
        return if interrupts.contains(&true) { Err(Failure::Interrupted) } else { Ok(()) };
    }
    if !team.is_chief() {
        return Ok(());
    }
    tables::write(&plan, folder)?;
    let table = report::write(&plan, folder)?;
    let (runs, place) = (plan.jobs().count(), terminal::plain(&folder.display().to_string()));
    let text = format!(
        "{table}\nThe medians of {} seeds after {} cycles. All {runs} runs are in {place}: see sweep.csv and report.html.\n",
        plan.seeds,
        terminal::grouped(plan.cycles)
    );
    if means.quiet { Ok(()) } else { terminal::print(text) }
}

fn is_done(job: Job, plan: &Plan, folder: &Path) -> bool {
    Record::read(&job.checkpoint(folder)).is_ok_and(|(cycle, _)| cycle == plan.cycles)
}

/// Each worker has a pool of its own, which is of one thread unless there are fewer runs than threads.
fn work_off(
    jobs: &[Job],
    worker: &Worker,
    (threads, quiet): (usize, bool),
    is_over: &(dyn Fn() -> bool + Sync),
) -> Outcome {
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(jobs.len() as u64) };
    let style = ProgressStyle::with_template("{bar:20.green/dim} {pos} of {len} runs  {eta} left");
    bar.set_style(style.expect("the template is valid").progress_chars("━╸━"));
    bar.tick();
    let (queue, has_failed, workers) =
        (Mutex::new(jobs.iter()), AtomicBool::new(false), threads.min(jobs.len()));
    let work = |place: usize| {
        let should_stop = || has_failed.load(Relaxed) || is_over();
        let next = || queue.lock().ok()?.next().filter(|_| !should_stop());
        let run = |&job: &Job| worker.run(job, should_stop).map(|()| bar.inc(1));
        let outcome = machine::pool(Some((threads + place) / workers))
            .and_then(|pool| pool.install(|| std::iter::from_fn(next).try_for_each(run)));
        outcome.inspect_err(|_| has_failed.store(true, Relaxed))
    };
    let outcome = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|place| scope.spawn(move || work(place))).collect();
        handles
            .into_iter()
            .try_for_each(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    bar.finish_and_clear();
    outcome
}
