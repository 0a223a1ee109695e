//! What a bot senses of itself.

use darwinjit_compiler::Cell;

use crate::bot::Bot;
use crate::math::{CAP, Vec2, count_to_cell, max, stock, whole};
use crate::species::Register;

/// The headings that count as facing the sun.
const UPWARDS: (f64, f64) = (1.39, 1.75);

/// A point as `.xpos` and `.ypos` show it: scaled down in a field that a cell cannot span.
#[inline(always)]
pub(super) fn position_cells(point: Vec2, field: Vec2) -> [i16; 2] {
    let cell = |value: f64, side: f64| {
        let scaled = if side > CAP { value / (side / CAP) } else { value };
        match whole(scaled) {
            inside @ 0..32000 => inside as i16,
            outside => outside.rem_euclid(32000) as i16,
        }
    };
    [cell(point.x, field.x), cell(point.y, field.y)]
}

#[inline(always)]
pub(crate) fn sense_self(bot: &mut Bot, field: Vec2, register: &Register) {
    bot.energy = stock(bot.energy);
    bot.position = bot.position.map(|value| max(value, 0.0));
    bot.report(Cell::NRG, bot.energy);
    bot.report_both_ways([Cell::PLEAS, Cell::PAIN], bot.energy - bot.remembered_energy);
    bot.report_both_ways([Cell::BODGAIN, Cell::BODLOSS], bot.body - bot.remembered_body);
    (bot.remembered_energy, bot.remembered_body) = (bot.energy, bot.body);
    let [x, y] = position_cells(bot.position, field);
    bot.set(Cell::XPOS, x);
    bot.set(Cell::YPOS, y);
    bot.set(Cell::FIXED, bot.anchored.into());
    bot.set(Cell::SUN, ((UPWARDS.0 < bot.heading) & (bot.heading < UPWARDS.1)).into());
    bot.set(Cell::TOTALBOTS, count_to_cell(register.everyone));
    bot.set(Cell::TOTALMYSPECIES, count_to_cell(register.members(bot.species)));
}
