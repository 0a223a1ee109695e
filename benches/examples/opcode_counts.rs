//! How often each opcode is emitted for real bots and their mutants, and which pairs would be worth fusing.
//!
//! Every bot weighs the same, however long it is.

use std::collections::BTreeMap;

use darwinjit_benches::bots::bots;
use darwinjit_compiler::unstable::bytecode::{Action, Bytecode, OPCODES, Opcode, Source};
use darwinjit_compiler::unstable::ir::{Passes, compile};
use darwinjit_fuzz::generators::dna::mutant;
use darwinjit_fuzz::seeded;

/// Each bot is followed through this many rounds of a few mutations.
const GENERATIONS: u64 = 10;

fn name(Opcode { action, operation, left, right }: Opcode) -> String {
    format!("{action:?} {operation:?} {left:?} {right:?}")
}

fn main() {
    let mut singles: BTreeMap<_, f64> = OPCODES.into_iter().map(|opcode| (name(opcode), 0.0)).collect();
    let mut pairs = BTreeMap::<_, f64>::new();
    let (bots, mut instructions) = (bots(), 0);
    for (index, bot) in (0..).zip(&bots) {
        let mut dna = bot.dna.clone();
        for generation in 0..GENERATIONS {
            let bytecode = Bytecode::new(&compile(&dna, Passes::ALL));
            let opcodes: Vec<_> =
                bytecode.instructions().iter().map(|instruction| instruction.opcode()).collect();
            let percent = 100.0 / (opcodes.len() * bots.len()) as f64 / GENERATIONS as f64;
            instructions += opcodes.len();
            opcodes.iter().for_each(|&opcode| *singles.entry(name(opcode)).or_default() += percent);
            for &[first, second] in opcodes.array_windows() {
                if first.action == Action::Set && [second.left, second.right].contains(&Source::Acc) {
                    *pairs.entry(format!("{}, then {}", name(first), name(second))).or_default() += percent;
                }
            }
            dna = seeded(index * GENERATIONS + generation, |u| mutant(u, &dna));
        }
    }
    println!("{instructions} instructions");
    for (counts, shown) in [(singles, usize::MAX), (pairs, 40)] {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by(|a, b| b.1.total_cmp(&a.1));
        println!();
        counts.iter().take(shown).for_each(|(name, percent)| println!("{percent:6.2}%  {name}"));
    }
}
