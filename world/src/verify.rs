//! Checks a run of DNA against the reference interpreter, on senses computed the plain way.

use std::fmt;

use darwinjit_compiler::Dna;
use darwinjit_runtime::{Engine, Memory, Outcome, Surroundings, draws, run_reference, shrink};

use crate::bot::Bot;
use crate::cycle::Cycle;
use crate::senses::{self, Method, Observer, Scene};

/// What the reference makes of a bot that is about to think.
pub(crate) struct Expectation {
    before: Memory,
    after: Memory,
    outcome: Outcome,
    surroundings: Surroundings,
}

impl Expectation {
    #[cold]
    pub fn of(bot: &Bot, surroundings: Surroundings, scene: &Scene, cycle: &Cycle) -> Self {
        let before = Observer::new(scene, cycle.settings, Method::Plain).whole_memory(bot);
        let mut after = before.clone();
        let outcome = run_reference(bot.genome.dna(), &mut after, &surroundings);
        senses::forget_plainly(&mut after);
        Self { before, after, outcome, surroundings }
    }

    /// Compares once the bot has thought and forgotten.
    #[cold]
    pub fn check(self, bot: &Bot, outcome: Outcome, scene: &Scene, cycle: &Cycle) -> Option<Disagreement> {
        let actual = Observer::new(scene, cycle.settings, cycle.method).whole_memory(bot);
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
            bot: bot.id.0,
            engine: cycle.runtime.engine(),
            differences: differences.join("; "),
            dna: bot.genome.dna().clone(),
            memory: self.before,
            surroundings: self.surroundings,
            draws: draws(cycle.settings.seed, cycle.number, bot.id.0),
            position: [bot.position.x as f32, bot.position.y as f32],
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

#[cfg(test)]
mod tests {
    use darwinjit_compiler::Cell;

    use crate::{Options, Scenario, StepError, World};

    /// A bot that is given no senses stands for a fault in the genome's effects.
    #[test]
    fn a_sense_that_was_wrongly_skipped_is_found() {
        let bot = |x| format!("[[bot]]\nspecies = 'a'\nx = {x}\ny = 1000\n");
        let species = "[[species]]\nname = 'a'\ndna = 'start *.eye5 50 store'\ncount = 0\n";
        let scenario = Scenario::parse(&format!("{species}{}{}", bot(1000), bot(1500))).unwrap();
        let mut world = World::new(scenario, Options::default().verify(1)).unwrap();
        world.step().unwrap();
        world.state.population.bots.all_mut()[0]
            .iter_mut()
            .for_each(|bot| bot.interests = Default::default());

        let Err(StepError::Disagreement(finding)) = world.step() else { panic!("nothing was found") };
        assert_eq!((finding.cycle(), finding.bot(), finding.memory().get(Cell::EYE5)), (2, 1, 26));
        assert!(finding.to_string().ends_with("on bot 1: 50 is 0, not 26"), "{finding}");
        assert!(finding.shrunken().is_none());
    }
}
