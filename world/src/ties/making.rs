//! Making a tie.

use darwinjit_compiler::Cell;

use super::{MOST_TIES, Tie, TieKind, TieSenses};
use crate::bot::Bot;
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::math::{max, round};
use crate::random::Purpose;
use crate::senses::{Observer, Portrait};

/// There is no attempt across a wider gap.
const REACH: f64 = 480.0;
const SOFT_STIFFNESS: u8 = 4;
const SLIME_PER_ATTEMPT: f64 = 20.0;

pub(crate) fn within_reach(maker: &Bot, target: &Portrait) -> bool {
    (target.position - maker.position).length() - (maker.radius + target.radius) <= REACH
}

/// Tries to tie a bot to a target that is [`within_reach`], and clears `.tie`.
pub(crate) fn attempt(maker: &mut Bot, target: &mut Bot, cycle: &Cycle, observer: &Observer) {
    let port = maker.take(Cell::TIE);
    let near = round((target.position - maker.position).length())
        <= 1.5 * round(maker.radius + target.radius + REACH / 2.0);
    if near && f64::from(cycle.chance.once_between(maker.id, Purpose::Tie, 2, 92)) >= target.slime {
        maker.untie(target.id);
        target.untie(maker.id);
        if join(maker, target, TieKind::Soft, port) {
            let peek =
                |cell| observer.peek_at_clock(target, cell).unwrap_or_else(|| observer.peek(target, cell));
            TieSenses::of(maker, target, observer.portrait(target).age(), peek).write(maker);
        }
        cycle.witness.note(maker, Act::Tie);
    }
    target.slime = max(target.slime - SLIME_PER_ATTEMPT, 0.0);
    pay_for_tie(maker, cycle);
}

pub(crate) fn make_birth_tie(parent: &mut Bot, child: &mut Bot) {
    if join(parent, child, TieKind::Birth, 0) {
        TieSenses::of(parent, child, child.age, |cell| child.get(cell)).write(parent);
    }
}

pub(crate) fn pay_for_tie(maker: &mut Bot, cycle: &Cycle) {
    maker.energy -= cycle.price(cycle.settings.costs.tie) / maker.sharers();
}

/// Tells whether both had room for it.
fn join(maker: &mut Bot, target: &mut Bot, kind: TieKind, port: i16) -> bool {
    if maker.ties.len() == MOST_TIES || target.ties.len() == MOST_TIES {
        return false;
    }
    let rest_length = round((target.position - maker.position).length());
    let add = |bot: &mut Bot, other: &Bot, port, made| {
        let (partner_id, partner, stiffness) = (other.id, other.slot, SOFT_STIFFNESS);
        bot.ties.push(Tie {
            partner_id,
            partner,
            port,
            kind,
            made,
            age: 0,
            stiffness,
            rest_length,
            lock: None,
        });
        bot.tethered = true;
        bot.set(Cell::NUMTIES, bot.ties.len() as i16);
        bot.set(Cell::TIEPRES, port);
    };
    add(maker, target, port, true);
    add(target, maker, target.ties.len() as i16 + 1, false);
    true
}
