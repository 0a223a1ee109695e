//! What a hit does to its victim.

use std::sync::LazyLock;

use darwinjit_compiler::Cell;

use super::{Kind, Shot, Stage, virus};
use crate::body::{ENERGY_PER_BODY, Toxin};
use crate::bot::{Bot, News};
use crate::cycle::Cycle;
use crate::math::{CAP, Vec2, max, min, round, whole};
use crate::random::Dice;
use crate::reproduction;
use crate::scenario::settings::Exchange;
use crate::senses::taste;

/// A feeding shot that leaves no more energy or body than this has killed.
const DRAINED: f64 = 0.5;
/// The power that a unit of shell stops.
const SHELL_STRENGTH: f64 = 20.0;
const ATAN_40: f64 = 1.545_801_533_175_976_5;

/// What comes of a hit, besides the change in the victim.
#[derive(Default)]
pub(crate) struct Impact {
    pub returned: Option<Shot>,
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

/// [`fading`] by range and age, for the whole ranges below this, which nearly all shots have.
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

/// Applies a hit at `time` within the step. `number` counts the hits on this victim before it.
/// The victim's radius is left as it is, since all hits of a cycle are found against the same radii.
pub(crate) fn strike(
    victim: &mut Bot,
    shot: &Shot,
    time: f64,
    number: u32,
    cycle: &Cycle,
    dice: &mut Dice,
) -> Impact {
    let (rules, strength) = (&cycle.settings.shots, strength(shot));
    let power = strength * shot.value;
    let bite =
        if rules.exchange == Exchange::Fixed { rules.fixed_amount.into() } else { power * rules.proportion };
    let mut answer = Answer::Nothing;
    match shot.kind {
        Kind::TakeEnergy => answer = take_energy(victim, bite),
        Kind::TakeBody => answer = take_body(victim, bite),
        Kind::Memory(address) => answer = write_memory(victim, address, shot, strength),
        Kind::Waste => victim.waste = min(victim.waste + power, CAP),
        _ if victim.is_corpse() => {}
        Kind::Energy => feed(victim, power),
        Kind::Venom(toxin) if power >= 1.0 => {
            envenom(victim, power, victim.species == shot.species, toxin, dice)
        }
        Kind::Poison(toxin) if power >= 1.0 => {
            poison(victim, power, victim.species == shot.species, toxin, dice)
        }
        Kind::Virus(ref gene, donor) => virus::infect(victim, (gene, donor), power / shot.range, cycle, dice),
        Kind::Sperm(Some(ref sperm)) => reproduction::fertilise(victim, sperm, cycle),
        Kind::Venom(_) | Kind::Poison(_) | Kind::Sperm(None) => {}
    }
    taste(victim, shot.kind.flavour(), shot.previous);

    let feeding = matches!(shot.kind, Kind::TakeEnergy | Kind::TakeBody);
    let killed =
        feeding && !matches!(answer, Answer::Nothing) && (victim.energy <= DRAINED || victim.body <= DRAINED);
    victim.doomed |= killed && victim.is_alive();
    if killed || matches!(answer, Answer::Energy(_)) {
        victim.news.add(News::BITTEN);
    }

    let (velocity, range) = if feeding {
        (victim.drift * 1.5 - shot.velocity, (whole(80.0 * shot.range + 41.0) / 40) as f64)
    } else {
        (-shot.velocity, shot.range + 1.0)
    };
    let (kind, value) = match answer {
        Answer::Nothing => return Impact::default(),
        Answer::Energy(value) => (Kind::Energy, min(value, CAP)),
        Answer::Poison(value) => {
            (Kind::Poison(Toxin::poison_of(victim)), round(min(value, CAP)) * (1.0 + 1.0 / (40.0 * range)))
        }
    };
    let course = [shot.position + shot.velocity * time, velocity].map(|vector: Vec2| vector.map(round));
    let mut returned = Shot { value, range, ..Shot::new(victim, kind, course, Stage::Returned, cycle) };
    returned.serial.number = number;
    Impact { returned: Some(returned), killed }
}

fn spend_poison(victim: &mut Bot, power: f64) -> Answer {
    victim.poison = max(victim.poison - 0.9 * power, 0.0);
    victim.report(Cell::POISON, victim.poison);
    Answer::Poison(power)
}

fn wear_shell(victim: &mut Bot, loss: f64) {
    victim.shell = max(victim.shell - loss, 0.0);
    victim.report(Cell::SHELL, victim.shell);
}

fn take_energy(victim: &mut Bot, power: f64) -> Answer {
    if victim.energy <= DRAINED {
        return Answer::Nothing;
    }
    if victim.poison > power {
        return spend_poison(victim, power);
    }
    let (power, left) =
        if victim.energy < 0.9 * power { (victim.energy, 0.0) } else { (power, victim.energy - 0.9 * power) };
    (victim.energy, victim.body) = (left, max(victim.body - 0.01 * power, 0.0));
    Answer::Energy(power)
}

fn take_body(victim: &mut Bot, power: f64) -> Answer {
    if victim.body <= 0.0 {
        return Answer::Nothing;
    }
    let stopped = SHELL_STRENGTH * victim.shell;
    let power = min(min(power, CAP), 12.5 * victim.body + stopped);
    wear_shell(victim, power / SHELL_STRENGTH);
    let power = power - stopped;
    if power <= 0.0 {
        return Answer::Nothing;
    }
    if victim.is_corpse() {
        let power = min(4.0 * power, ENERGY_PER_BODY * victim.body);
        victim.body =
            if power < ENERGY_PER_BODY * victim.body { victim.body - power / ENERGY_PER_BODY } else { 0.0 };
        return Answer::Energy(power);
    }
    let energy = victim.energy - 0.2 * power;
    victim.body = max(victim.body - 0.08 * power + min(energy, 0.0) / ENERGY_PER_BODY, 0.0);
    victim.energy = max(energy, 0.0);
    Answer::Energy(power)
}

fn feed(victim: &mut Bot, power: f64) {
    let energy = victim.energy + 0.95 * power;
    victim.energy = min(energy, CAP);
    victim.body = min(victim.body + 0.004 * power + max(energy - CAP, 0.0) / ENERGY_PER_BODY, CAP);
    victim.waste += 0.01 * power;
}

fn envenom(victim: &mut Bot, power: f64, kin: bool, toxin: Toxin, dice: &mut Dice) {
    if kin {
        victim.venom = min(victim.venom + power, CAP);
        return victim.report(Cell::VENOM, victim.venom);
    }
    let dose = power - 0.8 * victim.shell;
    wear_shell(victim, 1.25 * power);
    if dose >= 1.0 {
        victim.paralysis.add(dose, toxin, dice);
    }
}

fn poison(victim: &mut Bot, power: f64, kin: bool, toxin: Toxin, dice: &mut Dice) {
    if kin {
        victim.poison = min(victim.poison + power, CAP);
        return victim.report(Cell::POISON, victim.poison);
    }
    victim.poisoning.add(power / 1.5, toxin, dice);
}

fn write_memory(victim: &mut Bot, address: i16, shot: &Shot, strength: f64) -> Answer {
    let (cell, force) = (Cell::wrapping(address.into()), 20.0 * shot.range * strength);
    if cell == Cell::DELGENE {
        return Answer::Nothing;
    }
    if victim.poison > 0.0 && victim.poison >= force {
        victim.waste += 0.1 * force;
        return spend_poison(victim, force);
    }
    victim.poke(cell, shot.value as i16);
    Answer::Nothing
}
