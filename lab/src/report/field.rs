//! A field as SVG. Each bot is a stroke of no length with round ends, which takes a dozen bytes.

use std::collections::BTreeMap;
use std::fmt::Write;

use darwinjit_world::unstable::{Patch, Picture};
use darwinjit_world::{BotView, World};
use rayon::prelude::*;

use crate::palette::{self, Color};
use crate::text::grouped;

const MOST_BOTS: usize = 40_000;
/// The length of the field's longer side in the drawing's units, and the least diameter of a bot in those units.
const SIDE: f64 = 8000.0;
const SMALLEST: f64 = 10.0;

/// What bots must share to be drawn in one path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DotStyle {
    species: Option<usize>,
    clade: Option<u64>,
    diameter: u32,
}

pub struct Field {
    size: [f64; 2],
    /// The names of the species. Their colours are chosen later, to match those of the charts.
    species: Vec<String>,
    paths: BTreeMap<DotStyle, String>,
    scenery: String,
    pub caption: String,
}

impl Field {
    pub fn of(world: &World) -> Self {
        let (picture, crowd) = (Picture(world), world.population() + world.corpses());
        let [width, height] = picture.field();
        let scale = SIDE / width.max(height);
        let share = (MOST_BOTS as f64 / crowd as f64).min(1.0);
        let mark = |bot: BotView| {
            // If only some bots are drawn, they are enlarged to cover as much of the field as all would.
            let diameter = (2.0 * bot.radius() * scale / share.sqrt()).max(SMALLEST);
            let look = DotStyle {
                species: picture.species_of(bot),
                clade: bot.clade(),
                diameter: 1.1_f64.powf(diameter.log(1.1).round()) as u32,
            };
            (look, bot.position().map(|place| (place * scale) as i32))
        };
        let bots = picture.patches().flat_map_iter(Patch::bots);
        let mut marks: Vec<_> = bots.filter(|&bot| Picture::samples(bot, share)).map(mark).collect();
        marks.sort_unstable();
        let mut paths: BTreeMap<DotStyle, String> = BTreeMap::new();
        for &(look, [x, y]) in &marks {
            let _ = write!(paths.entry(look).or_default(), "M{x} {y}h0");
        }

        let mut scenery = String::new();
        for [left, top, right, bottom] in picture.obstacles().map(|sides| sides.map(|side| side * scale)) {
            let _ = write!(
                scenery,
                "<path fill=\"#27344a\" stroke=\"#566a8c\" d=\"M{left:.0} {top:.0}H{right:.0}V{bottom:.0}H{left:.0}z\"/>"
            );
        }
        for [x, y, radius] in picture.teleporters().map(|disc| disc.map(|length| length * scale)) {
            let _ = write!(
                scenery,
                "<circle fill=\"#4ee6f018\" stroke=\"#4ee6f070\" cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"{radius:.0}\"/>"
            );
        }
        let [cycle, population, width_text, height_text] =
            [world.cycle(), world.population() as u64, width as u64, height as u64].map(grouped);
        let sampled =
            if share < 1.0 { format!(", of which {:.0}% are drawn", 100.0 * share) } else { String::new() };
        Self {
            size: [width * scale, height * scale],
            species: picture.species().map(|(name, _)| name.to_owned()).collect(),
            paths,
            scenery,
            caption: format!(
                "{width_text} by {height_text} at cycle {cycle}, with {population} bots{sampled}"
            ),
        }
    }

    /// `report.css` chooses between a path's two colours.
    pub fn svg(&self, color_of: impl Fn(&str) -> Color, clade_color: impl Fn(u64) -> Color) -> String {
        let ([width, height], scenery) = (self.size, &self.scenery);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" stroke-linecap=\"round\" stroke-width=\"10\" class=\"field\" role=\"img\" aria-label=\"The field\" viewBox=\"0 0 {width:.0} {height:.0}\">\
             <rect fill=\"#080e18\" width=\"100%\" height=\"100%\"/>{scenery}"
        );
        for (DotStyle { species, clade, diameter }, dots) in &self.paths {
            let lineage = clade.map_or(palette::CORPSE, &clade_color);
            let species = species.map_or(palette::CORPSE, |species| color_of(&self.species[species]));
            let _ = write!(
                svg,
                "<path stroke=\"{species}\" color=\"{lineage}\" stroke-width=\"{diameter}\" d=\"{dots}\"/>"
            );
        }
        svg + "</svg>"
    }
}
