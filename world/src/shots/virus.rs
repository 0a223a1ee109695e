//! Making and launching a virus, `.delgene`, and infection.

use std::sync::Arc;

use darwinjit_compiler::{Cell, Dna, MAX_TOKENS, Token};

use super::{Kind, MUZZLE_SPEED, Shot, Stage};
use crate::bot::{Bot, News, Switches};
use crate::cells::Cells;
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::lineage::LineageId;
use crate::math::{TURN, Vec2, count_to_cell, min, round};
use crate::random::{Dice, Purpose};

/// A launch with more force than this flies further, and is neither dearer nor stronger.
const MOST_FORCE: f64 = 1600.0;
const LEAST_RANGE: f64 = 11.0;

#[inline(always)]
pub(crate) fn tend_virus(bot: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    bot.virus_timer -= i16::from(bot.virus_timer > 1);
    bot.set(Cell::VTIMER, bot.virus_timer);
    if bot.get(Cell::MKVIRUS) > 0 && bot.virus_timer == 0 {
        make(bot, cycle);
    }
    if bot.virus_timer == 1 && bot.get(Cell::VSHOOT) != 0 {
        fired.extend(launch(bot, cycle));
    }
    if bot.get(Cell::DELGENE) > 0 {
        delete_gene(bot, cycle);
    }
    bot.set(Cell::DNALEN, bot.dna_length);
    bot.set(Cell::GENES, bot.genes);
}

#[cold]
fn make(bot: &mut Bot, cycle: &Cycle) {
    if bot.chloroplasts > 0.0 {
        bot.chloroplasts = 0.0;
        return bot.resize(&cycle.settings.physics);
    }
    bot.memory.set_all(&[Cell::BACKSHOT, Cell::AIMSHOOT], [0; _]);
    let (dna, number) = (bot.genome.dna(), bot.get(Cell::MKVIRUS));
    if let Some(span) = (number <= bot.genes).then(|| dna.gene_span(number as usize)).flatten() {
        bot.energy -= span.len() as f64 * cycle.price(cycle.settings.costs.dna_copy);
        bot.virus_timer = count_to_cell(2 * span.len() as u64);
        bot.virus = Some(Arc::new(dna.tokens()[span].to_vec()));
        cycle.witness.note(bot, Act::Virus);
    }
}

#[cold]
fn launch(bot: &mut Bot, cycle: &Cycle) -> Option<Shot> {
    let force = f64::from(bot.get(Cell::VSHOOT).max(1));
    bot.energy -= min(force, MOST_FORCE) + cycle.price(cycle.settings.costs.shot);
    bot.virus_timer = 0;
    bot.memory.set_all(&[Cell::VTIMER, Cell::VSHOOT, Cell::MKVIRUS], [0; _]);
    let direction =
        Vec2::direction(f64::from(cycle.chance.once_between(bot.id, Purpose::Virus, 1, TURN)) / 200.0);
    let course = [bot.position + direction * bot.radius, bot.drift + direction * MUZZLE_SPEED];
    let kind = Kind::Virus(bot.virus.take()?, bot.lineage);
    let (value, range) = (10.0 * min(force, MOST_FORCE), LEAST_RANGE + round(force / 2.0));
    Some(Shot { value, range, ..Shot::new(bot, kind, course, Stage::Virus, cycle) })
}

#[cold]
fn delete_gene(bot: &mut Bot, cycle: &Cycle) {
    let number = bot.take(Cell::DELGENE);
    let dna = bot.genome.dna();
    if let Some(span) = (number <= bot.genes).then(|| dna.gene_span(number as usize)).flatten() {
        let tokens = [&dna.tokens()[..span.start], &dna.tokens()[span.end..]].concat();
        bot.change_genome(cycle.runtime.intern_mutant(Dna::from_tokens(tokens), &bot.genome), News::SPLICED);
        cycle.witness.note(bot, Act::GeneDeletion);
    }
}

pub(super) fn infect(
    victim: &mut Bot,
    (gene, donor): (&[Token], LineageId),
    strength: f64,
    cycle: &Cycle,
    dice: &mut Dice,
) {
    if victim.switches.has(Switches::VIRUS_IMMUNE) {
        return;
    }
    if victim.slime > strength {
        victim.slime -= strength;
        return;
    }
    victim.slime = 0.0;
    victim.heredity.count(1);
    let dna = victim.genome.dna();
    let place = dna.gene_span(dice.index(dna.gene_count() + 1)).map_or(0, |span| span.end);
    if dna.tokens().len() + gene.len() < MAX_TOKENS {
        let tokens = [&dna.tokens()[..place], gene, &dna.tokens()[place..]].concat();
        (victim.genome, victim.donor) =
            (cycle.runtime.intern_mutant(Dna::from_tokens(tokens), &victim.genome), donor);
        victim.news.add(News::INFECTED);
    }
    victim.express_genome();
}
