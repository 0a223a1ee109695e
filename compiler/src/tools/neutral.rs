//! Proves that a change to a genome changes nothing but its length and what it costs to run.

use super::simplify::{Keep, simplify};
use crate::dna::DnaFacts;
use crate::layout::CELLS;
use crate::passes::{Passes, compile};
use crate::words::Marker;
use crate::{Cell, CellSet, Class, Dna, Token};

/// A token that does nothing and costs nothing.
const NOTHING: Token = Token::new(Class::Reserved, 0);

/// What the world can tell of a genome, to be compared with other genomes.
pub struct Phenotype {
    simplified: Dna,
    facts: DnaFacts,
    reads: CellSet,
    /// Whether it may delete a gene or copy one into a virus. Tokens that never run can then come to matter.
    ///
    /// Nearly every evolved genome has a *stray* store, whose address could be almost any cell. That alone does not count.
    edits_genes: bool,
}

impl Phenotype {
    /// Takes about as long as compiling the genome.
    pub fn of(dna: &Dna) -> Self {
        let simplified = simplify(dna, Keep::default());
        let tokens = simplified.dna().tokens();
        let simplified =
            Dna::from_tokens(tokens.strip_suffix(&[Marker::Stop.token()]).unwrap_or(tokens).to_vec());
        let effects = compile(&simplified, Passes::ALL).effects();
        let is_named = |cell: Cell| {
            let names = |it: &Token| it.class() == Class::Number && Cell::wrapping(it.value().into()) == cell;
            simplified.tokens().iter().any(names)
        };
        let has_stray_store = effects.writes().iter().count() > CELLS / 2;
        let edits_genes = [Cell::DELGENE, Cell::MKVIRUS]
            .into_iter()
            .any(|cell| effects.writes().contains(cell) && (!has_stray_store || is_named(cell)));
        Self { simplified, facts: dna.facts(), reads: *effects.reads(), edits_genes }
    }

    /// True if both genomes store the same on every memory, have the same signature, and cannot see how they differ. False
    /// proves nothing.
    pub fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.facts, other.facts);
        self.simplified == other.simplified
            && own.signature == others.signature
            && !self.edits_genes
            && (own.tokens == others.tokens || !self.reads.contains(Cell::DNALEN))
            && (own.genes == others.genes || !self.reads.contains(Cell::GENES))
    }
}

/// The genome with these tokens replaced by one that does nothing, so that all others keep their places.
fn without(dna: &Dna, tokens: std::ops::Range<usize>) -> Dna {
    let mut changed = dna.tokens().to_vec();
    changed[tokens].fill(NOTHING);
    Dna::from_tokens(changed)
}

/// For each token, the genome with that token switched off.
pub fn token_knockouts(dna: &Dna) -> impl Iterator<Item = Dna> {
    (0..dna.tokens().len()).map(|index| without(dna, index..index + 1))
}

/// The same for each gene. Its `stop` stays, since it may close the gene before as well.
pub fn gene_knockouts(dna: &Dna) -> impl Iterator<Item = Dna> {
    let has_stop = |end: usize| usize::from(dna.tokens()[end - 1] == Marker::Stop.token());
    dna.gene_spans().map(move |span| without(dna, span.start..span.end - has_stop(span.end)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BotFile;

    /// A letter for each knockout: `n` if it is proved neutral.
    fn proofs(text: &str, knockouts: impl Fn(&Dna) -> Vec<Dna>) -> String {
        let dna = BotFile::parse(text).unwrap().dna().clone();
        let whole = Phenotype::of(&dna);
        knockouts(&dna).iter().map(|it| if Phenotype::of(it).is_same(&whole) { 'n' } else { '-' }).collect()
    }

    #[test]
    fn junk_is_neutral_unless_it_shows() {
        let tokens = |text| proofs(text, |dna| token_knockouts(dna).collect());
        assert_eq!(tokens("7 *.eye5 start 50 .repro store 3 4 add stop"), "n-----nnnn");
        assert_eq!(tokens("7 start 1 .delgene store"), "-----");
        assert_eq!(tokens("7 start 1 *.eye5 store"), "n----");
        assert_eq!(tokens("7 start 1 .delgene *.eye5 mult store"), "-------");
        let genes = |text| proofs(text, |dna| gene_knockouts(dna).collect());
        assert_eq!(
            genes(
                "start 50 .repro store stop cond 0 1 = start 5 60 store stop cond false start .up inc stop"
            ),
            "-n-"
        );
        assert_eq!(genes("start *.genes 50 store stop cond start stop"), "--");
    }
}
