//! The tie commands of one bot, in their order: sharing, `.deltie`, shaping, and a transfer.

use darwinjit_compiler::Cell;

use super::{TiedBot, selected_port, sharing, transfer};
use crate::cells::{Cells, consecutive};
use crate::math::{CAP, TURN, UNITS_PER_RADIAN, min, positive_angle, round};
use crate::rules::Cycle;
use crate::scenario::Switches;
use crate::state::{Identity, Life, Tie, TieKind, Ties};

/// The patience of a `multibot_only` founder, and the most that any bot has.
pub(crate) const FULL_PATIENCE: u8 = 210;
/// A `multibot_only` bot with less patience than this is doomed.
const LEAST_PATIENCE: u8 = 10;
/// The value of `.fixang` that orders nothing.
pub(crate) const NO_ANGLE: i16 = 32000;
const SHAPING: [Cell; 3] = [Cell::FIXANG, Cell::FIXLEN, Cell::STIFFTIE];
/// The cells of a bot's first four ties.
const ANGLES: [Cell; 4] = consecutive(Cell::TIEANG1);
const LENGTHS: [Cell; 4] = consecutive(Cell::TIELEN1);

/// A bot whose turn it is, and the way to its partners. A tie is named by its place in the bot's list.
pub(crate) trait Commander {
    type Cells: Cells;

    fn own(&mut self) -> TiedBot<'_, Self::Cells>;

    /// The bot, and its partner at the other end of a tie.
    fn with_partner(&mut self, tie: usize) -> (TiedBot<'_, Self::Cells>, TiedBot<'_, Self::Cells>);

    /// [Unties](super::untie) both ends of a tie.
    fn cut(&mut self, tie: usize);
}

/// Whether a bot's commands can read or change a partner. If not, they come to [`obey_alone`]. Only a multibot has
/// hard ties, and so only it can share or shape.
#[inline]
pub(crate) fn reach_partners(ties: &Ties, cells: &impl Cells) -> bool {
    !ties.ends.is_empty() && (ties.multibot || cells.get(Cell::DELTIE) != 0 || cells.get(Cell::TIELOC) < 0)
}

/// What [`obey`] comes to for a bot whose commands do not [reach its partners](reach_partners).
#[inline(always)]
pub(crate) fn obey_alone(bot: Identity, life: &mut Life, ties: &mut Ties, cells: &mut impl Cells) {
    count_ties(bot, false, life, ties, cells);
    if !ties.ends.is_empty() && selected_port(Cell::TIENUM, cells) != 0 {
        clear_commands(cells);
    }
}

/// Obeys all the tie commands of one bot.
pub(crate) fn obey<B: Commander>(bots: &mut B, cycle: &Cycle) {
    let bot = bots.own();
    let (identity, multibot) = (*bot.identity, bot.ties.multibot);
    if multibot && sharing::is_ordered(bot.cells) {
        each_tie(bots, |_, tie| tie.made, |bot, partner, _| sharing::share(bot, partner, cycle));
    }
    let mut has_kin = false;
    if multibot && identity.has(Switches::MULTIBOT_ONLY) {
        each_tie(bots, |_, _| true, |_, partner, _| has_kin |= partner.identity.species == identity.species);
    }
    let bot = bots.own();
    count_ties(identity, has_kin, bot.life, bot.ties, bot.cells);
    if bot.ties.ends.is_empty() {
        return;
    }
    cut(bots);

    let cells = bots.own().cells;
    let port = selected_port(Cell::TIENUM, cells);
    if port == 0 {
        return;
    }
    if cells.get_all(&SHAPING) != [NO_ANGLE, 0, 0] {
        each_tie(bots, |_, tie| tie.kind == TieKind::Hard && tie.port == port, shape);
    }
    each_tie(bots, |place, tie| tie.kind == TieKind::Hard && place < ANGLES.len(), serve_numbered_cells);
    if let Some(mut order) = transfer::Order::of(&bots.own(), cycle) {
        each_tie(bots, |_, tie| tie.port == port, |bot, partner, _| order.carry_out(bot, partner, cycle));
    }
    clear_commands(bots.own().cells);
}

/// Calls `rule` with both bots and the tie's place, for each chosen tie in the order of the list.
#[inline]
fn each_tie<B: Commander>(
    bots: &mut B,
    is_chosen: impl Fn(usize, &Tie) -> bool,
    mut rule: impl FnMut(&mut TiedBot<B::Cells>, &mut TiedBot<B::Cells>, usize),
) {
    let ends = bots.own().ties.ends.iter().enumerate();
    let chosen = ends.fold(0_u16, |chosen, (place, tie)| chosen | u16::from(is_chosen(place, tie)) << place);
    for place in crate::math::bits(chosen) {
        let (mut bot, mut partner) = bots.with_partner(place);
        rule(&mut bot, &mut partner, place);
    }
}

