//! What a hit does to its victim, and what the victim sends back.

use std::sync::LazyLock;

use darwinjit_compiler::Cell;

use super::{Source, new_shot, virus};
use crate::cells::Cells;
use crate::math::{CAP, Vec2, count_to_cell, max, min, round, whole};
use crate::rules::body::{ENERGY_PER_BODY, affliction, worth};
use crate::rules::meals::Way;
use crate::rules::random::Dice;
use crate::rules::senses::touch;
use crate::rules::{Cycle, reproduction};
use crate::scenario::settings::Exchange;
use crate::state::{
    Afflictions, Attacker, Behaviour, BotHistory, Deed, Fertility, Genotype, Heading, Heredity, Identity,
    Life, LifeEvents, Motion, Reserves, Shot, ShotKind, Substances, Tally,
};

/// A feeding shot that leaves no more energy or body than this has killed.
const DRAINED: f64 = 0.5;
/// The power that a unit of shell stops.
const SHELL_STRENGTH: f64 = 20.0;
const ATAN_40: f64 = 1.545_801_533_175_976_5;

/// The parts of a bot that a hit can read and change. Its radius stays as it is, since all hits of a cycle are found
/// against the same radii.
pub(crate) struct Victim<'a, C> {
    pub identity: &'a Identity,
    pub motion: &'a Motion,
    pub heading: &'a Heading,
    pub reserves: &'a mut Reserves,
    pub substances: &'a mut Substances,
    pub life: &'a mut Life,
    pub afflictions: &'a mut Afflictions,
    pub genotype: &'a mut Genotype,
    pub heredity: &'a mut Heredity,
    pub fertility: &'a mut Fertility,
    pub history: &'a mut BotHistory,
    pub behaviour: &'a mut Behaviour,
    pub cells: &'a mut C,
}

/// Borrows a [`Victim`] from the bot of either stepper, with these cells.
macro_rules! victim {
    ($bot:ident, $cells:expr) => {
        $crate::rules::shots::hits::Victim {
            identity: &$bot.identity,
            motion: &$bot.motion,
            heading: &$bot.heading,
            reserves: &mut $bot.reserves,
            substances: &mut $bot.substances,
            life: &mut $bot.life,
            afflictions: &mut $bot.afflictions,
            genotype: &mut $bot.genotype,
            heredity: &mut $bot.heredity,
            fertility: &mut $bot.fertility,
            history: &mut $bot.history,
            behaviour: &mut $bot.behaviour,
            cells: $cells,
        }
    };
}
pub(crate) use victim;

/// A shot as it strikes.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub shot: &'a Shot,
    /// When in the shot's step it [meets](Shot::meets) the victim.
    pub time: f64,
    /// The number of hits on this victim before it, in this round.
    pub number: u32,
}

/// What comes of a hit, besides the change in the victim.
#[derive(Default)]
pub(crate) struct Impact {
    pub returned: Option<Shot>,
    /// Whether the shot's owner [gains a kill](add_kill).
    pub killed: bool,
}

/// What a victim sends back.
enum Answer {
    Nothing,
    Energy(f64),
    Poison(f64),
}

fn fading(age: f64, range: f64) -> f64 {
    libm::atan(40.0 * (1.0 - age / range)) / ATAN_40
}

/// Nearly all shots have a whole range below this, for which [`fading`] is looked up in a table.
const TABULATED: usize = 40;
static STRENGTHS: LazyLock<[[f64; TABULATED]; TABULATED]> = LazyLock::new(|| {
    std::array::from_fn(|range| std::array::from_fn(|age| fading(age as f64, range as f64)))
});

/// The share of its power that a shot has left.
fn strength(shot: &Shot) -> f64 {
    match shot.age {
        _ if shot.range == 0.0 => 0.0,
        0 => 1.0,
        age if shot.range < TABULATED as f64 && f64::from(shot.range as u32) == shot.range => {
            STRENGTHS[shot.range as usize][age as usize]
        }
        age => fading(age.into(), shot.range),
    }
}

