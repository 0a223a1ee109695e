//! The spatial index against brute force, on eyes, collisions and shot hits.

use std::f64::consts::PI;

use darwinjit_compiler::Cell;

use crate::bot::{Bot, BotId};
use crate::cells::EYE_READINGS;
use crate::math::Vec2;
use crate::parallel::{Sharded, Spells, fan_out};
use crate::phases::Whereabouts;
use crate::random::{Chance, Dice, Purpose};
use crate::senses::{Method, Observer};
use crate::space::{Lanes, Paths, Probes, Sieve, VectorWidth};
use crate::{Options, Scenario, World, phases, physics, shots};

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
    World::new(Scenario::parse(&text).unwrap(), Options::default().vector_width(width)).unwrap()
}

/// Where the next cycle would look for the bots, with every third one a stray if `with_strays`.
fn whereabouts(world: &mut World, width: VectorWidth, with_strays: bool) -> Whereabouts {
    let (bots, field) = (&mut world.state.population.bots, world.setup.scenario.settings.field.size());
    let mut whereabouts = Whereabouts::new(Lanes::up_to(width));
    let (shards, slots) = (bots.count(), bots.total());
    let lists =
        (bots.all_mut(), whereabouts.fresh.open(field, slots, shards), whereabouts.strays.shards(shards));
    fan_out(lists, |_, (bots, mut intake, strays)| {
        for bot in bots.iter_mut().filter(|bot| bot.exists()) {
            bot.enter(&mut intake, shots::stride(bot.velocity, bot.drift));
            if with_strays && bot.id.0 % 3 == 0 {
                bot.position += Vec2::new(300.0, -70.0);
            }
            strays.extend(bot.goes_astray().then_some(bot.slot));
        }
    });
    whereabouts.fresh.sort();
    whereabouts.gather_strays(bots, field);
    whereabouts
}

/// Calls `check` on many worlds and cycles. It gives how many things it has found, which must not be few.
fn everywhere(with_strays: bool, check: impl Fn(&World, &[&Bot], &Whereabouts) -> usize) {
    let mut found = 0;
    for (seed, width) in (0..40).zip(VectorWidth::available().into_iter().cycle()) {
        let mut world = busy_world(&mut Chance::new(seed, 0).dice(BotId::NONE, Purpose::Founding), width);
        for cycles in [1, 1, 6] {
            (0..cycles).for_each(|_| world.step().unwrap());
            let whereabouts = whereabouts(&mut world, width, with_strays);
            found += check(&world, &world.bots().map(|view| view.bot).collect::<Vec<_>>(), &whereabouts);
            world.state.population.slots_have_changed = true;
        }
    }
    assert!(found > 5000, "{found}");
}

/// Holds a bot's look to brute force: whole, and as glances of each eye alone. Tells whether its focus eye sees.
fn compare_looks(world: &World, bot: &Bot) -> bool {
    let observer = |method| Observer::new(&world.workshop.scene, &world.setup.scenario.settings, method);
    let expected = observer(Method::Exhaustive).whole_memory(bot);
    for method in [Method::Plain, Method::Sifted] {
        assert_eq!(observer(method).whole_memory(bot), expected, "{method:?}, {:?}", bot.id);
    }
    for cell in EYE_READINGS.0.into_iter().chain([Cell::REFNRG, Cell::REFXPOS]) {
        assert_eq!(observer(Method::Sifted).peek(bot, cell), expected.get(cell), "{cell:?}, {:?}", bot.id);
    }
    expected.get(Cell::EYEF) > 0
}

#[test]
fn eyes_see_what_brute_force_sees() {
    everywhere(false, |world, bots, _| bots.iter().filter(|bot| compare_looks(world, bot)).count());
}

