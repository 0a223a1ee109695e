//! Interning, tiering and the life of machine code.

use std::time::{Duration, Instant};

use darwinjit_compiler::{BotFile, Cell, Dna};
use darwinjit_runtime::unstable::Tuning;
use darwinjit_runtime::{Engine, Genome, Memory, Runner, Runtime, Surroundings};

/// A genome of its own for each number, which it writes to `.up`. It takes about 500 bytes of machine code.
fn numbered(number: i16) -> Dna {
    let filler = "*50 *51 div 52 addstore ".repeat(4);
    BotFile::parse(&format!("start {number} .up store {filler} *53 54 addstore")).unwrap().dna().clone()
}

fn number_of(runner: &mut Runner<'_>, genome: &Genome) -> i16 {
    let mut memory = Memory::default();
    runner.run(genome, &mut memory, &Surroundings::new(0));
    memory.get(Cell::UP)
}

/// Runs the genome, checking each result, until a run is native.
fn heat(runtime: &Runtime, genome: &Genome, number: i16) {
    let (before, start) = (runtime.stats().native_runs, Instant::now());
    while runtime.stats().native_runs == before {
        assert!(start.elapsed() < Duration::from_secs(120), "the genome is never compiled");
        let mut runner = runtime.runner();
        (0..100).for_each(|_| assert_eq!(number_of(&mut runner, genome), number));
        std::thread::yield_now();
    }
}

#[test]
fn equal_dna_is_one_genome_while_it_lives() {
    for engine in Engine::ALL {
        let runtime = Runtime::new(engine).unwrap();
        let [first, same, other] = [1, 1, 2].map(|number| runtime.intern(numbered(number)));
        assert!(first == same && first.id() == same.id() && first != other && first.id() != other.id());
        assert_eq!(first.effects().is_some(), engine != Engine::Reference);
        drop((first, same));
        let _again = runtime.intern(numbered(1));
        assert_eq!((runtime.stats().genomes_seen, runtime.stats().genomes_alive), (3, 2));
    }
}

#[test]
fn each_fixed_engine_runs_only_its_own_code() {
    for (engine, expected) in
        [(Engine::Reference, [3, 0, 0]), (Engine::Threaded, [0, 3, 0]), (Engine::Native, [0, 0, 3])]
    {
        let runtime = Runtime::new(engine).unwrap();
        (1..=3).for_each(|number| {
            assert_eq!(number_of(&mut runtime.runner(), &runtime.intern(numbered(number))), number)
        });
        let stats = runtime.stats();
        assert_eq!([stats.reference_runs, stats.threaded_runs, stats.native_runs], expected);
        assert_eq!(stats.genomes_compiled, expected[2]);
    }
}

