//! Why a fight went as it did: how each side's bots died, where its energy came from and went, and which genes never fired.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use darwinjit_world::unstable::{GeneUse, Life, Passage};
use darwinjit_world::{Dna, World};
use serde::Serialize;

use crate::text::{Table, grouped};

/// How often the bots are counted for the charts.
pub const COUNT_INTERVAL: u64 = 25;

/// What happened to one fighter, over all rounds of a match. The keys are words for a reader, such as `shot by hunter`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Debrief {
    /// The children that its bots have had.
    pub births: u64,
    /// How many of its bots have died in each way.
    pub deaths: BTreeMap<String, u64>,
    /// The energy that it has gained from each source.
    pub gained: BTreeMap<String, f64>,
    /// The energy that it has spent on each thing, and that others have gained from it.
    pub spent: BTreeMap<String, f64>,
    /// The numbers, from 1, of the genes that have stores, none of which has ever run.
    pub silent_genes: BTreeSet<usize>,
}

/// All that is known of one round.
pub struct RoundLog {
    /// By place in the pairing.
    pub debriefs: Vec<Debrief>,
    /// The bots of each place, every [`COUNT_INTERVAL`] cycles.
    pub counts: Vec<Vec<u64>>,
    /// It repeats the round, with the referee's removals as events.
    pub scenario: String,
}

pub struct Observer {
    /// By place, the index of its species in the scenario, and its name.
    sides: Vec<(usize, String)>,
    gene_use: GeneUse,
    log: RoundLog,
}

impl Observer {
    pub fn new(world: &mut World, sides: Vec<(usize, String)>) -> Self {
        world.take_lives();
        let log = RoundLog {
            debriefs: vec![Debrief::default(); sides.len()],
            counts: Vec::new(),
            scenario: world.scenario().to_toml(),
        };
        Self { sides, gene_use: GeneUse::new(world), log }
    }

    fn debrief_of(&mut self, species: &str) -> Option<&mut Debrief> {
        self.sides.iter().position(|(_, name)| name == species).map(|place| &mut self.log.debriefs[place])
    }

    pub fn before_cycle(&mut self, world: &World) {
        self.gene_use.look_ahead(world);
        if world.cycle().is_multiple_of(COUNT_INTERVAL) {
            let strengths = world.strengths();
            self.log.counts.push(self.sides.iter().map(|&(side, _)| strengths[side].bots).collect());
        }
    }

    /// To be called before the referee removes any bot.
    pub fn after_cycle(&mut self, world: &mut World) {
        world.take_lives().into_iter().for_each(|life| self.note_life(life));
        let ((behaviour, food_web), spending) = (world.sample_behaviour(), world.take_spending());
        for ((side, _), debrief) in self.sides.iter().zip(&mut self.log.debriefs) {
            add(&mut debrief.gained, "light", behaviour[*side].energy_from_light);
            for (_, expense, energy) in spending.iter().filter(|(spender, ..)| spender == side) {
                add(&mut debrief.spent, expense.words(), *energy);
            }
        }
        for feeding in food_web {
            let is_kin = feeding.source.as_ref() == Some(&feeding.species);
            let [eater, source] = [&*feeding.species, feeding.source.as_deref().unwrap_or("corpses")];
            for (way, energy) in ["by shots", "through ties"]
                .into_iter()
                .zip(feeding.energies)
                .filter(|&(_, energy)| energy > 0.0)
            {
                if let Some(debrief) = self.debrief_of(eater) {
                    add(
                        &mut debrief.gained,
                        &format!("{}, {way}", if is_kin { KIN } else { source }),
                        energy,
                    );
                }
                if let Some(debrief) = self.debrief_of(source).filter(|_| !is_kin) {
                    add(&mut debrief.spent, &format!("lost to {eater}, {way}"), energy);
                }
            }
        }
    }

