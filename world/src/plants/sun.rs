//! Day and night, the lit band, shade, and what light yields.

use std::f64::consts::PI;
use std::iter::Sum;
use std::ops::{AddAssign, SubAssign};

use darwinjit_compiler::Cell;
use serde::{Deserialize, Serialize};

use super::STANDARD;
use crate::body::ENERGY_PER_BODY;
use crate::bot::{Bot, BotId};
use crate::cycle::Cycle;
use crate::math::{CAP, limit, max, min, round, whole};
use crate::random::{Chance, Dice, Purpose};
use crate::record::are_tame;
use crate::scenario::Settings;
use crate::scenario::settings::{Sun, ThresholdMode};

/// Sums over bots. They are whole numbers of small parts, so the order of adding does not matter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    chloroplasts: i64,
    squared_radii: i64,
    energy: i128,
}

impl Tally {
    const PARTS: f64 = 4096.0;

    /// What a bot adds to the stock and the shade.
    #[inline]
    pub fn cover(bot: &Bot) -> Self {
        Self {
            chloroplasts: whole(bot.chloroplasts),
            squared_radii: whole(bot.radius * bot.radius * Self::PARTS),
            energy: 0,
        }
    }

    #[inline]
    pub fn energy(amount: f64) -> Self {
        Self { energy: whole(limit(amount, 1e11) * Self::PARTS).into(), ..Self::default() }
    }

    #[inline]
    pub fn of(bot: &Bot) -> Self {
        Self { energy: Self::energy(bot.energy + ENERGY_PER_BODY * bot.body).energy, ..Self::cover(bot) }
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.chloroplasts += other.chloroplasts;
        self.squared_radii += other.squared_radii;
        self.energy += other.energy;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}

impl SubAssign for Tally {
    fn sub_assign(&mut self, other: Self) {
        self.chloroplasts -= other.chloroplasts;
        self.squared_radii -= other.squared_radii;
        self.energy -= other.energy;
    }
}

/// The strip of the field that a wandering sun lights, in fractions of the width.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Band {
    centre: f64,
    spread: f64,
    heading: i32,
    growth: i32,
}

impl Band {
    const SPEED: f64 = 0.0005;
    const WHIM: f64 = 1.0 / 2000.0;

    fn wander(&mut self, dice: &mut Dice) {
        if dice.chance(Self::WHIM) {
            self.growth = -self.growth;
        }
        if dice.chance(Self::WHIM) {
            self.heading = dice.between(-1, 1);
        }
        for (value, way) in [(&mut self.spread, &mut self.growth), (&mut self.centre, &mut self.heading)] {
            *value += Self::SPEED * f64::from(*way);
            if *value >= 1.0 || *value <= 0.0 {
                *way = if *value >= 1.0 { -1 } else { 1 };
            }
        }
    }

    fn breadth(&self) -> f64 {
        0.25 + 0.75 * self.spread * self.spread * self.spread
    }

    #[inline]
    fn lights(&self, x: f64) -> bool {
        let (left, right) = (self.centre - self.breadth() / 2.0, self.centre + self.breadth() / 2.0);
        (left <= x && x <= right) || (left < 0.0 && x >= left + 1.0) || (right > 1.0 && x <= right - 1.0)
    }
}

/// The state of the sun and of the plant cover.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Climate {
    /// The world's chloroplasts, in fresh plants.
    pub stock: u64,
    /// The share of the field that bots covered in the last lit cycle.
    pub shade: f64,
    pub total_energy: f64,
    pub day: bool,
    /// Whether the last sun step was lit.
    pub lit: bool,
    day_clock: u32,
    replanting_clock: u64,
    band: Band,
}

impl Climate {
    pub fn new(settings: &Settings) -> Self {
        let mut dice = Chance::new(settings.seed, 0).dice(BotId::NONE, Purpose::Sun);
        let band = Band {
            centre: dice.uniform(),
            spread: 0.5,
            heading: dice.between(-1, 1),
            growth: dice.pick(&[-1, 1]),
        };
        let day = settings.sun.starts_up;
        Self {
            stock: 0,
            shade: 0.0,
            total_energy: 0.0,
            day,
            lit: day,
            day_clock: 0,
            replanting_clock: 0,
            band,
        }
    }

    pub fn is_sound(&self) -> bool {
        let Band { centre, spread, heading, growth } = self.band;
        are_tame([self.shade, self.total_energy, centre, spread])
            && [heading, growth].iter().all(|way| (-1..=1).contains(way))
            && self.day_clock < u32::MAX
            && self.replanting_clock < u64::MAX / 2
    }

