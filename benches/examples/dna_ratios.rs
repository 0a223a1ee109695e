//! The ratios that `docs/compiler.md` quotes, bot by bot.
//!
//! Criterion times one engine after another. This takes turns between them and keeps each one's best round,
//! which holds up better on a busy machine.

use std::time::{Duration, Instant};

use darwinjit_benches::bots::{Rig, bots, geometric_mean};
use darwinjit_benches::hostile;
use darwinjit_compiler::Dna;
use darwinjit_runtime::{Engine, Runtime};

const ROUNDS: usize = 9;
const RUNS: u64 = 2000;

fn nanos(time: Duration) -> f64 {
    time.as_secs_f64() * 1e9
}

/// The least time that it takes to intern the genome.
fn translation(engine: Engine, dna: &Dna, rounds: usize) -> f64 {
    let runtime = Runtime::new(engine).expect("the host is supported");
    let round = |_| {
        let (dna, start) = (dna.clone(), Instant::now());
        runtime.intern(dna);
        nanos(start.elapsed())
    };
    (0..rounds).map(round).fold(f64::MAX, f64::min)
}

fn main() {
    let print = |name: &str, row: [f64; 6]| {
        let [tokens, reference, threaded, native, translate, compile] = row;
        print!("{name:24.24} {tokens:6.0} {reference:9.0} {threaded:8.1} {native:6.1}");
        print!(" {translate:9.0} {compile:8.0}");
        let pays_after = compile / (threaded - native);
        println!(
            " | {:5.1} {:5.1} {:5.1} {pays_after:6.0}",
            reference / threaded,
            reference / native,
            translate / reference
        );
    };
    println!(
        "nanoseconds              tokens reference threaded native translate  compile | ref/t ref/n t/ref repaid"
    );
    let mut rows = Vec::new();
    for bot in bots() {
        let mut rigs =
            [Engine::Reference, Engine::Threaded, Engine::Native].map(|engine| Rig::new(engine, &bot.dna));
        let mut best = [f64::MAX; 3];
        for _ in 0..ROUNDS {
            for (rig, best) in rigs.iter_mut().zip(&mut best) {
                *best = best.min(nanos(rig.time(RUNS)) / RUNS as f64);
            }
        }
        let [translate, compile] =
            [Engine::Threaded, Engine::Native].map(|engine| translation(engine, &bot.dna, ROUNDS));
        rows.push([bot.dna.tokens().len() as f64, best[0], best[1], best[2], translate, compile]);
        print(&bot.name, rows[rows.len() - 1]);
    }
    let means: [f64; 6] = std::array::from_fn(|column| geometric_mean(rows.iter().map(|row| row[column])));
    print("geometric mean", means);

    println!("\n32000 tokens                  to bytecode, ns a token   against the mean");
    for (name, dna) in hostile::genomes() {
        let per_token = translation(Engine::Threaded, &dna, ROUNDS) / dna.tokens().len() as f64;
        println!("{name:30} {per_token:22.1} {:18.1}", per_token / (means[4] / means[0]));
    }
}
