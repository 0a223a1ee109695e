//! The past of a watched run. A run repeats exactly, so any earlier cycle is a snapshot and the cycles since, played again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use darwinjit_world::{Options, Scenario};

use crate::error::Result;
use crate::islands::Islands;
use crate::record::Metadata;

const MOST_BYTES: usize = 192 << 20;
const MOST_SNAPSHOTS: usize = 200;
/// A snapshot of a world with more bots than the first is compressed, and of one with more than the second none is taken.
const LARGE: u64 = 10_000;
const TOO_LARGE: u64 = 250_000;
/// Snapshots lie this much computing apart, which is the longest that a step back waits. If one takes longer than `QUICK`, they
/// lie so far apart that they take this share of the time.
const INTERVAL: Duration = Duration::from_millis(350);
const QUICK: Duration = Duration::from_millis(30);
const SHARE: f64 = 0.03;
/// While no page is open, they lie so many times as far apart.
const UNWATCHED: u32 = 20;

pub struct Snapshot {
    pub cycle: u64,
    bytes: Vec<u8>,
    /// The run's folder then, and how far its tables went.
    pub record: Option<(PathBuf, Metadata)>,
}

#[derive(Default)]
pub struct Past {
    /// In order of their cycles.
    snapshots: Vec<Snapshot>,
    /// The cycle of each edit, and how long the scenario's text was before it. Edits only ever add to that text.
    edits: Vec<(u64, usize)>,
    /// The time that the cycles since the last snapshot have taken, and the time that it took.
    work: Duration,
    cost: Duration,
    /// The worlds that the page shows in place of the present ones.
    pub shown: Option<Islands<'static>>,
}

impl Past {
    pub fn earliest(&self) -> Option<u64> {
        self.snapshots.first().map(|snapshot| snapshot.cycle)
    }

    pub fn add_work(&mut self, time: Duration) {
        self.work += time;
    }

    pub fn wants_snapshot(&self, islands: &Islands, is_watched: bool) -> bool {
        let interval = if self.cost <= QUICK { INTERVAL } else { self.cost.div_f64(SHARE) };
        let interval = interval * if is_watched { 1 } else { UNWATCHED };
        islands.population() <= TOO_LARGE && (self.snapshots.is_empty() || self.work >= interval)
    }

    pub fn take_snapshot(&mut self, islands: &Islands, record: Option<(PathBuf, Metadata)>) {
        let start = Instant::now();
        self.snapshots.retain(|snapshot| snapshot.cycle < islands.cycle);
        self.snapshots.push(Snapshot {
            cycle: islands.cycle,
            bytes: islands.to_bytes(islands.population() > LARGE),
            record,
        });
        let is_full = |all: &[Snapshot]| {
            all.len() > MOST_SNAPSHOTS || all.iter().map(|it| it.bytes.len()).sum::<usize>() > MOST_BYTES
        };
        while is_full(&self.snapshots) && self.snapshots.len() > 1 {
            self.snapshots.remove(least_missed(&Vec::from_iter(self.snapshots.iter().map(|it| it.cycle))));
        }
        (self.work, self.cost) = (Duration::ZERO, start.elapsed());
    }

    /// To be called just before an edit of the present.
    pub fn note_edit(&mut self, islands: &Islands) {
        if self.edits.last().is_none_or(|&(cycle, _)| cycle < islands.cycle) {
            self.edits.push((islands.cycle, islands.worlds[0].scenario().to_toml().len()));
        }
    }

    pub fn has_edits_after(&self, cycle: u64) -> bool {
        self.edits.last().is_some_and(|&(edited, _)| edited > cycle)
    }

    /// The present scenario, without the edits that were made after this cycle.
    pub fn scenario_at(&self, cycle: u64, present: &Scenario) -> Result<Scenario> {
        let Some(&(_, length)) = self.edits.iter().find(|&&(edited, _)| edited > cycle) else {
            return Ok(present.clone());
        };
        Ok(Scenario::parse(&present.to_toml()[..length])?)
    }

    /// The latest snapshot that is not after this cycle.
    pub fn before(&self, cycle: u64) -> Option<&Snapshot> {
        self.snapshots.iter().rfind(|snapshot| snapshot.cycle <= cycle)
    }

    pub fn forget_after(&mut self, cycle: u64) {
        self.snapshots.retain(|snapshot| snapshot.cycle <= cycle);
        self.edits.retain(|&(edited, _)| edited <= cycle);
    }
}

impl Snapshot {
    pub fn restore(&self, scenario: &Scenario, options: Options) -> Result<Islands<'static>> {
        Islands::from_bytes(&self.bytes, scenario, options)
    }
}

/// The index of the snapshot whose loss leaves the smallest gap for its age. So they lie close together near the present, and
/// ever further apart before that. The first stays, if there are more than two.
fn least_missed(cycles: &[u64]) -> usize {
    let now = cycles.last().copied().unwrap_or(0);
    let gap = |index: usize| (cycles[index + 1] - cycles[index - 1]) as f64 / (now - cycles[index]) as f64;
    (1..cycles.len().saturating_sub(1)).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn few_snapshots_span_a_long_run_and_are_dense_at_its_end() {
        let mut cycles = Vec::new();
        for cycle in 0..100_000 {
            cycles.push(cycle);
            if cycles.len() > 40 {
                cycles.remove(super::least_missed(&cycles));
            }
        }
        assert_eq!((cycles[0], &cycles[37..]), (0, &[99_997, 99_998, 99_999][..]));
        assert!(cycles.windows(2).all(|pair| pair[1] - pair[0] <= 100_000 - pair[1] + 1), "{cycles:?}");
    }
}
