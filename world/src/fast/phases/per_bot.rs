//! The rules that concern one bot alone, phase by phase. Each function here is the only place where the fast stepper
//! applies those rules, whichever pass calls it.

use crate::fast::bot::{Bot, OwnedShot, watched};
use crate::fast::parallel::{Blocks, Slot};
use crate::fast::space::ObstacleGrid;
use crate::rules::body::{affliction, death, making, upkeep, waste};
use crate::rules::physics::{forces, motion, obstacles};
use crate::rules::plants::chloroplasts;
use crate::rules::reproduction::{self, birth};
use crate::rules::senses::own;
use crate::rules::shots::firing::{self, Shooter};
use crate::rules::shots::virus::{self, host};
use crate::rules::{Cycle, mutation};
use crate::state::{Cause, Climate, Shot, SpeciesTable};

/// Adds the shot that a rule may have made to those of its owner's shard.
#[inline(always)]
pub(super) fn send(shot: Option<Shot>, owner: Slot, shots: &mut Blocks<OwnedShot>) {
    if let Some(shot) = shot {
        shots.push(OwnedShot { shot, owner });
    }
}

/// Phase 5, before the obstacles.
#[inline(always)]
pub(super) fn pay_upkeep_and_weigh(bot: &mut Bot, cycle: &Cycle) {
    if bot.identity.is_alive() {
        bot.reserves.energy -= upkeep::price(
            bot.identity,
            bot.life.age,
            bot.reserves.body,
            bot.genotype.length,
            bot.motion.zone,
            cycle,
        );
    }
    if !bot.senses.is_ordinary && bot.identity.is_alive() {
        bot.substances = upkeep::wear_off(bot.substances, &mut bot.memory);
        if bot.identity.is_active() {
            affliction::suffer(bot.identity.id, &mut bot.afflictions, watched!(bot), cycle.fouls);
        }
    }
    let Bot { motion, forces, reserves, substances, memory, .. } = bot;
    forces::anchor_and_weigh(motion, forces, *reserves, substances.shell, memory, cycle.settings);
}

/// Phase 5, between the ties and the collisions.
#[inline(always)]
pub(super) fn push(bot: &mut Bot, cycle: &Cycle) {
    let Bot { identity, motion, heading, forces, reserves, memory, .. } = bot;
    forces::push(*identity, motion, heading, forces, reserves, memory, cycle);
    (bot.touched, bot.is_pushed) = (Slot::NONE, true);
}

/// Phase 7, between the tie commands and the move.
#[inline(always)]
pub(super) fn steer(bot: &mut Bot, shots: &mut Blocks<OwnedShot>, cycle: &Cycle) {
    birth::inherit(bot.identity, bot.life.age, &bot.ties, &mut bot.inheritance, &mut bot.memory);
    if bot.identity.is_active() {
        let (heading, price) = motion::turn(bot.heading, bot.motion.zone, &mut bot.memory, cycle);
        (bot.heading, bot.reserves.energy) = (heading, bot.reserves.energy - price);
        if !bot.senses.is_ordinary && virus::tend(&mut bot.virus, &bot.genotype, &mut bot.memory) {
            let shot = virus::obey(host!(bot, &mut bot.memory), cycle);
            send(shot.inspect(|shot| bot.behaviour.recent.count_shot(shot)), bot.slot, shots);
        }
    }
}

/// The rest of phase 7. Returns whether the bot is a giant, which the caller must remove.
#[inline(always)]
pub(super) fn advance(bot: &mut Bot, obstacles: &ObstacleGrid, cycle: &Cycle) -> bool {
    let forces = std::mem::take(&mut bot.forces);
    bot.motion = motion::advance(bot.motion, bot.heading, forces, &mut bot.memory, &cycle.settings.physics);
    bot.motion.position = obstacles::stop_short(&bot.motion, obstacles, cycle);
    bot.behaviour.recent.distance += motion::distance(&bot.motion);
    (bot.reserves, bot.substances) = upkeep::hold_limits(bot.reserves, bot.substances);
    let is_giant = death::is_giant(bot.reserves, bot.life.kills, cycle.settings);
    if is_giant {
        bot.history.note_death(bot.identity, Cause::Giant);
    }
    is_giant
}

/// Phase 8, for an active bot.
#[inline(always)]
pub(super) fn act(bot: &mut Bot, shots: &mut Blocks<OwnedShot>, climate: &Climate, cycle: &Cycle) {
    let Bot { motion, heading, reserves, substances, ties, genotype, heredity, history, .. } = bot;
    let (identity, shooter) = (bot.identity, Shooter::new(&bot.identity, motion, heading, ties));
    mutation::mutate_in_life(
        (identity.id, bot.life.age),
        heredity,
        genotype,
        history,
        &mut bot.memory,
        cycle,
    );
    making::make_substances(
        (shooter.identity, motion.zone),
        ties,
        reserves,
        substances,
        &mut bot.memory,
        cycle,
    );
    send(waste::handle_waste(shooter, reserves, substances, watched!(bot), cycle), bot.slot, shots);
    let (memory, radius_of) =
        (&mut bot.memory, |reserves| bot.radius_cache.radius(reserves, &cycle.settings.physics));
    if let Some(shot) =
        firing::fire(shooter, (genotype, history.lineage), radius_of, reserves, substances, memory, cycle)
    {
        bot.behaviour.recent.count_shot(&shot);
        send(Some(shot), bot.slot, shots);
    }
    *reserves = chloroplasts::tend((identity, motion.zone), *reserves, memory, climate, cycle);
    *reserves = making::convert_body(*reserves, memory);
    motion.buoyancy = forces::adjust_buoyancy(motion.buoyancy, memory);
    let is_fertile = !bot.senses.is_ordinary && reproduction::age_sperm(&mut bot.fertility, memory);
    bot.request = reproduction::ask(identity, is_fertile, memory, cycle);
    *reserves = upkeep::shock(identity, *reserves, bot.remembered);
}

/// Phase 9 without the look, for an active bot.
#[inline(always)]
pub(super) fn sense_self(bot: &mut Bot, species: &SpeciesTable, cycle: &Cycle) {
    bot.resize(&cycle.settings.physics);
    own::sense_reserves(&mut bot.reserves, &mut bot.remembered, &mut bot.memory);
    own::sense_place(&mut bot.motion, &bot.heading, &mut bot.memory, cycle.field);
    own::sense_census(bot.identity.species, species, &mut bot.memory);
}

/// Phase 11 before the death test, for a living bot.
#[inline(always)]
pub(super) fn grow_older(bot: &mut Bot) {
    bot.life.age = death::grow_older(bot.life.age, &mut bot.memory);
}
