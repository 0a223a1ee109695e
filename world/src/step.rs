//! One cycle, phase by phase. `docs/world.md` has the same table in words.

use crate::cycle::Cycle;
use crate::founding::Nursery;
use crate::phases::*;
use crate::senses::Scene;
use crate::space::Lanes;
use crate::timing::Stopwatch;
use crate::verify::Disagreement;
use crate::world::{Setup, State};

/// All that a cycle works with and that is no part of the world's state.
pub(crate) struct Workshop {
    /// The scene of the latest looks, and the one before.
    pub scene: Scene,
    last_scene: Scene,
    pub whereabouts: Whereabouts,
    phases: Phases,
}

#[derive(Default)]
struct Phases {
    thinking: Thinking,
    shooting: Shooting,
    forces: Forces,
    collisions: Collisions,
    tethers: Tethers,
    actions: Actions,
    sensing: Sensing,
    ageing: Ageing,
    births: Births,
    removal: Removal,
    sunlight: Sunlight,
}

impl Workshop {
    pub fn new(lanes: Lanes) -> Self {
        Self {
            scene: Scene::new(lanes),
            last_scene: Scene::new(lanes),
            whereabouts: Whereabouts::new(lanes),
            phases: Phases::default(),
        }
    }
}

/// Runs a whole cycle, even if it finds a disagreement on the way.
#[rustfmt::skip]
pub(crate) fn step(state: &mut State, setup: &Setup, workshop: &mut Workshop, watch: &mut Stopwatch) -> Option<Disagreement> {
    let State { cycles, population, shots, scenery, register, economy, climate, chronicle } = state;
    let Workshop { scene, last_scene, whereabouts, phases } = workshop;
    let Phases { thinking, shooting, forces, collisions, tethers, actions, sensing, ageing, births, removal, sunlight } = phases;
    let settings = &setup.scenario.settings;

    economy.set_prices(*cycles, &settings.dynamic_costs);
    *cycles += 1;
    let cycle = &Cycle::new(*cycles, setup, economy.multiplier);
    watch.time("compiling", || setup.runtime.maintain());
    watch.time("regrouping", || population.tidy(shots, cycle.field));
    let bots = &mut population.bots;
    whereabouts.begin(std::mem::take(&mut population.slots_have_changed), population.existing, shots.total());

    let finding = watch.time("sight and DNA", || thinking.run(bots, whereabouts, (scene, scenery, register), cycle));
    let (tethered, tied) = (&thinking.tethered, thinking.tethered.any());
    let mut tally = watch.time("shots", || shooting.run(shots, bots, whereabouts, (scenery, scene), cycle));

    if tied {
        watch.time("forces", || forces.prepare_tethered(bots, tethered, (scenery, scene), cycle));
        watch.time("ties", || tethers.pull(bots, tethered));
    }
    watch.time("forces", || forces.run(bots, [&thinking.restless, &shooting.victims], whereabouts, (scenery, scene), cycle));
    watch.time("collisions", || collisions.run(bots, whereabouts, scene, cycle));
    watch.time("ties", || tethers.sense(bots, tethered, scene, cycle));

    let (animals, plants) = register.take_census(thinking.counts.iter());
    economy.note_census(animals, plants, &settings.dynamic_costs);
    watch.time("deaths", || forces.decay(bots, shots, &mut removal.marked, cycle));
    watch.time("deaths", || removal.run(bots));

    if tied {
        watch.time("ties", || tethers.command(bots, tethered, cycle));
        watch.time("actions", || tethers.advance(bots, tethered, shots, &mut removal.marked, cycle));
        watch.time("deaths", || removal.run(bots));
        watch.time("ties", || tethers.gauge(bots, tethered));
    }
    std::mem::swap(scene, last_scene);
    scene.set_stage(&scenery.obstacles, climate.day);
    tally += watch.time("actions", || actions.run(bots, shots, scene, (register, climate), cycle));
    actions.found_species(bots, register, cycle);

    if actions.onlookers.any() {
        watch.time("early sight", || sensing.look(bots, &actions.onlookers, [scene, last_scene], cycle));
        watch.time("ties", || sensing.make_ties(bots, scene, cycle));
    }
    tally += watch.time("ageing", || ageing.run(bots, (&actions.closings, &mut removal.marked), (scene, climate), cycle));
    if ageing.attempts.any() {
        tally += watch.time("births", || births.run(population, &ageing.attempts, scene, register, cycle));
    }
    tally -= watch.time("deaths", || removal.run(&mut population.bots));
    scenery.wander(cycle);

    if climate.take_stock(&tally, settings) {
        tally += watch.time("sun", || replant(population, Nursery::of(setup), (register, chronicle), cycle));
    }
    climate.advance(&tally, scenery.covered_area(), cycle);
    watch.time("sun", || sunlight.run(population, &actions.closings, climate, cycle));
    watch.time("chronicle", || chronicle.close(&mut sunlight.reports, &mut population.bots, shots, register, cycle.number));
    finding
}
