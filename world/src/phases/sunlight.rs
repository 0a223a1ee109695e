//! The sun phase: replanting, and the feeding that ends a cycle.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::body;
use crate::bot::{Bot, BotId, Switches, lines};
use crate::chronicle::{Chronicle, Report};
use crate::cycle::Cycle;
use crate::founding::Nursery;
use crate::parallel::{PerShard, Sharded, fan_out, fan_out_from};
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
            if plant.age >= 1 || plant.ages_late {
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
    /// The bots that exist, and those that live.
    counts: PerShard<[usize; 2]>,
    pub reports: Sharded<Report>,
}

impl Sunlight {
    /// Ages the bots that have not aged yet, feeds all, notes how far each has moved, counts them, and collects their news.
    pub fn run(&mut self, population: &mut Population, climate: &Climate, cycle: &Cycle) {
        let shards = population.bots.count();
        let lists = (population.bots.all_mut(), self.counts.shards(shards), self.reports.shards(shards));
        fan_out_from(cycle.start, lists, |_, (bots, counts, reports)| {
            let [mut existing, mut living] = [0; 2];
            for bot in bots.iter_mut() {
                lines::fetch_after::<{ lines::CORE | lines::TOUCH }>(bot);
                reports.extend(Report::take(bot));
                if !bot.exists() {
                    continue;
                }
                if std::mem::take(&mut bot.ages_late) {
                    body::age(bot);
                }
                (bot.drift, bot.origin) = (bot.position - bot.origin, bot.position);
                climate.feed(bot, cycle);
                existing += 1;
                living += usize::from(bot.is_alive());
            }
            counts.0 = [existing, living];
        });
        [population.existing, population.living] =
            [0, 1].map(|which| self.counts.iter().map(|counts| counts[which]).sum());
    }
}
