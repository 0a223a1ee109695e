//! The compiled engines against the reference.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::Dna;
use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::{Passes, compile};
use darwinjit_runtime::unstable::Tuning;
use darwinjit_runtime::{Engine, Genome, Memory, Runtime, Surroundings, run_reference, shrink};

use super::effects;
use crate::generators::{dna, state};

/// How many states each genome is run from.
const STATES: usize = 6;
const GENERATIONS: usize = 2;

/// These live on from case to case, so that their code caches are put to work too.
static RUNTIMES: LazyLock<[Runtime; 2]> = LazyLock::new(|| {
    [Engine::Threaded, Engine::Native].map(|engine| Runtime::new(engine).expect("the host is supported"))
});

/// Draws a genome and judges it.
pub fn any_genome_agrees(u: &mut Unstructured<'_>) -> Result<()> {
    let dna = dna::any(u)?;
    agrees(u, &dna)
}

/// Bytecode and machine code leave what the reference leaves, and the effects cover what it does.
///
/// The genome is also compiled with a random choice of passes, so that one pass cannot hide a fault of
/// another, and in segments of another length.
pub fn agrees(u: &mut Unstructured<'_>, dna: &Dna) -> Result<()> {
    let mut passes = Passes::from_bits_truncate(u.arbitrary()?);
    passes.set(Passes::COMPACT_STORES, u.int_in_range(0..=3)? == 3);
    for program in [Passes::ALL, passes].map(|passes| compile(dna, passes)) {
        assert_eq!(program.verify(), Ok(()), "{dna:?} with {passes:?}");
        assert_eq!(Bytecode::new(&program).verify(), Ok(()), "{dna:?} with {passes:?}");
    }
    let engine = if u.int_in_range(0..=7)? == 7 { Engine::Native } else { Engine::Threaded };
    let segment_tokens = *u.choose(&[0, 0, 12, usize::MAX / 2])?;
    let partial = Tuning { passes, segment_tokens, ..Tuning::default() }
        .runtime(engine)
        .expect("the host is supported");
    let runtimes = [(&RUNTIMES[0], Passes::ALL), (&RUNTIMES[1], Passes::ALL), (&partial, passes)];
    let genomes = runtimes.map(|(runtime, _)| runtime.intern(dna.clone()));

    for _ in 0..STATES {
        let (before, surroundings) = (state::memory(u, dna)?, state::surroundings(u)?);
        let mut expected = before.clone();
        let outcome = run_reference(dna, &mut expected, &surroundings);
        for ((runtime, passes), genome) in runtimes.iter().zip(&genomes) {
            let mut actual = before.clone();
            if runtime.runner().run(genome, &mut actual, &surroundings) != outcome || actual != expected {
                report(runtime.engine(), *passes, dna, &before, &surroundings);
            }
        }
        for genome in [&genomes[0], &genomes[2]] {
            effects::cover(genome.effects().expect("bytecode has effects"), dna, &before, &surroundings);
        }
    }
    assert_eq!(RUNTIMES[1].stats().threaded_runs, 0, "{dna:?} has no machine code");
    descendants_agree(u, (&partial, passes), &genomes[2])
}

/// So do mutants that are made from the segments of their parents.
fn descendants_agree(
    u: &mut Unstructured<'_>,
    (runtime, passes): (&Runtime, Passes),
    ancestor: &Genome,
) -> Result<()> {
    let mut genome = ancestor.clone();
    for _ in 0..GENERATIONS {
        let dna = dna::mutant(u, genome.dna())?;
        genome = runtime.intern_mutant(dna.clone(), &genome);
        let (before, surroundings) = (state::memory(u, &dna)?, state::surroundings(u)?);
        let (mut expected, mut actual) = (before.clone(), before.clone());
        let outcome = run_reference(&dna, &mut expected, &surroundings);
        if runtime.runner().run(&genome, &mut actual, &surroundings) != outcome || actual != expected {
            report(runtime.engine(), passes, &dna, &before, &surroundings);
        }
    }
    Ok(())
}

fn report(engine: Engine, passes: Passes, dna: &Dna, memory: &Memory, surroundings: &Surroundings) -> ! {
    let (dna, memory) =
        shrink(engine, dna, memory, surroundings).unwrap_or_else(|| (dna.clone(), memory.clone()));
    let program = compile(&dna, passes);
    let case = format!("{dna:?}\nfrom {memory:?}\nin {surroundings:?}");
    panic!("{engine} differs from the reference on {case}\n{passes:?}\n{program:#}")
}
