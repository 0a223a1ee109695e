//! The bots and the shots that a scenario spells out one by one.

use std::sync::Arc;

use darwinjit_compiler::{Cell, Dna};

use super::{Stock, blank, of_species};
use crate::cells::Cells;
use crate::math::{UNITS_PER_RADIAN, Vec2};
use crate::rules::Setup;
use crate::rules::body::death::{self, dying};
use crate::rules::body::size;
use crate::rules::senses::own::show_genotype;
use crate::rules::ties::making::SOFT_STIFFNESS;
use crate::rules::ties::springs::HARD_STIFFNESS;
use crate::scenario::bots::{PlacedTie, TieWord};
use crate::scenario::{PlacedBot, PlacedShot, Switches};
use crate::state::{
    Bot, BotId, Deed, Genotype, Heading, Heredity, Identity, LineageId, Remembered, Reserves, Serial, Shot,
    ShotKind, SpeciesId, Sperm, Status, Substances, Tally, Tie, TieKind, Toxin,
};

/// `renumber` gives the id that a bot of the same list has in the world. Only a corpse can do without a species.
pub(super) fn make(
    setup: &Setup,
    given: &PlacedBot,
    stock: Option<Stock>,
    position: Vec2,
    renumber: impl Fn(u64) -> u64,
) -> Bot {
    let (PlacedBot { keys, .. }, settings) = (given, &setup.scenario.settings);
    let (id, angle) = (BotId(renumber(given.id)), keys.aim / UNITS_PER_RADIAN);
    let mut bot = stock
        .map_or_else(|| without_species(setup, id), |stock| of_species(setup, id, stock, position, angle));
    bot.identity.parent = BotId(renumber(keys.parent as u64));
    if let Some(dna) = &given.dna {
        bot.genotype = Genotype::of(setup.runtime.intern(dna.clone()));
        show_genotype(&bot.genotype, &mut bot.memory);
    }
    let Bot { motion, life, heredity, .. } = &mut bot;
    let velocity = Vec2::new(keys.vx, keys.vy);
    (motion.position, motion.origin, motion.velocity, motion.displacement) =
        (position, position, velocity, velocity);
    (motion.buoyancy, motion.anchored) = (keys.buoyancy, keys.fixed.unwrap_or(motion.anchored));
    (life.age, life.kills, heredity.generation, heredity.mutations) =
        (keys.age, keys.kills, keys.generation, keys.mutations);
    heredity.color = given.color.unwrap_or(heredity.color);
    given.rates.iter().for_each(|rates| heredity.rates = rates.clone());
    bot.heading = Heading::new(angle, keys.spin / UNITS_PER_RADIAN);
    bot.reserves = Reserves {
        energy: keys.energy.unwrap_or(bot.reserves.energy),
        body: keys.body,
        chloroplasts: keys.chloroplasts.unwrap_or(bot.reserves.chloroplasts),
    };
    let (shell, slime, venom, poison) = (keys.shell, keys.slime, keys.venom, keys.poison);
    bot.substances =
        Substances { shell, slime, venom, poison, waste: keys.waste, permanent_waste: keys.permanent_waste };
    bot.ties.ends = given.ties.iter().map(|tie| tie_end(tie, BotId(renumber(tie.partner)))).collect();
    bot.ties.multibot = bot.ties.ends.iter().any(|tie| tie.kind == TieKind::Hard);
    if keys.continues {
        bot.remembered = Remembered { energy: bot.reserves.energy, body: keys.body };
        bot.ties.organism_body = keys.body;
    }
    if (keys.children, keys.kills) != (0, 0) {
        let earlier = bot.behaviour.earlier.insert(Box::new(Tally::default()));
        (earlier.counts[Deed::Child as usize], earlier.counts[Deed::Kill as usize]) =
            (keys.children, keys.kills as u32);
    }

    fill_memory(&mut bot, given);
    bot.motion.radius = size::radius_of(bot.reserves, &settings.physics);
    bot.motion.mass = size::mass(bot.reserves, shell);
    if keys.corpse {
        death::become_corpse(dying!(bot), &mut bot.memory, settings);
    }
    bot
}

fn without_species(setup: &Setup, id: BotId) -> Bot {
    let (species, status, switches) = (SpeciesId::NONE, Status::Corpse, Switches::empty());
    let genome = setup.runtime.intern(Dna::from_tokens(Vec::new()));
    blank(
        Identity { id, parent: BotId::NONE, species, status, switches },
        genome,
        Heredity::new(Arc::default(), [0; 3]),
    )
}

fn tie_end(
    &PlacedTie { port, kind, made, age, stiffness, length, angle, .. }: &PlacedTie,
    partner: BotId,
) -> Tie {
    let (kind, usual) = match kind {
        TieWord::Birth => (TieKind::Birth, SOFT_STIFFNESS),
        TieWord::Soft => (TieKind::Soft, SOFT_STIFFNESS),
        TieWord::Hard => (TieKind::Hard, HARD_STIFFNESS),
    };
    Tie {
        partner,
        port,
        kind,
        made,
        age,
        stiffness: stiffness.unwrap_or(usual),
        rest_length: length,
        lock: angle,
    }
}

fn fill_memory(Bot { motion, substances, life, ties, memory, .. }: &mut Bot, given: &PlacedBot) {
    let Substances { shell, slime, venom, poison, .. } = *substances;
    for (cell, amount) in
        [(Cell::SHELL, shell), (Cell::SLIME, slime), (Cell::VENOM, venom), (Cell::POISON, poison)]
    {
        memory.report(cell, amount);
    }
    let values = [motion.anchored.into(), life.kills, ties.ends.len() as i16, ties.multibot.into()];
    memory.set_all(&[Cell::FIXPOS, Cell::KILLS, Cell::NUMTIES, Cell::MULTI], values);
    memory.set(Cell::TIEPRES, ties.ends.last().map_or(0, |tie| tie.port));
    given.memory.iter().for_each(|&(cell, value)| memory.set(cell, value));
}

/// The shots that are in flight when a world begins.
pub(crate) fn first_shots(setup: &Setup) -> Vec<Shot> {
    let shot = |(number, PlacedShot { keys, species, dna }): (u32, &PlacedShot)| {
        let (position, velocity) = (Vec2::new(keys.x, keys.y), Vec2::new(keys.vx, keys.vy));
        let toxin = Toxin { location: keys.toxin_cell, value: keys.toxin_value };
        let gene = || Arc::new(dna.as_ref().map_or(Vec::new(), |dna| dna.tokens().to_vec()));
        let sperm =
            |dna: &Dna| Box::new(Sperm { genome: setup.runtime.intern(dna.clone()), donor: LineageId::NONE });
        let kind = match keys.kind {
            -1 => ShotKind::TakeEnergy,
            -2 => ShotKind::Energy,
            -3 => ShotKind::Venom(toxin),
            -4 => ShotKind::Waste,
            -5 => ShotKind::Poison(toxin),
            -6 => ShotKind::TakeBody,
            -7 => ShotKind::Virus(Box::new((gene(), LineageId::NONE))),
            -8 => ShotKind::Sperm(dna.as_ref().map(sperm)),
            address => ShotKind::Memory(address),
        };
        Shot {
            position,
            velocity,
            previous: position - velocity,
            age: keys.age,
            species: species.map_or(SpeciesId::NONE, |index| Stock::original(index).id),
            range: keys.range,
            value: keys.value,
            serial: Serial { step: 0, owner: BotId(keys.owner as u64), number },
            kind,
        }
    };
    (0..).zip(setup.scenario.shots.iter()).map(shot).collect()
}
