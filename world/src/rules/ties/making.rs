//! Making a tie.

use darwinjit_compiler::Cell;

use super::{TiedBot, untie};
use crate::cells::Cells;
use crate::math::{Vec2, max, round};
use crate::rules::Cycle;
use crate::rules::fouls::Act;
use crate::rules::random::Purpose;
use crate::rules::senses::sight::Target;
use crate::rules::spending::Expense;
use crate::state::{BotId, Deed, MOST_TIES, Motion, Tie, TieKind, Ties, ZoneId};

/// There is no attempt across a wider gap.
const REACH: f64 = 480.0;
pub(crate) const SOFT_STIFFNESS: u8 = 4;
const SLIME_PER_ATTEMPT: f64 = 20.0;
/// A bot of this age or less that sees nothing ties to its parent.
const NEWBORN: u32 = 1;

#[inline(always)]
pub(crate) fn is_ordered(cells: &impl Cells) -> bool {
    cells.get(Cell::TIE) != 0
}

/// The bots that `.tie` could aim at, as far as they are still in the world.
pub(crate) struct Choices<K> {
    pub seen: Target<K>,
    pub parent: Option<K>,
    /// The last bot that it collided with in this cycle.
    pub touched: Option<K>,
}

/// Chooses the bot that `.tie` aims at: the one in sight, or else a newborn's parent, or else the one last touched.
/// `locate` gives a bot's centre and radius. If there is none within reach, `.tie` is cleared.
pub(crate) fn choose_target<K: Copy>(
    (motion, age): (&Motion, u32),
    choices: Choices<K>,
    locate: impl Fn(K) -> (Vec2, f64),
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Option<K> {
    let target = match choices.seen {
        Target::Obstacle(..) => None,
        Target::Bot(seen) => Some(seen),
        Target::Nothing => choices.parent.filter(|_| age <= NEWBORN).or(choices.touched),
    };
    let is_in_reach = |&target: &K| {
        let (position, radius) = locate(target);
        (position - motion.position).length() - (motion.radius + radius) <= REACH
    };
    let target = target.filter(is_in_reach).filter(|_| cycle.settings.rules.ties);
    if target.is_none() {
        cells.set(Cell::TIE, 0);
    }
    target
}

/// Tries to tie a bot to its target, whose slime may prevent that, and clears `.tie`. A tie between the two is
/// replaced. Returns whether a tie was made, in which case the maker at once gets [the tie senses](super::senses).
pub(crate) fn attempt<C: Cells>(maker: TiedBot<C>, target: TiedBot<C>, cycle: &Cycle) -> bool {
    let (port, ids) = (maker.cells.take(Cell::TIE), [maker.identity.id, target.identity.id]);
    let distance = round((target.motion.position - maker.motion.position).length());
    let is_near = distance <= 1.5 * round(maker.motion.radius + target.motion.radius + REACH / 2.0);
    let mut is_made = false;
    if is_near && f64::from(cycle.chance.once_between(ids[0], Purpose::Tie, 2, 92)) >= target.substances.slime
    {
        untie(maker.ties, ids[1], maker.cells);
        untie(target.ties, ids[0], target.cells);
        is_made = join(
            End { id: ids[0], position: maker.motion.position, ties: maker.ties, cells: maker.cells },
            End { id: ids[1], position: target.motion.position, ties: target.ties, cells: target.cells },
            TieKind::Soft,
            port,
        );
        cycle.fouls.note(*maker.identity, Act::Tie);
    }
    if is_made {
        maker.behaviour.recent.count(Deed::Tie);
    }
    target.substances.slime = max(target.substances.slime - SLIME_PER_ATTEMPT, 0.0);
    maker.reserves.energy -= cycle.spending.note(
        maker.identity.species,
        Expense::Ties,
        price(maker.ties, maker.motion.zone, cycle),
    );
    is_made
}

/// What an attempt costs a maker that has these ties after it.
pub(crate) fn price(ties: &Ties, zone: ZoneId, cycle: &Cycle) -> f64 {
    cycle.price(cycle.settings.costs.tie, zone) / ties.sharers()
}

/// One of the two bots of a new tie.
pub(crate) struct End<'a, C> {
    pub id: BotId,
    pub position: Vec2,
    pub ties: &'a mut Ties,
    pub cells: &'a mut C,
}

/// Puts a tie at the end of both bots' lists. Returns whether both had room for it.
pub(crate) fn join(maker: End<impl Cells>, target: End<impl Cells>, kind: TieKind, port: i16) -> bool {
    fn add(End { ties, cells, .. }: End<impl Cells>, tie: Tie) {
        ties.ends.push(tie);
        cells.set(Cell::NUMTIES, ties.ends.len() as i16);
        cells.set(Cell::TIEPRES, tie.port);
    }
    if maker.ties.ends.len() == MOST_TIES || target.ties.ends.len() == MOST_TIES {
        return false;
    }
    let rest_length = round((target.position - maker.position).length());
    let (partner, stiffness) = (target.id, SOFT_STIFFNESS);
    let own_end = Tie { partner, port, kind, made: true, age: 0, stiffness, rest_length, lock: None };
    let far_end = Tie { partner: maker.id, port: target.ties.ends.len() as i16 + 1, made: false, ..own_end };
    add(maker, own_end);
    add(target, far_end);
    true
}
