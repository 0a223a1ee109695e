//! The bots that a world begins with.

use super::{Founders, Stock, placed};
use crate::math::Vec2;
use crate::rules::Setup;
use crate::rules::random::Chance;
use crate::scenario::Placement;
use crate::state::{Bot, BotId, BotSource};

/// The `[[bot]]` entries, and then each species' founders. They are numbered from 0 in this order.
pub(crate) struct FirstBots<'a> {
    setup: &'a Setup,
    chance: Chance,
    /// For each species, the number of its first bot. The number of all bots follows.
    starts: Vec<usize>,
    last_placed_id: u64,
}

impl<'a> FirstBots<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let (scenario, mut starts) = (&setup.scenario, vec![setup.scenario.bots.len()]);
        for (index, species) in scenario.species.iter().enumerate() {
            starts.push(starts[index] + species.count as usize * species.founder_size());
        }
        Self {
            setup,
            chance: Chance::new(scenario.settings.seed, 0),
            starts,
            last_placed_id: scenario.last_placed_id(),
        }
    }

    /// The founders that a bot belongs to, and its number among them.
    fn founders_of(&self, number: usize) -> (Founders<'_>, u64) {
        let index = self.starts.partition_point(|&start| start <= number) - 1;
        let first_id = self.last_placed_id + 1 + (self.starts[index] - self.starts[0]) as u64;
        let (stock, placement) = (Stock::original(index), Placement::OwnRegion);
        (
            Founders { setup: self.setup, chance: &self.chance, stock, first_id, placement },
            (number - self.starts[index]) as u64,
        )
    }
}

impl BotSource for FirstBots<'_> {
    fn count(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    fn locate(&self, number: usize) -> (BotId, Vec2) {
        if let Some(bot) = self.setup.scenario.bots.get(number) {
            return (BotId(bot.id), bot.position);
        }
        let (founders, number) = self.founders_of(number);
        (BotId(founders.first_id + number), founders.position(number))
    }

    fn make(&self, number: usize) -> Bot {
        if let Some(bot) = self.setup.scenario.bots.get(number) {
            return placed::make(self.setup, bot, bot.species.map(Stock::original), bot.position, |id| id);
        }
        let (founders, number) = self.founders_of(number);
        founders.make(number)
    }
}
