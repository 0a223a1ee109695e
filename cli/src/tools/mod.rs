//! The commands for bot authors. Their analyses are in the compiler.

pub mod check;
pub mod explain;
mod fix;
mod render;
pub mod simplify;
pub mod steps;

use std::collections::HashSet;
use std::path::Path;

use darwinjit_compiler::{BotFile, Cell, Class, Dna};
use darwinjit_runtime::Prices;
use darwinjit_runtime::unstable::energy_bounds;
use darwinjit_world::Scenario;
use darwinjit_world::unstable::{dna_prices, read_bot, remark};

use crate::exec::{PriceOf, class_price};
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// A bot file that loads, with its text.
pub struct Source {
    text: String,
    pub file: BotFile,
}

impl Source {
    /// Warns of unknown words, as a run does.
    pub fn load(path: &Path) -> Outcome<Source> {
        let (text, name) = (read_bot(path)?, path.display().to_string());
        let file = BotFile::parse(&text)
            .map_err(|error| Failure::bad_input(format_args!("{name}:{}: {error}", error.line())))?;
        remark(&name, &file).inspect(|warning| terminal::tell("warning", warning));
        Ok(Source { text, file })
    }

    /// The defined names that are read or stored to, the latest first. The others are constants.
    pub fn cell_names(&self) -> Vec<(String, Cell)> {
        let (words, tokens) = (self.words(), self.file.dna().tokens());
        let is_cell = |&index: &usize| {
            words[index].starts_with('*')
                || tokens.get(index + 1).is_some_and(|next| next.class() == Class::Store)
        };
        let used = HashSet::<&str>::from_iter(
            (0..words.len())
                .filter(is_cell)
                .filter_map(|index| words[index].trim_start_matches('*').strip_prefix('.')),
        );
        let named = self.file.definitions().filter(|&(name, address, _)| address != 0 && used.contains(name));
        let mut names =
            Vec::from_iter(named.map(|(name, address, _)| (name.to_owned(), Cell::wrapping(address.into()))));
        names.reverse();
        names
    }

    /// Each token as it is written.
    pub fn words(&self) -> Vec<String> {
        let word = |index| self.text[self.file.token_span(index).unwrap_or_default()].to_owned();
        (0..self.file.dna().tokens().len()).map(word).collect()
    }
}

#[derive(clap::Args)]
struct Pricing {
    /// The preset whose prices the energy is given in
    #[arg(long, value_parser = ["f1", "default"], default_value = "f1", ignore_case = true)]
    preset: String,
    /// Another price for a class of words: number, read, basic, advanced, bitwise, condition, logic, store or flow
    #[arg(long = "cost", value_name = "CLASS=ENERGY", value_parser = class_price)]
    costs: Vec<(PriceOf, f64)>,
}

impl Pricing {
    fn prices(&self) -> Outcome<Prices> {
        let mut prices =
            dna_prices(&Scenario::parse(&format!("preset = '{}'", self.preset.to_ascii_lowercase()))?);
        self.costs.iter().for_each(|(class, price)| *class(&mut prices) = *price);
        Ok(prices)
    }

    fn name(&self) -> String {
        if self.costs.is_empty() {
            format!("{} prices", self.preset.to_ascii_lowercase())
        } else {
            "your prices".to_owned()
        }
    }
}

/// The least and the most that a run costs, without the noise of summing floats.
fn energy(dna: &Dna, prices: &Prices) -> [f64; 2] {
    energy_bounds(dna, prices).map(|bound| format!("{bound:.8e}").parse().unwrap_or(bound))
}

/// As in `0.02 to 0.1`.
fn interval([least, most]: [f64; 2]) -> String {
    let [least, most] = [least, most].map(|bound| format!("{bound:.3e}").parse().unwrap_or(bound));
    if least == most { least.to_string() } else { format!("{least} to {most}") }
}

/// A count with its noun, as in `1 gene` and `1,200 genes`.
fn counted(count: usize, noun: &str) -> String {
    darwinjit_lab::unstable::counted(count as u64, noun)
}
