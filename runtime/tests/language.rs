//! The language by example, on every engine: the behaviours that define it, and the examples of
//! `docs/language.md`.

use darwinjit_compiler::{BotFile, Cell};
use darwinjit_runtime::{Engine, Memory, Outcome, Prices, Runtime, Surroundings};

/// `50 = 3, .up = -1`
fn cells(text: &str) -> Memory {
    let entries = text.split(',').filter_map(|entry| entry.split_once('='));
    entries.map(|(cell, value)| (cell.trim().parse().unwrap(), value.trim().parse().unwrap())).collect()
}

/// What every engine leaves, `.thisgene` aside, and the last cycle's outcome. The bot stands at 100, 200.
fn run(dna: &str, given: &str, cycles: u64) -> (Memory, Outcome) {
    let file = BotFile::parse(dna).unwrap();
    let results = Engine::ALL.map(|engine| {
        let runtime = Runtime::new(engine).unwrap();
        let (genome, mut memory) = (runtime.intern(file.dna().clone()), cells(given));
        let run = |cycle| {
            runtime.runner().run(&genome, &mut memory, &Surroundings::new(cycle).position(100.0, 200.0))
        };
        let outcome = (0..cycles).map(run).fold(Outcome::default(), |_, outcome| outcome);
        memory.clear(Cell::THISGENE);
        (memory, outcome)
    });
    assert!(results.iter().all(|result| *result == results[0]), "the engines differ on {dna}");
    results[0].clone()
}

/// The cells in `changes` end with those values, and all others as they began.
#[track_caller]
fn leaves(dna: &str, given: &str, cycles: u64, changes: &str) {
    assert_eq!(run(dna, given, cycles).0, cells(&format!("{given},{changes}")), "{dna}");
}

/// Words that leave a number, or `true` or `false`, on top of a stack.
#[track_caller]
fn gives(words: &str, result: &str) {
    match result {
        "true" => leaves(&format!("start {words} 999 inc"), "", 1, "999 = 1"),
        "false" => leaves(&format!("start {words} 999 inc"), "", 1, ""),
        _ => leaves(&format!("start {words} true 999 store"), "", 1, &format!("999 = {result}")),
    }
}

#[test]
fn the_cases_in_the_table() {
    let lines =
        include_str!("language.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    for line in lines {
        let (start, end) = line.split_once(" -> ").unwrap();
        match start.split(" ; ").collect::<Vec<_>>()[..] {
            [words] => gives(words, end),
            [dna, given] => leaves(&dna.replace("\\n", "\n"), given, 1, end),
            [dna, given, cycles] => leaves(dna, given, cycles.parse().unwrap(), end),
            _ => panic!("{line}"),
        }
    }
}

#[test]
fn the_examples_of_the_manual() {
    let manual = include_str!("../../docs/language.md");
    let blocks: Vec<_> =
        manual.split("```dna").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    for dna in &blocks {
        let note = |key: &str| dna.lines().find_map(|line| line.strip_prefix("' ")?.strip_prefix(key));
        let cycles = note("Cycles: ").map_or(1, |cycles| cycles.parse().unwrap());
        leaves(
            dna,
            note("Given: ").unwrap_or(""),
            cycles,
            note("Leaves: ").expect("each example has a result"),
        );
    }
    let pieces: Vec<_> = manual.split("` → ").collect();
    for [before, after] in pieces.array_windows() {
        let result =
            after.split(|character: char| !character.is_alphanumeric() && character != '-').next().unwrap();
        gives(&before.rsplit('`').next().unwrap().replace("\\|", "|"), result);
    }
    assert!(blocks.len() >= 8 && pieces.len() >= 50);
}

#[test]
fn rnd_covers_its_range_which_is_lopsided_below_zero() {
    for (words, given, expected) in
        [("3 rnd 50 store", "", 0..=3), ("-4 rnd 50 store", "", -3..=-1), ("50 rndstore", "50 = -3", -3..=0)]
    {
        let (runtime, dna) =
            (Runtime::new(Engine::Threaded).unwrap(), BotFile::parse(&format!("start {words}")).unwrap());
        let genome = runtime.intern(dna.dna().clone());
        let draw = |key| {
            let mut memory = cells(given);
            runtime.runner().run(&genome, &mut memory, &Surroundings::new(key));
            memory.get(Cell::wrapping(50))
        };
        assert!(
            (0..200).map(draw).collect::<std::collections::BTreeSet<_>>().into_iter().eq(expected),
            "{words}"
        );
    }
}

#[test]
fn only_what_runs_is_charged() {
    let mut prices = Prices::default();
    (prices.store, prices.flow, prices.advanced) = (280.0, 1000.0, 10_000.0);
    let charges = [
        ("start 1 50 store", 1280.0),
        ("start 50 inc 50 dec", 1056.0),
        ("start 1 50 addstore 50 sgnstore 50 negstore", 1131.0),
        ("start 1 0 store 0 inc 3 3 sub dec", 1000.0),
        ("start false 1 50 store", 1000.0),
        ("start 4 debugint debugbool sqr", 11_000.0),
        ("cond false start 4 sqr stop stop", 4000.0),
    ];
    for (dna, energy) in charges {
        assert_eq!(run(dna, "", 1).1.energy(&prices), energy, "{dna}");
    }
}

#[test]
fn only_stores_with_an_operand_raise_tie_flags() {
    assert_eq!(
        run("start 0 .tieang2 store .tieang3 inc 1 *50 divstore", "50 = -1487", 1).1.tie_flags(),
        0b1000_0010
    );
}

#[test]
fn a_literal_out_of_range_stops_the_whole_bot_from_loading() {
    assert!(BotFile::parse("start 32767 -32768 stop").is_ok());
    assert!(BotFile::parse("start 33000 60 store stop").is_err());
}

#[test]
fn at_most_32000_tokens_run() {
    leaves(&format!("start {} 50 inc 51 inc", "0 ".repeat(31_997)), "", 1, "50 = 1");
}

#[test]
fn a_genome_can_hold_more_values_than_a_small_frame_has_registers() {
    let sums =
        |first| (1..=700).map(move |cell| format!("*{cell} *1000 add {} addstore ", first + cell % 50));
    let dna = format!("start {}", sums(900).chain(sums(900)).collect::<String>());
    assert_eq!(run(&dna, "1000 = 2, 50 = 5", 1).0.get(Cell::wrapping(900)), 14 * 2 * 2 + 2 * 5);
}
