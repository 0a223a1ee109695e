//! Checks a run of DNA against the reference interpreter, on senses that are worked out by the rule itself.

use std::fmt;

use darwinjit_compiler::Dna;
use darwinjit_runtime::{Engine, Memory, Outcome, Surroundings, run_reference, shrink};

use super::bot::Bot;
use super::sight::{Method, SenseReader, Snapshot};
use crate::rules::thinking::Thinking;
use crate::rules::{Cycle, senses};

/// What the reference interpreter makes of a bot that is about to run its DNA.
pub(crate) struct Expectation {
    before: Memory,
    after: Memory,
    outcome: Outcome,
    thinking: Thinking,
}

impl Expectation {
    #[cold]
    pub fn of(bot: &Bot, thinking: Thinking, snapshot: &Snapshot, cycle: &Cycle) -> Self {
        let before = SenseReader::with_method(snapshot, cycle.settings, Method::Exact).whole_memory(bot);
        let (mut after, surroundings) =
            (before.clone(), thinking.surroundings(bot.identity.id, bot.motion.position));
        let outcome = run_reference(&bot.genotype.dna(), &mut after, &surroundings);
        senses::forget(&mut after);
        Self { before, after, outcome, thinking }
    }

    /// Compares once the bot has run its DNA and forgotten.
    #[cold]
    pub fn check(
        self,
        bot: &Bot,
        outcome: Outcome,
        snapshot: &Snapshot,
        cycle: &Cycle,
    ) -> Option<Disagreement> {
        let actual = SenseReader::new(snapshot, cycle.settings).whole_memory(bot);
        if actual == self.after && outcome == self.outcome {
            return None;
        }
        let cells = darwinjit_compiler::Cell::all().filter(|&cell| actual.get(cell) != self.after.get(cell));
        let mut differences: Vec<String> = cells
            .map(|cell| format!("{cell} is {}, not {}", actual.get(cell), self.after.get(cell)))
            .take(4)
            .collect();
        if outcome.tie_flags() != self.outcome.tie_flags() {
            differences.push(format!(
                "the tie flags are {:#010b}, not {:#010b}",
                outcome.tie_flags(),
                self.outcome.tie_flags()
            ));
        } else if outcome != self.outcome {
            differences.push("the words that it is charged for differ".to_owned());
        }
        let field = &cycle.settings.field;
        Some(Disagreement(Box::new(Case {
            cycle: cycle.number,
            bot: bot.identity.id.0,
            engine: cycle.runtime.engine(),
            differences: differences.join("; "),
            dna: bot.genotype.dna().into_owned(),
            memory: self.before,
            surroundings: self.thinking.surroundings(bot.identity.id, bot.motion.position),
            draws: self.thinking.draws(bot.identity.id),
            position: [bot.motion.position.x as f32, bot.motion.position.y as f32],
            field: [field.width, field.height],
        })))
    }
}

/// A run of DNA on which an engine and the reference interpreter differ. It is a fault in darwinjit.
#[derive(Clone, Debug)]
pub struct Disagreement(Box<Case>);

#[derive(Clone, Debug)]
struct Case {
    cycle: u64,
    bot: u64,
    engine: Engine,
    differences: String,
    dna: Dna,
    memory: Memory,
    surroundings: Surroundings,
    draws: u64,
    position: [f32; 2],
    field: [u32; 2],
}

impl Disagreement {
    /// The cycle in which it happened.
    pub fn cycle(&self) -> u64 {
        self.0.cycle
    }

    /// The id of the bot.
    pub fn bot(&self) -> u64 {
        self.0.bot
    }

    /// The DNA that ran.
    pub fn dna(&self) -> &Dna {
        &self.0.dna
    }

    /// The memory that it ran on.
    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    /// The key of the run's random draws, as [`Surroundings`] takes it.
    pub fn draws(&self) -> u64 {
        self.0.draws
    }

    /// The bot's position, as [`Surroundings`] takes it.
    pub fn position(&self) -> [f32; 2] {
        self.0.position
    }

    /// The width and height of the field.
    pub fn field(&self) -> [u32; 2] {
        self.0.field
    }

    /// The same fault on as little DNA and memory as can be found. `None` if the DNA alone does not show it,
    /// which puts the fault in the senses.
    pub fn shrunken(&self) -> Option<Self> {
        let (dna, memory) = shrink(self.0.engine, &self.0.dna, &self.0.memory, &self.0.surroundings)?;
        Some(Self(Box::new(Case { dna, memory, ..(*self.0).clone() })))
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Case { cycle, bot, engine, differences, .. } = &*self.0;
        write!(
            f,
            "in cycle {cycle}, the {engine} engine and the reference differ on bot {bot}: {differences}"
        )
    }
}

impl std::error::Error for Disagreement {}
