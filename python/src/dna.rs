//! One genome, and the tools for it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use darwinjit_compiler::unstable::tools::{Keep, check, explain, simplify};
use darwinjit_compiler::{BotFile, Cell};
use darwinjit_runtime::{Engine, Memory, Runtime, Surroundings, draws};
use darwinjit_world::unstable::{Stock, parse_dna, read_bot, write_dna};
use pyo3::prelude::*;
use serde_json::json;

use crate::calls::bad_value;

/// A bot file, with its text.
#[pyclass(frozen, module = "darwinjit._native")]
pub struct Dna {
    file: BotFile,
    text: String,
}

impl Dna {
    pub fn of(dna: darwinjit_compiler::Dna) -> Self {
        Self::new(write_dna(&dna)).expect("the text of a genome loads")
    }

    pub fn dna(&self) -> darwinjit_compiler::Dna {
        self.file.dna().clone()
    }
}

#[pymethods]
impl Dna {
    #[new]
    fn new(text: String) -> PyResult<Self> {
        let file = parse_dna(&text).map_err(|error| bad_value(format!("line {}: {error}", error.line())))?;
        Ok(Self { file, text })
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let text = read_bot(&path).map_err(bad_value)?;
        let file = BotFile::parse(&text)
            .map_err(|error| bad_value(format!("{}:{}: {error}", path.display(), error.line())))?;
        Ok(Self { file, text })
    }

    /// Text that gives exactly these tokens.
    fn text(&self) -> String {
        write_dna(self.file.dna())
    }

    fn export(&self) -> String {
        self.file.export()
    }

    fn genes(&self) -> usize {
        self.file.dna().gene_count()
    }

    fn check(&self) -> String {
        let findings = check(&self.file, &self.text).into_iter().map(|finding| {
            let line = self.text[..finding.span.start].replace("\r\n", "\n").matches(['\r', '\n']).count() + 1;
            json!({ "lint": finding.lint.name(), "message": finding.message, "line": line, "fix": finding.fix.map(|fix| fix.message) })
        });
        json!(Vec::from_iter(findings)).to_string()
    }

    fn explain(&self) -> String {
        explain(&self.file, &self.text)
    }

    fn simplify(&self, keeps_identity: bool) -> Self {
        Self::of(
            simplify(self.file.dna(), Keep { signature: keeps_identity, gene_numbers: keeps_identity })
                .dna()
                .clone(),
        )
    }

    fn mutate(&self, py: Python<'_>, seed: u64, count: u64) -> PyResult<Self> {
        let (stock, mut dna) = (Stock::default(), self.dna());
        for number in 1..=count {
            dna = stock
                .mutant(&dna, seed, number)
                .ok_or_else(|| bad_value("the genome has no token to mutate"))?
                .0;
            py.check_signals()?;
        }
        Ok(Self::of(dna))
    }

    /// Gives the cells that are not 0 afterwards, each with its name.
    fn run(
        &self,
        py: Python<'_>,
        cells: BTreeMap<String, i16>,
        cycles: u64,
        seed: u64,
    ) -> PyResult<Vec<(u16, Option<&'static str>, i16)>> {
        let mut memory = Memory::default();
        for (name, value) in cells {
            let defined = self.file.definitions().filter(|it| it.0 == name.trim_start_matches('.')).last();
            let cell = defined
                .map_or_else(|| name.parse::<Cell>(), |(_, address, _)| Ok(Cell::wrapping(address.into())));
            memory.set(cell.map_err(bad_value)?, value);
        }
        let runtime = Runtime::new(Engine::Threaded).map_err(bad_value)?;
        let genome = runtime.intern(self.dna());
        for cycle in 1..=cycles {
            runtime.runner().run(&genome, &mut memory, &Surroundings::new(draws(seed, cycle, 1)));
            py.check_signals()?;
        }
        Ok(memory.iter().map(|(cell, value)| (cell.address(), cell.name(), value)).collect())
    }
}