    fn note_life(&mut self, Life { passage, species, killer, .. }: Life) {
        let Some(debrief) = self.debrief_of(&species) else { return };
        match (passage, killer.and_then(|(_, name)| name)) {
            (Passage::Born, _) => debrief.births += 1,
            (Passage::Died(cause), killer) => {
                let by = killer.map(|name| format!(" by {}", if name == species { KIN } else { &name }));
                add(&mut debrief.deaths, &format!("{}{}", cause.name(), by.unwrap_or_default()), 1);
            }
            _ => {}
        }
    }

    /// Takes the referee's removals, and the DNA of each place.
    pub fn finish<'a>(
        mut self,
        culls: Vec<(u64, usize, Vec<u64>)>,
        genomes: impl Iterator<Item = &'a Dna>,
    ) -> RoundLog {
        for (cycle, place, mut ids) in culls.into_iter().filter(|(.., ids)| !ids.is_empty()) {
            add(&mut self.log.debriefs[place].deaths, "removed by the referee", ids.len() as u64);
            ids.sort_unstable();
            let _ =
                write!(self.log.scenario, "\n[[event]]\nat = {cycle}\nat_once = true\nkill.ids = {ids:?}\n");
        }
        for (((side, _), debrief), dna) in self.sides.iter().zip(&mut self.log.debriefs).zip(genomes) {
            debrief.silent_genes.extend(self.gene_use.silent_genes(*side, dna));
        }
        self.log
    }
}

const KIN: &str = "its own kind";

fn add<T: std::ops::AddAssign + Default + PartialEq>(sums: &mut BTreeMap<String, T>, key: &str, amount: T) {
    if let Some(sum) = sums.get_mut(key) {
        *sum += amount;
    } else if amount != T::default() {
        sums.insert(key.to_owned(), amount);
    }
}

impl Debrief {
    /// Both together. A gene is silent if it is so in both.
    pub(super) fn and(mut self, other: Self) -> Self {
        self.births += other.births;
        other.deaths.into_iter().for_each(|(key, count)| add(&mut self.deaths, &key, count));
        other.gained.into_iter().for_each(|(key, energy)| add(&mut self.gained, &key, energy));
        other.spent.into_iter().for_each(|(key, energy)| add(&mut self.spent, &key, energy));
        self.silent_genes.retain(|gene| other.silent_genes.contains(gene));
        self
    }
}

/// The bots, the energy gained and the energy spent, each with a column for each fighter and its largest rows first.
pub fn tables(fighters: &[String], debriefs: &[Debrief]) -> Vec<Table> {
    let table = |title: &str, figures: &dyn Fn(&Debrief) -> BTreeMap<String, f64>| {
        let columns = Vec::from_iter(debriefs.iter().map(figures));
        let value = |column: &BTreeMap<String, f64>, key: &String| {
            column.get(key).map_or(0, |value| value.round() as u64)
        };
        let mut keys = Vec::from_iter(BTreeSet::from_iter(columns.iter().flat_map(BTreeMap::keys)));
        keys.sort_by_key(|&key| {
            (key != "born", std::cmp::Reverse(columns.iter().map(|column| value(column, key)).sum::<u64>()))
        });
        let row = |key: &String| {
            [key.clone()]
                .into_iter()
                .chain(columns.iter().map(|column| grouped(value(column, key))))
                .collect()
        };
        Table {
            heading: [title.to_owned()].into_iter().chain(fighters.to_vec()).collect(),
            rows: keys.into_iter().map(row).collect(),
        }
    };
    let bots = |it: &Debrief| {
        let deaths = it.deaths.iter().map(|(way, &count)| (way.clone(), count as f64));
        deaths.chain([("born".to_owned(), it.births as f64)]).collect()
    };
    let all = [
        table("bots", &bots),
        table("energy from", &|it| it.gained.clone()),
        table("energy spent or lost", &|it| it.spent.clone()),
    ];
    all.into_iter().filter(|table| !table.rows.is_empty() && !debriefs.is_empty()).collect()
}
