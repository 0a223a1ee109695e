//! What the referee of a contest needs of a world: a census, a way to remove bots, and word of forbidden acts.
//!
//! A *side* is a species of the scenario, by its index, together with the species that have split off from it.

use darwinjit_compiler::Dna;
use darwinjit_runtime::{Engine, Genome, Runtime, RuntimeError};

use super::{Options, World};
use crate::math::whole;
use crate::rules::Setup;
use crate::rules::body::worth;
use crate::rules::fouls::{Act, FoulLog};
use crate::rules::spending::Expense;
use crate::scenario::Scenario;
use crate::state::{BotId, BotRef, Handle, SpeciesId};

/// Makes worlds that share their compiled code, so that a fighter is compiled once for all its rounds.
pub struct Venue {
    runtime: Runtime,
    /// The fighters' genomes. Unless something holds them, they and their code are dropped at the end of each round.
    _kept: Vec<Genome>,
}

impl Venue {
    /// Fails only for [`Engine::Native`], on a host without it.
    pub fn new(engine: Engine, fighters: impl IntoIterator<Item = Dna>) -> Result<Self, RuntimeError> {
        let runtime = Runtime::new(engine)?;
        Ok(Self { _kept: fighters.into_iter().map(|dna| runtime.intern(dna)).collect(), runtime })
    }

    /// A world before its first cycle, in which [`World::take_fouls`] tells of the `forbidden` acts.
    pub fn open(&self, mut scenario: Scenario, forbidden: &[Act]) -> World {
        let options = Options::default().engine(self.runtime.engine());
        scenario.begin(0);
        World::found(
            Setup { fouls: FoulLog::of(forbidden), ..Setup::new(scenario, self.runtime.clone()) },
            options,
        )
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

#[doc(hidden)]
impl World {
    /// Visits each living bot with its side. A referee needs this after every cycle.
    #[inline(always)]
    pub(super) fn each_living(&self, mut visit: impl FnMut(usize, Handle, BotRef)) {
        for chunk in self.stepper.chunks() {
            for handle in self.stepper.handles_in(&chunk) {
                let bot = self.stepper.parts(handle);
                if bot.identity.is_alive() {
                    visit(self.side_of(bot.identity.species), handle, bot);
                }
            }
        }
    }

    pub(super) fn side_of(&self, species: SpeciesId) -> usize {
        self.environment.species.entry(species).taxon.origin as usize
    }

    /// From now on, these acts are no foul if a rival, a toxin or waste has written the order for them.
    pub fn excuse_planted_orders(&mut self, acts: &[Act]) {
        self.setup.fouls.excuse(acts);
    }

    /// What the sides have spent in the last cycle. It must be called after every cycle, and once before the first.
    pub fn take_spending(&mut self) -> Vec<(usize, Expense, f64)> {
        let sums = self.setup.spending.take().into_iter();
        sums.map(|((species, expense), energy)| (self.side_of(species), expense, energy)).collect()
    }

    /// The strength of each side.
    pub fn strengths(&self) -> Vec<Strength> {
        let mut sides = vec![Strength::default(); self.setup.scenario.species.len()];
        self.each_living(|side, _, bot| {
            sides[side].bots += 1;
            sides[side].worth += whole(1000.0 * worth(bot.reserves));
        });
        sides
    }

    /// Removes a side's `count` bots of least worth, or all if it has no more. Among equals the lowest id goes first.
    /// They are not counted as deaths. Gives their ids.
    pub fn cull(&mut self, side: usize, count: u64) -> Vec<u64> {
        let (count, mut doomed, mut bound) =
            (usize::try_from(count).unwrap_or(usize::MAX), Vec::new(), f64::INFINITY);
        // A referee culls a few of many bots in every cycle, so most can be passed over for being worth too much.
        self.each_living(|its, handle, bot| {
            if (its == side) & (worth(bot.reserves) <= bound) {
                doomed.push((worth(bot.reserves), bot.identity.id, handle));
                if doomed.len() / 2 > count.saturating_add(8) {
                    bound = keep_poorest(&mut doomed, count);
                }
            }
        });
        keep_poorest(&mut doomed, count);
        self.stepper.remove(doomed.iter().map(|&(.., handle)| handle));
        self.note_change();
        // Collecting from `into_iter` would keep the whole buffer, and a referee holds these ids until the round ends.
        doomed.iter().map(|(_, id, _)| id.0).collect()
    }

    /// The forbidden acts of the last cycle, each with its side, in order and without repeats. Plants are exempt.
    /// It must be called after every cycle, while the species of the culprits are still known.
    pub fn take_fouls(&mut self) -> Vec<(usize, Act)> {
        let fouls = self.setup.fouls.take(|id, cell| Some(self.bot(id.0)?.memory().get(cell)));
        let mut fouls = Vec::from_iter(fouls.into_iter().map(|(species, act)| (self.side_of(species), act)));
        fouls.sort_unstable();
        fouls.dedup();
        fouls
    }
}

/// Cuts a list of bots with their worths down to so many of the poorest. Returns a worth that none of those exceeds.
fn keep_poorest(bots: &mut Vec<(f64, BotId, Handle)>, count: usize) -> f64 {
    if bots.len() <= count {
        return f64::INFINITY;
    }
    let (_, &mut (bound, ..), _) =
        bots.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    bots.truncate(count);
    bound
}
