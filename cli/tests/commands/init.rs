//! `darwinjit init`.

use std::fs;

use darwinjit_world::unstable::Draft;

use super::{SWIMMER, Sandbox};

/// A complete file, in which values that could be mistaken for each other differ.
const POND: &str = include_str!("../fixtures/pond.set");
const BOTS: [(&str, &str); 2] = [("Green Thing.txt", "1"), ("swimmer.TXT", SWIMMER)];

fn pond(text: &str) -> Sandbox {
    Sandbox::with(&[&[("pond.set", text)][..], &BOTS].concat())
}

#[test]
fn every_preset_runs_by_itself() {
    let sandbox = Sandbox::with(&[]);
    for preset in ["ecosystem", "pasture", "f1", "zerobot"] {
        sandbox.ok(&format!("init {preset}"));
        assert!(sandbox.summary(&format!("run {preset}.toml --cycles 3"))["population"].as_u64() > Some(20));
    }
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../lab/worlds/ecosystem.toml");
    let hashes = [sandbox.0.path().join("ecosystem.toml"), source.into()].map(|path| {
        let scenario = darwinjit_world::Scenario::load(path).unwrap();
        darwinjit_world::World::new(scenario, Default::default()).unwrap().state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
    assert_eq!(sandbox.ok("init F1 --out -"), sandbox.read("f1.toml"));
}

#[test]
fn no_file_is_written_over_unasked() {
    let sandbox = Sandbox::with(&[("ecosystem.toml", "mine"), ("bot.txt", "mine")]);
    sandbox.refuses("init", &["ecosystem.toml exists", "--force"]);
    sandbox.refuses("init --out bot.txt --force", &["ends in .toml"]);
    assert_eq!([sandbox.read("ecosystem.toml"), sandbox.read("bot.txt")], ["mine"; 2]);
    sandbox.ok("init --force");
    assert!(sandbox.read("ecosystem.toml").contains("\n#max_velocity = 180\n"));
}

#[test]
fn every_value_of_a_settings_file_reaches_its_key() {
    let sandbox = pond(POND);
    let (status, _, remarks) = sandbox.call("init --from pond.set");
    let [keys, expected] = [&sandbox.read("pond.toml"), include_str!("../fixtures/pond.toml")]
        .map(|text| Draft::parse(text).unwrap().keys);
    for (table, values) in expected {
        assert_eq!(keys[&table], values, "{table}");
    }
    assert_eq!(status, 0);
    for remark in [
        "`species.energy` of species 2 must be a whole number from 1 to 32000, so 40000 becomes 32000",
        "no counterpart: restarting when the animals die out",
        "--rules original --rounds 7 --wins 4 --cycle-cap 9000 --bot-cap 300",
        "species 2 dies for a forbidden act",
    ] {
        assert!(remarks.contains(remark), "{remarks}");
    }
    assert!(sandbox.read("pond.toml").starts_with("# Converted from the 426 values"));
    assert_eq!(sandbox.summary("run pond.toml --cycles 1")["species"]["swimmer"], 3);
}

#[test]
fn a_short_file_takes_defaults_and_a_damaged_one_names_its_line() {
    let lines = |count: usize| Vec::from_iter(POND.lines().take(count)).join("\n");
    let short = pond(&lines(8)).ok("init --from pond.set --out -");
    for line in ["body_share = 0.1", "threshold = -1", "#max_velocity = 40", "oscillation = \"square\""] {
        assert!(short.lines().any(|its| its == line), "{line}");
    }
    pond(&lines(7)).refuses("init --from pond.set", &["pond.set:7:", "ends after 82 values"]);
    pond(&POND.replacen(",.25,2,", ",0,25,2,", 1))
        .refuses("init --from pond.set", &["pond.set:8:", "is text"]);
    pond(SWIMMER).refuses("init --from pond.set", &["pond.set:1:", "`cond`"]);
    assert!(pond(&format!("{POND}1\n2\n")).call("init --from pond.set").2.contains("its last 2 values"));
}

#[test]
fn bots_are_found_at_any_depth_in_any_case_and_code_page() {
    let sandbox = Sandbox::with(&[]);
    let (before, after) = POND.split_once("Green").unwrap();
    fs::write(sandbox.0.path().join("pond.set"), [before.as_bytes(), b"Gr\xfcn", after.as_bytes()].concat())
        .unwrap();
    let (status, _, remarks) = sandbox.call("init --from pond.set --out -");
    assert!(status == 0 && remarks.contains("\"swimmer.TXT\" was not found"), "{remarks}");

    let folder = sandbox.0.path().join("Robots/old");
    fs::create_dir_all(&folder).unwrap();
    ["Grün Thing.txt", "Swimmer.txt"].iter().for_each(|name| fs::write(folder.join(name), SWIMMER).unwrap());
    sandbox.ok("init --from pond.set --bots Robots");
    assert!(sandbox.read("pond.toml").contains("\nfile = \"Robots/old/Grün Thing.txt\"\n"));
    assert_eq!(
        sandbox.summary("run pond.toml --cycles 1")["species"],
        serde_json::json!({"Grün Thing": 7, "Swimmer": 3})
    );
    sandbox.refuses("init --from pond.set --bots Nowhere --out -", &["Nowhere"]);
}
