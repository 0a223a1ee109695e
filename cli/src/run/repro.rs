//! Turns a finding of `--verify` into a small bot file and the command that shows the fault.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use darwinjit_compiler::BotFile;
use darwinjit_world::{Disagreement, Engine};

use crate::failure::Failure;
use crate::terminal;

pub fn explain(finding: &Disagreement, engine: Engine) -> Failure {
    let shrunken = finding.shrunken();
    let case = shrunken.as_ref().unwrap_or(finding);
    match save(case, Path::new("")) {
        Ok(path) => {
            if shrunken.is_none() {
                terminal::tell(
                    "note",
                    "the DNA alone does not show the difference, so it lies in the senses",
                );
            }
            terminal::tell(
                "note",
                &format!("{} holds the bot. Compare what these commands print:", path.display()),
            );
            let tiers =
                if engine == Engine::Auto { vec![Engine::Threaded, Engine::Native] } else { vec![engine] };
            for engine in [Engine::Reference].into_iter().chain(tiers) {
                terminal::tell("  run", &command(case, &path, engine));
            }
        }
        Err(error) => terminal::tell("warning", &format!("cannot save the bot: {error}")),
    }
    Failure::Disagreement(finding.to_string())
}

/// Writes the bot under a name that no file has yet.
fn save(case: &Disagreement, folder: &Path) -> io::Result<PathBuf> {
    let stem = format!("disagreement-cycle-{}-bot-{}", case.cycle(), case.bot());
    let names = (1..).map(|copy| {
        folder.join(if copy == 1 { format!("{stem}.txt") } else { format!("{stem}-{copy}.txt") })
    });
    let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
    File::create_new(&path)?.write_all(BotFile::new(case.dna().clone()).export().as_bytes())?;
    Ok(path)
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
