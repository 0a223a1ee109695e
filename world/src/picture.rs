//! What a picture of the world needs. Nothing here writes to the world, and nothing comes in a fixed order.

use darwinjit_compiler::Class;
use darwinjit_runtime::unstable::run_in_steps;
use darwinjit_runtime::{Memory, Surroundings, draws};
use rayon::prelude::*;

use crate::bot::{Bot, lines};
use crate::math::Rect;
use crate::senses::{self, Cone};
use crate::shots::Shot;
use crate::ties::TieKind;
use crate::{BotView, World};

/// A world between two cycles.
#[derive(Clone, Copy)]
pub struct Picture<'a>(pub &'a World);

/// Some bots that mostly lie near each other, and their shots.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    world: &'a World,
    bots: &'a [Bot],
    shots: &'a [Shot],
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
        let size = self.0.setup.scenario.settings.field.size();
        [size.x, size.y]
    }

    /// Whether the sun is up.
    pub fn is_day(self) -> bool {
        self.0.state.climate.day
    }

    /// The left, top, right and bottom of each.
    pub fn obstacles(self) -> impl Iterator<Item = [f64; 4]> {
        let sides = |Rect { min, max }| [min.x, min.y, max.x, max.y];
        self.0.state.scenery.obstacles.iter().map(move |obstacle| sides(obstacle.rect))
    }

    /// The centre and the radius of each one's mouth.
    pub fn teleporters(self) -> impl Iterator<Item = [f64; 3]> {
        self.0.state.scenery.teleporters.iter().map(|it| [it.mouth.x, it.mouth.y, it.mouth_radius()])
    }

    /// The name and the colour of each species.
    pub fn species(self) -> impl Iterator<Item = (&'a str, [u8; 3])> {
        self.0.state.register.entries().iter().map(|entry| (entry.name.as_str(), entry.taxon.color))
    }

    /// Where in [`species`](Self::species) that of a living bot stands.
    #[inline]
    pub fn species_of(self, bot: BotView) -> Option<usize> {
        bot.bot.is_alive().then(|| self.0.state.register.index(bot.bot.species))
    }

    /// Between them, the patches hold every bot, corpse and shot once.
    pub fn patches(self) -> impl IndexedParallelIterator<Item = Patch<'a>> {
        let (world, shots) = (self.0, self.0.state.shots.all());
        world.state.population.bots.all().par_iter().enumerate().map(move |(shard, bots)| Patch {
            world,
            bots,
            shots: shots.get(shard).map_or(&[], |shots| shots),
        })
    }

    /// Whether a bot is in an even sample of a share of all. Its id decides, so it is from one cycle to the next.
    #[inline]
    pub fn samples(bot: BotView, share: f64) -> bool {
        bot.id().wrapping_mul(0x9e37_79b9_7f4a_7c15) <= (share * u64::MAX as f64) as u64
    }

    /// Takes a pass over all bots.
    pub fn find(self, id: u64) -> Option<BotView<'a>> {
        self.patches().find_map_any(|patch| patch.bots().find(|bot| bot.id() == id))
    }

    /// A bot's partners, each with whether the tie has hardened.
    pub fn partners(self, bot: BotView<'a>) -> impl Iterator<Item = (BotView<'a>, bool)> {
        let (world, bots) = (self.0, &self.0.state.population.bots);
        bot.bot
            .ties
            .iter()
            .map(move |tie| (BotView { world, bot: &bots[tie.partner] }, tie.kind == TieKind::Hard))
    }

    /// The nine eyes of a bot with this [memory](BotView::memory).
    pub fn eyes(self, bot: BotView, memory: &Memory) -> [Cone; 9] {
        senses::cones(bot.bot, memory, self.is_day(), &self.0.setup.scenario.settings)
    }

    /// For each token of a bot with this [memory](BotView::memory), whether it fires in the next cycle: a marker by
    /// opening a body that runs, and a store by being let through. DNA runs first in a cycle, so this is exact.
    pub fn firing(self, bot: BotView, memory: &Memory) -> Vec<bool> {
        let mut fired = vec![false; bot.dna().tokens().len()];
        if !bot.bot.is_active() {
            return fired;
        }
        let (settings, [x, y]) = (&self.0.setup.scenario.settings, bot.position());
        let surroundings = Surroundings::new(draws(settings.seed, self.0.cycle() + 1, bot.id()))
            .field(settings.field.width, settings.field.height)
            .position(x as f32, y as f32);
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
        let bots = self.bots.iter().inspect(|bot| lines::fetch_after::<{ lines::PLACE }>(bot));
        bots.filter(|bot| bot.exists()).map(move |bot| BotView { world: self.world, bot })
    }

    /// They can have flown far from the patch.
    #[inline]
    pub fn shots(self) -> impl ExactSizeIterator<Item = ShotMark> {
        self.shots.iter().map(|shot| ShotMark {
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
