//! Changing a run, and seeing what its bots do.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{SWIMMER, Sandbox};

const BUSY: &str = include_str!("../../../fuzz/worlds/busy.toml");
const RECORDED: &str = "--stats-every 10 --log-lives --set islands.count=3 --set islands.interval=10";

const EVENTS: &str = "
[[event]]
kill = { share = 0.3 }
zone = { x = 0, y = 0, width = 3000, height = 3000, light = 2, cost_multiplier = 3 }
[[event]]
island = 1
at_once = true
change = { share = 0.2, new_species = 'chosen', energy = 9000 }
[[event]]
at = 35
change = { species = 'new', file = 'other.txt' }
obstacle = { x = 100, y = 100, width = 900, height = 900 }
";

/// A hunter that stands before its prey.
const HUNT: &str = "
mutation.enabled = false
[[species]]
name = 'hunter'
count = 0
dna = 'cond *.eye5 0 > start -1 .shoot store stop cond *.robage 3 = start 5 .repro store 99 rnd 50 store stop'
[[species]]
name = 'prey'
count = 0
dna = 'stop'
[[bot]]
species = 'hunter'
x = 1000
y = 1000
fixed = true
[[bot]]
species = 'prey'
x = 1300
y = 1000
energy = 500
fixed = true
";

#[test]
fn a_changed_run_repeats_from_its_scenario_with_all_its_tables() {
    let sandbox = Sandbox::with(&[
        ("busy.toml", BUSY),
        ("new.txt", SWIMMER),
        ("other.txt", "1 2 3"),
        ("events.toml", EVENTS),
    ]);
    sandbox.ok(&format!("run busy.toml --cycles 20 --out a {RECORDED}"));
    sandbox.ok(
        "resume a --cycles 25 --add new.txt --count 7 --set species.new.energy=8000 --events events.toml",
    );
    let hash = sandbox.hash("resume a --cycles 50 --set species.new.sterile=true");
    assert_eq!(sandbox.hash("run a/scenario.toml --cycles 50 --engine reference"), hash);
    assert_eq!(sandbox.hash("run a/scenario.toml --cycles 50 --out b --stats-every 10 --log-lives"), hash);
    sandbox.assert_same_record("a", "b");

    let mut populations = BTreeMap::new();
    for row in sandbox.rows("a/stats.csv") {
        let count = |name: &str| row[name].parse::<i64>().unwrap();
        let change =
            count("births") + count("planted") + count("immigrants") - count("deaths") - count("emigrants");
        let before = populations.insert(count("island"), count("population"));
        assert!(before.is_none_or(|before| before + change == count("population")), "{row:?}");
    }
    let planted = sandbox
        .rows("a/lives.csv")
        .into_iter()
        .filter(|row| row["species"] == "new" && row["event"] == "planting");
    assert_eq!(planted.count(), 3 * 7);
    assert!(sandbox.rows("a/phylogeny.csv").iter().any(|row| row["origin"] == "edit"));
}

#[test]
fn a_bad_edit_is_named_and_changes_nothing() {
    let events = [
        ("kill.ids = [999]", "bot 999"),
        ("kill.species = 'hunterr'", "hunterr"),
        ("remove_obstacles = [1]", "remove_obstacles"),
        ("at = 1\nremove = 'prey'", "past"),
        ("change = { ids = [1], memory = { shooot = 1 } }", "shooot"),
        ("change = { ids = [1], energy = -5 }", "energy"),
    ];
    let sandbox = Sandbox::with(&[("hunt.toml", HUNT), ("new.txt", SWIMMER)]);
    let hash = sandbox.hash("run hunt.toml --cycles 2 --out a");
    let scenario = sandbox.read("a/scenario.toml");
    for (event, word) in events {
        std::fs::write(sandbox.path("bad.toml"), format!("[[event]]\n{event}")).unwrap();
        sandbox.refuses("resume a --cycles 9 --add new.txt --events bad.toml", &[word]);
    }
    sandbox.refuses("resume a --add absent.txt", &["absent.txt"]);
    sandbox.refuses("resume a --set species.wolf.blind=true", &["wolf"]);
    sandbox.refuses("resume a --stop-when=*.nrgg", &["--stop-when", "nrgg"]);
    assert_eq!((sandbox.hash("resume a"), sandbox.read("a/scenario.toml")), (hash, scenario));
}

