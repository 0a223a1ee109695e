//! `darwinjit init`: writes a scenario with every key explained, from a preset or from DarwinBots' settings.

mod convert;

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use darwinjit_lab::unstable::{self as builtin, replace};
use darwinjit_world::unstable::Draft;

use crate::failure::{Failure, Outcome};
use crate::terminal;

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// Algae and four kinds of animal that evolve, as `darwinjit run` plays by itself
    Ecosystem,
    /// A roomy field of algae, for bots of your own
    Pasture,
    /// The small world of the F1 league, with two fighters and no mutation
    F1,
    /// DNA of nothing but zeros, out of which replication arises
    Zerobot,
    /// No scenario, but a folder with the seven example bots
    Bots,
}

impl Preset {
    fn draft(self) -> Option<Draft> {
        let text = match self {
            Self::Ecosystem => builtin::ECOSYSTEM.to_owned(),
            Self::Pasture => format!("{}{}plant = true\n", builtin::PASTURE, builtin::species("alga", 300)),
            Self::F1 => builtin::F1.to_owned(),
            Self::Zerobot => builtin::ZEROBOT.to_owned(),
            Self::Bots => return None,
        };
        Some(Draft::parse(&builtin::inline(&text)).expect("the presets are TOML"))
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to start from
    #[arg(default_value = "ecosystem", ignore_case = true)]
    preset: Preset,
    /// Convert a settings file of DarwinBots 2.42 to 2.48
    #[arg(long, value_name = "FILE.set", conflicts_with = "preset")]
    from: Option<PathBuf>,
    /// Where the bots that it names are, at any depth. Those beside it are found anyway
    #[arg(long, value_name = "FOLDER", requires = "from")]
    bots: Vec<PathBuf>,
    /// The file to write, or - for standard output [default: named after the preset or the .set file]
    #[arg(long, short, value_name = "FILE.toml")]
    out: Option<PathBuf>,
    /// Write over the file if it exists
    #[arg(long)]
    force: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit init
  darwinjit init bots
  darwinjit init zerobot --out soup.toml
  darwinjit init --from lastexit.set --bots Robots";

pub fn main(args: &Args) -> Outcome {
    let Some(preset_draft) = args.preset.draft() else {
        return write_bots(args.out.as_deref().unwrap_or(Path::new("bots")), args.force);
    };
    let preset = args.preset.to_possible_value().expect("no preset is hidden");
    let stem = args.from.as_deref().and_then(Path::file_stem).unwrap_or(preset.get_name().as_ref());
    let out = args.out.clone().unwrap_or_else(|| Path::new(stem).with_added_extension("toml"));
    let is_printed = out == Path::new("-");
    // `run` would take any other file for a bot, and `--force` could destroy a bot or the settings.
    if !is_printed && !out.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
        return Err(Failure::bad_input(format!(
            "a scenario's name ends in .toml, and {} does not",
            out.display()
        )));
    }
    let (draft, remarks) = match &args.from {
        Some(file) => convert::convert(file, &args.bots, out.parent().filter(|_| !is_printed))?,
        None => (preset_draft, Vec::new()),
    };
    if is_printed {
        terminal::print(&draft)?;
    } else {
        save(&draft, &out, args.force)?;
    }
    remarks.iter().for_each(|(label, remark)| terminal::tell(label, remark));
    if !is_printed {
        terminal::tell("written", &out.display().to_string());
    }
    Ok(())
}

fn write_bots(folder: &Path, may_replace: bool) -> Outcome {
    std::fs::create_dir_all(folder).map_err(Failure::cannot_create(folder))?;
    for (name, text) in builtin::BOTS {
        let path = folder.join(name).with_extension("txt");
        save(text, &path, may_replace)?;
        terminal::tell("written", &path.display().to_string());
    }
    Ok(())
}

fn save(content: impl std::fmt::Display, path: &Path, may_replace: bool) -> Outcome {
    let is_new = match File::create_new(path) {
        Ok(_) => true,
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            return Err(Failure::cannot_create(path)(error));
        }
        Err(_) if may_replace => false,
        Err(_) => {
            let path = path.display();
            return Err(Failure::bad_input(format!(
                "{path} exists: name another file with `--out`, or give `--force`"
            )));
        }
    };
    replace(path, |file| write!(file, "{content}")).map_err(Failure::from).inspect_err(|_| {
        if is_new {
            let _ = std::fs::remove_file(path);
        }
    })
}
