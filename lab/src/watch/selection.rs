//! The ways in which a page finds a bot.

use darwinjit_world::BotView;
use darwinjit_world::unstable::{Patch, Picture};
use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Selection {
    /// The bot with this id. `digest` identifies the genome that the page already has, so that it is not sent again.
    Known { id: u64, digest: Option<String> },
    /// The bot whose edge is nearest to a point, if it is within reach.
    Near { point: [f64; 2], reach: f64 },
    /// The best of the living, or of one species.
    Best { by: Merit, species: Option<String> },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Merit {
    Children,
    Kills,
    Age,
    Energy,
    /// The lowest id after this one, and then the lowest of all.
    After(u64),
}

impl Merit {
    fn of(self, bot: BotView) -> f64 {
        match self {
            Self::Children => bot.behaviour().children as f64,
            Self::Kills => bot.behaviour().kills as f64,
            Self::Age => bot.age() as f64,
            Self::Energy => bot.energy(),
            Self::After(id) => (bot.id() > id).into(),
        }
    }
}

impl Selection {
    pub fn find<'a>(&self, picture: Picture<'a>) -> Option<BotView<'a>> {
        let bots = picture.patches().flat_map_iter(Patch::bots);
        match *self {
            Self::Known { id, .. } => picture.find(id),
            Self::Near { point: [x, y], reach } => {
                let gap = |bot: BotView| (bot.position()[0] - x).hypot(bot.position()[1] - y) - bot.radius();
                bots.filter(|&bot| gap(bot) <= reach).min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
            }
            Self::Best { by, ref species } => {
                let is_wanted = |bot: &BotView| {
                    bot.species().is_some_and(|own| species.as_deref().is_none_or(|name| name == own))
                };
                bots.filter(is_wanted)
                    .max_by(|&a, &b| by.of(a).total_cmp(&by.of(b)).then(b.id().cmp(&a.id())))
            }
        }
    }
}
