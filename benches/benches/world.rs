//! The world: sight, shots, collisions and the whole step, in time for each bot and cycle.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use darwinjit_world::{Options, Scenario, VectorWidth, World};

const BOTS: usize = 4000;
const ROAM: &str = "40 rnd .aimdx store 10 .up store";
const ONE_EYE: &str = "*.eye5 *.refeye add 50 store";
const NINE_EYES: &str = "8 rnd 501 add * *.refeye add 50 store";
const WIDEST: &str = "-35 8 rnd 531 add store";
const FURTHEST: &str = "-34 8 rnd 531 add store 1255 rnd 8 rnd 521 add store";

/// Bots that neither die nor breed, with so many square units each.
fn world(dna: &str, area: f64, options: Options) -> World {
    let side = (BOTS as f64 * area).sqrt().round();
    let text = format!(
        "field = {{ width = {side}, height = {side} }}\nmutation.enabled = false\nshots.proportion = 0\n\
         [[species]]\nname = 'bot'\ndna = 'cond start {ROAM} {dna} stop'\ncount = {BOTS}"
    );
    let mut world = World::new(Scenario::parse(&text).unwrap(), options.timed(true)).unwrap();
    (0..40).for_each(|_| world.step().unwrap());
    world
}

/// Times one stage of the step, or all of it.
fn measure(
    criterion: &mut Criterion,
    group: &str,
    stage: Option<&str>,
    cases: Vec<(String, Box<dyn Fn() -> World + '_>)>,
) {
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements(BOTS as u64)).sample_size(10);
    for (name, make) in cases {
        let mut made = None;
        group.bench_function(BenchmarkId::from_parameter(name), |bencher| {
            let world = made.get_or_insert_with(&make);
            let so_far = |world: &World| {
                world
                    .stage_times()
                    .iter()
                    .filter(|time| Some(time.name) == stage)
                    .map(|time| time.total)
                    .sum::<Duration>()
            };
            bencher.iter_custom(|cycles| {
                let (start, before) = (Instant::now(), so_far(world));
                rayon::scope(|_| (0..cycles).for_each(|_| world.step().unwrap()));
                if stage.is_some() { so_far(world) - before } else { start.elapsed() }
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().measurement_time(Duration::from_secs(2)).configure_from_args();
    let case = |name: &str, dna: String, area: f64, options: Options| -> (String, Box<dyn Fn() -> World>) {
        (name.to_owned(), Box::new(move || world(&dna, area, options)))
    };
    let densities = |name: &str, dna: &str| {
        [200_000.0, 20_000.0].map(|area| {
            case(&format!("{name} at {area} units a bot"), dna.to_owned(), area, Options::default())
        })
    };

    let mut sight: Vec<_> =
        [densities("one eye", ONE_EYE), densities("nine eyes", NINE_EYES)].into_iter().flatten().collect();
    for (name, shape) in [("widest eyes", WIDEST), ("furthest eyes", FURTHEST)] {
        sight.push(case(name, format!("{NINE_EYES} {shape}"), 200_000.0, Options::default()));
    }
    for width in VectorWidth::available() {
        sight.push(case(
            &format!("nine eyes, {width}"),
            NINE_EYES.to_owned(),
            200_000.0,
            Options::default().vector_width(width),
        ));
    }
    measure(&mut criterion, "sight", Some("sight and DNA"), sight);
    measure(&mut criterion, "shots", Some("shots"), densities("a shot a cycle", "-1 .shoot store").into());
    measure(&mut criterion, "collisions", Some("collisions"), densities("roaming", "").into());
    measure(
        &mut criterion,
        "step",
        None,
        densities("hunting", &format!("{NINE_EYES} *.eye5 50 > -1 .shoot store")).into(),
    );
    criterion.final_summary();
}
