//! A child's DNA and heredity, which are settled before it is born.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Genome;

use super::{Request, crossover};
use crate::cells::Cells;
use crate::rules::random::Purpose;
use crate::rules::{Cycle, mutation};
use crate::scenario::Operators;
use crate::state::{BotRef, Genotype, Heredity};

pub(crate) struct Conception {
    pub genome: Genome,
    pub heredity: Heredity,
    /// The mutation operators that have changed the DNA.
    pub operators: Operators,
    pub inherits_memory: bool,
    /// Whether the child has mutated so far that it is to [found a species](mutation::speciate).
    pub has_diverged: bool,
}

impl Conception {
    /// Copies a parent's DNA, mixes it with that of its sperm if the request is for sex, and lets it mutate.
    pub fn of(parent: BotRef, cells: &impl Cells, request: Request, cycle: &Cycle) -> Self {
        let (rules, is_eager) = (&cycle.settings.mutation, !request.sexual && cells.get(Cell::MREPRO) > 0);
        let (genome, mut dice) =
            (&parent.genotype.genome, cycle.chance.dice(parent.identity.id, Purpose::Child));
        let sperm = parent.fertility.sperm.as_ref().filter(|_| request.sexual);
        let other_genome = sperm.map(|sperm| &sperm.genome).filter(|&other| other != genome);
        let own_dna = genome.assemble_dna();
        let mixed = other_genome.map(|other| crossover::mix(&own_dna, &other.assemble_dna(), &mut dice));
        let mut heredity = parent.heredity.clone();
        let (dna, operators, inherits_memory) =
            mutation::mutate_at_birth(&mut heredity, &own_dna, mixed, is_eager, cycle, &mut dice);
        let Genotype { genome, length, .. } =
            Genotype::of(dna.map_or_else(|| genome.clone(), |dna| cycle.runtime.intern_mutant(dna, genome)));
        let has_diverged = mutation::mutates_at_birth(parent.heredity, is_eager, rules)
            && heredity.has_diverged(length, rules);
        Self { genome, heredity, operators, inherits_memory, has_diverged }
    }
}
