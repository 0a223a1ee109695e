//! What an assay has found, as values, as a table and as files.

use std::path::PathBuf;

use darwinjit_world::Dna;
use serde::Serialize;
use serde_json::{Value, json};

use super::garden::Garden;
use crate::record::tables::{self, Fixed};
use crate::statistics::Estimate;
use crate::text::{self, Table, counted, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Against,
    Knockouts,
    Mutants,
    Line,
}

/// The result of one comparison: a tested genome against a reference.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Effect {
    /// The gene that was knocked out, counted from 1.
    pub gene: Option<usize>,
    /// The token that was knocked out, counted from 1.
    pub token: Option<usize>,
    /// On a line of descent, the id of the lineage.
    pub lineage: Option<u64>,
    /// The cycle in which that arose.
    pub cycle: Option<u64>,
    /// The operators of a mutation, or how else a lineage arose.
    pub operator: Option<String>,
    /// The words that were knocked out, or a mutation as in the column `edits` of `phylogeny.csv`.
    pub change: String,
    /// The selection rate per 1,000 cycles: 0 for equals, and positive if the tested genome is fitter.
    pub advantage: Estimate,
    /// The compiler has shown that only the genome's length and price differ, so no world was played.
    pub proved_neutral: bool,
    /// The worlds in which the tested genome died out while the other lived.
    pub extinctions: u64,
    /// The same for the reference.
    pub reference_extinctions: u64,
    /// The pairs of worlds that were played for it.
    pub seeds: u64,
}

/// Where a token of an evolved genome comes from.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TokenOrigin {
    /// Its place, counted from 1.
    pub token: usize,
    /// How it is spelt.
    pub word: String,
    /// The id of the lineage that first had it.
    pub lineage: u64,
    /// The cycle in which that arose.
    pub cycle: u64,
    /// The operators that made that lineage, or how else it arose.
    pub operator: String,
}

/// What an [`Assay`](crate::Assay) has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssayResult {
    pub(super) kind: Kind,
    /// The genome that was asked about. Of a line of descent it is the last.
    pub dna: Dna,
    /// Its one comparison with another genome, or one for each knockout, mutant or reverted mutation against it.
    pub effects: Vec<Effect>,
    /// For a line of descent: the id of its last lineage.
    pub lineage: Option<u64>,
    /// For a line of descent: its founder, and some of the ancestors that may act differently, each against the founder.
    pub ancestors: Vec<Effect>,
    /// For a line of descent: where each token comes from.
    pub tokens: Vec<TokenOrigin>,
    /// The genomes of the reversions that had an effect, each with its index in `effects`.
    pub(super) reverted: Vec<(usize, Dna)>,
    /// The species whose place the genomes took. It is empty if the environment has no animal.
    pub species: String,
    /// The bots that each genome started with.
    pub founders: u32,
    /// The most pairs of worlds that a comparison has.
    pub seeds: u64,
    /// The seed that fixed every random draw.
    pub seed: u64,
    /// How long each world ran.
    pub cycles: u64,
    /// Where the results are written.
    pub folder: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct EffectRow {
    gene: Option<usize>,
    token: Option<usize>,
    lineage: Option<u64>,
    cycle: Option<u64>,
    operator: Option<String>,
    change: String,
    advantage: Fixed<6>,
    low: Fixed<6>,
    high: Fixed<6>,
    proved_neutral: bool,
    extinctions: u64,
    reference_extinctions: u64,
    seeds: u64,
}

impl Effect {
    fn row(&self) -> EffectRow {
        let &Self { gene, token, lineage, cycle, proved_neutral, extinctions, reference_extinctions, .. } =
            self;
        let [advantage, low, high] =
            [self.advantage.value, self.advantage.low, self.advantage.high].map(Fixed);
        let (operator, change) = (self.operator.clone(), text::cell(&self.change));
        EffectRow {
            gene,
            token,
            lineage,
            cycle,
            operator,
            change,
            advantage,
            low,
            high,
            proved_neutral,
            extinctions,
            reference_extinctions,
            seeds: self.seeds,
        }
    }

    /// The keys of its row that have a value.
    fn json(&self) -> Value {
        let (mut object, Estimate { value, low, high }) = (json!(self.row()), self.advantage);
        for (key, exact) in [
            ("advantage", json!(value)),
            ("low", json!(low)),
            ("high", json!(high)),
            ("change", json!(self.change)),
        ] {
            object[key] = exact;
        }
        object
            .as_object_mut()
            .into_iter()
            .for_each(|keys| keys.retain(|_, value| !value.is_null() && value != ""));
        object
    }

    /// What was changed, in a few words.
    pub(super) fn label(&self) -> String {
        let place = match (self.gene, self.token, self.lineage.zip(self.cycle)) {
            (Some(gene), ..) => format!("gene {gene}:"),
            (_, Some(token), _) => format!("token {token}:"),
            (.., Some((lineage, cycle))) => format!("lineage {lineage}, cycle {}:", grouped(cycle)),
            _ => String::new(),
        };
        let words = [&*place, self.operator.as_deref().unwrap_or(""), &text::shortened(&self.change, 50)];
        Vec::from_iter(words.into_iter().filter(|words| !words.is_empty())).join(" ")
    }
}

