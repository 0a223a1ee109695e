//! Finds the genes of a fighter that never fire: those of which no store ever runs in any of its bots.
//!
//! Stepping through every bot's DNA in every cycle would take many times as long as the fight. So each genome has a *probe*:
//! a copy in which the stores of the genes that have not yet fired are other stores, of another price. A store that is
//! skipped does nothing, so both run alike until one of those genes fires. Only then is the DNA stepped through.

use std::collections::{HashMap, HashSet};

use darwinjit_compiler::unstable::words::Store;
use darwinjit_compiler::{Class, Dna, Token};
use darwinjit_runtime::unstable::run_in_steps;
use darwinjit_runtime::{Genome, GenomeId, Memory, Prices, Surroundings};

use super::{BotView, World};
use crate::rules::spending::Expense;

/// Bots that splice their DNA can make any number of genomes.
const MOST_PROBES: usize = 1000;

/// Watches the DNA of a world's sides.
pub struct GeneUse {
    sides: Vec<SideGenes>,
}

struct SideGenes {
    /// Genes are known by their tokens, as their numbers change when a bot deletes one.
    silent: HashSet<Vec<Token>>,
    probes: HashMap<GenomeId, Option<Genome>>,
}

fn genes(dna: &Dna) -> impl Iterator<Item = &[Token]> {
    dna.gene_spans().map(|span| &dna.tokens()[span])
}

impl SideGenes {
    fn probe(&self, dna: &Dna) -> Option<Dna> {
        let mut tokens = dna.tokens().to_vec();
        for span in dna.gene_spans().filter(|span| self.silent.contains(&dna.tokens()[span.clone()])) {
            for token in tokens[span].iter_mut().filter(|token| token.class() == Class::Store) {
                *token = if *token == Store::Store.token() { Store::Inc } else { Store::Store }.token();
            }
        }
        (tokens != dna.tokens()).then(|| Dna::from_tokens(tokens))
    }

    fn note_firing(&mut self, dna: &Dna, mut memory: Memory, surroundings: &Surroundings) {
        let mut has_run = vec![false; dna.tokens().len()];
        run_in_steps(dna, &mut memory, surroundings, |step| {
            has_run[step.index] = step.ran && dna.tokens()[step.index].class() == Class::Store
        });
        for span in dna.gene_spans().filter(|span| has_run[span.clone()].contains(&true)) {
            self.silent.remove(&dna.tokens()[span]);
        }
        self.probes.clear();
    }
}

impl GeneUse {
    /// For a world before its first cycle. It also begins the log of what the sides spend.
    pub fn new(world: &mut World) -> Self {
        world.take_spending();
        let side = |genome: &Genome| SideGenes {
            silent: genes(genome.dna())
                .filter(|gene| gene.iter().any(|token| token.class() == Class::Store))
                .map(<[_]>::to_vec)
                .collect(),
            probes: HashMap::new(),
        };
        Self { sides: world.setup.genomes.iter().map(side).collect() }
    }

    /// To be called before every cycle. It works out what the DNA of each animal is about to do, and to cost.
    pub fn look_ahead(&mut self, world: &World) {
        let (runtime, mut stores) = (&world.setup.runtime, Prices::default());
        let mut runner = runtime.runner();
        stores.store = 1.0;
        world.each_living(|side, handle, bot| {
            if !bot.identity.is_active() || bot.identity.is_plant() {
                return;
            }
            let (view, genome, side) =
                (BotView { world, handle }, &bot.genotype.genome, &mut self.sides[side]);
            let (before, surroundings) = (view.memory(), view.surroundings_in(1));
            let mut after = before.clone();
            let outcome = runner.run(genome, &mut after, &surroundings);
            world.setup.spending.note(bot.identity.species, Expense::Dna, outcome.energy(&view.prices()));
            if !side.probes.contains_key(&genome.id()) {
                if side.probes.len() == MOST_PROBES {
                    side.probes.clear();
                }
                side.probes.insert(
                    genome.id(),
                    side.probe(genome.dna()).map(|dna| runtime.intern_mutant(dna, genome)),
                );
            }
            if let Some(probe) = &side.probes[&genome.id()] {
                let mut probed = before.clone();
                let cost = runner.run(probe, &mut probed, &surroundings).energy(&stores);
                if cost != outcome.energy(&stores) || probed != after {
                    side.note_firing(genome.dna(), before, &surroundings);
                }
            }
        });
    }

    /// The numbers, from 1, of the genes of a side's DNA that have stores and have not fired.
    pub fn silent_genes(&self, side: usize, dna: &Dna) -> Vec<usize> {
        (1..)
            .zip(genes(dna))
            .filter(|(_, gene)| self.sides[side].silent.contains(*gene))
            .map(|(number, _)| number)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unstable::Picture;
    use crate::{Options, Scenario};

    #[test]
    fn probes_find_what_stepping_through_every_bot_finds() {
        let dna = "cond *.robage 37 = start 50 .repro store stop  cond *.nrg 0 < start 1 .up store stop \
                   start 400 rnd 0 = 60 inc stop  cond start *.robage 999 = 5 61 addstore stop \
                   cond *.robage 9 = start *.thisgene .delgene store stop  cond *.genes 5 = start 62 dec stop";
        let scenario =
            Scenario::parse(&format!("mutation.enabled = false\n[[species]]\nname = 'a'\ndna = '{dna}'"))
                .unwrap();
        let mut world = World::new(scenario, Options::default()).unwrap();
        let (mut gene_use, founder) = (GeneUse::new(&mut world), world.setup.genomes[0].dna().clone());
        let mut silent = gene_use.sides[0].silent.clone();
        for _ in 0..300 {
            gene_use.look_ahead(&world);
            for bot in world.bots() {
                let (fired, tokens) = (Picture(&world).firing(bot, &bot.memory()), bot.dna().tokens());
                let has_fired = |span: &std::ops::Range<usize>| {
                    span.clone().any(|at| fired[at] && tokens[at].class() == Class::Store)
                };
                bot.dna().gene_spans().filter(has_fired).for_each(|span| _ = silent.remove(&tokens[span]));
            }
            assert_eq!(gene_use.sides[0].silent, silent);
            world.step().unwrap();
        }
        assert_eq!(gene_use.silent_genes(0, &founder), [2, 4]);
    }
}
