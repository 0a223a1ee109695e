//! `darwinjit explain`: a genome at any stage from readable rules to machine code.

use std::fmt::Write;
use std::path::PathBuf;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::{Passes, compile};
use darwinjit_compiler::unstable::tools::explain;
use darwinjit_compiler::{Dna, Token};
use darwinjit_runtime::unstable::backend;

use super::Source;
use crate::failure::{Failure, Outcome};
use crate::terminal;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  darwinjit explain evolved.txt\n  darwinjit explain mine.txt --emit ir,asm"
)]
pub struct Args {
    /// The bot file
    bot: PathBuf,
    /// What to show. Several stages get a heading each
    #[arg(
        long,
        value_name = "STAGE",
        value_enum,
        value_delimiter = ',',
        default_value = "rules",
        ignore_case = true
    )]
    emit: Vec<Stage>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// Readable rules by gene, without dead code
    Rules,
    /// Each token as it is loaded, with its position, type and value
    Tokens,
    /// The compiler's IR, after all passes
    Ir,
    /// What the threaded engine runs
    Bytecode,
    /// Cranelift's IR
    #[value(alias = "cranelift", alias = "cranelift-ir")]
    Clif,
    /// Machine code for this host, as assembly
    #[value(alias = "native", alias = "machine-code")]
    Asm,
}

pub fn main(args: &Args) -> Outcome {
    let source = Source::load(&args.bot)?;
    let dna = source.file.dna();
    let program = compile(dna, Passes::ALL);
    let no_code = |why: String| Failure::Other(format!("there is no machine code for this host: {why}"));
    for (index, stage) in args.emit.iter().enumerate() {
        let listing = match stage {
            Stage::Rules => explain(&source.file, &source.text),
            Stage::Tokens => tokens(dna),
            Stage::Ir => program.to_string(),
            Stage::Bytecode => Bytecode::new(&program).to_string(),
            Stage::Clif => backend().map_err(no_code)?.translate(&program).to_string(),
            Stage::Asm => backend().and_then(|backend| backend.assembly(&program)).map_err(no_code)?,
        };
        if let Some(name) = clap::ValueEnum::to_possible_value(stage).filter(|_| args.emit.len() > 1) {
            terminal::print(format_args!(
                "{}== {} ==\n",
                if index == 0 { "" } else { "\n" },
                name.get_name()
            ))?;
        }
        terminal::print(listing)?;
    }
    Ok(())
}

fn tokens(dna: &Dna) -> String {
    let mut listing = "position  type  value  class       word\n".to_owned();
    for (position, token) in (1..).zip(dna.tokens().iter().chain([&Token::END])) {
        let (class, value) = (token.class(), token.value());
        let name = format!("{class:?}").to_lowercase();
        let _ = writeln!(listing, "{position:>8}  {:>4} {value:>6}  {name:<10}  {token}", class as u16);
    }
    listing
}
