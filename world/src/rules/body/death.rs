//! Ageing, the death test, and corpses.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;

use super::{ENERGY_PER_BODY, size};
use crate::cells::Cells;
use crate::math::count_to_cell;
use crate::rules::Cycle;
use crate::rules::random::Purpose;
use crate::rules::senses::sight::EYES;
use crate::rules::shots::firing::{self, Shooter};
use crate::rules::ties::commands::has_lost_patience;
use crate::scenario::settings::DecayShot;
use crate::scenario::{Settings, Switches};
use crate::state::{
    Cause, Fertility, Genotype, Heading, Identity, Inheritance, Life, LifeEvents, Motion, Reserves, Shot,
    ShotKind, SpeciesId, Status, Ties, Virus,
};

/// With less energy or body than this, a bot is dead.
const SPENT: f64 = 0.5;
/// In a world with corpses, a bot with less energy than this becomes one.
const FAINT: f64 = 15.0;
/// A giant that is mostly chloroplasts is spared, unless it has more kills than this.
const GENTLE: i16 = 5;

/// Makes a bot one cycle older, and counts `.timer` on.
#[inline(always)]
pub(crate) fn grow_older(age: u32, cells: &mut impl Cells) -> u32 {
    let (age, timer) = (age.saturating_add(1), cells.get(Cell::TIMER));
    cells.set(Cell::ROBAGE, count_to_cell(age));
    cells.set(Cell::TIMER, if timer == 32000 { -32000 } else { timer + 1 });
    age
}

/// The outcome of the death test. Both can be true at once. The bot is then a corpse by the time of the births, and
/// so has no last child.
#[derive(Clone, Copy)]
pub(crate) struct Fate {
    pub becomes_corpse: bool,
    pub is_removed: bool,
}

impl Fate {
    #[inline]
    pub fn of(reserves: Reserves, life: Life, settings: &Settings) -> Self {
        let corpses = settings.corpses.enabled;
        Self {
            becomes_corpse: corpses & (reserves.energy < FAINT),
            is_removed: life.doomed | (reserves.body < SPENT) | (!corpses & (reserves.energy < SPENT)),
        }
    }

    #[inline]
    pub fn is_death(self) -> bool {
        self.becomes_corpse | self.is_removed
    }
}

/// Why a bot has failed the death test.
pub(crate) fn cause(bot: Identity, reserves: Reserves, life: Life, events: LifeEvents) -> Cause {
    match events {
        _ if events.contains(LifeEvents::BITTEN) => Cause::Shot,
        _ if events.contains(LifeEvents::ROBBED) => Cause::Drained,
        _ if life.doomed && has_lost_patience(bot, life) => Cause::Lonely,
        _ if life.doomed => Cause::Stingy,
        _ if reserves.body < SPENT => Cause::Wasted,
        _ => Cause::Starved,
    }
}

/// Whether a bot is removed for having outgrown `rules.max_body`.
#[inline]
pub(crate) fn is_giant(
    Reserves { body, chloroplasts, .. }: Reserves,
    kills: i16,
    settings: &Settings,
) -> bool {
    let most = settings.rules.max_body;
    most < 32000 && body > f64::from(most) && (chloroplasts < body / 2.0 || kills > GENTLE)
}

/// The parts that a bot loses something of when it becomes a corpse.
pub(crate) struct Dying<'a> {
    pub identity: &'a mut Identity,
    pub motion: &'a mut Motion,
    pub reserves: &'a mut Reserves,
    pub genotype: &'a mut Genotype,
    pub inheritance: &'a mut Inheritance,
    pub fertility: &'a mut Fertility,
    pub virus: &'a mut Virus,
}

/// Borrows a [`Dying`] from the bot of either stepper.
macro_rules! dying {
    ($bot:ident) => {
        $crate::rules::body::death::Dying {
            identity: &mut $bot.identity,
            motion: &mut $bot.motion,
            reserves: &mut $bot.reserves,
            genotype: &mut $bot.genotype,
            inheritance: &mut $bot.inheritance,
            fertility: &mut $bot.fertility,
            virus: &mut $bot.virus,
        }
    };
}
pub(crate) use dying;

pub(crate) fn become_corpse(bot: Dying, cells: &mut impl Cells, settings: &Settings) {
    cells.set_all(&EYES, [0; _]);
    (bot.identity.status, bot.identity.species) = (Status::Corpse, SpeciesId::NONE);
    bot.identity.switches.remove(Switches::PLANT);
    (bot.reserves.energy, bot.reserves.chloroplasts) = (0.0, 0.0);
    (bot.motion.buoyancy, bot.motion.anchored) = (0.0, false);
    bot.motion.radius = size::radius_of(*bot.reserves, &settings.physics);
    bot.genotype.signature = [0; _];
    (*bot.virus, bot.fertility.sperm, *bot.inheritance) = (Virus::default(), None, None);
}

/// Whether a corpse has nothing left, and is removed.
#[inline]
pub(crate) fn is_spent(reserves: Reserves) -> bool {
    reserves.body <= 0.0
}

/// The parts of a corpse that decay reads and changes.
pub(crate) struct Corpse<'a> {
    pub identity: Identity,
    pub ties: &'a Ties,
    pub motion: &'a mut Motion,
    pub heading: &'a mut Heading,
    pub reserves: &'a mut Reserves,
    pub life: &'a mut Life,
}

/// Borrows a [`Corpse`] from the bot of either stepper.
macro_rules! corpse {
    ($bot:ident) => {
        $crate::rules::body::death::Corpse {
            identity: $bot.identity,
            ties: &$bot.ties,
            motion: &mut $bot.motion,
            heading: &mut $bot.heading,
            reserves: &mut $bot.reserves,
            life: &mut $bot.life,
        }
    };
}
pub(crate) use corpse;

/// One cycle of a corpse that is not spent. Every so often it loses some body, and may give that off as a shot.
pub(crate) fn decay(corpse: Corpse, cells: &mut impl Cells, cycle: &Cycle) -> Option<Shot> {
    let (Corpse { identity, ties, motion, heading, reserves, life }, rules) =
        (corpse, &cycle.settings.corpses);
    life.decay_clock += 1;
    if life.decay_clock < rules.decay_interval {
        return None;
    }
    life.decay_clock = 0;
    *heading = Heading::new(TAU * cycle.chance.once(identity.id, Purpose::Decay), heading.spin);
    let loss = rules.decay / ENERGY_PER_BODY;
    let kind = match rules.decay_shot {
        DecayShot::None => None,
        DecayShot::Waste => Some(ShotKind::Waste),
        DecayShot::Energy => Some(ShotKind::Energy),
    };
    let shot = kind.filter(|_| rules.decay > 0.0).map(|kind| {
        let value = if reserves.body <= loss { reserves.body } else { rules.decay };
        firing::from_corpse(
            Shooter::new(&identity, motion, heading, ties),
            *reserves,
            kind,
            value,
            cells,
            cycle,
        )
    });
    reserves.body -= loss;
    motion.radius = size::radius_of(*reserves, &cycle.settings.physics);
    shot
}
