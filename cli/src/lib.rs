//! The `darwinjit` command. It turns arguments into tasks of `darwinjit-lab`, and their results into text.
//!
//! It is a library only so that the Python package can carry the command too. Nothing here is for other programs.

#[cfg(feature = "mimalloc")]
mod allocator;
mod ancestor;
mod assay;
mod bench;
mod contest;
mod exec;
mod failure;
mod flags;
mod init;
mod lsp;
mod monitor;
mod phylogeny;
mod report;
mod run;
mod signals;
mod sweep;
mod terminal;
mod tools;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::failure::{Failure, Outcome};

#[derive(Parser)]
#[command(name = "darwinjit", bin_name = "darwinjit", version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit run --watch                   watch the built-in ecosystem evolve
  darwinjit run mine.txt rival.txt        give your bots a pasture
  darwinjit run pond.toml --out pond      record a run, which `resume` goes on with
  darwinjit check mine.txt                find the mistakes in a bot
  darwinjit exec mine.txt --set eye5=60   see what a bot does when it sees something
  darwinjit fight mine.txt rival.txt      play an F1 match";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  darwinjit completions bash > ~/.local/share/bash-completion/completions/darwinjit
  darwinjit completions fish > ~/.config/fish/completions/darwinjit.fish";

#[derive(Subcommand)]
enum Command {
    /// Run a world: a scenario file, some bot files, or the built-in ecosystem
    Run(run::Args),
    /// Go on from a run's folder or a checkpoint, or fork it
    Resume(run::resume::Args),
    /// Write a run's report, phylogeny and genomes from its latest checkpoint
    Report(report::Args),
    /// Print the DNA of any ancestor in a run's phylogeny
    Ancestor(ancestor::Args),
    /// Run a scenario over many seeds and a grid of settings
    Sweep(sweep::Args),
    /// Measure the fitness of a genome, its knockouts, its mutants or its ancestors
    Assay(assay::Args),
    /// Print a run's phylogeny, in the ALife standard or as a Newick tree
    Phylogeny(phylogeny::Args),
    /// Run one bot's DNA alone on given memory
    Exec(exec::Args),
    /// Find mistakes in bot files
    Check(tools::check::Args),
    /// Show what a genome does, as readable rules or at any stage down to machine code
    Explain(tools::explain::Args),
    /// Print a genome without its junk
    Simplify(tools::simplify::Args),
    /// Write a commented scenario, from a preset or a DarwinBots .set file
    Init(init::Args),
    /// Play an F1 match between two or more bots, or one bot against many
    Fight(contest::fight::Args),
    /// Rank many bots by F1 matches
    League(contest::league::Args),
    /// Serve an editor: warnings as you type, completion, and the meaning of each word
    Lsp(lsp::Args),
    /// Measure throughput
    Bench(bench::Args),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell that it is for
        shell: Shell,
    },
}

fn complete(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "darwinjit", &mut script);
    terminal::print(String::from_utf8_lossy(&script))
}

/// Runs the command with these arguments, of which the first is its name. Gives the exit status.
#[doc(hidden)]
pub fn main(arguments: Vec<OsString>) -> u8 {
    #[cfg(all(feature = "mimalloc", target_os = "linux", target_env = "gnu"))]
    allocator::share_one_c_heap();
    let outcome = match Cli::parse_from(arguments).command {
        Command::Assay(args) => assay::main(&args),
        Command::Phylogeny(args) => phylogeny::main(&args),
        Command::Run(args) => run::main(&args),
        Command::Resume(args) => run::resume::main(&args),
        Command::Sweep(args) => sweep::main(&args),
        Command::Completions { shell } => complete(shell),
        Command::Report(args) => report::main(&args),
        Command::Ancestor(args) => ancestor::main(&args),
        Command::Exec(args) => exec::main(&args),
        Command::Check(args) => tools::check::main(&args),
        Command::Explain(args) => tools::explain::main(&args),
        Command::Simplify(args) => tools::simplify::main(&args),
        Command::Init(args) => init::main(&args),
        Command::Fight(args) => contest::fight::main(&args),
        Command::League(args) => contest::league::main(&args),
        Command::Lsp(args) => lsp::main(&args),
        Command::Bench(args) => bench::main(&args),
    };
    outcome.map_or_else(Failure::report, |()| 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let lines: Vec<&str> = examples.lines().filter(|line| line.starts_with("  darwinjit ")).collect();
            assert!(!lines.is_empty(), "{} has no example", command.get_name());
            for line in lines {
                // Two spaces part a command from the remark about it.
                let words = line
                    .trim()
                    .split("  ")
                    .next()
                    .unwrap()
                    .split(' ')
                    .take_while(|word| ![">", "|"].contains(word));
                Cli::try_parse_from(words).err().inspect(|error| panic!("{line}: {error}"));
            }
        }
    }
}
