//! Where the time of a cycle goes.

use std::time::{Duration, Instant};

use super::parallel::measure_shared;

/// The time that one stage of the cycle has taken so far.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StageTime {
    /// What the stage does. Stages follow the engine's passes, so they can change between releases.
    pub name: &'static str,
    /// Wall time.
    pub total: Duration,
    /// The part of it in which only one thread had work.
    pub serial: Duration,
    /// How often the threads have had to wait for each other.
    pub barriers: u64,
}

/// Times the stages, if it is on.
pub(crate) struct Stopwatch(Option<Vec<StageTime>>);

impl Stopwatch {
    pub fn new(on: bool) -> Self {
        Self(on.then(Vec::new))
    }

    pub fn stages(&self) -> &[StageTime] {
        self.0.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn time<T>(&mut self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let Some(stages) = &mut self.0 else { return stage() };
        let start = Instant::now();
        let (result, shared) = measure_shared(stage);
        let total = start.elapsed();
        let place = stages.iter().position(|stage| stage.name == name).unwrap_or_else(|| {
            stages.push(StageTime { name, total: Duration::ZERO, serial: Duration::ZERO, barriers: 0 });
            stages.len() - 1
        });
        stages[place].total += total;
        stages[place].serial += total.saturating_sub(shared.time);
        stages[place].barriers += shared.passes;
        result
    }
}
