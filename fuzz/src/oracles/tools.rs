//! The authors' tools against the reference.

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::unstable::tools::{Keep, Lint, Simplified, check, explain, simplify};
use darwinjit_compiler::unstable::words::{Basic, Store, Word};
use darwinjit_compiler::{BotFile, Cell, Class, Dna, Token};
use darwinjit_runtime::unstable::{energy_bounds, run_in_steps};
use darwinjit_runtime::{Memory, Prices, Surroundings, run_reference};

use crate::generators::{dna, state};

/// How many states each genome is run from.
const STATES: usize = 6;

/// Draws a genome and judges each tool on it.
pub fn any_genome_is_served(u: &mut Unstructured<'_>) -> Result<()> {
    let mut tokens = dna::any(u)?.tokens().to_vec();
    // What the generators seldom make: words that the signature counts, and a genome that edits its genes.
    for _ in 0..u.int_in_range(0..=3)? {
        let word = *u.choose(&[340, 330, 7, 1, 1, 826])?;
        tokens.insert(u.int_in_range(0..=tokens.len())?, Token::number(word));
    }
    is_served(u, &Dna::from_tokens(tokens))
}

/// `simplify` keeps its promise, what `check` says never runs does not, and no run's cost is out of bounds.
pub fn is_served(u: &mut Unstructured<'_>, dna: &Dna) -> Result<()> {
    let keep = Keep { signature: u.arbitrary()?, gene_numbers: u.arbitrary()? };
    let state = |_| Ok((state::memory(u, dna)?, state::surroundings(u)?));
    let states = (0..STATES).map(state).collect::<Result<Vec<_>>>()?;
    simplifies(dna, keep, &states);
    costs_within_bounds(dna, &states);
    reads_any_text(&dna.to_string(), &states);
    Ok(())
}

/// The result is no longer, keeps what it is asked to, and from each state leaves what the genome does.
pub fn simplifies(dna: &Dna, keep: Keep, states: &[(Memory, Surroundings)]) {
    if let Some(fault) = fault(dna, keep, states) {
        let dna = shrink(dna, |dna| self::fault(dna, keep, states).is_some());
        panic!("with {keep:?}, {fault}: {dna:?} becomes {:?}", simplify(&dna, keep).dna());
    }
}

fn fault(dna: &Dna, keep: Keep, states: &[(Memory, Surroundings)]) -> Option<&'static str> {
    let simplified = simplify(dna, keep);
    let result = simplified.dna();
    let aligned = with_the_same_draws(dna, &simplified);
    let differs = |(before, surroundings): &(Memory, Surroundings)| {
        let [expected, actual] = aligned.each_ref().map(|dna| {
            let mut memory = before.clone();
            let flags = run_reference(dna, &mut memory, surroundings).tie_flags();
            memory.clear(Cell::THISGENE);
            (memory, flags)
        });
        expected != actual
    };
    let faults = [
        (result.tokens().len() > dna.tokens().len(), "it grows"),
        (keep.signature && result.signature() != dna.signature(), "the signature changes"),
        (keep.gene_numbers && result.gene_count() != dna.gene_count(), "the number of genes changes"),
        (states.iter().any(differs), "a run differs"),
    ];
    faults.into_iter().find_map(|(is_found, fault)| is_found.then_some(fault))
}

/// A draw goes by its token's position. So both genomes are padded with a token that does nothing, until each word
/// that draws stands where its origin does.
fn with_the_same_draws(dna: &Dna, simplified: &Simplified) -> [Dna; 2] {
    const PADDING: Token = Token::new(Class::Reserved, 0);
    let (mut old, mut new, mut copied) = (Vec::new(), Vec::new(), 0);
    for (index, &token) in simplified.dna().tokens().iter().enumerate() {
        let origin = simplified.origin(index);
        if let Some(origin) = origin.filter(|_| [Basic::Rnd.token(), Store::Rnd.token()].contains(&token)) {
            old.extend(&dna.tokens()[copied..origin]);
            copied = origin;
            let position = old.len().max(new.len());
            old.resize(position, PADDING);
            new.resize(position, PADDING);
        }
        new.push(token);
    }
    old.extend(&dna.tokens()[copied..]);
    [old, new].map(Dna::from_tokens)
}

/// Takes out tokens for as long as the genome still fails.
fn shrink(dna: &Dna, fails: impl Fn(&Dna) -> bool) -> Dna {
    let mut tokens = dna.tokens().to_vec();
    for length in [1024, 64, 8, 3, 2, 1, 3, 2, 1] {
        for start in (0..tokens.len()).step_by(length.max(3) / 3).rev() {
            let fewer =
                [&tokens[..start.min(tokens.len())], tokens.get(start + length..).unwrap_or_default()]
                    .concat();
            if fails(&Dna::from_tokens(fewer.clone())) {
                tokens = fewer;
            }
        }
    }
    Dna::from_tokens(tokens)
}

fn costs_within_bounds(dna: &Dna, states: &[(Memory, Surroundings)]) {
    let mut prices = Prices::default();
    (prices.number, prices.read, prices.basic, prices.advanced, prices.bitwise) = (1.0, 2.0, 3.0, 5.0, 7.0);
    (prices.condition, prices.logic, prices.store, prices.flow) = (11.0, 13.0, 280.0, 17.0);
    let [least, most] = energy_bounds(dna, &prices);
    for (memory, surroundings) in states {
        let energy = run_reference(dna, &mut memory.clone(), surroundings).energy(&prices);
        assert!((least..=most).contains(&energy), "{dna:?} costs {energy}, not {least} to {most}");
    }
}

/// If the text loads, its simplified text loads as the simplified tokens, its rules are of a bounded size, and
/// nothing runs that `check` says cannot.
pub fn reads_any_text(text: &str, states: &[(Memory, Surroundings)]) {
    /// A gate can double a statement, and a pushed value can take a line.
    const BYTES_A_TOKEN: usize = 400;
    let Ok(file) = BotFile::parse(text) else { return };
    let dna = file.dna();
    let simplified = simplify(dna, Keep { signature: true, gene_numbers: text.len().is_multiple_of(2) });
    let loaded = BotFile::parse(&simplified.text(&file, text)).expect("simplified text loads");
    assert_eq!(loaded.dna(), simplified.dna(), "{text}");
    assert!(loaded.unknown_words().is_empty(), "{text}");
    assert!(explain(&file, text).len() <= BYTES_A_TOKEN * dna.length(), "{text}");

    let mut has_run = vec![false; dna.tokens().len()];
    for (memory, surroundings) in states {
        run_in_steps(dna, &mut memory.clone(), surroundings, |step| {
            let is_marker = matches!(Word::of(dna.tokens()[step.index]), Word::Marker(_));
            has_run[step.index] |= if is_marker { step.mode != "skip" } else { step.ran };
        });
    }
    let starts: Vec<usize> =
        (0..has_run.len()).filter_map(|index| Some(file.token_span(index)?.start)).collect();
    for finding in check(&file, text) {
        let fix = finding.fix.iter().map(|fix| &fix.span);
        let mut spans =
            [&finding.span].into_iter().chain(finding.related.iter().map(|(span, _)| span)).chain(fix);
        assert!(spans.all(|span| text.get(span.clone()).is_some()), "{finding:?} in {text}");
        if matches!(finding.lint, Lint::NeverRuns | Lint::OutsideGene | Lint::StoreInConditions) {
            let [first, end] = [finding.span.start, finding.span.end]
                .map(|byte| starts.partition_point(|&start| start < byte));
            assert!(!has_run[first..end].contains(&true), "{finding:?} in {text}");
        }
    }
}
