//! The results of a benchmark, as tables or JSON, and beside an earlier one.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use darwinjit_world::VectorWidth;
use serde::{Deserialize, Serialize};

use super::measure::Row;
use crate::failure::{Failure, Outcome};
use crate::terminal::{self, compact, table};

const MAX_BASELINE_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Report {
    version: String,
    cores: usize,
    vectors: String,
    results: Vec<Row>,
}

impl Report {
    pub fn new(mut results: Vec<Row>, baseline: Option<&Self>) -> Self {
        for row in &mut results {
            let Some(baseline) = baseline else { break };
            let key = |row: &Row| (row.scenario.clone(), row.engine.clone(), row.threads, row.median.cycles);
            let name = format!("{} with {} on {} threads", row.scenario, row.engine, row.threads);
            match baseline.results.iter().find(|old| key(old) == key(row)) {
                None => terminal::tell(
                    "note",
                    &format!("the baseline has no run of {name} for {} cycles", row.median.cycles),
                ),
                Some(old) => {
                    row.speedup = Some(row.median.bot_cycles_per_second / old.median.bot_cycles_per_second);
                    if old.median.state_hash != row.median.state_hash {
                        terminal::tell("note", &format!("{name} ends in another state than in the baseline"));
                    }
                }
            }
        }
        let vectors = VectorWidth::available().last().map(ToString::to_string).unwrap_or_default();
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            cores: darwinjit_lab::unstable::cores(),
            vectors,
            results,
        }
    }

    pub fn load(path: &Path) -> Outcome<Self> {
        let refuse = |why: String| Failure::bad_input(format!("{}: {why}", path.display()));
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BASELINE_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| refuse(format!("cannot read it: {error}")))?;
        serde_json::from_str(&darwinjit_compiler::decode(&bytes))
            .map_err(|error| refuse(format!("it is not what `bench --json` prints: {error}")))
    }

    /// Engines and thread counts must agree on every scenario.
    pub fn check_hashes(&self) -> Outcome {
        let differ = |pair: &&[Row]| {
            pair[0].scenario == pair[1].scenario && pair[0].median.state_hash != pair[1].median.state_hash
        };
        match self.results.windows(2).find(differ) {
            Some(pair) => Err(Failure::Disagreement(format!(
                "the runs of {} end in different states",
                pair[0].scenario
            ))),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compared = self.results.iter().any(|row| row.speedup.is_some());
        let heading = [
            "#",
            "scenario",
            "engine",
            "threads",
            "cycles",
            "bot-cycles/s",
            "spread",
            "serial",
            "barriers",
            "memory",
            "state",
            "to baseline",
        ];
        let columns = heading.len() - usize::from(!compared);
        let line = |(number, row): (usize, &Row)| {
            let cells = [
                number.to_string(),
                row.scenario.clone(),
                row.engine.clone(),
                row.threads.to_string(),
                row.median.cycles.to_string(),
                compact(row.median.bot_cycles_per_second),
                row.spread.map(compact).join("–"),
                format!("{:.1}%", 100.0 * row.median.serial_share),
                format!("{:.0}", row.median.barriers_per_cycle),
                format!("{} MB", row.median.peak_memory_bytes / 1_000_000),
                row.median.state_hash.chars().take(8).collect(),
                row.speedup.map_or_else(String::new, |speedup| format!("{speedup:.2}×")),
            ];
            cells[..columns].to_vec()
        };
        writeln!(f, "darwinjit {} on {} cores, with {} vectors\n", self.version, self.cores, self.vectors)?;
        writeln!(
            f,
            "{}",
            table(&heading[..columns], &(1..).zip(&self.results).map(line).collect::<Vec<_>>(), 3)
        )?;

        let mut names: Vec<&str> = Vec::new();
        for phase in self.results.iter().flat_map(|row| &row.median.phases) {
            names.extend((!names.contains(&phase.name.as_str())).then_some(phase.name.as_str()));
        }
        let line = |name: &str| {
            let time = |row: &Row| {
                let phase = row.median.phases.iter().find(|phase| phase.name == name);
                format!("{:.1}", phase.map_or(0.0, |phase| phase.nanoseconds_per_bot_cycle))
            };
            [name.to_owned()].into_iter().chain(self.results.iter().map(time)).collect()
        };
        let numbers: Vec<String> = (1..=self.results.len()).map(|number| format!("#{number}")).collect();
        let heading: Vec<&str> =
            ["ns a bot-cycle"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
        f.write_str(&table(&heading, &names.into_iter().map(line).collect::<Vec<_>>(), 1))
    }
}
