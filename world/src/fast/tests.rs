//! The spatial searches against brute force, on eyes, collisions and shot hits.

use std::f64::consts::PI;

use darwinjit_compiler::Cell;
use darwinjit_runtime::{Engine, Runtime};

use super::bot::Bot;
use super::broad_phase::BroadPhase;
use super::parallel::{Rounds, Sharded, for_each};
use super::phases::{Meeting, find_contacts};
use super::sight::{LookBatch, Method, PendingLook, SenseReader, SensesUsed, SpiedCells};
use super::space::{BATCH, GridSearch, Paths, Queries, VectorWidth, Vectors};
use super::{Fast, Stopwatch};
use crate::cells::Cells;
use crate::math::Vec2;
use crate::rules::Setup;
use crate::rules::founding::{self, FirstBots};
use crate::rules::physics::collision::overlap;
use crate::rules::random::{Chance, Dice, Purpose};
use crate::rules::senses::sight::{Disc, READINGS, Viewer};
use crate::scenario::Scenario;
use crate::state::{BotId, Environment};

/// The fast stepper by itself, with what it needs to run.
struct World {
    setup: Setup,
    environment: Environment,
    fast: Fast,
}

impl World {
    fn new(scenario: &str, width: VectorWidth, verify_one_in: u64) -> Self {
        let setup = Setup::new(Scenario::parse(scenario).unwrap(), Runtime::new(Engine::Threaded).unwrap());
        let field = setup.scenario.settings.field.size();
        let fast = Fast::new(&FirstBots::new(&setup), Vec::new(), field, width, verify_one_in);
        Self { environment: founding::environment(&setup.scenario), fast, setup }
    }

    fn step(&mut self) {
        self.fast.step(&mut self.environment, &self.setup, &mut Stopwatch::new(false));
    }

    /// In order of their ids.
    fn bots(&self) -> Vec<&Bot> {
        let mut bots: Vec<&Bot> = self.fast.population.bots.items().filter(|bot| bot.exists).collect();
        bots.sort_unstable_by_key(|bot| bot.identity.id);
        bots
    }

    fn logical_bots(&self) -> Vec<crate::state::Bot> {
        self.bots()
            .iter()
            .map(|bot| self.fast.logical_bot(bot.slot.into(), &self.setup.scenario.settings))
            .collect()
    }
}

/// Bots that spin, shoot and twist their eyes, in a field of any size with a crowd in one corner.
fn busy_world(dice: &mut Dice, width: VectorWidth) -> World {
    let (side, height) = (dice.pick(&[1000, 6000, 30_000, 2_304_000]), dice.pick(&[1000, 9000, 2_304_000]));
    let corner = dice.pick(&[0.0, 0.9, 0.998]);
    let eyes = dice.pick(&[
        "",
        "60 rnd 35 sub 8 rnd 531 add store",
        "1300 rnd 8 rnd 531 add store 1300 rnd 8 rnd 521 add store",
    ]);
    let dna = format!(
        "cond start 300 rnd .aimdx store 99 rnd .up store -1 .shoot store 8 rnd .focuseye store {eyes} stop"
    );
    let mut text = format!(
        "seed = {}\nfield = {{ width = {side}, height = {height}, wrap_x = {} }}\nphysics.max_velocity = {}\nshots.proportion = 0\n\
         [[species]]\nname = 'crowd'\ndna = '{dna}'\ncount = 150\nregion = [{corner}, {corner}, 1, 1]\n\
         [[species]]\nname = 'weed'\ndna = '{dna}'\ncount = 60\nplant = true\n",
        dice.between(0, 1000),
        dice.coin(),
        dice.pick(&[40, 1000]),
    );
    for _ in 0..30 {
        let (x, y) = (side - dice.between(-3000, 4000), height - dice.between(-3000, 4000));
        text += &format!(
            "[[bot]]\nspecies = 'crowd'\nx = {x}\ny = {y}\nbody = {}\n",
            dice.pick(&[2, 50, 5000, 32000])
        );
    }
    World::new(&text, width, 0)
}

