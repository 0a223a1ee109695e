//! What an event does to a bot that lives already.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Genome;

use super::body::size;
use super::founding::status_under;
use super::physics::jump;
use super::senses::own::show_genotype;
use crate::cells::Cells;
use crate::math::{UNITS_PER_RADIAN, Vec2};
use crate::scenario::settings::Physics;
use crate::scenario::{BotChange, Switches};
use crate::state::{Bot, Genotype, Heading};

/// Applies an event's `change`, but for the species. `genome` is that of its DNA. A corpse can only be moved and turned, and
/// get body and cells.
pub(crate) fn change(
    bot: &mut Bot,
    change: &BotChange,
    shift: Vec2,
    genome: Option<&Genome>,
    physics: &Physics,
) {
    let (keys, is_alive) = (&change.keys, bot.identity.is_alive());
    bot.motion = jump::land(bot.motion, shift);
    if let Some(aim) = keys.aim {
        bot.heading = Heading::new(aim / UNITS_PER_RADIAN, bot.heading.spin);
        [Cell::AIM, Cell::SETAIM].into_iter().for_each(|cell| bot.memory.report(cell, aim));
    }
    // The bot takes these amounts for its own at once. So it feels no pain, and does not go into shock.
    if let Some(energy) = keys.energy.filter(|_| is_alive) {
        (bot.reserves.energy, bot.remembered.energy) = (energy, energy);
        bot.memory.report(Cell::NRG, energy);
    }
    if let Some(body) = keys.body {
        (bot.reserves.body, bot.remembered.body) = (body, body);
        bot.memory.report(Cell::BODY, body);
    }
    if let Some(chloroplasts) = keys.chloroplasts.filter(|_| is_alive) {
        bot.reserves.chloroplasts = chloroplasts;
        bot.memory.report(Cell::CHLR, chloroplasts);
    }
    if keys.body.or(keys.chloroplasts).is_some() {
        (bot.motion.radius, bot.motion.mass) =
            (size::radius_of(bot.reserves, physics), size::mass(bot.reserves, bot.substances.shell));
    }
    if let Some(genome) = genome.filter(|_| is_alive) {
        (bot.genotype, bot.heredity.clocks) = (Genotype::of(genome.clone()), [0; 2]);
        show_genotype(&bot.genotype, &mut bot.memory);
    }
    change.memory.iter().for_each(|&(cell, value)| bot.memory.set(cell, value));
}

/// Gives a living bot the `changed` ones of its species' switches.
pub(crate) fn switch(bot: &mut Bot, changed: Switches, species: Switches) {
    let switches = bot.identity.switches.difference(changed).union(species.intersection(changed));
    (bot.identity.switches, bot.identity.status) = (switches, status_under(switches));
}

pub(crate) fn anchor(bot: &mut Bot, is_fixed: bool) {
    bot.motion.anchored = is_fixed;
    bot.memory.set(Cell::FIXPOS, is_fixed.into());
}
