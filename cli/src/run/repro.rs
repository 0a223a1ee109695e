//! Turns a finding of `--verify` into a small bot file and the command that shows the fault.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use darwinjit_world::{Disagreement, Engine};

use crate::terminal;

pub fn write(finding: &Disagreement, engine: Engine) {
    let shrunken = finding.shrunken();
    if shrunken.is_none() {
        terminal::tell("note", "the DNA alone does not show the difference, so it lies in the senses");
    }
    let case = shrunken.as_ref().unwrap_or(finding);
    let path = free_name(case);
    let tiers = if engine == Engine::Auto { vec![Engine::Threaded, Engine::Native] } else { vec![engine] };
    let commands: Vec<String> =
        [Engine::Reference].into_iter().chain(tiers).map(|engine| command(case, &path, engine)).collect();

    let comments: String = commands.iter().map(|command| format!("' {command}\n")).collect();
    let text = format!("' These commands should print the same:\n{comments}{}\n", case.dna());
    match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Ok(()) => {
            terminal::tell(
                "note",
                &format!("{} holds the bot. Compare what these commands print:", path.display()),
            );
            commands.iter().for_each(|command| terminal::tell("  run", command));
        }
        Err(error) => terminal::tell("warning", &format!("cannot write {}: {error}", path.display())),
    }
}

fn free_name(case: &Disagreement) -> PathBuf {
    let stem = format!("disagreement-cycle-{}-bot-{}", case.cycle(), case.bot());
    let name =
        |copy| PathBuf::from(if copy == 1 { format!("{stem}.txt") } else { format!("{stem}-{copy}.txt") });
    (1..).map(name).find(|path| !path.exists()).unwrap_or_default()
}

fn command(case: &Disagreement, bot: &Path, engine: Engine) -> String {
    let ([x, y], [width, height]) = (case.position(), case.field());
    let cells: String =
        case.memory().iter().map(|(cell, value)| format!(" --set {}={value}", cell.address())).collect();
    // Each class has a price of another size, so that a wrong count shows in the energy.
    let classes = ["number", "read", "basic", "advanced", "bitwise", "condition", "logic", "store", "flow"];
    let costs: String = classes
        .iter()
        .zip([1, 3, 7, 19, 53, 149, 419, 2800, 1181])
        .map(|(class, price)| format!(" --cost {class}={price}"))
        .collect();
    let place = format!("--position={x},{y} --field {width},{height} --draws {}", case.draws());
    format!("darwinjit exec {} --engine {engine} --json {place}{cells}{costs}", bot.display())
}
