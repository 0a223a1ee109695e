//! `exec --steps`: both stacks and each write, token by token.

use std::fmt::{Display, Write};

use darwinjit_compiler::unstable::words::Marker;
use darwinjit_compiler::{Class, Dna};
use darwinjit_runtime::unstable::{Step, run_in_steps};
use darwinjit_runtime::{Memory, Surroundings};
use serde_json::json;

use super::counted;
use crate::failure::Outcome;
use crate::terminal;

/// How many values from the top of a stack a row shows.
const SHOWN: usize = 6;
const HEADING: [&str; 5] = ["position", "word", "integers", "booleans", "effect"];

/// Prints cycle by cycle, so that a long run takes no more memory than a short one.
pub struct Steps<'a> {
    dna: &'a Dna,
    /// Each token as it is written.
    words: &'a [String],
    is_json: bool,
    cycles: u64,
    has_printed: bool,
}

impl<'a> Steps<'a> {
    pub fn begin(dna: &'a Dna, words: &'a [String], is_json: bool, cycles: u64) -> Outcome<Steps<'a>> {
        if is_json {
            terminal::print("{\"steps\":[")?;
        }
        Ok(Steps { dna, words, is_json, cycles, has_printed: false })
    }

    /// The text that closes the JSON object which the steps have opened. It adds the keys of the given object.
    pub fn end_json(others: &str) -> String {
        others.replacen('{', "\n],", 1)
    }

    pub fn run(
        &mut self,
        cycle: u64,
        memory: &mut Memory,
        place: &Surroundings,
    ) -> Outcome<darwinjit_runtime::Outcome> {
        let (mut text, mut rows, mut skipped) = (String::new(), Vec::new(), 0);
        let outcome = run_in_steps(self.dna, memory, place, |step| {
            if self.is_json {
                let comma = if std::mem::replace(&mut self.has_printed, true) { "," } else { "" };
                let _ = write!(text, "{comma}\n{}", self.object(cycle, &step));
            } else if !step.ran && step.mode == "skip" {
                // A stretch of skipped tokens takes one row.
                rows.truncate(rows.len() - usize::from(skipped > 0));
                skipped += 1;
                let effect = format!("{} skipped", counted(skipped, "token"));
                rows.push(vec![
                    (step.index + 2 - skipped).to_string(),
                    "...".into(),
                    "".into(),
                    "".into(),
                    effect,
                ]);
            } else {
                skipped = 0;
                rows.push(self.row(&step));
            }
        });
        if !self.is_json {
            let title = if self.cycles > 1 { format!("cycle {cycle}\n") } else { String::new() };
            text = format!("{title}{}\n", terminal::table(&HEADING, &rows, HEADING.len()));
        }
        terminal::print(text).map(|()| outcome)
    }

    fn word(&self, index: usize) -> String {
        const LONGEST: usize = 24;
        self.words[index].chars().take(LONGEST).collect()
    }

    fn row(&self, step: &Step<'_>) -> Vec<String> {
        let token = self.dna.tokens()[step.index];
        let effect = match (token.class(), step.write, step.mode) {
            (_, Some((cell, old, new)), _) => format!("{cell} = {new}, was {old}"),
            (Class::Marker, _, "test") => format!("gene {}: conditions", step.gene),
            (Class::Marker, _, "body") => format!("gene {}: runs", step.gene),
            (Class::Marker, ..) if token != Marker::Stop.token() => format!("gene {}: skipped", step.gene),
            (Class::Store, _, "test") => "skipped: among conditions".to_owned(),
            (Class::Store, ..) if !step.ran => "skipped: the top boolean is false".to_owned(),
            (Class::Store, ..) => "nothing: the address is 0".to_owned(),
            _ => String::new(),
        };
        vec![
            (step.index + 1).to_string(),
            self.word(step.index),
            stack(step.integers),
            stack(step.booleans),
            effect,
        ]
    }

    fn object(&self, cycle: u64, step: &Step<'_>) -> serde_json::Value {
        json!({
            "cycle": cycle,
            "position": step.index + 1,
            "word": self.word(step.index),
            "ran": step.ran,
            "mode": step.mode,
            "gene": step.gene,
            "integers": step.integers,
            "booleans": step.booleans,
            "write": step.write.map(|(cell, old, new)| json!({ "cell": cell.address(), "old": old, "new": new })),
        })
    }
}

fn stack(values: &[impl Display]) -> String {
    let hidden = values.len().saturating_sub(SHOWN);
    let below = (hidden > 0).then(|| format!("({hidden} more)"));
    below.into_iter().chain(values[hidden..].iter().map(ToString::to_string)).collect::<Vec<_>>().join(" ")
}
