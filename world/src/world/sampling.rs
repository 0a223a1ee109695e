//! What a recorded run takes from a world: samples as it goes, and the leading genomes at its end.

use std::cmp::Reverse;
use std::collections::HashMap;

use darwinjit_compiler::Dna;
use darwinjit_runtime::GenomeId;
use rayon::prelude::*;

use super::{BotView, Census, Stepper, World};
use crate::history::Life;
use crate::history::lineage::{Ancestors, Clade, Phylogeny};
use crate::state::{BotId, Handle, LineageId, Taxon};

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
        let (tree, lineages) =
            Phylogeny::of(carriers, &setup.genomes, &environment.species, ids, environment.cycles);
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

    /// Takes a sample. What later ones show depends on when the earlier were taken; the world itself does not.
    pub fn sample(&mut self) -> Sample {
        let census = self.sample_census();
        let Some(phylogeny) = &mut self.history.phylogeny else {
            return Sample { census, bands: Vec::new(), retired: Ancestors::default() };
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
        }
    }

    /// The nodes that it keeps. Some of them may be dead branches that have not been pruned yet.
    pub fn ancestors(&self) -> Ancestors {
        self.history.phylogeny.as_ref().map(Phylogeny::ancestors).unwrap_or_default()
    }

    /// Every genome of every species, the most numerous first. Of equals, that of the oldest bot leads.
    pub fn leaders(&self) -> impl Iterator<Item = Leader> {
        let mut groups: HashMap<(_, GenomeId), ((BotId, Handle), u64)> = HashMap::new();
        for (handle, bot) in self.stepper.bots().filter(|(_, bot)| bot.identity.is_alive()) {
            let (key, this) = ((bot.identity.species, bot.genotype.genome.id()), (bot.identity.id, handle));
            let (oldest, count) = groups.entry(key).or_insert((this, 0));
            (*oldest, *count) = (this.min(*oldest), *count + 1);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_unstable_by_key(|&(oldest, count)| (Reverse(count), oldest));
        groups.into_iter().map(|((_, handle), carriers)| {
            let oldest = self.stepper.parts(handle);
            Leader {
                dna: oldest.genotype.dna().into_owned(),
                species: self.environment.species.entry(oldest.identity.species).name.clone(),
                carriers,
                lineage: oldest.history.lineage.some().map(|id| id.0),
                generation: oldest.heredity.generation,
                mutations: oldest.heredity.mutations,
                is_plant: oldest.identity.is_plant(),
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

    /// The band of the Muller plot that it counts under, likewise.
    pub fn clade(self) -> Option<u64> {
        let phylogeny = self.world.history.phylogeny.as_ref().filter(|_| !self.is_corpse())?;
        phylogeny.clade_of(self.parts().history.lineage).map(|clade| clade.id.0)
    }
}
