//! Paralysis by venom, and poisoning. Both write a value into one of the victim's cells for a number of cycles.

use darwinjit_compiler::Cell;

use crate::cells::{self, Cells};
use crate::math::{CAP, max, min};
use crate::rules::fouls::FoulLog;
use crate::rules::random::Dice;
use crate::state::BotId;
use crate::state::{Affliction, Afflictions, Toxin};

/// What a bot's venom does to its victims.
pub(crate) fn venom_of(cells: &impl Cells) -> Toxin {
    Toxin { location: cells.get(Cell::VLOC), value: cells.get(Cell::VENVAL) }
}

/// What a bot's poison does to those that feed on it.
pub(crate) fn poison_of(cells: &impl Cells) -> Toxin {
    Toxin { location: cells.get(Cell::PLOC), value: cells.get(Cell::PVAL) }
}

/// The address that a toxin strikes, or 0 for none. It is drawn at random if the toxin names none, and it is never
/// that of `.delgene`.
fn target(toxin: Toxin, dice: &mut Dice) -> i16 {
    let spared = Cell::DELGENE.address() as i16;
    if toxin.location > 0 {
        let address = (toxin.location - 1) % 1000 + 1;
        return if address == spared { 0 } else { address };
    }
    let drawn = dice.between(1, 999) as i16;
    drawn + i16::from(drawn >= spared)
}

/// An affliction after a further dose, which lasts for so many cycles. The newest toxin replaces the one before.
pub(crate) fn dosed(affliction: Affliction, cycles: f64, toxin: Toxin, dice: &mut Dice) -> Affliction {
    let count = min(affliction.count + cycles, CAP);
    Affliction { count, target: target(toxin, dice), value: toxin.value, on: true, ..affliction }
}

/// One cycle of both afflictions.
#[inline(always)]
pub(crate) fn suffer(bot: BotId, afflictions: &mut Afflictions, cells: &mut impl Cells, fouls: &FoulLog) {
    endure(bot, &mut afflictions.paralysis, Cell::PARALYZED, cells, fouls);
    endure(bot, &mut afflictions.poisoning, Cell::POISONED, cells, fouls);
}

#[inline(always)]
fn endure(bot: BotId, affliction: &mut Affliction, shown_in: Cell, cells: &mut impl Cells, fouls: &FoulLog) {
    if affliction.on {
        affliction.count = max(affliction.count - 1.0, -CAP);
        (affliction.on, affliction.shown) = (affliction.count >= 1.0, affliction.count.floor() as i16);
        if let Some(cell) = cells::named_by(affliction.target) {
            cells.poke(cell, affliction.value);
            fouls.note_planted(bot, cell, affliction.value);
        }
    }
    cells.set(shown_in, affliction.shown);
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::Memory;

    use super::*;
    use crate::rules::random::{Chance, Purpose};

    #[test]
    fn a_dose_writes_once_for_each_whole_cycle() {
        let dice = &mut Chance::new(1, 1).dice(BotId(1), Purpose::FirstHits);
        let paralysis = dosed(Affliction::default(), 2.5, Toxin { location: 1001, value: 9 }, dice);
        let (mut afflictions, mut memory) =
            (Afflictions { paralysis, ..Default::default() }, Memory::default());
        let cycles = [(); 3].map(|()| {
            suffer(BotId(1), &mut afflictions, &mut memory, &FoulLog::default());
            [memory.take(Cell::UP), memory.get(Cell::PARALYZED)]
        });
        assert_eq!(cycles, [[9, 1], [9, 0], [0, 0]]);
    }
}