/// Applies one hit. All hits of a round on one victim draw from the same `dice`.
#[inline]
pub(crate) fn strike(mut victim: Victim<impl Cells>, hit: Hit, dice: &mut Dice, cycle: &Cycle) -> Impact {
    let shot = hit.shot;
    let answer = take_effect(&mut victim, shot, dice, cycle);
    touch::taste(shot.kind.flavour(), shot.previous - victim.motion.position, victim.heading, victim.cells);

    let is_feeding = matches!(shot.kind, ShotKind::TakeEnergy | ShotKind::TakeBody);
    let is_drained = victim.reserves.energy <= DRAINED || victim.reserves.body <= DRAINED;
    let killed = is_feeding && !matches!(answer, Answer::Nothing) && is_drained;
    victim.life.doomed |= killed && victim.identity.is_alive();
    if killed || matches!(answer, Answer::Energy(_)) {
        victim.history.events |= LifeEvents::BITTEN;
        victim.behaviour.attacker = Some(Attacker { id: shot.serial.owner, species: shot.species });
    }

    let (velocity, range) = if is_feeding {
        (victim.motion.displacement * 1.5 - shot.velocity, (whole(80.0 * shot.range + 41.0) / 40) as f64)
    } else {
        (-shot.velocity, shot.range + 1.0)
    };
    let (kind, value) = match answer {
        Answer::Nothing => return Impact::default(),
        Answer::Energy(value) => (ShotKind::Energy, min(value, CAP)),
        Answer::Poison(value) => {
            let toxin = affliction::poison_of(victim.cells);
            (ShotKind::Poison(toxin), round(min(value, CAP)) * (1.0 + 1.0 / (40.0 * range)))
        }
    };
    let course = [shot.position + shot.velocity * hit.time, velocity].map(|vector: Vec2| vector.map(round));
    let mut returned =
        Shot { value, range, ..new_shot(*victim.identity, kind, course, Source::Returned, cycle) };
    returned.serial.number = hit.number;
    Impact { returned: Some(returned), killed }
}

/// Credits a bot with a hit by its shot, given whether it had [aimed](Shot::is_aimed) that and whether it has killed.
#[inline]
pub(crate) fn credit(
    (is_aimed, has_killed): (bool, bool),
    life: &mut Life,
    tally: &mut Tally,
    cells: &mut impl Cells,
) {
    if is_aimed {
        tally.count(Deed::Hit);
    }
    if has_killed {
        life.kills = add_kill(life.kills, cells);
    }
}

/// Counts one more kill, and returns the new count.
pub(crate) fn add_kill(kills: i16, cells: &mut impl Cells) -> i16 {
    let kills = count_to_cell(kills as u16 + 1);
    cells.set(Cell::KILLS, kills);
    kills
}

#[inline]
fn take_effect(victim: &mut Victim<impl Cells>, shot: &Shot, dice: &mut Dice, cycle: &Cycle) -> Answer {
    let Victim { identity, reserves, substances, afflictions, behaviour, cells, .. } = victim;
    let (rules, strength, cells) = (&cycle.settings.shots, strength(shot), &mut **cells);
    let (power, is_kin) = (strength * shot.value, identity.species == shot.species);
    let bite =
        if rules.exchange == Exchange::Fixed { rules.fixed_amount.into() } else { power * rules.proportion };
    match shot.kind {
        ShotKind::TakeEnergy => return take_energy(bite, reserves, substances, cells),
        ShotKind::TakeBody => return take_body(bite, **identity, reserves, substances, cells),
        ShotKind::Memory(address) => {
            let answer = write_memory(address, shot, strength, substances, cells);
            if !is_kin && matches!(answer, Answer::Nothing) {
                cycle.fouls.note_planted(identity.id, Cell::wrapping(address.into()), shot.value as i16);
            }
            return answer;
        }
        ShotKind::Waste => substances.waste = min(substances.waste + power, CAP),
        _ if identity.is_corpse() => {}
        ShotKind::Energy => {
            let gain = feed(power, reserves, substances);
            behaviour.recent.energy_from_shots += gain;
            cycle.meals.note(identity.species, shot.species, Way::Shot, gain);
        }
        ShotKind::Venom(_) | ShotKind::Poison(_) if power < 1.0 => {}
        ShotKind::Venom(_) if is_kin => {
            substances.venom = min(substances.venom + power, CAP);
            cells.report(Cell::VENOM, substances.venom);
        }
        ShotKind::Venom(toxin) => {
            let dose = power - 0.8 * substances.shell;
            wear_shell(1.25 * power, substances, cells);
            if dose >= 1.0 {
                afflictions.paralysis = affliction::dosed(afflictions.paralysis, dose, toxin, dice);
            }
        }
        ShotKind::Poison(_) if is_kin => {
            substances.poison = min(substances.poison + power, CAP);
            cells.report(Cell::POISON, substances.poison);
        }
        ShotKind::Poison(toxin) => {
            afflictions.poisoning = affliction::dosed(afflictions.poisoning, power / 1.5, toxin, dice);
        }
        ShotKind::Virus(ref carried) => {
            virus::infect(victim, (&carried.0, carried.1), power / shot.range, dice, cycle)
        }
        ShotKind::Sperm(Some(ref sperm)) => reproduction::fertilise(victim.fertility, sperm, cells, cycle),
        ShotKind::Sperm(None) => {}
    }
    Answer::Nothing
}