/// The grids in which the next cycle would search for the bots. Every third bot is displaced if `displaces` is true.
fn broad_phase(world: &mut World, width: VectorWidth, displaces: bool) -> BroadPhase {
    let (bots, field) = (&mut world.fast.population.bots, world.setup.scenario.settings.field.size());
    let (mut grids, shards, slots) = (BroadPhase::new(Vectors::up_to(width)), bots.count(), bots.total());
    let lists = (bots.all_mut(), grids.rebuilt.open(field, slots, shards), grids.displaced.shards(shards));
    for_each(lists, |_, (bots, mut writer, displaced)| {
        for bot in bots.iter_mut().filter(|bot| bot.exists) {
            bot.enter_grid(&mut writer, bot.motion.displacement);
            if displaces && bot.identity.id.0 % 3 == 0 {
                bot.motion.position += Vec2::new(300.0, -70.0);
            }
            displaced.extend(bot.becomes_displaced().then_some(bot.slot));
        }
    });
    grids.rebuilt.sort();
    grids.gather_displaced(bots, field);
    grids
}

/// Calls `check` on many worlds and cycles. It returns how many things it has found, which must not be few.
fn everywhere(displaces: bool, check: impl Fn(&World, &[&Bot], &BroadPhase) -> usize) {
    let mut found = 0;
    for (seed, width) in (0..40).zip(VectorWidth::available().into_iter().cycle()) {
        let mut world = busy_world(&mut Chance::new(seed, 0).dice(BotId::NONE, Purpose::Founding), width);
        for cycles in [1, 1, 6] {
            (0..cycles).for_each(|_| world.step());
            let grids = broad_phase(&mut world, width, displaces);
            found += check(&world, &world.bots(), &grids);
            world.fast.population.slots_have_changed = true;
        }
    }
    assert!(found > 5000, "{found}");
}

/// Holds a bot's look to brute force, both as a whole and one eye at a time. Returns whether its focus eye sees.
fn compare_looks(world: &World, bot: &Bot) -> bool {
    let (snapshot, settings, id) = (&world.fast.snapshot, &world.setup.scenario.settings, bot.identity.id);
    let disc = |bot: &Bot| Disc {
        id: bot.identity.id,
        position: bot.motion.position,
        radius: snapshot.bots[bot.slot].radius,
    };
    let reader = |method| SenseReader::with_method(snapshot, settings, method);
    let expected = reader(Method::Exact).whole_memory(bot);
    if bot.is_active() && bot.life.age > 0 {
        let in_snapshot = |other: &&Bot| other.life.age > 0 && snapshot.bots[other.slot].id != BotId::NONE;
        let others =
            world.fast.population.bots.items().filter(in_snapshot).filter(|other| other.slot != bot.slot);
        let viewer = Viewer::new(disc(bot), bot.heading.forward, &bot.memory, snapshot.is_day, settings);
        let sight = viewer.look(others.map(|other| ((), disc(other))), &*snapshot.obstacles, settings);
        assert_eq!(sight.readings, expected.get_group(&READINGS), "{id:?}");
    }
    assert_eq!(reader(Method::Vectorised).whole_memory(bot), expected, "{id:?}");
    for cell in READINGS.cells.into_iter().chain([Cell::REFNRG, Cell::REFXPOS]) {
        assert_eq!(reader(Method::Vectorised).peek(bot, cell), expected.get(cell), "{cell:?}, {id:?}");
    }
    expected.get(Cell::EYEF) > 0
}

#[test]
fn eyes_see_what_brute_force_sees() {
    everywhere(false, |world, bots, _| bots.iter().filter(|bot| compare_looks(world, bot)).count());
}

#[test]
fn every_overlap_is_found_once() {
    everywhere(true, |world, bots, grids| {
        let mut contacts = Sharded::default();
        find_contacts(&world.fast.population.bots, grids, &world.fast.snapshot, bots.len(), &mut contacts)
            .unwrap();
        let mut found: Vec<_> = contacts.items().map(|link| link.order).collect();
        found.sort_unstable();
        let pairs =
            bots.iter().enumerate().flat_map(|(place, a)| bots[place + 1..].iter().map(move |b| (a, b)));
        let overlapping = pairs.filter(|(a, b)| overlap(&a.motion, &b.motion));
        assert_eq!(found, overlapping.map(|(a, b)| (a.identity.id.0, b.identity.id.0)).collect::<Vec<_>>());
        found.len()
    });
}

#[test]
fn a_bot_is_ordinary_whenever_it_has_nothing_rare() {
    let text = "field = { width = 90000, height = 90000 }\n\
        [[species]]\nname = 'mother'\ncount = 1\ndna = 'cond *.robage 5 = start 50 .repro store stop'\n\
        [[species]]\nname = 'snail'\ncount = 1\ndna = 'cond *.robage 999 = start 9 .mkslime store stop'\n";
    let mut world = World::new(text, VectorWidth::Bits512, 0);
    let mut after = |cycles| {
        (0..cycles).for_each(|_| world.step());
        [0, 1].map(|place| world.bots()[place].senses.is_ordinary)
    };
    // The mother has a birth tie for a hundred cycles.
    assert_eq!([after(3), after(20), after(100)], [[true, false], [false, false], [true, false]]);
}

