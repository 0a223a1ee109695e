//! The sun phase: replanting, and the pass that feeds the green bots and ends the cycle.

use arrayvec::ArrayVec;

use super::finishing::{Finished, Remainder};
use crate::fast::bot::Bot;
use crate::fast::parallel::{Blocks, FEW, PerShard, Sharded, for_each, for_each_if};
use crate::fast::population::Population;
use crate::fast::prefetch::{self, fetch};
use crate::fast::radius::RadiusCache;
use crate::fast::space::BATCH;
use crate::rules::founding::PlantSurvey;
use crate::rules::plants::{Totals, sun};
use crate::rules::{Cycle, Setup};
use crate::scenario::Switches;
use crate::state::{BotId, Climate, Handle, LifeEvents, Report, SpeciesTable};

/// Adds a batch of plants, and returns their cover.
pub(in crate::fast) fn replant(
    population: &mut Population,
    (last_id, species): (&mut BotId, &SpeciesTable),
    setup: &Setup,
    cycle: &Cycle,
) -> Totals {
    if !setup.scenario.species.iter().any(|species| species.switches.contains(Switches::PLANT)) {
        return Totals::default();
    }
    let blank = || PlantSurvey::new(&setup.scenario);
    let mut surveys: Vec<_> = population.bots.iter().map(|_| blank()).collect();
    for_each((population.bots.all(), &mut surveys), |_, (bots, survey)| {
        let bots =
            bots.iter().inspect(|bot| prefetch::fetch_after::<{ prefetch::PLACE | prefetch::RESERVES }>(bot));
        for bot in bots.filter(|bot| bot.exists && bot.identity.is_plant()) {
            survey.add(bot.identity, bot.life.age, bot.reserves.chloroplasts, species);
            if survey.is_complete(&setup.scenario) {
                break;
            }
        }
    });
    let (survey, mut cover) = (surveys.into_iter().fold(blank(), PlantSurvey::merge), Totals::default());
    for seedling in survey.seedlings(setup, (last_id, species), &cycle.chance) {
        cover += Totals::cover(seedling.reserves, seedling.motion.radius);
        population.admit(seedling, cycle.field);
    }
    cover
}

/// Resizes the bots at these indices of a shard, and empties the list.
fn resize(indices: &mut ArrayVec<usize, BATCH>, bots: &mut Blocks<Bot>, cycle: &Cycle) {
    RadiusCache::renew::<BATCH>(bots, indices.iter().copied());
    indices.drain(..).for_each(|index| bots[index].resize(&cycle.settings.physics));
}

#[derive(Default)]
pub(in crate::fast) struct Sunlight {
    counts: PerShard<Finished>,
    reports: Sharded<Report>,
}

impl Sunlight {
    /// Feeds and finishes the bots that are not finished yet, counts all bots, and returns what there is to report.
    pub fn run(
        &mut self,
        population: &mut Population,
        remainders: &PerShard<Remainder>,
        climate: &Climate,
        cycle: &Cycle,
    ) -> Vec<Report> {
        const NEW_GENOME: LifeEvents =
            LifeEvents::MUTATED.union(LifeEvents::SPLICED).union(LifeEvents::INFECTED);
        let (bots, shards) = (&mut population.bots, remainders.count());
        let count: usize = remainders.iter().map(|remainder| remainder.unfinished.len()).sum();
        let lists =
            (bots.all_mut(), remainders.all(), self.counts.shards(shards), self.reports.shards(shards));
        for_each_if(count > 2 * FEW, lists, |_, (bots, remainder, finished, reports)| {
            **finished = remainder.finished;
            const LINES: u32 = prefetch::CORE | prefetch::HISTORY | prefetch::TOUCH;
            let mut fed = ArrayVec::new();
            let unfinished = remainder.unfinished.iter().map(|slot| slot.index());
            for (place, index) in unfinished.chain(remainder.slots..bots.len()).enumerate() {
                prefetch::fetch_listed::<LINES>(&remainder.unfinished, place, bots);
                let bot = &mut bots[index];
                if bot.history.events.intersects(NEW_GENOME) {
                    bot.note_genome();
                }
                let handle = bot.exists.then(|| bot.slot.into());
                if let Some(report) = bot.history.take_report(
                    bot.identity,
                    bot.life.age,
                    &bot.genotype,
                    &mut bot.behaviour,
                    handle,
                ) {
                    let living_killer = report.killer.and(bot.attacker.some()).map(Handle::from);
                    reports.push(Report { living_killer, ..report });
                }
                if bot.exists {
                    if sun::shine(
                        bot.motion.position,
                        &mut bot.reserves,
                        (&mut bot.life, &mut bot.behaviour.recent),
                        &mut bot.memory,
                        climate,
                        cycle,
                    ) {
                        fed.push(index);
                    }
                    finished.add(bot);
                }
                if fed.is_full() {
                    resize(&mut fed, bots, cycle);
                }
            }
            resize(&mut fed, bots, cycle);
        });
        population.existing = self.counts.iter().map(|count| count.existing).sum();
        population.living = self.counts.iter().map(|count| count.living).sum();
        let mut reports = Vec::with_capacity(self.reports.total());
        self.reports.all_mut().iter_mut().for_each(|own| reports.append(own));
        // The history is about to count the kills.
        for killer in reports.iter().filter_map(|report| report.living_killer) {
            fetch::<{ prefetch::PLACE | prefetch::DEEDS }>(&population.bots[killer.into()]);
        }
        for Report { living_killer, .. } in &mut reports {
            living_killer.take_if(|&mut killer| !population.bots[killer.into()].is_alive());
        }
        reports
    }
}
