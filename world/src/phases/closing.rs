//! The end of a bot's cycle: ageing, light, and the note of how far it has moved.
//!
//! For most bots nothing that happens after the actions can change any of that. So they are *closed* there and
//! then, while they are in the cache, and no later pass visits them. What others may yet read of them as they were
//! is in their portraits.

use darwinjit_compiler::Cell;

use crate::body;
use crate::bot::{Bot, News};
use crate::cycle::Cycle;
use crate::parallel::Slot;
use crate::plants::{self, Tally};

/// What the actions leave of one shard for the rest of the cycle.
#[derive(Default)]
pub(crate) struct Closing {
    /// The bots that may yet die, give birth or pay for a tie. They have not aged.
    pub eventful: Vec<Slot>,
    /// Those, the bots that feed on light, and the bots with news.
    pub open: Vec<Slot>,
    /// Over all bots but the eventful.
    pub tally: Tally,
    /// The slots that the shard had. Whoever lies beyond them is new, and open too.
    pub slots: usize,
    /// Of the closed bots.
    pub headcount: Headcount,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Headcount {
    pub existing: usize,
    pub living: usize,
}

impl Closing {
    pub fn begin(&mut self, slots: usize) {
        self.eventful.clear();
        self.open.clear();
        (self.tally, self.slots, self.headcount) = (Tally::default(), slots, Headcount::default());
    }

    /// Takes a slot whose bot has been published as far through the cycle as it can go. `is_lit` foretells the sun.
    #[inline(always)]
    pub fn take(&mut self, bot: &mut Bot, is_lit: bool, cycle: &Cycle) {
        if !bot.exists() {
            return self.open.extend(bot.news.has(News::TOLD).then_some(bot.slot));
        }
        if bot.is_alive() {
            let fate = body::fate(bot, cycle.settings);
            if fate.becomes_corpse | fate.is_removed | bot.request.is_some() | (bot.get(Cell::TIE) != 0) {
                self.eventful.push(bot.slot);
                return self.open.push(bot.slot);
            }
            body::age(bot);
        }
        self.tally += Tally::of(bot);
        if (bot.chloroplasts > 0.0) | bot.news.has(News::TOLD) {
            return self.open.push(bot.slot);
        }
        bot.news = News::default();
        plants::show_daytime(bot, is_lit);
        self.headcount.close(bot);
    }
}

impl Headcount {
    /// The last that happens to a bot in a cycle.
    #[inline(always)]
    pub fn close(&mut self, bot: &mut Bot) {
        (bot.drift, bot.origin) = (bot.position - bot.origin, bot.position);
        self.existing += 1;
        self.living += usize::from(bot.is_alive());
    }
}
