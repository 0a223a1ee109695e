//! What the referee of a contest needs of a world: a census, a way to remove bots, and word of forbidden acts.
//!
//! A *side* is a species of the scenario, by its index, together with the species that have split off from it.

mod witness;

use darwinjit_compiler::Dna;
use darwinjit_runtime::{Engine, Genome, Runtime, RuntimeError};

pub use self::witness::Act;
pub(crate) use self::witness::Witness;
use crate::body::ENERGY_PER_BODY;
use crate::bot::Bot;
use crate::math::whole;
use crate::parallel::Slot;
use crate::world::Setup;
use crate::{Options, Scenario, World};

/// Makes worlds that share their compiled code, so that a fighter is compiled once for all its rounds.
pub struct Venue {
    runtime: Runtime,
    /// Without a holder, a genome and its code would go at the end of each round.
    _regulars: Vec<Genome>,
}

impl Venue {
    /// Fails only for [`Engine::Native`], on a host without it.
    pub fn new(engine: Engine, regulars: impl IntoIterator<Item = Dna>) -> Result<Self, RuntimeError> {
        let runtime = Runtime::new(engine)?;
        Ok(Self { _regulars: regulars.into_iter().map(|dna| runtime.intern(dna)).collect(), runtime })
    }

    /// A world before its first cycle, in which [`World::take_fouls`] tells of the `forbidden` acts.
    pub fn open(&self, mut scenario: Scenario, forbidden: &[Act]) -> World {
        let options = Options::default().engine(self.runtime.engine());
        scenario.begin(0);
        let setup = Setup::with_runtime(self.runtime.clone(), scenario, options);
        World::found(Setup { witness: Witness::of(forbidden), ..setup }, 0, options)
    }
}

/// The living bots of one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strength {
    /// How many there are.
    pub bots: u64,
    /// Their energy and ten times their body, in thousandths. Whole numbers add up the same in any order.
    pub worth: i64,
}

fn worth(bot: &Bot) -> f64 {
    bot.energy + ENERGY_PER_BODY * bot.body
}

#[doc(hidden)]
impl World {
    fn living_by_side(&self) -> impl Iterator<Item = (usize, &Bot)> {
        let living = self.state.population.bots.items().filter(|bot| bot.is_alive());
        living.map(|bot| (self.state.register.entry(bot.species).taxon.origin as usize, bot))
    }

    /// The strength of each side.
    pub fn strengths(&self) -> Vec<Strength> {
        let mut sides = vec![Strength::default(); self.setup.scenario.species.len()];
        for (side, bot) in self.living_by_side() {
            sides[side].bots += 1;
            sides[side].worth += whole(1000.0 * worth(bot));
        }
        sides
    }

    /// Removes a side's `count` bots of least worth, or all if it has no more. Among equals the lowest id goes first.
    /// The accounts of births and deaths do not hear of it.
    pub fn cull(&mut self, side: usize, count: u64) {
        let members = self.living_by_side().filter(|&(its, _)| its == side);
        let mut doomed: Vec<_> = members.map(|(_, bot)| (worth(bot), bot.id, bot.slot)).collect();
        if let Some(spared) = usize::try_from(count).ok().filter(|&count| count < doomed.len()) {
            doomed.select_nth_unstable_by(spared, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            doomed.truncate(spared);
        }
        // What a bot is left with depends on the order in which it loses its ties.
        doomed.sort_unstable_by_key(|&(_, id, _)| id);
        doomed.into_iter().for_each(|(_, _, slot)| self.remove(slot));
    }

    fn remove(&mut self, slot: Slot) {
        let population = &mut self.state.population;
        let bot = &mut population.bots[slot];
        bot.leave();
        let id = bot.id;
        for tie in std::mem::take(&mut bot.ties) {
            population.bots[tie.partner].untie(id);
        }
        population.existing -= 1;
        population.living -= 1;
    }

    /// The forbidden acts of the last cycle, each with its side, in order and without repeats. Plants are exempt.
    /// To be called after every cycle, while the species of the culprits are still known.
    pub fn take_fouls(&mut self) -> Vec<(usize, Act)> {
        let register = &self.state.register;
        let mut fouls: Vec<_> = self
            .setup
            .witness
            .take()
            .map(|(species, act)| (register.entry(species).taxon.origin as usize, act))
            .collect();
        fouls.sort_unstable();
        fouls.dedup();
        fouls
    }
}
