//! The threads and the memory that a command may use.

use std::num::NonZero;

use clap::builder::TypedValueParser;
use darwinjit_world::{Engine, Scenario};
use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::System;

use crate::failure::{Failure, Outcome};

const MOST_THREADS: i64 = 1024;

pub fn threads_parser() -> impl TypedValueParser<Value = usize> {
    clap::value_parser!(u16).range(1..=MOST_THREADS).map(usize::from)
}

pub fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    clap::builder::PossibleValuesParser::new(["auto", "threaded", "native", "reference"])
        .try_map(|name| name.parse())
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The cores of each of so many processes on this machine. One that its launcher has bound to cores has those.
pub fn cores_among(processes: usize) -> usize {
    if processes == 1 {
        return cores();
    }
    let mut system = System::new();
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    cores().min(system.cpus().len() / processes).max(1)
}

pub fn pool(threads: Option<usize>) -> Outcome<ThreadPool> {
    let threads = threads.unwrap_or_else(cores);
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Failure::Other(format!("cannot start {threads} threads: {error}")))
}

/// Refuses a scenario whose founders do not fit so many times into the memory that is free.
pub fn check_memory(scenario: &Scenario, worlds: usize) -> Outcome {
    let mut system = System::new();
    system.refresh_memory();
    let allowed =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    match system.available_memory().min(allowed) {
        // A system that does not tell.
        0 => Ok(()),
        available => Ok(scenario.check_memory(available / worlds.max(1) as u64)?),
    }
}

/// The memory that this process holds, in bytes.
pub fn resident_memory() -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else { return 0 };
    let (mut system, only_memory) = (System::new(), sysinfo::ProcessRefreshKind::nothing().with_memory());
    system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[pid]), false, only_memory);
    system.process(pid).map_or(0, sysinfo::Process::memory)
}
