//! Parsing, translating, compiling and running DNA. Each time shown is the geometric mean over the bots.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Bencher, Criterion, Throughput, criterion_group, criterion_main};
use darwinjit_benches::bots::{Rig, bots, geometric_mean};
use darwinjit_benches::hostile;
use darwinjit_compiler::{BotFile, Dna};
use darwinjit_runtime::{Engine, Runtime};

/// Has Criterion see the geometric mean of what `time` measures for each subject.
fn mean_over<T>(bencher: &mut Bencher<'_>, subjects: &mut [T], time: impl Fn(&mut T, u64) -> Duration) {
    bencher.iter_custom(|count| {
        Duration::from_secs_f64(geometric_mean(
            subjects.iter_mut().map(|subject| time(subject, count).as_secs_f64()),
        ))
    });
}

fn time<T>(count: u64, work: impl Fn() -> T) -> Duration {
    let start = Instant::now();
    (0..count).for_each(|_| drop(black_box(work())));
    start.elapsed()
}

/// The genome dies at once, so each call compiles it again.
fn intern(runtime: &Runtime, dna: &Dna) {
    runtime.intern(dna.clone());
    runtime.maintain();
}

fn loading(criterion: &mut Criterion) {
    let mut bots = bots();
    criterion.bench_function("parse", |bencher| {
        mean_over(bencher, &mut bots, |bot, count| time(count, || BotFile::parse(&bot.text)));
    });
    for engine in [Engine::Threaded, Engine::Native] {
        let runtime = Runtime::new(engine).expect("the host is supported");
        criterion.bench_function(&format!("translate/{engine}"), |bencher| {
            mean_over(bencher, &mut bots, |bot, count| time(count, || intern(&runtime, &bot.dna)));
        });
    }
}

fn running(criterion: &mut Criterion) {
    let bots = bots();
    for engine in [Engine::Reference, Engine::Threaded, Engine::Native] {
        let mut rigs: Vec<_> = bots.iter().map(|bot| Rig::new(engine, &bot.dna)).collect();
        criterion
            .bench_function(&format!("run/{engine}"), |bencher| mean_over(bencher, &mut rigs, Rig::time));
    }
}

fn hostile_genomes(criterion: &mut Criterion) {
    let runtime = Runtime::new(Engine::Threaded).expect("bytecode runs anywhere");
    let mut group = criterion.benchmark_group("hostile");
    for (name, dna) in hostile::genomes() {
        group.throughput(Throughput::Elements(dna.tokens().len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| intern(&runtime, &dna)));
    }
}

criterion_group! {
    name = benches;
    // Criterion counts the time of one bot, and each sample runs them all.
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(20))
        .measurement_time(Duration::from_millis(100));
    targets = loading, running, hostile_genomes
}
criterion_main!(benches);
