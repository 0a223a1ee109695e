//! The birth: what the child gets, and what the parent pays.

use std::f64::consts::{PI, TAU};

use darwinjit_compiler::Cell;

use super::Request;
use super::conception::Conception;
use crate::cells::{Cells, consecutive};
use crate::math::{UNITS_PER_RADIAN, Vec2, max, round};
use crate::rules::body::size;
use crate::rules::fouls::Act;
use crate::rules::spending::Expense;
use crate::rules::ties::commands::NO_ANGLE;
use crate::rules::ties::making::{self, End};
use crate::rules::ties::senses::{self, TieSenses};
use crate::rules::{Cycle, founding};
use crate::state::{
    Bot, BotId, Deed, Fertility, Genotype, Heading, Identity, Inheritance, Life, LifeEvents, LineageId,
    Motion, Remembered, Reserves, Substances, Tally, TieKind, Ties,
};

/// The share of the child's energy that is lost on each side.
const TOLL: f64 = 0.001;
/// A child's heading is brought back by a whole turn if it exceeds this.
const LAST_HEADING: f64 = 628.0 / 100.0;
/// The free cells that a child gets from its parent at birth, and those that it gets one in each cycle.
const INHERITED_AT_ONCE: [Cell; 5] = consecutive(Cell::wrapping(971));
const INHERITED_LATER: [Cell; 15] = consecutive(Cell::wrapping(976));

/// The parts of a bot that a birth reads and changes.
pub(crate) struct Parent<'a, C> {
    pub identity: &'a Identity,
    pub heading: &'a Heading,
    pub life: &'a Life,
    pub genotype: &'a Genotype,
    pub lineage: LineageId,
    pub motion: &'a mut Motion,
    pub reserves: &'a mut Reserves,
    pub substances: &'a mut Substances,
    pub remembered: &'a mut Remembered,
    pub ties: &'a mut Ties,
    pub inheritance: &'a mut Inheritance,
    pub fertility: &'a mut Fertility,
    pub tally: &'a mut Tally,
    pub cells: &'a mut C,
}

/// Borrows a [`Parent`] from the bot of either stepper, with these cells.
macro_rules! parent {
    ($bot:ident, $cells:expr) => {
        $crate::rules::reproduction::birth::Parent {
            identity: &$bot.identity,
            heading: &$bot.heading,
            life: &$bot.life,
            genotype: &$bot.genotype,
            lineage: $bot.history.lineage,
            motion: &mut $bot.motion,
            reserves: &mut $bot.reserves,
            substances: &mut $bot.substances,
            remembered: &mut $bot.remembered,
            ties: &mut $bot.ties,
            inheritance: &mut $bot.inheritance,
            fertility: &mut $bot.fertility,
            tally: &mut $bot.behaviour.recent,
            cells: $cells,
        }
    };
}
pub(crate) use parent;

/// Makes the child with this id at this position, tied to its parent.
pub(crate) fn give_birth(
    mut parent: Parent<impl Cells>,
    request: Request,
    conception: Conception,
    (id, position): (BotId, Vec2),
    cycle: &Cycle,
) -> Bot {
    let inherits_memory = conception.inherits_memory;
    let mut child = embryo(&mut parent, request, id, conception);

    let Motion { velocity, displacement, buoyancy, anchored, .. } = *parent.motion;
    child.motion =
        Motion { position, origin: position - displacement, velocity, buoyancy, anchored, ..child.motion };
    let facing_back = parent.heading.angle + PI;
    child.heading = Heading::new(facing_back - if facing_back > LAST_HEADING { TAU } else { 0.0 }, 0.0);
    child.life.patience = round(f64::from(parent.life.patience) / 2.0 + 2.0) as u8;
    divide(&mut parent, &mut child, request.share(), cycle);
    fill_memory(parent.cells, &mut child, inherits_memory);
    make_birth_tie(&mut parent, &mut child);

    let energy = parent.reserves.energy - making::price(parent.ties, parent.motion.zone, cycle);
    let copying =
        f64::from(parent.genotype.length) * cycle.price(cycle.settings.costs.dna_copy, parent.motion.zone);
    (parent.remembered.energy, parent.reserves.energy) = (energy, max(energy - copying, 0.0));
    cycle.spending.note(parent.identity.species, Expense::Births, energy - parent.reserves.energy);
    *parent.inheritance = None;
    parent.tally.count(Deed::Child);
    if request.sexual {
        cycle.fouls.note(*parent.identity, Act::Sex);
        parent.fertility.countdown = -1;
        parent.cells.set_all(&[Cell::SEXREPRO, Cell::FERTILIZED], [0; _]);
    } else {
        parent.cells.set_all(&[Cell::REPRO, Cell::MREPRO], [0; _]);
    }
    child
}