#[test]
fn auto_compiles_the_hot_genome_and_few_of_the_cold() {
    let runtime = Runtime::new(Engine::Auto).unwrap();
    let cold: Vec<_> = (0..1000).map(|number| runtime.intern(numbered(number))).collect();
    let run_all = || {
        (0..)
            .zip(&cold)
            .for_each(|(number, genome)| assert_eq!(number_of(&mut runtime.runner(), genome), number));
    };
    run_all();
    heat(&runtime, &runtime.intern(numbered(-1)), -1);
    run_all();
    let stats = runtime.stats();
    assert!((1..100).contains(&stats.genomes_compiled) && stats.code_bytes > 0, "{stats:?}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_few_hundred_runs_earn_baseline_code() {
    let runtime = Runtime::new(Engine::Auto).unwrap();
    let genomes: Vec<_> = (0..100).map(|number| runtime.intern(numbered(number))).collect();
    for _ in 0..500 {
        let mut runner = runtime.runner();
        (0..).zip(&genomes).for_each(|(number, genome)| assert_eq!(number_of(&mut runner, genome), number));
    }
    let stats = runtime.stats();
    assert!(stats.genomes_compiled == 100 && stats.native_runs > 4 * stats.threaded_runs, "{stats:?}");
}

#[test]
fn a_mutant_gives_back_its_tokens_however_many_they_are() {
    for (engine, genes) in Engine::ALL.into_iter().zip([30, 4000, 30, 30]) {
        let genes = "cond *50 0 >= start 1 .up store stop ".repeat(genes);
        let dna = |last: &str| BotFile::parse(&format!("{genes} {last}")).unwrap().dna().clone();
        let runtime = Runtime::new(engine).unwrap();
        let mutant = runtime.intern_mutant(dna("2"), &runtime.intern(dna("1")));
        assert!(runtime.intern(dna("2")) == mutant && runtime.intern(dna("2 2")) != mutant);
        assert_eq!(*mutant.dna(), dna("2"));
    }
}

#[test]
fn a_mutant_shares_all_but_its_changed_segment() {
    let gene = |number: i16| {
        format!("cond *50 0 >= start {} {number} .up store stop ", "*51 52 addstore ".repeat(20))
    };
    let genome = |numbers: [i16; 8]| BotFile::parse(&numbers.map(gene).concat()).unwrap().dna().clone();
    let runtime = Runtime::new(Engine::Native).unwrap();
    let parent = runtime.intern(genome([1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(runtime.stats().segments_translated, 8);
    let mutant = runtime.intern_mutant(genome([1, 2, 3, 4, 5, 6, 7, 9]), &parent);
    let stranger = runtime.intern(genome([1, 2, 0, 4, 5, 6, 7, 9]));
    assert_eq!(runtime.stats().segments_translated, 10);
    let shortened = runtime.intern_mutant(
        Dna::from_tokens(
            parent.dna().tokens()[..138].iter().chain(&parent.dna().tokens()[207..]).copied().collect(),
        ),
        &parent,
    );
    assert_eq!((shortened.dna().gene_count(), runtime.stats().segments_translated), (7, 10));
    drop((parent, shortened));
    assert_eq!([&mutant, &stranger].map(|genome| number_of(&mut runtime.runner(), genome)), [9, 9]);
    drop((mutant, stranger));
    assert_eq!(runtime.stats().code_bytes, 0);
}

#[test]
fn a_full_cache_evicts_and_the_evicted_can_return() {
    const CAPACITY: usize = 4000;
    let tuning = Tuning { runs_to_optimise: Some(100), cache_bytes: CAPACITY, ..Tuning::default() };
    let runtime = tuning.runtime(Engine::Auto).unwrap();
    let genomes: Vec<_> = (0..40).map(|number| runtime.intern(numbered(number))).collect();
    (0..).zip(&genomes).for_each(|(number, genome)| heat(&runtime, genome, number));
    let before = runtime.stats().threaded_runs;
    heat(&runtime, &genomes[0], 0);
    let stats = runtime.stats();
    assert!(
        stats.threaded_runs > before && stats.genomes_compiled == 40 && stats.code_bytes < 30 * 4096,
        "{stats:?}"
    );
}

#[test]
fn code_is_freed_with_its_last_carrier() {
    let runtime = Runtime::new(Engine::Native).unwrap();
    let genomes: Vec<_> = (0..100).map(|number| runtime.intern(numbered(number))).collect();
    runtime.maintain();
    let batch = runtime.stats().code_bytes;
    assert!((1..100 * 1024).contains(&batch), "a batch of small genomes shares its pages: {batch}");
    let carrier = genomes[7].clone();
    drop(genomes);
    assert_eq!(number_of(&mut runtime.runner(), &carrier), 7);
    drop(carrier);
    assert_eq!(runtime.stats().code_bytes, 0);
}

#[test]
fn survivors_are_moved_together_but_not_from_under_a_runner() {
    let runtime = Runtime::new(Engine::Native).unwrap();
    let mut early = runtime.runner();
    let mut survivors = Vec::new();
    for number in 0..200 {
        survivors.push(runtime.intern(numbered(number)));
        runtime.maintain();
    }
    let while_pinned = runtime.stats().code_bytes;
    (0..).zip(&survivors).for_each(|(number, genome)| assert_eq!(number_of(&mut early, genome), number));
    drop(early);
    runtime.maintain();
    let afterwards = runtime.stats().code_bytes;
    assert!(while_pinned >= 200 * 4096 && afterwards < 100 * 4096, "{while_pinned} and {afterwards}");
    (0..)
        .zip(&survivors)
        .for_each(|(number, genome)| assert_eq!(number_of(&mut runtime.runner(), genome), number));
}

#[test]
fn threads_intern_run_drop_and_maintain_at_once() {
    for engine in [Engine::Native, Engine::Auto] {
        let tuning = Tuning { runs_to_optimise: Some(0), cache_bytes: 8000, ..Tuning::default() };
        let runtime = &tuning.runtime(engine).unwrap();
        let work = |thread: i16| {
            let mut kept = Vec::new();
            for round in 0..200 {
                let number = (round + thread) % 150;
                kept.push((number, runtime.intern(numbered(number))));
                kept.retain(|&(kept, _)| kept % 3 == 0 || kept == number);
                let mut runner = runtime.runner();
                kept.iter().for_each(|(number, genome)| assert_eq!(number_of(&mut runner, genome), *number));
                runtime.maintain();
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|thread| drop(scope.spawn(move || work(thread)))));
        assert!(engine == Engine::Auto || runtime.stats().threaded_runs == 0);
    }
}

#[test]
fn a_genome_outlives_its_runtime_and_runs_in_another() {
    let genome = Runtime::new(Engine::Native).unwrap().intern(numbered(5));
    for engine in Engine::ALL {
        assert_eq!(number_of(&mut Runtime::new(engine).unwrap().runner(), &genome), 5);
    }
}