#[test]
fn behaviour_is_in_every_table() {
    let sandbox = Sandbox::with(&[("hunt.toml", HUNT)]);
    sandbox.ok(
        "run hunt.toml --cycles 40 --stats-every 10 --out a --log-lives --save-population --rank-by kills",
    );
    let sum = |file: &str, column: &str| -> f64 {
        let rows = sandbox.rows(file).into_iter().filter(|row| row["species"] == "hunter");
        rows.filter(|row| !row[column].is_empty()).map(|row| row[column].parse::<f64>().unwrap()).sum()
    };
    for column in ["shots_fired", "shots_hit", "energy_from_shots", "children", "kills"] {
        let [sampled, living, dead] =
            ["a/behaviour.csv", "a/population.csv", "a/lives.csv"].map(|file| sum(file, column));
        assert!(
            sampled > 0.0 && (sampled - living - dead).abs() < 0.1,
            "{column}: {sampled}, {living} and {dead}"
        );
    }
    assert!(
        (sum("a/food_web.csv", "energy_from_shots") - sum("a/behaviour.csv", "energy_from_shots")).abs()
            < 0.1
    );
    let death = sandbox.rows("a/lives.csv").into_iter().find(|row| row["event"] == "death").unwrap();
    assert_eq!(
        ["bot", "cause", "killer", "killer_species"].map(|name| &*death[name]),
        ["2", "shot", "1", "hunter"]
    );
    assert!(sandbox.read("a/genomes/most-kills-hunter.txt").contains(", kills "));
    assert_eq!(sandbox.read("a/genomes/01-hunter.mrate").lines().count(), 35);
}

#[test]
fn one_bot_can_be_followed() {
    let sandbox = Sandbox::with(&[("hunt.toml", HUNT), ("when.txt", "")]);
    let trace = sandbox.ok("run hunt.toml --cycles 4 --trace - --trace-bot 1");
    let bots: Vec<Value> =
        trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["bots"].take()).collect();
    assert_eq!(
        (&bots[0][0]["stored"], &bots[1][0]["stored"], &bots[1][1]),
        (&json!({}), &json!({"7": -1}), &Value::Null)
    );
    assert_eq!(
        (&bots[1][0]["stored_cells"]["shoot"], &bots[1][0]["cells"]["robage"]),
        (&json!(-1), &json!(2))
    );
    assert_eq!(bots[1][0]["lineage"], 1);

    // A tab parts the words of the condition, since the sandbox splits at spaces.
    let stopped = sandbox.summary("run hunt.toml --out a --stop-when *.robage\t3\t=\t*.myeye\t0\t>");
    assert_eq!(
        ["stopped_by", "cycles", "condition_bot"].map(|key| &stopped[key]),
        [&json!("condition"), &json!(3), &json!(1)]
    );
    let report: Value = serde_json::from_str(&sandbox.ok("exec a --bot 1 --steps --json")).unwrap();
    assert_eq!((&report["memory"]["50"], &report["memory"]["300"]), (&bots[3][0]["stored"]["50"], &json!(5)));
    sandbox.refuses("exec a --bot 9", &["bot 9", "cycle 3"]);
    sandbox.refuses("exec a", &["--bot"]);

    sandbox.ok("sweep hunt.toml --seeds 2 --out grid --stop-when *.robage\t3\t=");
    assert!(
        sandbox
            .rows("grid/runs.csv")
            .iter()
            .all(|row| (&*row["cycles"], &*row["stopped_by"]) == ("3", "condition"))
    );
}

#[test]
fn islands_can_differ() {
    let plants = "islands = { count = 2, migrants = 0 }\nplants.repopulate_below = 0\n[[species]]\nname = 'a'\ndna = ''\nplant = true\n\
        [[island]]\nnumber = 1\nset = { sun.energy = 0, species.a.count = 2, mutation.multiplier = 0 }";
    let sandbox = Sandbox::with(&[("two.toml", plants)]);
    sandbox.ok("run two.toml --cycles 10 --stats-every 10 --out a");
    let light = Vec::from_iter(
        sandbox.rows("a/behaviour.csv")[2..]
            .iter()
            .map(|row| row["energy_from_light"].parse::<f64>().unwrap()),
    );
    assert!(light[0] > 0.0 && light[1] <= 0.0, "{light:?}");
    assert_eq!(sandbox.rows("a/stats.csv")[3]["population"], "2");
}
