//! Ends the cycle early for the bots that allow it.
//!
//! A bot that cannot die, give birth or make a tie in this cycle is aged at the end of the actions pass, while it is in
//! the cache. If it has no chloroplasts and nothing to report either, it is then finished, and no later pass visits it.
//! What others may still need to read of it as it was is in the snapshot.

use super::per_bot;
use crate::fast::bot::Bot;
use crate::fast::parallel::Slot;
use crate::rules::Cycle;
use crate::rules::body::death::Fate;
use crate::rules::physics::motion;
use crate::rules::plants::{Totals, sun};
use crate::rules::ties::making;
use crate::state::LifeEvents;

/// What the actions pass leaves of one shard for the rest of the cycle.
#[derive(Default)]
pub(in crate::fast) struct Remainder {
    /// The bots that may yet die, give birth or make a tie. They have not aged.
    pub unaged: Vec<Slot>,
    /// Those, the bots that feed on light, and the bots with something to report.
    pub unfinished: Vec<Slot>,
    /// The totals of all bots that are not in `unaged`.
    pub totals: Totals,
    /// The number of slots that the shard had. Any bot beyond them is new, and unfinished too.
    pub slots: usize,
    pub finished: Finished,
}

/// Counts the bots whose cycle is over.
#[derive(Clone, Copy, Default)]
pub(in crate::fast) struct Finished {
    pub existing: usize,
    pub living: usize,
}

/// What a bot adds to the world's totals.
#[inline(always)]
pub(super) fn totals_of(bot: &Bot) -> Totals {
    let mut totals = Totals::cover(bot.reserves, bot.motion.radius);
    totals += Totals::energy_of_bot(bot.reserves);
    totals
}

impl Remainder {
    pub fn begin(&mut self, slots: usize) {
        self.unaged.clear();
        self.unfinished.clear();
        (self.totals, self.slots, self.finished) = (Totals::default(), slots, Finished::default());
    }

    /// Takes a bot that is in the snapshot as far through the cycle as it can go, and lists it if that is not to the
    /// end. `is_lit` tells whether the sun is going to shine.
    #[inline(always)]
    pub fn finish_or_list(&mut self, bot: &mut Bot, is_lit: bool, cycle: &Cycle) {
        let has_report = bot.history.events.intersects(LifeEvents::REPORTED);
        if !bot.exists {
            return self.unfinished.extend(has_report.then_some(bot.slot));
        }
        if bot.identity.is_alive() {
            let dies = Fate::of(bot.reserves, bot.life, cycle.settings).is_death();
            if dies | bot.request.is_some() | making::is_ordered(&bot.memory) {
                self.unaged.push(bot.slot);
                return self.unfinished.push(bot.slot);
            }
            per_bot::grow_older(bot);
        }
        self.totals += totals_of(bot);
        if (bot.reserves.chloroplasts > 0.0) | has_report {
            return self.unfinished.push(bot.slot);
        }
        if !bot.history.events.is_empty() {
            (bot.history.events, bot.behaviour.attacker) = (LifeEvents::empty(), None);
        }
        sun::show_daytime(bot.reserves.energy, is_lit, &mut bot.memory);
        self.finished.add(bot);
    }
}

impl Finished {
    /// The last that happens to a bot in a cycle.
    #[inline(always)]
    pub fn add(&mut self, bot: &mut Bot) {
        bot.motion = motion::end_cycle(bot.motion);
        self.existing += 1;
        self.living += usize::from(bot.identity.is_alive());
    }
}
