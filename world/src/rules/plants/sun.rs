//! Day and night, the lit band, shade, and what light yields.

use darwinjit_compiler::Cell;

use super::{STANDARD, Totals};
use crate::cells::Cells;
use crate::math::{CAP, Vec2, max, min, round};
use crate::rules::Cycle;
use crate::rules::body::ENERGY_PER_BODY;
use crate::rules::random::{Chance, Dice, Purpose};
use crate::scenario::Settings;
use crate::scenario::settings::{Sun, ThresholdMode};
use crate::state::{BotId, Climate, Life, Reserves, SunBand, Tally};

impl SunBand {
    const SPEED: f64 = 0.0005;
    /// The chance in each cycle that it changes its course.
    const CHANGE: f64 = 1.0 / 2000.0;

    fn wander(&mut self, dice: &mut Dice) {
        if dice.chance(Self::CHANGE) {
            self.growth = -self.growth;
        }
        if dice.chance(Self::CHANGE) {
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

impl Climate {
    pub fn new(settings: &Settings) -> Self {
        let mut dice = Chance::new(settings.seed, 0).dice(BotId::NONE, Purpose::Sun);
        let band = SunBand {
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

    #[inline]
    pub fn is_overgrown(&self, settings: &Settings) -> bool {
        self.stock > settings.plants.max_population as u64
    }

    /// Counts the stock of plants, and returns whether new ones are to be added.
    pub fn take_stock(&mut self, totals: &Totals, settings: &Settings) -> bool {
        let rules = &settings.plants;
        self.stock = round(totals.chloroplasts() / STANDARD) as u64;
        if self.stock >= rules.repopulate_below as u64 {
            return false;
        }
        self.replanting_clock += 1;
        let left = self.replanting_clock.checked_sub(rules.repopulate_interval.into());
        left.inspect(|&left| self.replanting_clock = left).is_some()
    }

    /// Moves the band, decides between day and night, and measures the shade.
    pub fn advance(&mut self, totals: &Totals, covered_area: f64, cycle: &Cycle) {
        let sun = &cycle.settings.sun;
        if sun.wander {
            self.band.wander(&mut cycle.chance.dice(BotId::NONE, Purpose::Sun));
        }
        self.lit = self.rise_or_set(sun);
        self.total_energy = totals.energy();
        if self.lit {
            let area = max(cycle.field.x * cycle.field.y - covered_area, 1.0);
            self.shade = min(totals.area() / area, 1.0);
        }
    }

    /// Whether the sun will shine at the end of this cycle. That depends only on the cycle before.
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
}

/// Lets the sun shine on a bot. Returns whether the bot has fed on light, in which case its radius is due to follow.
#[inline(always)]
pub(crate) fn shine(
    position: Vec2,
    reserves: &mut Reserves,
    (life, tally): (&mut Life, &mut Tally),
    cells: &mut impl Cells,
    climate: &Climate,
    cycle: &Cycle,
) -> bool {
    let Reserves { energy, body, chloroplasts } = *reserves;
    if energy <= 0.0 || !climate.lit || chloroplasts <= 0.0 {
        show_daytime(energy, climate.lit, cells);
        return false;
    }
    let Settings { sun, plants, .. } = cycle.settings;
    let x = position.x / cycle.field.x;
    let in_band = if sun.wander { climate.band.lights(x) } else { (0.0..=1.0).contains(&x) };
    cells.set(Cell::DAYTIME, in_band.into());

    let (open, green) = (1.0 - climate.shade, chloroplasts * (1.0 / CAP));
    let light = if in_band { light_at(position.y, sun) * cycle.light_at(position) } else { 0.0 };
    let harvest = light * (1.0 / 3.5) * (5.0 * open * open * (CAP / STANDARD) * green - green * green);
    let gain = (harvest - f64::from(life.age) * chloroplasts * 1e-9) * cycle.tide.light;
    reserves.energy = min(energy + gain * (1.0 - plants.body_share), CAP);
    reserves.body = min(body + gain * (plants.body_share / ENERGY_PER_BODY), CAP);
    tally.energy_from_light += (reserves.energy - energy) + ENERGY_PER_BODY * (reserves.body - body);
    life.chloroplast_delay = life.chloroplast_delay.saturating_sub(1);
    true
}

/// All that the sun does for a bot without chloroplasts.
#[inline(always)]
pub(crate) fn show_daytime(energy: f64, is_lit: bool, cells: &mut impl Cells) {
    if energy > 0.0 {
        cells.set(Cell::DAYTIME, is_lit.into());
    }
}

#[inline]
fn light_at(y: f64, sun: &Sun) -> f64 {
    if !sun.pond {
        return sun.energy.into();
    }
    f64::from(sun.pond_light) / libm::pow(max(round(y / 2000.0 + 1.0), 1.0), sun.pond_gradient)
}
