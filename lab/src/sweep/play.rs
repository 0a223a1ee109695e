//! Shares the runs of a sweep among processes and threads, until its folder holds them all.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use super::folder::SweepFolder;
use super::plan::{Job, Plan};
use super::worker::Worker;
use super::{Sweep, SweepResult, differences, report, tables};
use crate::error::{Error, ErrorKind, Result};
use crate::machine;
use crate::monitor::Progress;
use crate::processes::Processes;
use crate::storage::ResultFiles;
use crate::text::Table;

/// How often the tables are written if the folder fails meanwhile.
const PUBLISH_ATTEMPTS: u32 = 3;

pub fn play(sweep: &Sweep, processes: &Processes) -> Result<SweepResult> {
    let (start, threads) = (Instant::now(), machine::threads(sweep.threads, processes.cores())?);
    let (plan, own): (Plan, _) = processes.on_root(|| {
        let plan = Plan::of(sweep, threads, processes.on_this_machine())?;
        SweepFolder::create(&sweep.folder, &plan, &sweep.monitor).map(|folder| (plan, folder))
    })?;
    let result = |folder: PathBuf, stopped_by| SweepResult {
        folder,
        stopped_by,
        seeds: plan.seeds,
        cycles: plan.cycles,
        runs: Vec::new(),
        table: Table::default(),
        differences: Vec::new(),
    };
    let (mut stop, mut attempts) = (None, 0);
    // More than one pass is needed only if the folder loses finished runs, as when it is deleted.
    loop {
        let ((pending, path), _): ((Vec<Job>, String), _) = processes.on_root(|| {
            let folder = own.as_ref().expect("the root has the folder");
            let path = folder.ensure(&plan)?;
            Ok((
                (plan.jobs().filter(|&job| !plan.is_done(job, &path)).collect(), path.display().to_string()),
                (),
            ))
        })?;
        let path = own.as_ref().map_or_else(|| PathBuf::from(path), |folder| folder.current().path());
        if pending.is_empty() {
            let (is_done, published) = processes.on_root(|| {
                let folder = own.as_ref().expect("the root has the folder");
                attempts += 1;
                match publish(folder, &plan, result(path.clone(), None)) {
                    Err(error) if attempts < PUBLISH_ATTEMPTS && folder.recover(&plan, &error) => {
                        Ok((false, None))
                    }
                    Err(error) => Err(error.adding(format!(
                        "The sweep is saved in {}, and `darwinjit resume` writes its tables",
                        folder.current().path().display()
                    ))),
                    Ok(published) => Ok((true, Some(published))),
                }
            })?;
            if is_done {
                return Ok(published.flatten().unwrap_or_else(|| result(path, None)));
            }
            continue;
        }
        match stop {
            Some((_, Some(figures))) => {
                let advice = format!(
                    "The sweep is saved in {}: go on with `darwinjit resume`, with fewer --threads or more memory",
                    path.display()
                );
                return Err(Error::new(ErrorKind::OutOfMemory, figures).adding(advice).collective());
            }
            Some((reason, None)) => return Ok(result(path, Some(reason))),
            None => {}
        }

        let attached = own.is_none().then(|| SweepFolder::attach(&path, &sweep.monitor)).transpose()?;
        let folder = own.as_ref().or(attached.as_ref()).expect("one of the two is there");
        let worker = Worker {
            sweep,
            plan: &plan,
            folder,
            start,
            processes: processes.on_this_machine(),
            stop: OnceLock::new(),
            has_failed: false.into(),
        };
        let mine: Vec<Job> = pending.into_iter().skip(processes.rank()).step_by(processes.count()).collect();
        run_all(&mine, &worker, threads, processes.is_root())?;
        stop = processes
            .all_gather(worker.stop.into_inner())
            .into_iter()
            .flatten()
            .min_by_key(|(reason, _)| *reason);
    }
}

/// Each thread that takes runs has a pool of its own, which has one thread unless there are fewer runs than threads.
fn run_all(jobs: &[Job], worker: &Worker, threads: usize, reports_progress: bool) -> Result {
    let report = |runs| {
        if reports_progress {
            worker.sweep.monitor.progress(Progress::Sweep { runs, total: jobs.len() as u64 });
        }
    };
    report(0);
    let (queue, done, pools) = (Mutex::new(jobs.iter()), AtomicU64::new(0), threads.min(jobs.len()));
    let work = |place: usize| {
        let next = || queue.lock().ok()?.next().filter(|_| !worker.is_stopping());
        let run = |&job: &Job| {
            worker.run(job).map(|is_done| is_done.then(|| report(done.fetch_add(1, Relaxed) + 1))).map(drop)
        };
        // Whether this thread fails or panics, the others should save their runs and stop.
        let work = || {
            machine::pool((threads + place) / pools)?.install(|| std::iter::from_fn(next).try_for_each(run))
        };
        let ending = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        worker.has_failed.fetch_or(!matches!(ending, Ok(Ok(()))), Relaxed);
        ending
    };
    std::thread::scope(|scope| {
        let handles: Vec<_> = (0..pools).map(|place| scope.spawn(move || work(place))).collect();
        handles.into_iter().try_for_each(|handle| {
            handle.join().flatten().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

fn publish(folder: &SweepFolder, plan: &Plan, result: SweepResult) -> Result<SweepResult> {
    let folder = folder.current();
    let mut files = ResultFiles::open(&folder)?.keeping_unlisted();
    let runs = tables::write(plan, &mut files)?;
    let differences = differences::write(plan, &runs, &mut files)?;
    let table = report::write(plan, &runs, &differences, &mut files)?;
    files.finish()?;
    Ok(SweepResult { folder: folder.path(), runs, table, differences, ..result })
}
