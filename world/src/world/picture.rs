//! What a picture of the world needs. Nothing here changes what the world does, and nothing comes in a fixed order.

use std::sync::atomic::Ordering::Relaxed;

use darwinjit_compiler::{Class, Dna};
use darwinjit_runtime::Memory;
use darwinjit_runtime::unstable::run_in_steps;
use rayon::prelude::*;

use super::stepper::Chunk;
use super::{BotView, World};
use crate::cells::Cells;
use crate::history::Life;
use crate::math::{Rect, UNITS_PER_RADIAN};
use crate::rules::senses::cone::{Cone, cones};
use crate::rules::senses::sight::{Disc, EYES, Viewer};
use crate::scenario::{Bots, Edit, Species, dna_text};
use crate::state::{BotRef, TieKind};

/// A world between two cycles.
#[derive(Clone, Copy)]
pub struct Picture<'a>(pub &'a World);

/// Some bots that mostly lie near each other, and their shots.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    world: &'a World,
    chunk: Chunk,
}

/// A shot in flight.
pub struct ShotMark {
    /// In the field.
    pub position: [f64; 2],
    /// In field units a cycle.
    pub velocity: [f64; 2],
    /// What its victim would taste: −1 to −8, or the address that it writes to.
    pub flavour: i16,
}

impl<'a> Picture<'a> {
    /// The width and the height.
    pub fn field(self) -> [f64; 2] {
        self.0.field_size()
    }

    /// Whether the sun is up.
    pub fn is_day(self) -> bool {
        self.0.environment.climate.day
    }

    /// The left, top, right and bottom of each.
    pub fn obstacles(self) -> impl Iterator<Item = [f64; 4]> {
        let sides = |Rect { min, max }| [min.x, min.y, max.x, max.y];
        self.0.environment.scenery.obstacles.iter().map(move |obstacle| sides(obstacle.rect))
    }

    /// The centre and the radius of each one's mouth.
    pub fn teleporters(self) -> impl Iterator<Item = [f64; 3]> {
        self.0.environment.scenery.teleporters.iter().map(|it| [it.mouth.x, it.mouth.y, it.mouth_radius()])
    }

    /// The left, top, right and bottom of each, and then its factor on light.
    pub fn zones(self) -> impl Iterator<Item = [f64; 5]> {
        self.0
            .environment
            .scenery
            .zones
            .iter()
            .map(|it| [it.rect.min.x, it.rect.min.y, it.rect.max.x, it.rect.max.y, it.light])
    }

    /// The name of each of the scenario's species, with its members at the last cycle's census.
    pub fn head_counts(self) -> impl Iterator<Item = (&'a str, u64)> {
        let (table, species) = (&self.0.environment.species, self.0.scenario().species.iter().enumerate());
        species.filter_map(|(index, species)| Some((&*species.name, table.members(table.id_of(index)?))))
    }

