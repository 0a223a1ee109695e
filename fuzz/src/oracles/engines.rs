//! The compiled engines against the reference.

use std::ops::Range;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::Dna;
use darwinjit_compiler::unstable::baseline;
use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::{Passes, compile};
use darwinjit_runtime::unstable::{Tier, Tuning};
use darwinjit_runtime::{Engine, Genome, Memory, Runtime, Surroundings, run_reference, shrink};

use super::effects;
use crate::generators::{dna, state};
use crate::seeded;

/// How many states each genome is run from.
const STATES: usize = 6;
const GENERATIONS: usize = 2;

/// These live on from case to case, so that their code caches are put to work too.
static RUNTIMES: LazyLock<[Runtime; 3]> = LazyLock::new(|| {
    let choices = [
        (Engine::Threaded, Tier::Optimised),
        (Engine::Native, Tier::Optimised),
        (Engine::Native, Tier::Baseline),
    ];
    choices.map(|(engine, native_tier)| {
        Tuning { native_tier, ..Tuning::default() }.runtime(engine).expect("the host is supported")
    })
});

/// Draws a genome and judges it.
pub fn any_genome_agrees(u: &mut Unstructured<'_>) -> Result<()> {
    let dna = dna::any(u)?;
    agrees(u, &dna)
}

/// Bytecode and both kinds of machine code leave what the reference leaves, and the effects cover what it does.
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
    let (engine, native_tier) = match u.int_in_range(0..=7)? {
        0..=2 => (Engine::Threaded, Tier::Optimised),
        3..=6 => (Engine::Native, Tier::Baseline),
        _ => (Engine::Native, Tier::Optimised),
    };
    let segment_tokens = *u.choose(&[0, 0, 12, usize::MAX / 2])?;
    let partial = Tuning { passes, segment_tokens, native_tier, ..Tuning::default() }
        .runtime(engine)
        .expect("the host is supported");
    let [bytecode, optimised, baseline] = RUNTIMES.each_ref().map(|runtime| (runtime, Passes::ALL));
    let runtimes = [bytecode, optimised, (&partial, passes), baseline];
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
    assert!(baseline.0.stats().threaded_runs == 0 || !baseline::IS_SUPPORTED, "{dna:?} has no baseline code");
    descendants_agree(u, (&partial, passes), &genomes[2])
}

/// The genomes that [`families_agree`] judges for each seed: a founder, and a line of mutants from it.
pub const FAMILY: usize = 4;

/// A lighter oracle, for many millions of genomes. Each runs from two states as bytecode and as baseline code, and for
/// one seed in `optimised_one_in` as Cranelift's code too. The code for all the seeds is mapped together.
pub fn families_agree(seeds: Range<u64>, optimised_one_in: u64) {
    let [bytecode, optimised, baseline] = &*RUNTIMES;
    let mut cases = Vec::new();
    for seed in seeds {
        let runtimes = &[bytecode, baseline, optimised][..if seed % optimised_one_in == 0 { 3 } else { 2 }];
        seeded(seed, |u| {
            let mut dna = dna::any(u)?;
            let mut genomes: Vec<_> =
                runtimes.iter().map(|runtime| (*runtime, runtime.intern(dna.clone()))).collect();
            for generation in 0..FAMILY {
                if generation > 0 {
                    dna = dna::mutant(u, &dna)?;
                    genomes
                        .iter_mut()
                        .for_each(|(runtime, genome)| *genome = runtime.intern_mutant(dna.clone(), genome));
                }
                let memories = [state::memory(u, &dna)?, state::memory(u, &dna)?];
                cases.push((dna.clone(), genomes.clone(), memories, state::surroundings(u)?));
            }
            Ok(())
        });
    }
    for (dna, genomes, memories, surroundings) in &cases {
        for before in memories {
            let mut expected = before.clone();
            let outcome = run_reference(dna, &mut expected, surroundings);
            for (runtime, genome) in genomes {
                let mut actual = before.clone();
                if runtime.runner().run(genome, &mut actual, surroundings) != outcome || actual != expected {
                    report(runtime.engine(), Passes::ALL, dna, before, surroundings);
                }
            }
        }
    }
    assert_eq!(optimised.stats().threaded_runs, 0, "a genome has no machine code");
    assert!(baseline.stats().threaded_runs == 0 || !baseline::IS_SUPPORTED, "a genome has no baseline code");
}

/// Mutants that are made from the segments of their parents agree too, and keep their tokens.
fn descendants_agree(
    u: &mut Unstructured<'_>,
    (runtime, passes): (&Runtime, Passes),
    ancestor: &Genome,
) -> Result<()> {
    let mut genome = ancestor.clone();
    for _ in 0..GENERATIONS {
        let dna = dna::mutant(u, genome.dna())?;
        genome = runtime.intern_mutant(dna.clone(), &genome);
        assert!(runtime.intern(dna.clone()) == genome && *genome.assemble_dna() == dna, "{dna:?}");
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