fn spend_poison(power: f64, substances: &mut Substances, cells: &mut impl Cells) -> Answer {
    substances.poison = max(substances.poison - 0.9 * power, 0.0);
    cells.report(Cell::POISON, substances.poison);
    Answer::Poison(power)
}

fn wear_shell(loss: f64, substances: &mut Substances, cells: &mut impl Cells) {
    substances.shell = max(substances.shell - loss, 0.0);
    cells.report(Cell::SHELL, substances.shell);
}

/// A shot of −1. Enough poison turns it back.
fn take_energy(
    power: f64,
    reserves: &mut Reserves,
    substances: &mut Substances,
    cells: &mut impl Cells,
) -> Answer {
    let Reserves { energy, body, .. } = *reserves;
    if energy <= DRAINED {
        return Answer::Nothing;
    }
    if substances.poison > power {
        return spend_poison(power, substances, cells);
    }
    let (power, left) = if energy < 0.9 * power { (energy, 0.0) } else { (power, energy - 0.9 * power) };
    (reserves.energy, reserves.body) = (left, max(body - 0.01 * power, 0.0));
    Answer::Energy(power)
}

/// A shot of −6. Shell takes some of its power, and a corpse yields four times as much as a living bot.
fn take_body(
    power: f64,
    victim: Identity,
    reserves: &mut Reserves,
    substances: &mut Substances,
    cells: &mut impl Cells,
) -> Answer {
    let Reserves { energy, body, .. } = *reserves;
    if body <= 0.0 {
        return Answer::Nothing;
    }
    let stopped = SHELL_STRENGTH * substances.shell;
    let power = min(min(power, CAP), 12.5 * body + stopped);
    wear_shell(power / SHELL_STRENGTH, substances, cells);
    let power = power - stopped;
    if power <= 0.0 {
        return Answer::Nothing;
    }
    if victim.is_corpse() {
        let power = min(4.0 * power, ENERGY_PER_BODY * body);
        reserves.body = if power < ENERGY_PER_BODY * body { body - power / ENERGY_PER_BODY } else { 0.0 };
        return Answer::Energy(power);
    }
    let energy = energy - 0.2 * power;
    reserves.body = max(body - 0.08 * power + min(energy, 0.0) / ENERGY_PER_BODY, 0.0);
    reserves.energy = max(energy, 0.0);
    Answer::Energy(power)
}

/// A shot of energy. What does not fit becomes body. Returns what the bot has gained.
fn feed(power: f64, reserves: &mut Reserves, substances: &mut Substances) -> f64 {
    let (before, energy) = (worth(*reserves), reserves.energy + 0.95 * power);
    reserves.energy = min(energy, CAP);
    reserves.body = min(reserves.body + 0.004 * power + max(energy - CAP, 0.0) / ENERGY_PER_BODY, CAP);
    substances.waste += 0.01 * power;
    worth(*reserves) - before
}

/// A memory shot. Enough poison turns it back, and it never writes `.delgene`.
fn write_memory(
    address: i16,
    shot: &Shot,
    strength: f64,
    substances: &mut Substances,
    cells: &mut impl Cells,
) -> Answer {
    let (cell, force) = (Cell::wrapping(address.into()), 20.0 * shot.range * strength);
    if cell == Cell::DELGENE {
        return Answer::Nothing;
    }
    if substances.poison > 0.0 && substances.poison >= force {
        substances.waste += 0.1 * force;
        return spend_poison(force, substances, cells);
    }
    cells.poke(cell, shot.value as i16);
    Answer::Nothing
}