    #[inline]
    pub fn is_overgrown(&self, settings: &Settings) -> bool {
        self.stock > settings.plants.max_population as u64
    }

    /// Takes the stock, and tells whether plants are to be added.
    pub fn take_stock(&mut self, tally: &Tally, settings: &Settings) -> bool {
        let rules = &settings.plants;
        self.stock = round(tally.chloroplasts as f64 / STANDARD) as u64;
        if self.stock >= rules.repopulate_below as u64 {
            return false;
        }
        self.replanting_clock += 1;
        let left = self.replanting_clock.checked_sub(rules.repopulate_interval.into());
        left.inspect(|&left| self.replanting_clock = left).is_some()
    }

    /// Moves the band, decides between day and night, and measures the shade.
    pub fn advance(&mut self, tally: &Tally, covered_area: f64, cycle: &Cycle) {
        let sun = &cycle.settings.sun;
        if sun.wander {
            self.band.wander(&mut cycle.chance.dice(BotId::NONE, Purpose::Sun));
        }
        self.lit = self.rise_or_set(sun);
        self.total_energy = tally.energy as f64 / Tally::PARTS;
        if self.lit {
            let area = max(cycle.field.x * cycle.field.y - covered_area, 1.0);
            self.shade = min(PI * (tally.squared_radii as f64 / Tally::PARTS) / area, 1.0);
        }
    }

    /// What [`advance`](Self::advance) is going to decide. It goes by the cycle before.
    pub fn will_be_lit(&self, sun: &Sun) -> bool {
        self.clone().rise_or_set(sun)
    }

    fn rise_or_set(&mut self, sun: &Sun) -> bool {
        let asked = if sun.rise_below > 0 && self.total_energy < sun.rise_below.into() {
            Some(true)
        } else {
            (sun.set_above > 0 && self.total_energy > sun.set_above.into()).then_some(false)
        };
        match (asked, sun.threshold_mode) {
            (Some(lit), ThresholdMode::Override) => return lit,
            (Some(day), ThresholdMode::Latch) => self.day = day,
            (Some(day), ThresholdMode::Restart) => (self.day, self.day_clock) = (day, 0),
            (None, _) => {}
        }
        let latched = sun.threshold_mode == ThresholdMode::Latch && sun.rise_below > 0 && sun.set_above > 0;
        if sun.day_night && !latched {
            self.day_clock += 1;
            if self.day_clock > sun.day_length {
                (self.day, self.day_clock) = (!self.day, 0);
            }
        }
        self.day
    }

    #[inline]
    pub fn feed(&self, bot: &mut Bot, cycle: &Cycle) {
        if bot.energy <= 0.0 || !self.lit || bot.chloroplasts <= 0.0 {
            return show_daytime(bot, self.lit);
        }
        let Settings { sun, plants, physics, .. } = cycle.settings;
        let x = bot.position.x / cycle.field.x;
        let in_band = if sun.wander { self.band.lights(x) } else { (0.0..=1.0).contains(&x) };
        bot.set(Cell::DAYTIME, in_band.into());

        let (open, green) = (1.0 - self.shade, bot.chloroplasts * (1.0 / CAP));
        let light = if in_band { light_at(bot.position.y, sun) } else { 0.0 };
        let harvest = light * (1.0 / 3.5) * (5.0 * open * open * (CAP / STANDARD) * green - green * green);
        let gain = (harvest - f64::from(bot.age) * bot.chloroplasts * 1e-9) * cycle.tide.light;
        bot.energy = min(bot.energy + gain * (1.0 - plants.body_share), CAP);
        bot.body = min(bot.body + gain * (plants.body_share / ENERGY_PER_BODY), CAP);
        bot.resize(physics);
        bot.chloroplast_delay = bot.chloroplast_delay.saturating_sub(1);
    }
}

/// All that the sun does for a bot that does not feed.
#[inline(always)]
pub(crate) fn show_daytime(bot: &mut Bot, is_lit: bool) {
    if bot.energy > 0.0 {
        bot.set(Cell::DAYTIME, is_lit.into());
    }
}

#[inline]
fn light_at(y: f64, sun: &Sun) -> f64 {
    if !sun.pond {
        return sun.energy.into();
    }
    f64::from(sun.pond_light) / libm::pow(max(round(y / 2000.0 + 1.0), 1.0), sun.pond_gradient)
}