/// Whether a `multibot_only` bot has been without its kin for too long.
#[inline]
pub(crate) fn has_lost_patience(bot: Identity, life: Life) -> bool {
    bot.has(Switches::MULTIBOT_ONLY) && life.patience < LEAST_PATIENCE
}

/// What every bot does once the sharing is over, with ties or without. `has_kin` tells whether it is in a multibot with
/// a bot of its own species.
#[inline(always)]
fn count_ties(bot: Identity, has_kin: bool, life: &mut Life, ties: &mut Ties, cells: &mut impl Cells) {
    cells.set_all(&sharing::CELLS, [0; _]);
    if bot.has(Switches::MULTIBOT_ONLY) && bot.is_alive() {
        life.patience =
            if has_kin { FULL_PATIENCE.min(life.patience + 1) } else { life.patience.saturating_sub(1) };
        life.doomed |= has_lost_patience(bot, *life);
    }
    cells.set(Cell::NUMTIES, ties.ends.len() as i16);
    if ties.ends.is_empty() {
        ties.multibot = false;
        cells.set(Cell::MULTI, 0);
    }
}

/// Obeys `.deltie`. As in DarwinBots, the tie that moves up into the place of a cut one is not looked at, so of two
/// neighbours in the list with that port only the first is cut.
fn cut(bots: &mut impl Commander) {
    let port = bots.own().cells.take(Cell::DELTIE);
    for place in (0..).take_while(|_| port != 0) {
        match bots.own().ties.ends.get(place) {
            None => return,
            Some(tie) if tie.port == port => bots.cut(place),
            Some(_) => {}
        }
    }
}

#[inline]
fn clear_commands(cells: &mut impl Cells) {
    cells.set_all(&SHAPING, [NO_ANGLE, 0, 0]);
    if cells.get(Cell::TIELOC) < 0 {
        cells.set_all(&[Cell::TIELOC, Cell::TIEVAL], [0; _]);
    }
    cells.set(Cell::TIENUM, 0);
}

fn at_both_ends<C>(bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, place: usize, change: impl Fn(&mut Tie)) {
    change(&mut bot.ties.ends[place]);
    partner.ties.ends.iter_mut().filter(|tie| tie.partner == bot.identity.id).for_each(change);
}

fn set_gap<C>(bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, place: usize, gap: i16) {
    let length = min(round(f64::from(gap) + bot.motion.radius + partner.motion.radius), CAP);
    at_both_ends(bot, partner, place, |tie| tie.rest_length = length);
}

/// Obeys `.fixang`, `.fixlen` and `.stifftie` for one tie.
fn shape<C: Cells>(bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, place: usize) {
    let [angle, gap, stiffness] = bot.cells.get_all(&SHAPING);
    if angle != NO_ANGLE {
        bot.ties.ends[place].lock =
            (angle >= 0).then(|| f64::from(i32::from(angle) % TURN) / UNITS_PER_RADIAN);
    }
    if gap != 0 {
        set_gap(bot, partner, place, gap.abs());
    }
    if stiffness != 0 {
        let stiffness = if stiffness % 100 == 0 { 100 } else { (stiffness % 100).max(1) as u8 };
        at_both_ends(bot, partner, place, |tie| tie.stiffness = stiffness);
    }
}

/// Obeys what the DNA has stored into one tie's `.tieang1` and `.tielen1`, or their kin, and then shows the tie's true
/// angle and length there.
fn serve_numbered_cells<C: Cells>(bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, place: usize) {
    let (angle_cell, length_cell) = (ANGLES[place], LENGTHS[place]);
    let (angle_bit, length_bit) = (1 << place, 1 << (place + ANGLES.len()));
    if bot.ties.stored & length_bit != 0 {
        set_gap(bot, partner, place, bot.cells.get(length_cell));
    }
    if bot.ties.stored & angle_bit != 0 {
        bot.ties.ends[place].lock = Some(f64::from(bot.cells.get(angle_cell)) / UNITS_PER_RADIAN);
    }
    bot.ties.stored &= !(angle_bit | length_bit);
    let offset = partner.motion.position - bot.motion.position;
    bot.cells.report(length_cell, offset.length() - (bot.motion.radius + partner.motion.radius));
    bot.cells.report(angle_cell, UNITS_PER_RADIAN * positive_angle(offset.angle() - bot.heading.angle));
}
