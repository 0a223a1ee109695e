//! What a recorded run takes from a world: samples as it goes, and the leading genomes at its end.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use darwinjit_compiler::Dna;
use darwinjit_runtime::GenomeId;
use rayon::prelude::*;

use super::{BotView, Census, Stepper, World};
use crate::history::Life;
use crate::history::behaviour::{Activity, Behaviour, Flow};
use crate::history::lineage::{Ancestors, Clade, Phylogeny};
use crate::scenario::Rates;
use crate::scenario::legacy::mrate;
use crate::state::{BotId, Deed, Handle, LineageId, SpeciesId, Taxon};

/// A band of the Muller plot at one time.
#[derive(Clone, Debug)]
pub struct Band {
    /// The node that began it.
    pub lineage: u64,
    /// The band in which that arose.
    pub parent: Option<u64>,
    /// The species of its oldest living genome.
    pub species: String,
    /// Without the bands that arose in it.
    pub population: u64,
}

/// The statistics and the lineages of a world at one time.
#[derive(Debug)]
pub struct Sample {
    /// With births and deaths since the sample before.
    pub census: Census,
    /// By lineage.
    pub bands: Vec<Band>,
    /// The ancestors that the world keeps no longer.
    pub retired: Ancestors,
    /// What each species of the census has done since the sample before.
    pub behaviour: Vec<Behaviour>,
    /// Who has fed on whom since then.
    pub food_web: Vec<Feeding>,
}

/// What one species has taken from another.
#[derive(Clone, Debug)]
pub struct Feeding {
    /// The name of the species that fed.
    pub species: String,
    /// That of its source. It is `None` for corpses, and for a species that has long died out.
    pub source: Option<String>,
    /// The energy that came by shots, and through ties.
    pub energies: [f64; 2],
    /// The members of the source that it has killed.
    pub kills: u64,
}

/// A genome with its living carriers in one species.
#[derive(Clone, Debug)]
pub struct Leader {
    /// The tokens.
    pub dna: Dna,
    /// The name of the species.
    pub species: String,
    /// How many there are.
    pub carriers: u64,
    /// The node of the oldest of them.
    pub lineage: Option<u64>,
    /// Its generation.
    pub generation: u32,
    /// Its mutations.
    pub mutations: u32,
    /// Whether they are plants.
    pub is_plant: bool,
    /// The most children that one of them has had.
    pub children: u64,
    /// The most kills that one of them has made.
    pub kills: u64,
    rates: Arc<Rates>,
}

/// What makes one genome rank above another. Of equals, the more numerous comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RankBy {
    /// The living bots that carry it.
    #[default]
    Carriers,
    /// The most children that one of them has had.
    Children,
    /// The most kills that one of them has made.
    Kills,
}

impl RankBy {
    fn key(self, carriers: u64, children: u64, kills: u64) -> [u64; 2] {
        match self {
            Self::Carriers => [carriers, carriers],
            Self::Children => [children, carriers],
            Self::Kills => [kills, carriers],
        }
    }
}

/// The living bots of one species that have the same DNA.
struct Carriers {
    oldest: (BotId, Handle),
    count: u64,
    children: u64,
    kills: u64,
}

impl Leader {
    /// The figure that it is ranked by, and the one that settles a tie.
    pub fn score(&self, rank_by: RankBy) -> [u64; 2] {
        rank_by.key(self.carriers, self.children, self.kills)
    }

    /// The mutation rates of the oldest carrier, as the text of a `.mrate` file.
    pub fn rates_file(&self) -> String {
        mrate::write(&self.rates)
    }
}

/// The lineages of the sperm that bots hold, and of the sperm and the viruses in flight.
pub(super) fn donors(stepper: &Stepper) -> impl Iterator<Item = LineageId> {
    let held = stepper.par_bots().filter_map(|(_, bot)| Some(bot.fertility.sperm.as_ref()?.donor));
    held.collect::<Vec<_>>().into_iter().chain(stepper.shots().filter_map(|shot| shot.kind.donor()))
}

#[doc(hidden)]
impl World {
    /// Keeps a phylogeny from now on, unless it keeps one already.
    pub fn keep_lineages(&mut self) {
        if self.history.phylogeny.is_none() {
            self.restart_lineages();
        }
    }

    /// Keeps no phylogeny any more, which saves its time and its memory.
    pub fn forget_lineages(&mut self) {
        self.history.phylogeny = None;
    }

    /// Keeps the dead branches of its phylogeny too, until that is restarted.
    pub fn keep_extinct_lineages(&mut self) {
        self.history.phylogeny.iter_mut().for_each(|tree| tree.keeps_extinct = true);
    }

    /// Makes roots of the living, for when their ancestry is lost. No id is used again.
    pub fn restart_lineages(&mut self) {
        self.note_change();
        let Self { setup, environment, stepper, history, .. } = self;
        let first = LineageId(u64::from(setup.scenario.island) + 1);
        let ids = (history.phylogeny.as_ref().map_or(first, |tree| tree.next_id), setup.scenario.islands());
        let mut living = stepper.index();
        living.retain(|&(_, handle)| stepper.parts(handle).identity.is_alive());
        let bots = living.iter().map(|&(_, handle)| stepper.parts(handle));
        let carriers = bots.map(|bot| (bot.identity.species, &bot.genotype.genome));
        let (tree, lineages) = Phylogeny::of(
            carriers,
            &setup.genomes[..setup.scenario.first_species],
            &environment.species,
            ids,
            environment.cycles,
        );
        for ((_, handle), lineage) in living.into_iter().zip(lineages) {
            let (own, donor) = stepper.lineages_mut(handle);
            *own = lineage;
            donor.into_iter().for_each(|donor| *donor = LineageId::NONE);
        }
        history.phylogeny = Some(tree);
    }

