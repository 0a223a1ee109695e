//! Breaking and hardening, springs and torque.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use darwinjit_compiler::Cell;
use smallvec::SmallVec;

use super::{MOST_TIES, TieKind};
use crate::bot::{Bot, BotId};
use crate::math::{Vec2, limit, sign, wrap_angle};

const BREAKING_GAP: f64 = 1000.0;
/// The ages at which a birth tie breaks and a soft one hardens.
const WEANING: u8 = 99;
const HARDENING: u8 = 19;
const HARD_STIFFNESS: u8 = 20;
const LENGTH_SLACK: f64 = 20.0;
const ANGLE_SLACK: f64 = 5.0 * PI / 180.0;
const MOST_TORQUE: f64 = 100.0;

/// What a bot needs to know of the other end of a tie.
pub(crate) struct Partner {
    offset: Vec2,
    velocity: Vec2,
    radius: f64,
    /// The torque that it applies to this tie.
    torque: Vec2,
}

impl Partner {
    #[inline]
    pub fn of(bot: &Bot, other: &Bot) -> Self {
        let lock = || other.ties[other.tie_to(bot.id)?].lock;
        let lock = if other.multibot && other.is_active() { lock() } else { None };
        let torque =
            lock.map_or(Vec2::ZERO, |lock| torque(bot.position - other.position, other.heading, lock).1);
        Self { offset: other.position - bot.position, velocity: other.velocity, radius: other.radius, torque }
    }
}

/// The error of a locked end beyond the slack, and the impulse that it gives the bot.
#[inline]
fn torque(offset: Vec2, heading: f64, lock: f64) -> (f64, Vec2) {
    let error = wrap_angle(offset.angle() - heading - lock);
    if error.abs() <= ANGLE_SLACK {
        return (0.0, Vec2::ZERO);
    }
    let error = error - ANGLE_SLACK * sign(error);
    (error, (offset.right() * (-0.01 * error)).limited(MOST_TORQUE))
}

/// Ages a bot's ties and applies their forces. Both ends come to the same verdict on each tie.
#[inline]
pub(crate) fn pull(bot: &mut Bot, partners: &[Partner]) {
    let mut broken = SmallVec::<[BotId; MOST_TIES]>::new();
    let (mut total_error, mut last_locked, mut hardened) = (0.0, None, false);
    let active = bot.is_active();
    for (place, (tie, partner)) in bot.ties.iter_mut().zip(partners).enumerate() {
        let length = partner.offset.length();
        tie.age = tie.age.saturating_add(u8::from(tie.kind != TieKind::Hard));
        if length - (bot.radius + partner.radius) > BREAKING_GAP
            || (tie.kind == TieKind::Birth && tie.age == WEANING)
        {
            broken.push(tie.partner_id);
            continue;
        }
        if tie.kind == TieKind::Soft && tie.age == HARDENING {
            (tie.kind, tie.rest_length, tie.stiffness, hardened) =
                (TieKind::Hard, length, HARD_STIFFNESS, true);
            tie.lock = tie.made.then(|| wrap_angle(partner.offset.angle() - bot.heading));
        }
        let compression = tie.rest_length - length;
        if compression.abs() > LENGTH_SLACK && length > 0.0 {
            let away = partner.offset * (-1.0 / length);
            let spring = 0.0025 * (compression - LENGTH_SLACK * sign(compression));
            let damping = 0.005 * (bot.velocity - partner.velocity).dot(away);
            bot.impulse += away * (f64::from(tie.stiffness) * (spring - damping));
        }
        bot.impulse -= partner.torque;
        if let Some(lock) = tie.lock.filter(|_| active) {
            let (error, impulse) = torque(partner.offset, bot.heading, lock);
            bot.impulse += impulse;
            (total_error, last_locked) = (total_error + error, Some(place));
        }
    }
    if let Some(place) = last_locked.filter(|_| total_error.abs() > TAU) {
        bot.ties[place].lock = Some(wrap_angle(partners[place].offset.angle() - bot.heading));
    } else if total_error != 0.0 {
        bot.spin = limit(total_error, FRAC_PI_4);
    }
    if hardened {
        bot.multibot = true;
        bot.set(Cell::MULTI, 1);
    }
    broken.into_iter().for_each(|partner| bot.untie(partner));
}
