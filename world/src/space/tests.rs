//! The spatial index against brute force, on eyes, collisions and shot hits.

use crate::bot::{Bot, BotId};
use crate::math::Vec2;
use crate::parallel::{Sharded, fan_out};
use crate::random::{Chance, Dice, Purpose};
use crate::senses::{Method, Observer};
use crate::space::{Grid, Lanes, Segment, VectorWidth};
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

fn index(world: &World, width: VectorWidth, disc: impl Fn(&Bot) -> (Vec2, f64) + Sync) -> Grid {
    let (bots, mut grid) = (&world.state.population.bots, Grid::new(Lanes::up_to(width)));
    let intakes = grid.open(world.setup.scenario.settings.field.size(), bots.total(), bots.count());
    fan_out((bots.all(), intakes), |_, (bots, mut intake)| {
        for bot in bots.iter().filter(|bot| bot.exists()) {
            let (centre, radius) = disc(bot);
            intake.add(centre, radius, bot.slot);
        }
    });
    grid.sort();
    grid
}

/// Calls `check` on many worlds and cycles. It gives how many things it has found, which must not be few.
fn everywhere(check: impl Fn(&World, &[&Bot], VectorWidth) -> usize) {
    let mut found = 0;
    for (seed, width) in (0..40).zip(VectorWidth::available().into_iter().cycle()) {
        let mut world = busy_world(&mut Chance::new(seed, 0).dice(BotId::NONE, Purpose::Founding), width);
        for cycles in [1, 1, 6] {
            (0..cycles).for_each(|_| world.step().unwrap());
            found += check(&world, &world.bots().map(|view| view.bot).collect::<Vec<_>>(), width);
        }
    }
    assert!(found > 5000, "{found}");
}

#[test]
fn eyes_see_what_brute_force_sees() {
    everywhere(|world, bots, _| {
        let memory = |method, bot| {
            Observer::new(&world.workshop.scene, &world.setup.scenario.settings, method).whole_memory(bot)
        };
        let seeing = bots.iter().filter(|bot| {
            let expected = memory(Method::Exhaustive, bot);
            assert_eq!(
                [Method::Plain, Method::Sifted].map(|method| memory(method, bot)),
                [expected.clone(), expected.clone()]
            );
            expected.get(darwinjit_compiler::Cell::EYEF) > 0
        });
        seeing.count()
    });
}

#[test]
fn every_overlap_is_found_once() {
    everywhere(|world, bots, width| {
        let mut contacts = Sharded::default();
        phases::find_contacts(
            &world.state.population.bots,
            &index(world, width, |bot| (bot.position, bot.radius)),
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

#[test]
fn shots_hit_what_brute_force_hits() {
    everywhere(|world, bots, width| {
        let targets = index(world, width, shots::sweep);
        let hitting = world.state.shots.items().filter(|shot| {
            let mut candidates = Vec::new();
            targets.gather(&[(Segment::new(shot.position, shot.velocity), shot.owner_slot)], &mut candidates);
            let mut meeting = shots::Meeting::NONE;
            candidates
                .iter()
                .for_each(|found| meeting.consider(shot, &world.state.population.bots[found.slot]));
            let meetings = bots.iter().filter_map(|bot| Some((bot.slot, shot.meets(bot)?)));
            let expected = meetings.min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(meeting.victim.some().map(|victim| (victim, meeting.time)), expected);
            expected.is_some()
        });
        hitting.count()
    });
}