    /// Returns the comings and goings since the last call. The first call begins the log.
    pub fn take_lives(&mut self) -> Vec<Life> {
        self.history.log.replace(Vec::new()).unwrap_or_default()
    }

    /// Ends that log.
    pub fn stop_logging_lives(&mut self) {
        self.history.log = None;
    }

    /// Takes a sample. What later ones show depends on when the earlier were taken; the world itself does not.
    pub fn sample(&mut self) -> Sample {
        self.twin = None;
        let (behaviour, food_web) = self.sample_behaviour();
        let census = self.sample_census();
        let Some(phylogeny) = &mut self.history.phylogeny else {
            return Sample { census, bands: Vec::new(), retired: Ancestors::default(), behaviour, food_web };
        };
        phylogeny.prune(donors(&self.stepper));
        let band = |(clade, (taxon, population)): (Clade, (Taxon, u64))| Band {
            lineage: clade.id.0,
            parent: clade.parent.some().map(|id| id.0),
            species: self.environment.species.name(taxon),
            population,
        };
        Sample {
            census,
            bands: phylogeny.draw_clades().into_iter().map(band).collect(),
            retired: phylogeny.retire(),
            behaviour,
            food_web,
        }
    }

    /// What each species of the census has done since the last call or sample, and who has fed on whom.
    pub fn sample_behaviour(&mut self) -> (Vec<Behaviour>, Vec<Feeding>) {
        let living = self.stepper.bots().filter(|(_, bot)| bot.identity.is_alive());
        for (handle, species) in Vec::from_iter(living.map(|(handle, bot)| (handle, bot.identity.species))) {
            self.history.activity.add(species, &self.stepper.behaviour_mut(handle).take_recent());
        }
        let Activity { species, food_web } = std::mem::take(&mut self.history.activity);
        let behaviour = self
            .counted_species()
            .into_keys()
            .map(|id| species.get(&id).copied().unwrap_or_default().behaviour());
        let name = |id| self.history.accounts.name(id, &self.environment.species);
        let feeding = |([eater, source], flow): ([SpeciesId; 2], Flow)| {
            Some(Feeding {
                species: name(eater)?,
                source: name(source),
                energies: flow.energies(),
                kills: flow.kills,
            })
        };
        (behaviour.collect(), food_web.into_iter().filter_map(feeding).collect())
    }

    /// The nodes that it keeps. Some of them may be dead branches that have not been pruned yet.
    pub fn ancestors(&self) -> Ancestors {
        self.history.phylogeny.as_ref().map(Phylogeny::ancestors).unwrap_or_default()
    }

    /// Every genome of every species, the best first. Of equals, that of the oldest bot leads.
    pub fn leaders(&self, rank_by: RankBy) -> impl Iterator<Item = Leader> {
        let mut groups = HashMap::<(SpeciesId, GenomeId), Carriers>::new();
        for (handle, bot) in self.stepper.bots().filter(|(_, bot)| bot.identity.is_alive()) {
            let (key, this) = ((bot.identity.species, bot.genotype.genome.id()), (bot.identity.id, handle));
            let group =
                groups.entry(key).or_insert(Carriers { oldest: this, count: 0, children: 0, kills: 0 });
            let counts = bot.behaviour.whole().counts;
            (group.oldest, group.count) = (this.min(group.oldest), group.count + 1);
            group.children = group.children.max(counts[Deed::Child as usize].into());
            group.kills = group.kills.max(counts[Deed::Kill as usize].into());
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_unstable_by_key(|it| (Reverse(rank_by.key(it.count, it.children, it.kills)), it.oldest));
        groups.into_iter().map(|Carriers { oldest: (_, handle), count: carriers, children, kills }| {
            let oldest = self.stepper.parts(handle);
            Leader {
                dna: oldest.genotype.dna().into_owned(),
                species: self.environment.species.entry(oldest.identity.species).name.clone(),
                carriers,
                lineage: oldest.history.lineage.some().map(|id| id.0),
                generation: oldest.heredity.generation,
                mutations: oldest.heredity.mutations,
                is_plant: oldest.identity.is_plant(),
                children,
                kills,
                rates: oldest.heredity.rates.clone(),
            }
        })
    }
}

#[doc(hidden)]
impl BotView<'_> {
    /// Its node of the phylogeny, if the world keeps one and the bot lives.
    pub fn lineage(self) -> Option<u64> {
        self.parts().history.lineage.some().filter(|_| !self.is_corpse()).map(|id| id.0)
    }

    /// That node and its first parents, up to so many.
    pub fn ancestry(self, most: usize) -> Ancestors {
        let phylogeny = self.world.history.phylogeny.as_ref();
        phylogeny.map(|tree| tree.line(self.parts().history.lineage, most)).unwrap_or_default()
    }

    /// The band of the Muller plot that it counts under, likewise.
    pub fn clade(self) -> Option<u64> {
        let phylogeny = self.world.history.phylogeny.as_ref().filter(|_| !self.is_corpse())?;
        phylogeny.clade_of(self.parts().history.lineage).map(|clade| clade.id.0)
    }
}
