//! The sun phase: replanting, and the feeding that ends a cycle.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::closing::{Closing, Headcount};
use crate::bot::{Bot, BotId, Switches, lines};
use crate::chronicle::{Chronicle, Report};
use crate::cycle::Cycle;
use crate::founding::Nursery;
use crate::parallel::{FEW, PerShard, Sharded, Slot, fan_out, fan_out_if};
use crate::plants::{Climate, Tally};
use crate::population::Population;
use crate::scenario::Species;
use crate::species::Register;

/// Adds a batch of plants, and gives their cover.
pub(crate) fn replant(
    population: &mut Population,
    nursery: Nursery,
    (register, chronicle): (&Register, &mut Chronicle),
    cycle: &Cycle,
) -> Tally {
    let eligible = eligible_species(&population.bots, &nursery.scenario.species, register);
    let count = if eligible.is_empty() { 0 } else { cycle.settings.plants.repopulate_count };
    let sow = |_| {
        let id: BotId = population.next_id();
        let seedling = nursery.seedling(id, &eligible, &cycle.chance);
        let slot = chronicle.note_planting(population, seedling, cycle.field, register, cycle.number);
        Tally::cover(&population.bots[slot])
    };
    (0..count).map(sow).sum()
}

/// The plant species with a green member, or all of them if no plant has lived a cycle.
fn eligible_species(bots: &Sharded<Bot>, species: &[Species], register: &Register) -> Vec<usize> {
    let mut plants: Vec<usize> =
        (0..species.len()).filter(|&index| species[index].switches.has(Switches::PLANT)).collect();
    if plants.is_empty() {
        return plants;
    }
    let (established, green) =
        (AtomicBool::new(false), species.iter().map(|_| AtomicBool::new(false)).collect::<Vec<_>>());
    let raise = |flag: &AtomicBool| {
        if !flag.load(Relaxed) {
            flag.store(true, Relaxed);
        }
    };
    fan_out(bots.all(), |_, bots| {
        for plant in bots.iter().filter(|bot| bot.is_alive() && bot.is_plant()) {
            if plant.age >= 1 {
                raise(&established);
            }
            if plant.chloroplasts > 0.0 {
                raise(&green[register.entry(plant.species).taxon.origin as usize]);
            }
        }
    });
    plants.retain(|&index| green[index].load(Relaxed) || !established.load(Relaxed));
    plants
}

#[derive(Default)]
pub(crate) struct Sunlight {
    counts: PerShard<Headcount>,
    pub reports: Sharded<Report>,
}

impl Sunlight {
    /// Feeds and closes the bots that are still open, collects their news, and counts all bots.
    pub fn run(
        &mut self,
        population: &mut Population,
        closings: &PerShard<Closing>,
        climate: &Climate,
        cycle: &Cycle,
    ) {
        let (bots, shards) = (&mut population.bots, closings.count());
        let count: usize = closings.iter().map(|closing| closing.open.len()).sum();
        let lists = (bots.all_mut(), closings.all(), self.counts.shards(shards), self.reports.shards(shards));
        fan_out_if(count > 2 * FEW, lists, |_, (bots, closing, count, reports)| {
            count.0 = closing.headcount;
            let open = lines::listed::<{ lines::CORE | lines::TOUCH }>(&closing.open, bots.as_ptr());
            for index in open.map(Slot::index).chain(closing.slots..bots.len()) {
                let bot = &mut bots[index];
                reports.extend(Report::take(bot));
                if bot.exists() {
                    climate.feed(bot, cycle);
                    count.close(bot);
                }
            }
        });
        population.existing = self.counts.iter().map(|count| count.existing).sum();
        population.living = self.counts.iter().map(|count| count.living).sum();
    }
}
