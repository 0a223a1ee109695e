//! Estimates how much memory a scenario needs, so that one that cannot fit is refused before it starts.

use std::f64::consts::PI;

use crate::rules::body::size;
use crate::rules::founding::FOUNDER_BODY;
use crate::scenario::{Scenario, ScenarioError, Settings, Species, Switches};

impl Scenario {
    /// Fails if the first cycles would need more than `available` bytes of memory, and names the key to lower.
    pub fn check_memory(&self, available: u64) -> Result<(), ScenarioError> {
        /// A bot with its free cells, its share of the indexes and shots, and room to be sorted.
        const BOT_BYTES: f64 = 3500.0;
        /// A pair of overlapping bots, on its way through the collision step.
        const CONTACT_BYTES: f64 = 100.0;
        let contacts: f64 = self.species.iter().map(|species| self.founder_contacts(species)).sum();
        let added = self
            .events
            .iter()
            .filter_map(|event| event.addition)
            .map(|it| f64::from(it.count) * self.species[it.species].founder_size() as f64);
        let bots = self.most_founders() as f64 + added.sum::<f64>();
        let (for_bots, for_contacts) = (bots * BOT_BYTES, contacts * CONTACT_BYTES);
        if for_bots + for_contacts <= available as f64 {
            return Ok(());
        }
        let cause = if for_contacts > for_bots { ", so crowded that most of them overlap," } else { "" };
        Err(self.too_many(format!(
            "{bots} bots{cause} need about {:.1} GB of memory, and {:.1} GB are available",
            (for_bots + for_contacts) / 1e9,
            available as f64 / 1e9,
        )))
    }

    /// The expected number of overlapping pairs among one species' founders.
    fn founder_contacts(&self, species: &Species) -> f64 {
        let Settings { field, plants, physics, .. } = &self.settings;
        let chloroplasts =
            if species.switches.contains(Switches::PLANT) { plants.start_chloroplasts } else { 0 };
        let reach = 2.0 * size::radius(FOUNDER_BODY, chloroplasts.into(), physics);
        let [left, top, right, bottom] = species.region;
        let area = ((right - left) * f64::from(field.width)).max(reach)
            * ((bottom - top) * f64::from(field.height)).max(reach);
        f64::from(species.count).powi(2) / 2.0 * (PI * reach * reach / area).min(1.0)
    }
}
