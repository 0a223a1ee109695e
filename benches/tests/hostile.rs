//! The genomes that strain the compiler most still give what the reference gives.

use darwinjit_benches::hostile;
use darwinjit_compiler::{Cell, Dna};
use darwinjit_fuzz::{oracles, seeded};
use darwinjit_runtime::{Engine, Memory, Runtime, Surroundings, mix, run_reference};

fn check(engine: Engine, length: usize) {
    let runtime = Runtime::new(engine).unwrap();
    for (name, dna) in hostile::genomes() {
        let dna = Dna::from_tokens(dna.tokens().iter().copied().take(length).collect());
        let genome = runtime.intern(dna.clone());
        for seed in 0..4 {
            let value = |cell: Cell| (mix(seed, cell.address().into()) % 1200) as i16 - 200;
            let mut expected: Memory = Cell::all().map(|cell| (cell, value(cell))).collect();
            let (mut actual, surroundings) = (expected.clone(), Surroundings::new(seed));
            let outcome = runtime.runner().run(&genome, &mut actual, &surroundings);
            assert!(
                outcome == run_reference(&dna, &mut expected, &surroundings) && actual == expected,
                "{name}"
            );
        }
    }
}

/// On a small stack, which would overflow if the compiler recursed far, or if dispatch called rather than
/// jumped.
#[test]
fn as_bytecode() {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(|| check(Engine::Threaded, usize::MAX)).unwrap().join().unwrap();
}

#[test]
fn their_beginnings_as_machine_code() {
    check(Engine::Native, 600);
}

/// Also on a small stack: `explain` must not recurse as deep as an expression is.
#[test]
fn through_the_authors_tools() {
    let serve = || {
        for (_, dna) in hostile::genomes() {
            seeded(0, |u| oracles::tools::is_served(u, &dna));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(serve).unwrap().join().unwrap();
}
