//! Ageing, the death test, and corpses.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;

use super::ENERGY_PER_BODY;
use crate::bot::{Bot, Cause, News, State, Switches};
use crate::cells::{self, Cells};
use crate::cycle::Cycle;
use crate::math::count_to_cell;
use crate::random::Purpose;
use crate::scenario::Settings;
use crate::scenario::settings::DecayShot;
use crate::senses::Observer;
use crate::shots::{self, Kind, Shot};
use crate::species::SpeciesId;
use crate::ties;

/// With less energy or body than this, a bot is dead.
const SPENT: f64 = 0.5;
/// Where there are corpses, a bot with less energy than this becomes one.
const FAINT: f64 = 15.0;
/// A green giant is spared unless it has more kills than this.
const GENTLE: i16 = 5;

#[inline(always)]
pub(crate) fn age(bot: &mut Bot) {
    bot.age = bot.age.saturating_add(1);
    bot.set(Cell::ROBAGE, count_to_cell(bot.age));
    let timer = bot.get(Cell::TIMER);
    bot.set(Cell::TIMER, if timer == 32000 { -32000 } else { timer + 1 });
}

/// The outcome of the death test. A bot can do both: then it has no energy for a last child.
pub(crate) struct Fate {
    pub becomes_corpse: bool,
    pub is_removed: bool,
}

#[inline]
pub(crate) fn fate(bot: &Bot, settings: &Settings) -> Fate {
    let corpses = settings.corpses.enabled;
    Fate {
        becomes_corpse: corpses & (bot.energy < FAINT),
        is_removed: bot.doomed | (bot.body < SPENT) | (!corpses & (bot.energy < SPENT)),
    }
}

/// Why a bot has failed the death test.
pub(crate) fn cause_of_death(bot: &Bot) -> Cause {
    match bot.news {
        news if news.has(News::BITTEN) => Cause::Shot,
        news if news.has(News::ROBBED) => Cause::Drained,
        _ if bot.doomed && ties::despairs(bot) => Cause::Lonely,
        _ if bot.doomed => Cause::Stingy,
        _ if bot.body < SPENT => Cause::Wasted,
        _ => Cause::Starved,
    }
}

#[inline]
pub(crate) fn is_giant(bot: &Bot, settings: &Settings) -> bool {
    let most = settings.rules.max_body;
    most < 32000 && bot.body > f64::from(most) && (bot.chloroplasts < bot.body / 2.0 || bot.kills > GENTLE)
}

pub(crate) fn become_corpse(bot: &mut Bot, settings: &Settings, observer: &Observer) {
    observer.fill_all(bot);
    bot.memory.set_all(&cells::EYES, [0; _]);
    (bot.state, bot.species, bot.signature) = (State::Corpse, SpeciesId::NONE, [0; _]);
    (bot.energy, bot.chloroplasts, bot.buoyancy) = (0.0, 0.0, 0.0);
    (bot.switches, bot.anchored) = (bot.switches.with(Switches::PLANT, false), false);
    (bot.virus, bot.virus_timer, bot.sperm, bot.legacy) = (None, 0, None, None);
    bot.resize(&settings.physics);
}

/// One cycle of a corpse that has some body left.
pub(crate) fn decay(corpse: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    let rules = &cycle.settings.corpses;
    corpse.decay_clock += 1;
    if corpse.decay_clock < rules.decay_interval {
        return;
    }
    corpse.decay_clock = 0;
    corpse.face(TAU * cycle.chance.once(corpse.id, Purpose::Decay));
    let loss = rules.decay / ENERGY_PER_BODY;
    let kind = match rules.decay_shot {
        DecayShot::None => None,
        DecayShot::Waste => Some(Kind::Waste),
        DecayShot::Energy => Some(Kind::Energy),
    };
    if let Some(kind) = kind.filter(|_| rules.decay > 0.0) {
        let value = if corpse.body <= loss { corpse.body } else { rules.decay };
        fired.push(shots::from_corpse(corpse, kind, value, cycle));
    }
    corpse.body -= loss;
    corpse.resize(&cycle.settings.physics);
}