/// A child that has its DNA and nothing else yet.
#[inline(always)]
fn embryo<C>(parent: &mut Parent<C>, request: Request, id: BotId, conception: Conception) -> Bot {
    let identity = Identity { id, parent: parent.identity.id, ..*parent.identity };
    let mut child = founding::blank(identity, conception.genome, conception.heredity);
    (child.history.events, child.history.lineage) = (LifeEvents::BORN, parent.lineage);
    child.history.operators = conception.operators;
    if let Some(sperm) = parent.fertility.sperm.take_if(|_| request.sexual) {
        child.history.events |= LifeEvents::MATED;
        child.history.donor = sperm.donor;
    }
    child
}

/// Gives the child its share of the parent's goods.
fn divide(parent: &mut Parent<impl Cells>, child: &mut Bot, share: f64, cycle: &Cycle) {
    let energy = share * parent.reserves.energy;
    child.reserves.energy = (1.0 - TOLL) * energy;
    parent.reserves.energy -= (1.0 + TOLL) * energy;
    cycle.spending.note(parent.identity.species, Expense::Births, 2.0 * TOLL * energy);
    child.remembered.energy = child.reserves.energy;
    for (whole, part) in [
        (&mut parent.reserves.body, &mut child.reserves.body),
        (&mut parent.reserves.chloroplasts, &mut child.reserves.chloroplasts),
        (&mut parent.substances.waste, &mut child.substances.waste),
        (&mut parent.substances.permanent_waste, &mut child.substances.permanent_waste),
    ] {
        *part = share * *whole;
        *whole -= *part;
    }
    parent.motion.radius = size::radius_of(*parent.reserves, &cycle.settings.physics);
    child.motion.radius = size::radius_of(child.reserves, &cycle.settings.physics);
    child.motion.mass = size::mass(child.reserves, child.substances.shell);
    parent.cells.report(Cell::NRG, parent.reserves.energy);
    parent.cells.report(Cell::BODY, parent.reserves.body);
}

/// Writes the few cells that are not 0 in a child's first run.
fn fill_memory(parent: &impl Cells, child: &mut Bot, inherits: bool) {
    let cells = &mut child.memory;
    cells.report(Cell::NRG, child.reserves.energy);
    cells.report(Cell::SETAIM, UNITS_PER_RADIAN * child.heading.angle);
    let values = [parent.get(Cell::TIMER), child.motion.anchored.into(), NO_ANGLE];
    cells.set_all(&[Cell::TIMER, Cell::FIXPOS, Cell::FIXANG], values);
    if inherits {
        cells.set_all(&INHERITED_AT_ONCE, parent.get_all(&INHERITED_AT_ONCE));
        child.inheritance =
            Some(parent.get_all(&INHERITED_LATER)).filter(|values| *values != [0; _]).map(Box::new);
    }
}

fn make_birth_tie(parent: &mut Parent<impl Cells>, child: &mut Bot) {
    let (ties, cells) = (&mut *parent.ties, &mut *parent.cells);
    let maker = End { id: parent.identity.id, position: parent.motion.position, ties, cells };
    let (ties, cells) = (&mut child.ties, &mut child.memory);
    let target = End { id: child.identity.id, position: child.motion.position, ties, cells };
    if making::join(maker, target, TieKind::Birth, 0) {
        let spied = senses::spied_cell(parent.cells).map(|cell| child.memory.get(cell));
        let senses =
            TieSenses::of(parent.heading.forward, parent.cells, child.parts().into(), &child.memory, spied);
        senses.write(parent.cells);
    }
}

/// Whether a bot is young enough to have anything left of its inheritance.
#[inline(always)]
pub(crate) fn may_inherit(age: u32) -> bool {
    age as usize <= INHERITED_LATER.len()
}

/// Hands a young bot one more of its parent's cells, while the birth tie lasts. A cell that the bot has written itself
/// keeps its value.
#[inline(always)]
pub(crate) fn inherit(
    bot: Identity,
    age: u32,
    ties: &Ties,
    inheritance: &mut Inheritance,
    cells: &mut impl Cells,
) {
    if !may_inherit(age) {
        return;
    }
    let age = age as usize;
    let Some(&value) = inheritance.as_ref().and_then(|values| values.get(age)) else {
        *inheritance = None;
        return;
    };
    let is_tied = ties.place_of(bot.parent).is_some_and(|place| ties.ends[place].kind == TieKind::Birth);
    if is_tied && cells.get(INHERITED_LATER[age]) == 0 {
        cells.set(INHERITED_LATER[age], value);
    }
}
