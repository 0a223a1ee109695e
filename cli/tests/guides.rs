//! Follows each page of `docs/guides` as a reader would, in an empty folder.
//!
//! A code block with `title="NAME"` is saved as that file. In a `console` block, a line that begins with `$` is run. The lines
//! after it must appear in its output in that order, where `…` stands for any text.

use std::fs;
use std::path::Path;
use std::process::Command;

use darwinjit_compiler::BotFile;
use darwinjit_fuzz::generators::save::{Save, Version};

/// Gives what the command has printed, on standard error and then on standard output.
fn run(line: &str, folder: &Path) -> (bool, String) {
    let words = shlex::split(line).unwrap();
    let (words, target) = match &words[..] {
        [words @ .., arrow, target] if arrow == ">" => (words, Some(folder.join(target))),
        words => (words, None),
    };
    if words[0] == "cat" {
        return (true, fs::read_to_string(folder.join(&words[1])).unwrap());
    }
    assert_eq!(words[0], "darwinjit");
    let output =
        Command::new(env!("CARGO_BIN_EXE_darwinjit")).args(&words[1..]).current_dir(folder).output().unwrap();
    target.inspect(|target| fs::write(target, &output.stdout).unwrap());
    (output.status.success(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
}

fn fits(line: &str, pattern: &str) -> bool {
    let [line, pattern] = [line, pattern].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    let mut pieces = pattern.split('…');
    let rest = line.strip_prefix(pieces.next().unwrap());
    let rest = pieces.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.is_empty() || pattern.ends_with('…'))
}

fn follow(name: &str) {
    let page =
        fs::read_to_string(format!("{}/../docs/guides/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (folder, mut misses, mut commands) = (tempfile::tempdir().unwrap(), String::new(), 0);
    // These stand for the reader's own saves.
    let dna = BotFile::parse("cond start 5 .up store stop").unwrap().dna().clone();
    let save = Save { version: Version::Oldest, species: "eel.txt".to_owned(), dna, bots: 3, cycle: 900 };
    fs::write(folder.path().join("old.sim"), save.world()).unwrap();
    fs::write(folder.path().join("snake.dbo"), save.organism()).unwrap();
    for (kind, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if let Some(file) = kind.split('"').nth(1) {
            fs::write(folder.path().join(file), block).unwrap();
        }
        for step in format!("\n{block}").split("\n$ ").skip(1).filter(|_| kind == "console") {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let (succeeded, output) = run(command, folder.path());
            let mut lines = output.lines();
            let mut expected_lines = expected.lines().filter(|line| !["", "…"].contains(&line.trim()));
            let missing = expected_lines.find(|pattern| !lines.any(|line| fits(line, pattern)));
            if missing.is_some() || succeeded == expected.contains("error:") {
                let shown = String::from_iter(
                    output.split_inclusive('\n').take(70).map(|line| format!("{line:.900}")),
                );
                misses += &format!("\n$ {command}\n{shown}lacks {missing:?}\n");
            }
            commands += 1;
        }
    }
    assert!(misses.is_empty() && commands > 0, "{misses}");
}

macro_rules! guides {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            follow(&stringify!($name).replace('_', "-"));
        })*

        #[test]
        fn every_guide_is_followed() {
            let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/guides")).unwrap();
            let pages = pages.filter(|page| page.as_ref().unwrap().path().extension().is_some_and(|end| end == "md"));
            assert_eq!(pages.count(), [$(stringify!($name)),*].len());
        }
    };
}

guides!(changing_a_world evolving_from_zero experiment first_bot first_world from_darwinbots long_runs);