#[test]
fn every_overlap_is_found_once() {
    everywhere(true, |world, bots, whereabouts| {
        let mut contacts = Sharded::default();
        phases::find_contacts(
            &world.state.population.bots,
            whereabouts,
            &world.workshop.scene,
            &mut contacts,
        );
        let mut found: Vec<_> = contacts.items().map(|link| link.order).collect();
        found.sort_unstable();
        let pairs =
            bots.iter().enumerate().flat_map(|(place, a)| bots[place + 1..].iter().map(move |b| (a, b)));
        let expected: Vec<_> =
            pairs.filter(|(a, b)| physics::overlap(a, b)).map(|(a, b)| (a.id.0, b.id.0)).collect();
        assert_eq!(found, expected);
        found.len()
    });
}

/// One thread takes all contacts in one spell.
#[test]
fn a_crowd_parts_alike_in_spells() {
    let text = "field = { width = 5000, height = 5000 }\n\
        [[species]]\nname = 'spy'\ncount = 900\ndna = '''start 999 rnd .memloc store *.memval .out1 store \
        *.refvelup .up store *.hitdx 99 mult .aimdx store -1 .shoot store 20 rnd 20 div .tie store stop'''\n\
        [[species]]\nname = 'weed'\ncount = 300\nplant = true\ndna = 'start 1 rnd .fixpos store stop'\n";
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = World::new(Scenario::parse(text).unwrap(), Options::default()).unwrap();
            (0..8).for_each(|_| world.step().unwrap());
            let (hash, mut contacts) = (world.state_hash(), Sharded::default());
            let whereabouts = whereabouts(&mut world, VectorWidth::Bits128, false);
            let bots = &world.state.population.bots;
            phases::find_contacts(bots, &whereabouts, &world.workshop.scene, &mut contacts);
            assert_eq!(Spells::needed(&contacts, bots.total()).is_some(), threads > 1);
            hash
        })
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn shots_hit_what_brute_force_hits() {
    everywhere(true, |world, bots, whereabouts| {
        let hitting = world.state.shots.items().filter(|shot| {
            let (mut paths, mut sieve, mut meeting) =
                (Probes::<Paths>::default(), Sieve::default(), shots::Meeting::NONE);
            paths.push(shot.position, shot.velocity, shot.owner_slot);
            sieve.gather([&whereabouts.fresh].into_iter().chain(whereabouts.stray_grid()), &mut paths);
            sieve
                .candidates()
                .for_each(|found| meeting.consider(shot, &world.state.population.bots[found.slot]));
            let meetings = bots.iter().filter_map(|bot| Some((bot.slot, shot.meets(bot)?)));
            let expected = meetings.min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(meeting.victim.some().map(|victim| (victim, meeting.time)), expected);
            expected.is_some()
        });
        hitting.count()
    });
}

/// The plain engine shares the reuse of the scene's grid, so it is held to a world that enters every bot anew.
#[test]
fn reusing_the_grid_of_the_scene_changes_nothing() {
    let mut reused = 0;
    for seed in 0..30 {
        let dice = || Chance::new(seed, 0).dice(BotId::NONE, Purpose::Founding);
        let [mut world, mut twin] = [(); 2].map(|()| busy_world(&mut dice(), VectorWidth::Bits512));
        for _ in 0..12 {
            for shots in [&mut world, &mut twin].into_iter().flat_map(|world| world.state.shots.all_mut()) {
                shots.retain(|shot| shot.serial.owner.0 % 16 == 0);
            }
            twin.state.population.slots_have_changed = true;
            [&mut world, &mut twin].into_iter().for_each(|world| world.step().unwrap());
            reused += usize::from(!world.workshop.whereabouts.is_fresh);
        }
        assert_eq!(world.state_hash(), twin.state_hash());
    }
    assert!(reused > 200, "{reused}");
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
        let options = Options::default().vector_width(vectors);
        let mut world = World::new(Scenario::parse(&text).unwrap(), options).unwrap();
        world.step().unwrap();
        world.bots().for_each(|view| _ = compare_looks(&world, view.bot));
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
