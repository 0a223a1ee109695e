//! Scenarios with expected values: the files in `conformance/`, and the examples in the manual.
//!
//! A case is a scenario, the line `# --- expect`, and `[[expect]]` tables. Each table has a `cycle`, and then
//! - `bot` (an id) with fields of a trace line, `exists` or `memory`; or
//! - `species` with `population` or fields, which stand for their mean over its living bots; or
//! - `population`, `corpses` or `shots`.
//!
//! A value is exact, or an inclusive range `[low, high]`. With `seeds`, it is the mean over seeds 1 to that number.
//! Most expected values in `conformance/` were recorded from the C++ port of DarwinBots 2.48.

use std::fs;
use std::path::{Path, PathBuf};

use darwinjit_world::{BotView, Engine, Options, ScenarioBuilder, StateHash, VectorWidth, World};
use rayon::prelude::*;
use toml::{Table, Value};

const MARKER: &str = "# --- expect";

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn cases() -> Vec<(String, String)> {
    let paths = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance"), "toml");
    paths.iter().map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

fn number(value: &Value) -> f64 {
    match *value {
        Value::Integer(value) => value as f64,
        Value::Float(value) => value,
        Value::Boolean(value) => value.into(),
        _ => panic!("{value} is no number"),
    }
}

fn field(bot: BotView, name: &str) -> f64 {
    match name {
        "x" | "y" => bot.position()[usize::from(name == "y")],
        "vx" | "vy" => bot.velocity()[usize::from(name == "vy")],
        "aim" => bot.aim(),
        "energy" => bot.energy(),
        "body" => bot.body(),
        "radius" => bot.radius(),
        "mass" => bot.mass(),
        "waste" => bot.waste(),
        "shell" => bot.shell(),
        "slime" => bot.slime(),
        "venom" => bot.venom(),
        "poison" => bot.poison(),
        "chloroplasts" => bot.chloroplasts(),
        "age" => bot.age() as f64,
        "generation" => bot.generation() as f64,
        "mutations" => bot.mutations() as f64,
        "genes" => bot.dna().gene_count() as f64,
        "dna_length" => bot.dna().length() as f64,
        "corpse" => bot.is_corpse().into(),
        "ties" => bot.ties().count() as f64,
        _ => bot.memory().get(name.strip_prefix("memory.").expect(name).parse().unwrap()).into(),
    }
}

/// One value that a case expects.
struct Check<'a> {
    table: &'a Table,
    field: String,
    range: [f64; 2],
    sum: f64,
}

impl<'a> Check<'a> {
    fn all(table: &'a Table) -> impl Iterator<Item = Self> {
        let fields = table
            .iter()
            .filter(|(key, _)| !["cycle", "bot", "species", "seeds", "memory"].contains(&key.as_str()));
        let cells = table.get("memory").into_iter().flat_map(|cells| cells.as_table().unwrap());
        let named = fields
            .map(|(key, value)| (key.clone(), value))
            .chain(cells.map(|(key, value)| (format!("memory.{key}"), value)));
        named.map(move |(field, value)| {
            let range = value
                .as_array()
                .map_or_else(|| [number(value); 2], |ends| [number(&ends[0]), number(&ends[1])]);
            Self { table, field, range, sum: 0.0 }
        })
    }

    fn count(&self, key: &str) -> u64 {
        self.table.get(key).map_or(1, |value| number(value) as u64)
    }

    fn observe(&self, world: &World) -> f64 {
        if self.table.contains_key("bot") {
            let bot = world.bots().find(|bot| bot.id() == self.count("bot"));
            return if self.field == "exists" {
                bot.is_some().into()
            } else {
                bot.map_or(f64::NAN, |bot| field(bot, &self.field))
            };
        }
        let members =
            |name: &Value| world.bots().filter(|bot| bot.species() == name.as_str()).collect::<Vec<_>>();
        match (self.table.get("species").map(members), self.field.as_str()) {
            (Some(members), "population") => members.len() as f64,
            (Some(members), name) => {
                members.iter().map(|&bot| field(bot, name)).sum::<f64>() / members.len() as f64
            }
            (None, "population") => world.population() as f64,
            (None, "corpses") => world.corpses() as f64,
            (None, "shots") => world.shots() as f64,
            (None, name) => panic!("a world has no {name}"),
        }
    }
}

fn world(scenario: &str, seed: u64, options: Options) -> World {
    let scenario = ScenarioBuilder::from_text(scenario)
        .and_then(|builder| builder.set(&format!("seed={seed}"))?.build());
    World::new(scenario.unwrap(), options).unwrap()
}

fn split(case: &str) -> (&str, Vec<Table>) {
    let (scenario, expectations) = case.split_once(MARKER).unwrap();
    (scenario, expectations.parse::<Table>().unwrap()["expect"].clone().try_into().unwrap())
}

fn failures((name, case): &(String, String)) -> Vec<String> {
    let (scenario, tables) = split(case);
    let mut checks: Vec<Check> = tables.iter().flat_map(Check::all).collect();
    checks.sort_by_key(|check| check.count("cycle"));
    for seed in 1..=checks.iter().map(|check| check.count("seeds")).max().unwrap() {
        let mut world = world(scenario, seed, Options::default().engine(Engine::Threaded));
        for check in checks.iter_mut().filter(|check| check.count("seeds") >= seed) {
            (world.cycle()..check.count("cycle")).for_each(|_| world.step().unwrap());
            check.sum += check.observe(&world);
        }
    }
    let failure = |check: &Check| {
        let (mean, [low, high]) = (check.sum / check.count("seeds") as f64, check.range);
        (!(low..=high).contains(&mean))
            .then(|| format!("{name}: {} is {mean} in {:?}", check.field, check.table))
    };
    checks.iter().filter_map(failure).collect()
}

#[test]
fn every_case_holds() {
    let cases = cases();
    assert!(cases.len() > 250);
    assert_eq!(cases.par_iter().flat_map(failures).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_examples_of_the_manual_hold() {
    let mut examples = Vec::new();
    for path in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs"), "md") {
        let page = fs::read_to_string(&path).unwrap();
        let blocks = page.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap());
        examples.extend(
            blocks
                .filter(|block| block.contains(MARKER))
                .map(|block| (path.display().to_string(), block.to_owned())),
        );
    }
    assert!(!examples.is_empty());
    assert_eq!(examples.par_iter().flat_map(failures).collect::<Vec<_>>(), [""; 0]);
}

/// Nothing looks at these worlds on the way, so a sense that no DNA reads is never filled in before the end.
#[test]
fn skipped_senses_and_vectors_change_no_case() {
    cases().par_iter().for_each(|(name, case)| {
        let (scenario, tables) = split(case);
        let cycles = tables.iter().map(|table| number(&table["cycle"]) as u64).max().unwrap();
        let hash = |options: Options| -> StateHash {
            let mut world = world(scenario, 1, options);
            (0..cycles).for_each(|_| world.step().unwrap());
            world.state_hash()
        };
        let expected = hash(Options::default().engine(Engine::Reference));
        for width in VectorWidth::available() {
            assert_eq!(hash(Options::default().vector_width(width)), expected, "{name} with {width} vectors");
        }
    });
}