    /// Has the world note how this bot leaves it, in place of the last that was asked for. Tells that, once it has.
    pub fn fate(self, id: u64) -> Option<&'a Life> {
        self.0.history.followed.store(id, Relaxed);
        self.0.history.fate.as_ref().filter(|life| life.bot == id)
    }

    /// The scenario's species that a living bot descends from.
    fn origin(self, bot: BotView) -> Option<&'a Species> {
        let entry = &self.0.environment.species.entries()[self.species_of(bot)?];
        Some(&self.0.scenario().species[entry.taxon.origin as usize])
    }

    /// The DNA that a bot's species was founded with, unless that was made of living bots.
    pub fn founder(self, bot: BotView) -> Option<&'a Dna> {
        self.origin(bot).filter(|species| species.has_founders).map(|species| &species.dna)
    }

    /// What the author of a bot's species calls a cell.
    pub fn cell_name(self, bot: BotView, address: u16) -> Option<&'a str> {
        self.origin(bot)?.cell_names.get(&(address as i16)).map(String::as_str)
    }

    /// Some DNA as text, with those names.
    pub fn dna_text(self, bot: BotView, dna: &Dna) -> String {
        dna_text::write_named(
            dna,
            &self.origin(bot).map(|species| species.cell_names.clone()).unwrap_or_default(),
        )
    }

    /// How far a bot turns by itself in a cycle, in 1256ths of a turn.
    pub fn spin(self, bot: BotView) -> f64 {
        bot.parts().heading.spin * UNITS_PER_RADIAN
    }

    /// The edits that put a new bot beside a living one, with its DNA, energy and body. It is of the same species if that has
    /// single founders, and else of a new one.
    pub fn clone_edits(self, bot: BotView) -> Option<[Edit; 2]> {
        let (species, [x, y], id) = (self.origin(bot)?, bot.position(), self.0.environment.last_id.0 + 1);
        let addition = match species.has_founders && species.organism.is_empty() {
            true => Edit::add(&species.name, 1),
            false => Edit::add_species(&format!("clone {id}"), bot.dna(), 1),
        };
        let change = Edit::change(Bots::ids([id])).dna(bot.dna()).energy(bot.energy().clamp(0.0, 32000.0));
        Some([addition.at(x + 2.5 * bot.radius(), y), change.body(bot.body().clamp(0.0, 32000.0))])
    }

    /// The name and the colour of each species.
    pub fn species(self) -> impl Iterator<Item = (&'a str, [u8; 3])> {
        self.0.environment.species.entries().iter().map(|entry| (entry.name.as_str(), entry.taxon.color))
    }

    /// Where in [`species`](Self::species) that of a living bot stands.
    #[inline]
    pub fn species_of(self, bot: BotView) -> Option<usize> {
        let identity = bot.parts().identity;
        identity.is_alive().then(|| self.0.environment.species.index(identity.species))
    }

    /// Between them, the patches hold every bot, corpse and shot once.
    pub fn patches(self) -> impl IndexedParallelIterator<Item = Patch<'a>> {
        self.0.stepper.chunks().into_par_iter().map(move |chunk| Patch { world: self.0, chunk })
    }

    /// Whether a bot belongs to an even sample that holds this share of all bots. Its id decides, so the sample stays
    /// the same from one cycle to the next.
    #[inline]
    pub fn samples(bot: BotView, share: f64) -> bool {
        bot.id().wrapping_mul(0x9e37_79b9_7f4a_7c15) <= (share * u64::MAX as f64) as u64
    }

    /// The bot with this id. It takes a pass over all bots, which is quicker than [`World::bot`] for a single one.
    pub fn find(self, id: u64) -> Option<BotView<'a>> {
        self.patches().find_map_any(|patch| patch.bots().find(|bot| bot.id() == id))
    }

    /// A bot's partners, each with whether the tie has hardened.
    pub fn partners(self, bot: BotView<'a>) -> impl Iterator<Item = (BotView<'a>, bool)> {
        let partners =
            self.0.stepper.partners(bot.handle).map(move |handle| BotView { world: self.0, handle });
        partners.zip(bot.parts().ties.ends.iter().map(|tie| tie.kind == TieKind::Hard))
    }

    /// The nine eyes of a bot with this [memory](BotView::memory).
    pub fn eyes(self, bot: BotView, memory: &Memory) -> [Cone; 9] {
        let BotRef { identity, motion, heading, .. } = bot.parts();
        let disc = Disc { id: identity.id, position: motion.position, radius: motion.radius };
        cones(
            &Viewer::new(disc, heading.forward, memory, self.is_day(), self.0.settings()),
            memory.get_all(&EYES),
        )
    }

    /// For each token of a bot with this [memory](BotView::memory), whether it fires in the next cycle: a marker by
    /// opening a body that runs, and a store by being let through. DNA runs first in a cycle, so this is exact.
    pub fn firing(self, bot: BotView, memory: &Memory) -> Vec<bool> {
        let mut fired = vec![false; bot.dna().tokens().len()];
        if !bot.parts().identity.is_active() {
            return fired;
        }
        let surroundings = self.0.surroundings(bot.handle);
        run_in_steps(bot.dna(), &mut memory.clone(), &surroundings, |step| {
            fired[step.index] = match bot.dna().tokens()[step.index].class() {
                Class::Marker => step.mode == "body",
                class => class == Class::Store && step.ran,
            };
        });
        fired
    }
}

impl<'a> Patch<'a> {
    /// Corpses too.
    #[inline]
    pub fn bots(self) -> impl Iterator<Item = BotView<'a>> {
        self.world.stepper.handles_in(&self.chunk).map(move |handle| BotView { world: self.world, handle })
    }

    /// They can have flown far from the patch.
    #[inline]
    pub fn shots(self) -> impl ExactSizeIterator<Item = ShotMark> {
        self.world.stepper.shots_in(&self.chunk).map(|shot| ShotMark {
            position: [shot.position.x, shot.position.y],
            velocity: [shot.velocity.x, shot.velocity.y],
            flavour: shot.kind.flavour(),
        })
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::Cell;

    use super::*;
    use crate::{Options, Scenario};

    fn world(dna: &str, count: usize) -> World {
        let scenario = format!("[[species]]\nname = 'a'\ndna = '{dna}'\ncount = {count}\n");
        World::new(Scenario::parse(&scenario).unwrap(), Options::default()).unwrap()
    }

    #[test]
    fn what_is_said_to_fire_does_fire() {
        let mut world = world("cond 1 rnd 1 = start 50 inc stop start *.eye5 0 > 51 inc stop", 200);
        let counts = |bot: BotView| [50, 51].map(|cell| bot.memory().get(Cell::wrapping(cell)));
        for _ in 0..5 {
            let foresee = |bot| {
                let (firing, [gene, store]) = (Picture(&world).firing(bot, &bot.memory()), counts(bot));
                [gene + i16::from(firing[5]), store + i16::from(firing[14])]
            };
            let foreseen: Vec<_> = world.bots().map(foresee).collect();
            world.step().unwrap();
            assert_eq!(world.bots().map(counts).collect::<Vec<_>>(), foreseen);
        }
    }

    #[test]
    fn patches_hold_every_bot_shot_and_tie() {
        let mut world = world("start -1 .shoot store 50 .repro store stop", 600);
        (0..4).for_each(|_| world.step().unwrap());
        let picture = Picture(&world);
        let ties = |bot| picture.partners(bot).map(|(partner, _)| partner.id()).collect::<Vec<_>>();
        let mut found: Vec<_> =
            picture.patches().flat_map_iter(Patch::bots).map(|bot| (bot.id(), ties(bot))).collect();
        found.sort();
        assert_eq!(found, world.bots().map(|bot| (bot.id(), bot.ties().collect())).collect::<Vec<_>>());
        assert!(found.iter().any(|(_, ties)| !ties.is_empty()) && world.shots() > 0);
        assert_eq!(picture.patches().map(|patch| patch.shots().len()).sum::<usize>(), world.shots());
    }
}