impl AssayResult {
    pub(super) fn new(garden: &Garden, seeds: u64, seed: u64, cycles: u64) -> Self {
        let (effects, lineage, ancestors, tokens, reverted, folder) = Default::default();
        let (species, founders, dna) =
            (garden.stock.name().to_owned(), garden.founders, Dna::from_tokens(Vec::new()));
        Self {
            kind: Kind::Against,
            dna,
            effects,
            lineage,
            ancestors,
            tokens,
            reverted,
            species,
            founders,
            seeds,
            seed,
            cycles,
            folder,
        }
    }

    /// One JSON object, as `darwinjit assay --json` prints it.
    pub fn to_json(&self) -> String {
        let list = |effects: &[Effect]| Value::from_iter(effects.iter().map(Effect::json));
        let mut object = match self.kind {
            Kind::Against => self.effects[0].json(),
            Kind::Knockouts => json!({ "knockouts": list(&self.effects) }),
            Kind::Mutants => json!({ "mutants": list(&self.effects) }),
            Kind::Line => json!({
                "lineage": self.lineage,
                "ancestors": list(&self.ancestors),
                "reversions": list(&self.effects),
                "tokens": self.tokens,
            }),
        };
        for (key, value) in [
            ("founders", self.founders.into()),
            ("seeds", self.seeds),
            ("seed", self.seed),
            ("cycles", self.cycles),
        ] {
            object[key] = value.into();
        }
        object["species"] = self.species.as_str().into();
        object.to_string()
    }

    /// The effects that were measured. Those that were proved neutral are left out.
    pub fn table(&self) -> Table {
        let row = |effect: &Effect| {
            let verdict = match effect.advantage {
                Estimate { low, .. } if low > 0.0 => "fitter",
                Estimate { high, .. } if high < 0.0 => "less fit",
                _ => "no clear difference",
            };
            vec![effect.label(), effect.advantage.signed(), verdict.to_owned()]
        };
        let heading = [self.noun(), "advantage (95% interval)", "verdict"].map(String::from).to_vec();
        Table {
            heading,
            rows: self.effects.iter().filter(|effect| !effect.proved_neutral).map(row).collect(),
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Against => "comparison",
            Kind::Knockouts => "knockout",
            Kind::Mutants => "mutant",
            Kind::Line => "reverted mutation",
        }
    }

    /// The finding in a sentence or two.
    pub fn verdict(&self) -> String {
        if self.kind == Kind::Against {
            return format!("The advantage is {} per 1,000 cycles.", self.effects[0].advantage.signed());
        }
        let count =
            |is: fn(&Effect) -> bool| grouped(self.effects.iter().filter(|effect| is(effect)).count() as u64);
        let gain = self.ancestors.last().zip(self.lineage).map(|(last, lineage)| {
            format!("The advantage of lineage {lineage} over its founder is {}. ", last.advantage.signed())
        });
        format!(
            "{}Of {}, {} proved neutral, {} less fit, {} fitter, and {} without a clear difference.",
            gain.unwrap_or_default(),
            counted(self.effects.len() as u64, self.noun()),
            count(|it| it.proved_neutral),
            count(|it| it.advantage.high < 0.0),
            count(|it| it.advantage.low > 0.0),
            count(|it| !it.proved_neutral && !it.advantage.excludes_zero()),
        )
    }

    /// How it was measured, in a sentence.
    pub fn method(&self) -> String {
        let place =
            if self.species.is_empty() { String::new() } else { format!(" in place of {}", self.species) };
        let (worlds, cycles) = (counted(self.seeds, "pair"), counted(self.cycles, "cycle"));
        let is_shorter = |effect: &Effect| !effect.proved_neutral && effect.seeds < self.seeds;
        let most = if self.effects.iter().any(is_shorter) { "up to " } else { "" };
        format!(
            "Each comparison is {most}{worlds} of worlds of {cycles}, with {} bots of each genome{place}.",
            self.founders
        )
    }

    /// The name of each file, with its content if this kind of assay has it.
    pub(super) fn files(&self) -> [(&'static str, Option<Vec<u8>>); 4] {
        let effects = |effects: &[Effect]| {
            [tables::header::<EffectRow>(), tables::csv(effects.iter().map(Effect::row))].concat()
        };
        let tokens = self.tokens.iter().map(|it| TokenOrigin { word: text::cell(&it.word), ..it.clone() });
        let is_line = self.kind == Kind::Line;
        [
            ("assay.json", Some((self.to_json() + "\n").into_bytes())),
            ("effects.csv", Some(effects(&self.effects))),
            ("ancestors.csv", is_line.then(|| effects(&self.ancestors))),
            ("tokens.csv", is_line.then(|| [tables::header::<TokenOrigin>(), tables::csv(tokens)].concat())),
        ]
    }
}
