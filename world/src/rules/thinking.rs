//! What a run of DNA is given, and what it costs. The run itself is the runtime's job.

use darwinjit_runtime::{Outcome, Prices, Surroundings, mix};

use crate::math::Vec2;
use crate::scenario::Settings;
use crate::state::{BotId, Reserves, Ties};

/// What each class of word costs, with this factor on all prices.
pub(crate) fn prices(settings: &Settings, multiplier: f64) -> Prices {
    let (costs, mut prices) = (&settings.costs, Prices::default());
    prices.number = costs.number * multiplier;
    prices.read = costs.read * multiplier;
    prices.basic = costs.basic * multiplier;
    prices.advanced = costs.advanced * multiplier;
    prices.bitwise = costs.bitwise * multiplier;
    prices.condition = costs.condition * multiplier;
    prices.logic = costs.logic * multiplier;
    prices.store = costs.store * multiplier;
    prices.flow = costs.flow * multiplier;
    prices
}

/// What all runs of DNA in one cycle have in common.
#[derive(Clone, Copy)]
pub(crate) struct Thinking {
    /// The seed and the cycle, mixed.
    key: u64,
    field: Surroundings,
}

impl Thinking {
    pub fn new(settings: &Settings, cycle: u64) -> Self {
        let field = Surroundings::new(0).field(settings.field.width, settings.field.height);
        Self { key: mix(settings.seed, cycle), field }
    }

    /// The key of a bot's draws for `rnd`.
    #[inline(always)]
    pub fn draws(&self, bot: BotId) -> u64 {
        mix(self.key, bot.0)
    }

    #[inline(always)]
    pub fn surroundings(&self, bot: BotId, position: Vec2) -> Surroundings {
        self.field.draws(self.draws(bot)).position(position.x as f32, position.y as f32)
    }
}

/// Charges a bot the [`energy`](Outcome::energy) of a run of its DNA, and notes which of `.tieang1` to `.tielen4` the run has stored into.
#[inline(always)]
pub(crate) fn pay_for_run(outcome: &Outcome, energy: f64, reserves: &mut Reserves, ties: &mut Ties) {
    reserves.energy -= energy;
    if outcome.tie_flags() != 0 {
        ties.stored |= outcome.tie_flags();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_draws_what_the_runtime_documents() {
        let thinking = Thinking::new(&crate::Scenario::parse("seed = 7").unwrap().settings, 30);
        assert_eq!(thinking.draws(BotId(5)), darwinjit_runtime::draws(7, 30, 5));
    }
}