/// One thread takes all contacts in one round.
#[test]
fn a_crowd_parts_alike_in_rounds() {
    let text = "field = { width = 5000, height = 5000 }\n\
        [[species]]\nname = 'spy'\ncount = 900\ndna = '''start 999 rnd .memloc store *.memval .out1 store \
        *.refvelup .up store *.hitdx 99 mult .aimdx store -1 .shoot store 20 rnd 20 div .tie store stop'''\n\
        [[species]]\nname = 'weed'\ncount = 300\nplant = true\ndna = 'start 1 rnd .fixpos store stop'\n";
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = World::new(text, VectorWidth::Bits512, 0);
            (0..8).for_each(|_| world.step());
            let (state, mut contacts) = (world.logical_bots(), Sharded::default());
            let grids = broad_phase(&mut world, VectorWidth::Bits128, false);
            let bots = &world.fast.population.bots;
            find_contacts(bots, &grids, &world.fast.snapshot, bots.total(), &mut contacts).unwrap();
            assert_eq!(Rounds::needed(&contacts, bots.total(), 1).is_some(), threads > 1);
            state
        })
    };
    assert!(run(1) == run(3));
}

#[test]
fn shots_hit_what_brute_force_hits() {
    everywhere(true, |world, bots, grids| {
        let hitting = world.fast.shots.items().filter(|owned| {
            let (mut paths, mut search, mut meeting) =
                (Queries::<Paths>::default(), GridSearch::default(), Meeting::NONE);
            paths.push(owned.shot.position, owned.shot.velocity, owned.owner);
            search.gather([&grids.rebuilt].into_iter().chain(grids.displaced_grid()), &mut paths);
            search
                .candidates()
                .for_each(|found| meeting.consider(&owned.shot, &world.fast.population.bots[found.slot]));
            let meetings = bots
                .iter()
                .filter_map(|bot| Some((bot.slot, owned.shot.meets(&bot.identity, &bot.motion, &bot.life)?)));
            let expected = meetings.min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(meeting.victim.some().map(|victim| (victim, meeting.time)), expected);
            expected.is_some()
        });
        hitting.count()
    });
}

/// The bots of a pile are more than a search has room for: first with a whole batch of looks, and then with a single one.
#[test]
fn a_pile_is_seen_by_the_rule() {
    for count in [700, 17_000] {
        let text = format!(
            "field = {{ width = 200000, height = 200000 }}\n\
             [[species]]\nname = 'a'\ndna = 'stop'\ncount = {count}\nregion = [0.5, 0.5, 0.5005, 0.5005]\n"
        );
        let World { fast, setup, .. } = &mut World::new(&text, VectorWidth::Bits512, 0);
        let (bots, snapshot, settings) =
            (&mut fast.population.bots, &mut fast.snapshot, &setup.scenario.settings);
        // A step would take long to part them, so the snapshot is taken here.
        let mut copies = snapshot.bots.open(bots);
        let writers = snapshot.grid.open(settings.field.size(), count, bots.count());
        for_each((bots.all_mut(), &mut copies[..], writers), |_, (bots, copies, mut writer)| {
            for (bot, copy) in bots.iter_mut().zip(copies.iter_mut()) {
                copy.copy(bot, &SpiedCells::default());
                bot.enter_grid(&mut writer, Vec2::ZERO);
                (bot.senses.look, bot.senses_used) = (PendingLook::whole(bot.slot), SensesUsed::ALL);
            }
        });
        drop(copies);
        snapshot.grid.sort();

        let (batch, reader) = (bots.all_mut()[0].run_mut(0, BATCH), |method| {
            SenseReader::with_method(snapshot, settings, method)
        });
        let expected: Vec<_> = batch.iter().map(|bot| reader(Method::Exact).whole_memory(bot)).collect();
        reader(Method::Vectorised).fill_for_dna(batch, &mut LookBatch::new());
        assert!(expected.iter().any(|memory| memory.get(Cell::EYE1) > 0));
        assert!(batch.iter().map(|bot| &bot.memory).eq(&expected));
    }
}

