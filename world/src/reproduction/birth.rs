//! The birth: what the child gets, and what the parent pays.

use std::f64::consts::{PI, TAU};

use darwinjit_compiler::Cell;

use super::{Request, crossover};
use crate::bot::{Bot, BotId, News};
use crate::cells::{self, Cells};
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::math::{UNITS_PER_RADIAN, Vec2, max, round};
use crate::parallel::Slot;
use crate::random::Purpose;
use crate::ties::{self, TieKind};
use crate::{genetics, physics};

/// The share of the child's energy that is lost on each side.
const TOLL: f64 = 0.001;
/// A child's heading is brought back by a turn if it exceeds this.
const LAST_HEADING: f64 = 628.0 / 100.0;

/// Makes the child, which is to take `slot`.
pub(crate) fn give_birth(
    parent: &mut Bot,
    request: Request,
    (id, slot, position): (BotId, Slot, Vec2),
    cycle: &Cycle,
) -> Bot {
    let mut dice = cycle.chance.dice(parent.id, Purpose::Child);
    let sperm = parent.sperm.take_if(|_| request.sexual);
    let mixed = sperm
        .as_ref()
        .filter(|sperm| sperm.genome != parent.genome)
        .map(|sperm| crossover::mix(parent.genome.dna(), sperm.genome.dna(), &mut dice));
    let mut heredity = parent.heredity.clone();
    let eager = request.is_eager(parent);
    let (dna, inherits_memory) =
        genetics::mutate_at_birth(&mut heredity, parent.genome.dna(), mixed, eager, cycle, &mut dice);
    let genome =
        dna.map_or_else(|| parent.genome.clone(), |dna| cycle.runtime.intern_mutant(dna, &parent.genome));

    let mut child = Bot::new(id, parent.species, parent.switches, genome, heredity);
    child.news.add(News::BORN);
    if let Some(sperm) = sperm {
        child.news.add(News::MATED);
        child.donor = sperm.donor;
    }
    (child.slot, child.parent, child.parent_slot) = (slot, parent.id, parent.slot);
    (child.position, child.origin, child.velocity) = (position, position - parent.drift, parent.velocity);
    child.face(parent.heading + PI - if parent.heading + PI > LAST_HEADING { TAU } else { 0.0 });
    (child.anchored, child.buoyancy) = (parent.anchored, parent.buoyancy);
    child.loneliness = round(f64::from(parent.loneliness) / 2.0 + 2.0) as u8;
    divide(parent, &mut child, request.share(), cycle);
    first_memory(parent, &mut child, inherits_memory);

    ties::make_birth_tie(parent, &mut child);
    ties::pay_for_tie(parent, cycle);
    parent.remembered_energy = parent.energy;
    parent.energy =
        max(parent.energy - f64::from(parent.dna_length) * cycle.price(cycle.settings.costs.dna_copy), 0.0);
    parent.legacy = None;
    if request.sexual {
        cycle.witness.note(parent, Act::Sex);
        parent.fertility = -1;
        parent.memory.set_all(&[Cell::SEXREPRO, Cell::FERTILIZED], [0; _]);
    } else {
        parent.memory.set_all(&[Cell::REPRO, Cell::MREPRO], [0; _]);
    }
    child
}

fn divide(parent: &mut Bot, child: &mut Bot, share: f64, cycle: &Cycle) {
    let energy = share * parent.energy;
    (child.energy, parent.energy) = ((1.0 - TOLL) * energy, parent.energy - (1.0 + TOLL) * energy);
    child.remembered_energy = child.energy;
    for (whole, part) in [
        (&mut parent.body, &mut child.body),
        (&mut parent.chloroplasts, &mut child.chloroplasts),
        (&mut parent.waste, &mut child.waste),
        (&mut parent.permanent_waste, &mut child.permanent_waste),
    ] {
        *part = share * *whole;
        *whole -= *part;
    }
    parent.resize(&cycle.settings.physics);
    child.resize(&cycle.settings.physics);
    physics::weigh(child);
    parent.report(Cell::NRG, parent.energy);
    parent.report(Cell::BODY, parent.body);
}

fn first_memory(parent: &Bot, child: &mut Bot, inherits: bool) {
    child.report(Cell::NRG, child.energy);
    child.report(Cell::SETAIM, UNITS_PER_RADIAN * child.heading);
    child.memory.set_all(
        &[Cell::TIMER, Cell::FIXPOS, Cell::FIXANG],
        [parent.get(Cell::TIMER), parent.anchored.into(), 32000],
    );
    if inherits {
        child.memory.set_all(&cells::INHERITED_AT_ONCE, parent.memory.get_all(&cells::INHERITED_AT_ONCE));
        child.legacy = Some(parent.memory.get_all(&cells::INHERITED_LATER))
            .filter(|values| *values != [0; _])
            .map(Box::new);
    }
}

/// Hands a young bot one more of its parent's cells, while the birth tie lasts.
#[inline]
pub(crate) fn receive_legacy(bot: &mut Bot) {
    let age = bot.age as usize;
    if age > cells::INHERITED_LATER.len() {
        return;
    }
    let Some(&value) = bot.legacy.as_ref().and_then(|values| values.get(age)) else {
        bot.legacy = None;
        return;
    };
    let tied = bot.tie_to(bot.parent).is_some_and(|place| bot.ties[place].kind == TieKind::Birth);
    if tied && bot.get(cells::INHERITED_LATER[age]) == 0 {
        bot.set(cells::INHERITED_LATER[age], value);
    }
}
