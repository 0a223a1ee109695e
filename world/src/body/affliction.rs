//! Paralysis by venom, and poisoning. The two work alike.

use darwinjit_compiler::Cell;
use serde::{Deserialize, Serialize};

use crate::bot::Bot;
use crate::cells;
use crate::math::{CAP, max, min};
use crate::random::Dice;

/// What a bot's venom or poison writes, and where: the values of its two cells.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Toxin {
    location: i16,
    value: i16,
}

impl Toxin {
    pub fn venom_of(bot: &Bot) -> Self {
        Self { location: bot.get(Cell::VLOC), value: bot.get(Cell::VENVAL) }
    }

    pub fn poison_of(bot: &Bot) -> Self {
        Self { location: bot.get(Cell::PLOC), value: bot.get(Cell::PVAL) }
    }

    /// The address that it strikes, which is never that of `.delgene`; 0 for none.
    fn target(self, dice: &mut Dice) -> i16 {
        let spared = Cell::DELGENE.address() as i16;
        if self.location > 0 {
            let address = (self.location - 1) % 1000 + 1;
            return if address == spared { 0 } else { address };
        }
        let drawn = dice.between(1, 999) as i16;
        drawn + i16::from(drawn >= spared)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Affliction {
    /// Cycles left. A fraction stays when the affliction goes off.
    count: f64,
    /// The count at the last write, rounded down.
    shown: i16,
    target: i16,
    value: i16,
    on: bool,
}

impl Affliction {
    pub fn is_sound(&self) -> bool {
        self.count.abs() <= CAP
    }

    pub fn add(&mut self, cycles: f64, toxin: Toxin, dice: &mut Dice) {
        self.count = min(self.count + cycles, CAP);
        (self.target, self.value, self.on) = (toxin.target(dice), toxin.value, true);
    }

    /// Counts down, and gives the write of this cycle.
    fn act(&mut self) -> Option<(Cell, i16)> {
        self.count = max(self.count - 1.0, -CAP);
        (self.on, self.shown) = (self.count >= 1.0, self.count.floor() as i16);
        Some((cells::named_by(self.target)?, self.value))
    }
}

#[inline(always)]
pub(crate) fn suffer(bot: &mut Bot) {
    endure(bot, |bot| &mut bot.paralysis, Cell::PARALYZED);
    endure(bot, |bot| &mut bot.poisoning, Cell::POISONED);
}

#[inline(always)]
fn endure(bot: &mut Bot, affliction: impl Fn(&mut Bot) -> &mut Affliction, report: Cell) {
    if affliction(bot).on
        && let Some((cell, value)) = affliction(bot).act()
    {
        bot.poke(cell, value);
    }
    let shown = affliction(bot).shown;
    bot.set(report, shown);
}
