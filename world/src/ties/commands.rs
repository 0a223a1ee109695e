//! The tie commands, in their order.

use darwinjit_compiler::Cell;

use super::{FULL_PATIENCE, Tie, TieKind, sharing, transfer};
use crate::bot::{Bot, Switches};
use crate::cells::{self, Cells};
use crate::cycle::Cycle;
use crate::math::{CAP, TURN, UNITS_PER_RADIAN, min, positive_angle, round};
use crate::parallel::{Members, Slot};

/// A `multibot_only` bot whose clock falls below this is doomed.
const DESPAIR: u8 = 10;
/// The value of `.fixang` that orders nothing.
const NO_ANGLE: i16 = 32000;
const SHAPING: [Cell; 3] = [Cell::FIXANG, Cell::FIXLEN, Cell::STIFFTIE];

/// Whether a bot's commands can read or change another bot. Only a multibot has hard ties.
#[inline]
pub(crate) fn needs_partners(bot: &Bot) -> bool {
    !bot.ties.is_empty() && (bot.multibot || bot.get(Cell::DELTIE) != 0 || bot.get(Cell::TIELOC) < 0)
}

/// The commands of a bot that does not [need its partners](needs_partners).
#[inline]
pub(crate) fn command_alone(bot: &mut Bot) {
    if count_ties(bot, false) && bot.port_in(Cell::TIENUM) != 0 {
        finish(bot);
    }
}

/// The commands of any bot.
pub(crate) fn command_together(bots: &mut Members<'_, Bot>, slot: Slot, cycle: &Cycle) {
    let bot = bots.get(slot);
    let (multibot, species) = (bot.multibot, bot.species);
    if multibot && sharing::is_ordered(bot) {
        each_tie(bots, slot, |_, tie| tie.made, |bot, partner, _| sharing::share(bot, partner, cycle));
    }
    let mut has_kin = false;
    if multibot && bots.get(slot).switches.has(Switches::MULTIBOT_ONLY) {
        each_tie(bots, slot, |_, _| true, |_, partner, _| has_kin |= partner.species == species);
    }
    if !count_ties(bots.get(slot), has_kin) {
        return;
    }
    cut(bots, slot);

    let bot = bots.get(slot);
    let port = bot.port_in(Cell::TIENUM);
    if port == 0 {
        return;
    }
    if bot.memory.get_all(&SHAPING) != [NO_ANGLE, 0, 0] {
        each_tie(bots, slot, |_, tie| tie.kind == TieKind::Hard && tie.port == port, shape);
    }
    each_tie(
        bots,
        slot,
        |place, tie| tie.kind == TieKind::Hard && place < cells::TIE_ANGLES.len(),
        serve_numbered_cells,
    );
    if let Some(mut order) = transfer::Order::of(bots.get(slot), cycle) {
        each_tie(
            bots,
            slot,
            |_, tie| tie.port == port,
            |bot, partner, _| order.carry_out(bot, partner, cycle),
        );
    }
    finish(bots.get(slot));
}

/// Calls `rule` with both bots and the tie's place, for each chosen tie in list order.
#[inline]
fn each_tie(
    bots: &mut Members<'_, Bot>,
    slot: Slot,
    chosen: impl Fn(usize, &Tie) -> bool,
    mut rule: impl FnMut(&mut Bot, &mut Bot, usize),
) {
    for place in 0..bots.get(slot).ties.len() {
        let tie = bots.get(slot).ties[place];
        if chosen(place, &tie) {
            let (bot, partner) = bots.pair(slot, tie.partner);
            rule(bot, partner, place);
        }
    }
}

/// Whether a `multibot_only` bot has been alone for too long.
#[inline]
pub(crate) fn despairs(bot: &Bot) -> bool {
    bot.switches.has(Switches::MULTIBOT_ONLY) && bot.loneliness < DESPAIR
}

/// What every bot does once the sharing is over. Tells whether it has ties.
#[inline]
fn count_ties(bot: &mut Bot, has_kin: bool) -> bool {
    bot.memory.set_all(&sharing::CELLS, [0; _]);
    if bot.switches.has(Switches::MULTIBOT_ONLY) && bot.is_alive() {
        bot.loneliness =
            if has_kin { FULL_PATIENCE.min(bot.loneliness + 1) } else { bot.loneliness.saturating_sub(1) };
        bot.doomed |= despairs(bot);
    }
    bot.set(Cell::NUMTIES, bot.ties.len() as i16);
    if bot.ties.is_empty() {
        bot.multibot = false;
        bot.set(Cell::MULTI, 0);
    }
    !bot.ties.is_empty()
}

fn cut(bots: &mut Members<'_, Bot>, slot: Slot) {
    let port = bots.get(slot).take(Cell::DELTIE);
    // The place moves on after a removal too, and so passes over the tie that follows.
    for place in (0..).take_while(|_| port != 0) {
        let Some(&tie) = bots.get(slot).ties.get(place) else { return };
        if tie.port == port {
            let (bot, partner) = bots.pair(slot, tie.partner);
            bot.untie(partner.id);
            partner.untie(bot.id);
        }
    }
}

#[inline]
fn finish(bot: &mut Bot) {
    bot.memory.set_all(&SHAPING, [NO_ANGLE, 0, 0]);
    if bot.get(Cell::TIELOC) < 0 {
        bot.memory.set_all(&[Cell::TIELOC, Cell::TIEVAL], [0; _]);
    }
    bot.set(Cell::TIENUM, 0);
}

fn at_both_ends(bot: &mut Bot, partner: &mut Bot, place: usize, change: impl Fn(&mut Tie)) {
    change(&mut bot.ties[place]);
    partner.ties.iter_mut().filter(|tie| tie.partner_id == bot.id).for_each(change);
}

fn set_gap(bot: &mut Bot, partner: &mut Bot, place: usize, gap: i16) {
    let length = min(round(f64::from(gap) + bot.radius + partner.radius), CAP);
    at_both_ends(bot, partner, place, |tie| tie.rest_length = length);
}

fn shape(bot: &mut Bot, partner: &mut Bot, place: usize) {
    let [angle, gap, stiffness] = bot.memory.get_all(&SHAPING);
    if angle != NO_ANGLE {
        bot.ties[place].lock = (angle >= 0).then(|| f64::from(i32::from(angle) % TURN) / UNITS_PER_RADIAN);
    }
    if gap != 0 {
        set_gap(bot, partner, place, gap.abs());
    }
    if stiffness != 0 {
        let stiffness = if stiffness % 100 == 0 { 100 } else { (stiffness % 100).max(1) as u8 };
        at_both_ends(bot, partner, place, |tie| tie.stiffness = stiffness);
    }
}

fn serve_numbered_cells(bot: &mut Bot, partner: &mut Bot, place: usize) {
    let (angle_cell, length_cell) = (cells::TIE_ANGLES[place], cells::TIE_LENGTHS[place]);
    let (angle_mark, length_mark) = (1 << place, 1 << (place + cells::TIE_ANGLES.len()));
    if bot.tie_marks & length_mark != 0 {
        set_gap(bot, partner, place, bot.get(length_cell));
    }
    if bot.tie_marks & angle_mark != 0 {
        bot.ties[place].lock = Some(f64::from(bot.get(angle_cell)) / UNITS_PER_RADIAN);
    }
    bot.tie_marks &= !(angle_mark | length_mark);
    bot.report(length_cell, bot.gap_to(partner));
    bot.report(
        angle_cell,
        UNITS_PER_RADIAN * positive_angle((partner.position - bot.position).angle() - bot.heading),
    );
}
