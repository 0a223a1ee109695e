//! Golden listings. Each `listings/NAME.txt` holds small bots, a blank line apart, and `NAME.snap` what they
//! become.
//!
//! A pass is shown by the program without it, beside the program with it; all other passes run in both. To
//! accept a change, run the tests with `INSTA_UPDATE=always` and read the diff.

use std::fmt::Write;
use std::path::Path;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::{Passes, Program, compile};
use darwinjit_compiler::{BotFile, CellSet, Dna};

fn check(name: &str, listing: impl Fn(&Dna) -> String) {
    check_file(name, |file, _| listing(file.dna()));
}

fn check_file(name: &str, listing: impl Fn(&BotFile, &str) -> String) {
    let input = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/listings/{name}.txt"));
    let mut all = String::new();
    for bot in std::fs::read_to_string(input).unwrap().replace('\r', "").split("\n\n") {
        let file = BotFile::parse(bot).unwrap();
        assert_eq!(file.unknown_words(), []);
        writeln!(all, "{}\n\n{}", bot.trim_end(), listing(&file, bot)).unwrap();
    }
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("listings");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, all));
}

fn check_pass(name: &str, without: Passes, show: fn(&Program) -> String) {
    check(name, |dna| {
        let [before, after] = [without, Passes::ALL].map(|passes| show(&compile(dna, passes)));
        let width = before.lines().map(str::len).max().unwrap_or(0);
        let (mut left, mut right) = (before.lines(), after.lines());
        let rows =
            std::iter::from_fn(|| Some((left.next(), right.next())).filter(|row| *row != (None, None)));
        let row = |(left, right): (Option<_>, Option<_>)| {
            format!("{:width$} | {}", left.unwrap_or(""), right.unwrap_or(""))
        };
        rows.map(|cells| format!("    {}\n", row(cells).trim_end())).collect()
    });
}

fn without_charges(listing: &str) -> String {
    listing
        .lines()
        .filter(|line| !line.trim_start().starts_with("charge"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn plain(program: &Program) -> String {
    without_charges(&program.to_string())
}

#[test]
fn lowering() {
    check("lowering", |dna| compile(dna, Passes::empty()).to_string());
}

#[test]
fn ranges() {
    check_pass("ranges", Passes::ALL - Passes::RANGES, |program| without_charges(&format!("{program:#}")));
}

#[test]
fn fold() {
    check_pass("fold", Passes::ALL - Passes::FOLD, plain);
}

#[test]
fn numbering() {
    check_pass("numbering", Passes::ALL - Passes::NUMBERING, plain);
}

#[test]
fn forwarding() {
    check_pass("forwarding", Passes::ALL - Passes::FORWARDING, plain);
}

#[test]
fn costs() {
    check_pass("costs", Passes::ALL - Passes::COSTS, Program::to_string);
}

#[test]
fn dead_values() {
    check_pass("dead_values", Passes::ALL - Passes::DEAD_VALUES, plain);
}

#[test]
fn dead_stores() {
    check_pass("dead_stores", Passes::ALL - Passes::DEAD_STORES, plain);
}

#[test]
fn dead_stack() {
    check_pass("dead_stack", Passes::ALL - Passes::DEAD_STACK, plain);
}

#[test]
fn bytecode() {
    check("bytecode", |dna| Bytecode::new(&compile(dna, Passes::ALL)).to_string());
}

#[test]
fn effects() {
    let show = |cells: &CellSet| match cells.iter().count() {
        count @ 20.. => format!("{count} cells"),
        _ => format!("{cells:?}"),
    };
    check("effects", |dna| {
        let effects = compile(dna, Passes::ALL).effects();
        format!("reads {}\nwrites {}\n", show(effects.reads()), show(effects.writes()))
    });
}

#[test]
fn export() {
    check("export", |dna| BotFile::new(dna.clone()).with_generation(3).with_tag("a tag").export());
}

#[test]
fn explain() {
    check_file("explain", darwinjit_compiler::unstable::tools::explain);
}
