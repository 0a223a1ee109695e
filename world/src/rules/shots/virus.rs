//! Making and launching a virus, `.delgene`, and infection.

use std::ops::Range;
use std::sync::Arc;

use darwinjit_compiler::{Cell, Dna, MAX_TOKENS, Token};

use super::hits::Victim;
use super::{MUZZLE_SPEED, Source, new_shot};
use crate::cells::Cells;
use crate::math::{TURN, Vec2, count_to_cell, min, round};
use crate::rules::Cycle;
use crate::rules::body::size;
use crate::rules::fouls::Act;
use crate::rules::random::{Dice, Purpose};
use crate::rules::senses::own::show_genotype;
use crate::scenario::Switches;
use crate::state::{
    BotHistory, Genotype, Identity, LifeEvents, LineageId, Motion, Reserves, Shot, ShotKind, Virus,
};

/// A launch with more force than this flies further, but is neither dearer nor stronger.
const MOST_FORCE: f64 = 1600.0;
const LEAST_RANGE: f64 = 11.0;

/// The parts of a bot that its own virus and `.delgene` read and change.
pub(crate) struct Host<'a, C> {
    pub identity: &'a Identity,
    pub motion: &'a mut Motion,
    pub reserves: &'a mut Reserves,
    pub virus: &'a mut Virus,
    pub genotype: &'a mut Genotype,
    pub history: &'a mut BotHistory,
    pub cells: &'a mut C,
}

/// Borrows a [`Host`] from the bot of either stepper, with these cells.
macro_rules! host {
    ($bot:ident, $cells:expr) => {
        $crate::rules::shots::virus::Host {
            identity: &$bot.identity,
            motion: &mut $bot.motion,
            reserves: &mut $bot.reserves,
            virus: &mut $bot.virus,
            genotype: &mut $bot.genotype,
            history: &mut $bot.history,
            cells: $cells,
        }
    };
}
pub(crate) use host;

/// Lets a virus ripen, and shows the bot its timer and the size of its DNA. Returns whether there is anything to [`obey`].
#[inline(always)]
pub(crate) fn tend(virus: &mut Virus, genotype: &Genotype, cells: &mut impl Cells) -> bool {
    virus.timer -= i16::from(virus.timer > 1);
    cells.set_all(&[Cell::VTIMER, Cell::DNALEN, Cell::GENES], [virus.timer, genotype.length, genotype.genes]);
    !cells.are_zero(&[Cell::MKVIRUS, Cell::VSHOOT, Cell::DELGENE])
}

/// Obeys `.mkvirus`, `.vshoot` and `.delgene`, in this order. Returns the virus, if one is launched.
#[cold]
pub(crate) fn obey(mut host: Host<impl Cells>, cycle: &Cycle) -> Option<Shot> {
    if host.cells.get(Cell::MKVIRUS) > 0 && host.virus.timer == 0 {
        make(&mut host, cycle);
    }
    let is_launched = host.virus.timer == 1 && host.cells.get(Cell::VSHOOT) != 0;
    let shot = if is_launched { launch(&mut host, cycle) } else { None };
    if host.cells.get(Cell::DELGENE) > 0 {
        delete_gene(&mut host, cycle);
    }
    shot
}

/// Where the gene with this number, counted from 1, lies among the tokens.
fn gene_span(genotype: &Genotype, number: i16) -> Option<Range<usize>> {
    (number <= genotype.genes).then(|| genotype.dna().gene_span(number as usize)).flatten()
}

/// A bot with chloroplasts loses them, and makes no virus.
fn make(host: &mut Host<impl Cells>, cycle: &Cycle) {
    if host.reserves.chloroplasts > 0.0 {
        host.reserves.chloroplasts = 0.0;
        host.motion.radius = size::radius_of(*host.reserves, &cycle.settings.physics);
        return;
    }
    host.cells.set_all(&[Cell::BACKSHOT, Cell::AIMSHOOT], [0; _]);
    if let Some(span) = gene_span(host.genotype, host.cells.get(Cell::MKVIRUS)) {
        host.reserves.energy -=
            span.len() as f64 * cycle.price(cycle.settings.costs.dna_copy, host.motion.zone);
        let timer = count_to_cell(2 * span.len() as u64);
        *host.virus = Virus { gene: Some(Arc::new(host.genotype.dna().tokens()[span].to_vec())), timer };
        cycle.fouls.note(*host.identity, Act::Virus);
    }
}

/// A virus leaves in a random direction.
fn launch(host: &mut Host<impl Cells>, cycle: &Cycle) -> Option<Shot> {
    let (force, motion) = (f64::from(host.cells.get(Cell::VSHOOT).max(1)), *host.motion);
    host.reserves.energy -= min(force, MOST_FORCE) + cycle.price(cycle.settings.costs.shot, host.motion.zone);
    host.cells.set_all(&[Cell::VTIMER, Cell::VSHOOT, Cell::MKVIRUS], [0; _]);
    let kind = ShotKind::Virus(Box::new((std::mem::take(host.virus).gene?, host.history.lineage)));
    let angle = f64::from(cycle.chance.once_between(host.identity.id, Purpose::Virus, 1, TURN)) / 200.0;
    let direction = Vec2::direction(angle);
    let course =
        [motion.position + direction * motion.radius, motion.displacement + direction * MUZZLE_SPEED];
    let (value, range) = (10.0 * min(force, MOST_FORCE), LEAST_RANGE + round(force / 2.0));
    Some(Shot { value, range, ..new_shot(*host.identity, kind, course, Source::Virus, cycle) })
}

fn delete_gene(host: &mut Host<impl Cells>, cycle: &Cycle) {
    if let Some(span) = gene_span(host.genotype, host.cells.take(Cell::DELGENE)) {
        let old = host.genotype.dna();
        let dna = Dna::from_tokens([&old.tokens()[..span.start], &old.tokens()[span.end..]].concat());
        *host.genotype = Genotype::of(cycle.runtime.intern_mutant(dna, &host.genotype.genome));
        show_genotype(host.genotype, host.cells);
        host.history.events |= LifeEvents::SPLICED;
        cycle.fouls.note(*host.identity, Act::GeneDeletion);
    }
}

/// Unless the victim's slime is stronger, the virus's gene goes in before or after one of the victim's own.
#[cold]
pub(super) fn infect(
    victim: &mut Victim<impl Cells>,
    (gene, donor): (&[Token], LineageId),
    strength: f64,
    dice: &mut Dice,
    cycle: &Cycle,
) {
    if victim.identity.has(Switches::VIRUS_IMMUNE) {
        return;
    }
    if victim.substances.slime > strength {
        victim.substances.slime -= strength;
        return;
    }
    victim.substances.slime = 0.0;
    victim.heredity.count(1);
    let dna = victim.genotype.dna();
    let place = dna.gene_span(dice.index(dna.gene_count() + 1)).map_or(0, |span| span.end);
    if dna.tokens().len() + gene.len() < MAX_TOKENS {
        let infected = Dna::from_tokens([&dna.tokens()[..place], gene, &dna.tokens()[place..]].concat());
        *victim.genotype = Genotype::of(cycle.runtime.intern_mutant(infected, &victim.genotype.genome));
        victim.history.donor = donor;
        victim.history.events |= LifeEvents::INFECTED;
    }
    show_genotype(victim.genotype, victim.cells);
}