#[test]
fn only_a_spy_on_a_rare_cell_looks_early() {
    let species = |name: &str, count: u32, cell: &str| {
        format!(
            "[[species]]\nname = '{name}'\ncount = {count}\ndna = 'start {cell} .memloc store *.memval .out1 store'\n"
        )
    };
    let text =
        [species("common", 90, ".robage"), species("rare", 2, ".shell"), species("pending", 30, ".eye5")]
            .concat();
    let mut world =
        World::new(&format!("field = {{ width = 6000, height = 6000 }}\n{text}"), VectorWidth::Bits512, 0);
    (0..3).for_each(|_| world.step());
    assert_eq!(world.fast.passes.actions.early_lookers.total(), 32);
    let has_spied =
        |bot: &&crate::state::Bot| bot.identity.species.0 == 0 && bot.memory.get(Cell::MEMVAL) == 2;
    assert!(world.logical_bots().iter().filter(has_spied).count() > 10);
}

/// A bot that is given no senses stands for a fault in the genome's effects.
#[test]
fn verifying_finds_a_sense_that_was_wrongly_skipped() {
    let bot = |x| format!("[[bot]]\nspecies = 'a'\nx = {x}\ny = 1000\n");
    let species = "[[species]]\nname = 'a'\ndna = 'start *.eye5 50 store'\ncount = 0\n";
    let mut world = World::new(&format!("{species}{}{}", bot(1000), bot(1500)), VectorWidth::Bits512, 1);
    world.step();
    assert!(world.fast.take_disagreement().is_none());
    world.fast.population.bots.all_mut()[0].iter_mut().for_each(|bot| bot.senses_used = Default::default());

    world.step();
    let found = world.fast.take_disagreement().unwrap();
    assert_eq!((found.cycle(), found.bot(), found.memory().get(Cell::EYE5)), (2, 1, 26));
    assert!(found.to_string().ends_with("on bot 1: 50 is 0, not 26"), "{found}");
    assert!(found.shrunken().is_none());
}

/// Holds the fast search to the rule among bots that stand still at these places, with eyes of this width.
fn compare_at(width: i32, places: impl Iterator<Item = (f64, f64, i32)>) {
    let widen: String = (1..=9).map(|eye| format!("{width} .eye{eye}width store ")).collect();
    let mut text = format!(
        "physics.fixed_radius = true\nfield = {{ width = 32000, height = 32000 }}\n\
         [[species]]\nname = 'a'\ndna = 'start {widen}'\ncount = 0\n"
    );
    for (energy, (x, y, aim)) in (1000..).zip(places) {
        text += &format!("[[bot]]\nspecies = 'a'\nx = {x:?}\ny = {y:?}\naim = {aim}\nenergy = {energy}\n");
    }
    for vectors in VectorWidth::available() {
        let mut world = World::new(&text, vectors, 0);
        world.step();
        world.bots().into_iter().for_each(|bot| _ = compare_looks(&world, bot));
    }
}

#[test]
fn bots_on_one_spot_or_at_one_gap_are_seen_by_the_rule() {
    let lattice = |place: i32| {
        (f64::from(1000 + place % 7 * 200), f64::from(1000 + place / 7 % 7 * 200), place % 4 * 314)
    };
    // Apart from the lattice, whose equal gaps send every look to the rule anyway.
    let lone_pair = |place: i32| (f64::from(1000 + place / 2 * 3500), 1000.0, place / 2 * 157);
    for width in [0, 300, 700, 1000, 1221] {
        compare_at(width, (0..70).map(lattice));
        compare_at(width, (0..16).map(lone_pair));
    }
}

#[test]
fn a_bot_at_the_very_edge_of_an_eye_is_seen_by_the_rule() {
    for width in [-30, 0, 300, 700, 1040] {
        let half = PI / 36.0 + f64::from(width) / 400.0;
        // For the widest eye, that is where the bot just fills what is left of a whole turn.
        let distance = if width == 1040 { 60.0 / (PI - half).tan() } else { 200.0 };
        let pair = |step: i32| {
            let (viewer, nudge) = (
                Vec2::new(f64::from(step % 9), f64::from(step / 9)) * 3300.0 + Vec2::splat(1000.0),
                f64::from(step - 40),
            );
            let distance = distance + nudge * 1e-6;
            let other =
                viewer + Vec2::direction((half + (60.0 / distance).atan() + nudge * 1e-8).min(PI)) * distance;
            let other = if width == 1040 { viewer - Vec2::new(distance, 0.0) } else { other };
            [(viewer.x, viewer.y, 0), (other.x, other.y, 0)]
        };
        compare_at(width, (0..81).flat_map(pair));
    }
}
