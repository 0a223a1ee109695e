//! The DNA conformance cases, on every engine.
//!
//! Their inputs are model-written, and their expected values come from the C++ port of DarwinBots. The cases
//! for the community's bots cannot be carried here, and are read from the folder that `DARWINJIT_SHARED`
//! names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darwinjit_compiler::{BotFile, Cell};
use darwinjit_runtime::{Engine, Memory, Prices, Runtime, Surroundings, draws};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    dna: Option<String>,
    bot: Option<PathBuf>,
    #[serde(default)]
    memory: BTreeMap<u16, i16>,
    #[serde(default)]
    position: [f32; 2],
    cycles: Option<u64>,
    expect: Expected,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    memory: BTreeMap<u16, i16>,
    random: Vec<u16>,
    energy: Option<f64>,
    error: bool,
}

fn prices() -> Prices {
    let mut prices = Prices::default();
    (prices.number, prices.read, prices.basic, prices.advanced, prices.bitwise) = (1.0, 2.0, 4.0, 8.0, 16.0);
    (prices.condition, prices.logic, prices.flow, prices.store) = (32.0, 64.0, 128.0, 2800.0);
    prices
}

fn judge(runtime: &Runtime, case: &Case, bots: &Path) -> Result<(), String> {
    let text = match &case.bot {
        Some(name) => std::fs::read(bots.join(name)).unwrap(),
        None => case.dna.clone().unwrap().into_bytes(),
    };
    let bot = match (BotFile::from_bytes(&text), case.expect.error) {
        (Ok(bot), false) => bot,
        (Err(_), true) => return Ok(()),
        (Ok(_), true) => return Err("it loads".to_owned()),
        (Err(error), false) => return Err(error.to_string()),
    };
    let genome = runtime.intern(bot.dna().clone());
    let mut memory: Memory =
        case.memory.iter().map(|(&at, &value)| (Cell::new(at).unwrap(), value)).collect();
    let mut energy = 0.0;
    for cycle in 0..case.cycles.unwrap_or(1) {
        let surroundings = Surroundings::new(draws(1, cycle, 1)).position(case.position[0], case.position[1]);
        energy += runtime.runner().run(&genome, &mut memory, &surroundings).energy(&prices());
    }

    for cell in Cell::all().filter(|cell| !case.expect.random.contains(&cell.address())) {
        let expected = case.expect.memory.get(&cell.address()).copied().unwrap_or(0);
        if memory.get(cell) != expected {
            return Err(format!("cell {cell} is {}, expected {expected}", memory.get(cell)));
        }
    }
    match case.expect.energy {
        Some(expected) if energy != expected => Err(format!("energy is {energy}, expected {expected}")),
        _ => Ok(()),
    }
}

fn check(engine: Engine, files: &[PathBuf], bots: &Path) {
    let runtime = Runtime::new(engine).unwrap();
    let text: String = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let cases: Vec<Case> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let failure = |case: &Case| Some(format!("{}: {}", case.name, judge(&runtime, case, bots).err()?));
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(cases.len() > 400);
    let shown = failures[..failures.len().min(20)].join("\n");
    assert!(failures.is_empty(), "{} of {} cases fail on {engine}:\n{shown}", failures.len(), cases.len());
}

fn check_ours(engine: Engine) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    check(engine, &[folder.join("language.jsonl"), folder.join("generated.jsonl")], &folder);
}

#[test]
fn reference() {
    check_ours(Engine::Reference);
}

#[test]
fn threaded() {
    check_ours(Engine::Threaded);
}

#[test]
fn native() {
    check_ours(Engine::Native);
}

#[test]
fn auto() {
    check_ours(Engine::Auto);
}

#[test]
#[ignore = "needs the community's bots, in the folder that DARWINJIT_SHARED names"]
fn community_bots() {
    let shared = PathBuf::from(std::env::var_os("DARWINJIT_SHARED").expect("DARWINJIT_SHARED is not set"));
    for engine in Engine::ALL {
        check(engine, &[shared.join("conformance/dna/bots.jsonl")], &shared.join("bots"));
    }
}
