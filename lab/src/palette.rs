//! The colours of the viewer and the reports. All are meant for a dark background.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use darwinjit_runtime::mix;
use darwinjit_world::BotView;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Color(pub [u8; 3]);

pub const CORPSE: Color = Color([88, 96, 112]);
/// For a series that sums up everything that has no series of its own.
pub const OTHERS: Color = Color([124, 136, 158]);
pub const TEAL: Color = Color([78, 214, 190]);
pub const GREEN: Color = Color([110, 200, 110]);
pub const VIOLET: Color = Color([180, 150, 250]);
pub const BLUE: Color = Color([96, 165, 250]);
pub const AMBER: Color = Color([250, 190, 80]);
pub const ROSE: Color = Color([246, 112, 124]);

/// The energy at which the scale ends: the most that a bot can hold.
const MOST_ENERGY: f64 = 32_000.0;

impl Color {
    fn towards(self, other: Self, share: f64) -> Self {
        let blend = |own: u8, other: u8| f64::from(own) + (f64::from(other) - f64::from(own)) * share;
        Self(std::array::from_fn(|channel| blend(self.0[channel], other.0[channel]) as u8))
    }

    /// The colour, faded so that others stand out from it.
    pub fn muted(self) -> Self {
        self.towards(CORPSE, 0.6)
    }

    /// The colour, lightened if it would be too dark to see.
    fn legible(self) -> Self {
        const DARKEST: f64 = 90.0;
        let [red, green, blue] = self.0.map(f64::from);
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        if luma >= DARKEST { self } else { self.towards(Self([255; 3]), (DARKEST - luma) / (255.0 - luma)) }
    }
}

/// As `#rrggbb`.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A colour for each species, normally its own. It gets one from its name instead if another species has its colour, or
/// if it has split off from another, whose colour would be nearly the same.
pub fn species<'a>(species: impl Iterator<Item = (&'a str, [u8; 3])>) -> Vec<Color> {
    let mut taken = HashSet::new();
    let of_name = |name: &str| lineage(name.bytes().fold(0, |hash, byte| mix(hash, byte.into())));
    let has_split_off = |name: &str| matches!(name.as_bytes(), [b'(', b'0'..=b'9', ..]);
    let color = |(name, own)| {
        if !has_split_off(name) && taken.insert(own) { Color(own).legible() } else { of_name(name) }
    };
    species.map(color).collect()
}

/// One of many colours, fixed by the number alone. Numbers that lie near each other get unlike hues.
#[inline]
pub fn lineage(id: u64) -> Color {
    static COLORS: LazyLock<[Color; 1024]> = LazyLock::new(|| {
        std::array::from_fn(|index| {
            let (tint, share) = [(255, 0.25), (110, 0.35), (255, 0.5), (60, 0.25)][index % 4];
            Color(colorous::SINEBOW.eval_rational(index / 4, 256).as_array())
                .towards(Color([tint; 3]), share)
                .legible()
        })
    });
    // This is the golden ratio, in steps of which no two multiples come close soon.
    COLORS[(id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize]
}

/// Colours that are easily told apart, for the few things that a legend names.
pub const DISTINCT: [Color; 10] = [
    AMBER,
    TEAL,
    ROSE,
    BLUE,
    VIOLET,
    GREEN,
    Color([255, 140, 60]),
    Color([240, 130, 220]),
    Color([235, 235, 130]),
    Color([230, 235, 245]),
];

/// What each source of energy looks like: light, shots and ties.
pub const DIETS: [(&str, Color); 3] = [("light", GREEN), ("shots", ROSE), ("ties", BLUE)];

/// The colour of the source from which a bot has had most of its energy.
pub fn diet(bot: BotView) -> Color {
    let done = bot.behaviour();
    let sources =
        [done.energy_from_light, done.energy_from_shots, done.energy_from_ties].into_iter().zip(DIETS);
    sources
        .filter(|(energy, _)| *energy > 0.0)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(OTHERS, |(_, (_, color))| color)
}

/// Grey for 0, and else from blue for −32000 to yellow for 32000. It follows the logarithm, since most values are small.
pub fn cell(value: i16) -> Color {
    let size = f64::from(value).abs().ln_1p() / MOST_ENERGY.ln_1p();
    match value.signum() {
        0 => OTHERS,
        1 => Color(colorous::PLASMA.eval_continuous(0.4 + 0.6 * size).as_array()),
        _ => TEAL.towards(Color([50, 90, 255]), size),
    }
}

/// The colour of the bot's band in the Muller plot.
#[inline]
pub fn lineage_of(bot: BotView) -> Color {
    bot.clade().map_or(CORPSE, lineage)
}

/// A colour from violet for no energy to yellow for the most. It follows the square root, since most bots hold little.
#[inline]
pub fn energy(energy: f64) -> Color {
    static COLORS: LazyLock<[Color; 64]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            Color(colorous::PLASMA.eval_continuous(0.25 + step as f64 / 84.0).as_array())
        })
    });
    COLORS[(((energy / MOST_ENERGY).sqrt() * 63.0) as usize).min(63)]
}

/// Energies at even steps of the scale, with their colours.
pub fn energy_scale() -> impl Iterator<Item = (f64, Color)> {
    (0..=4).map(|step| MOST_ENERGY * f64::from(step * step) / 16.0).map(|amount| (amount, energy(amount)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn species_can_be_seen_and_told_apart() {
        let colors = species(
            [("a", [240, 90, 80]), ("(1)a", [240, 90, 60]), ("b", [0; 3]), ("c", [0; 3])].into_iter(),
        );
        assert_eq!([colors[0], colors[2]].map(|color| color.to_string()), ["#f05a50", "#5a5a5a"]);
        assert!(colors[1] != Color([240, 90, 60]) && colors[3] != colors[2]);
    }

    #[test]
    fn energies_beyond_the_scale_take_its_ends() {
        assert_eq!([energy(-5.0), energy(1e9)], [energy(0.0), energy(MOST_ENERGY)]);
    }
}
