//! `darwinjit fight` and `darwinjit league`.

use std::fs;

use serde_json::{Value, json};

use super::Sandbox;

const STONE: (&str, &str) = ("stone.txt", "cond start stop");
/// Throws its energy away within 20 cycles.
const MAYFLY: (&str, &str) =
    ("mayfly.txt", "cond start -2 .shoot store 500 .shootval store 100 .strbody store stop");
const BREEDER: (&str, &str) =
    ("breeder.txt", "cond *.robage 25 = start 50 .repro store stop start 90 .aimdx store stop");
const TURTLE: (&str, &str) = ("turtle.txt", "cond *.robage 4 = start 10 .mkshell store stop");
const HUNTER: (&str, &str) = ("hunter.txt", include_str!("../../../lab/worlds/bots/hunter.txt"));
pub const BOTS: [(&str, &str); 5] = [STONE, MAYFLY, BREEDER, TURTLE, HUNTER];
pub const QUICK: &str = "--cycle-cap 200 --bot-cap 20";
const FILES: [&str; 4] = ["standings.csv", "matches.csv", "rounds.csv", "standings.html"];

impl Sandbox {
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    fn results(&self, folder: &str) -> [String; 4] {
        FILES.map(|file| self.read(&format!("{folder}/{file}")))
    }
}

#[test]
fn the_survivor_wins_three_rounds_or_five_by_the_margin_rule() {
    let sandbox = Sandbox::with(&BOTS);
    for (flags, wins) in [("--seed 1", 3), ("--wins 0", 5), ("--rules original", 1), ("--rounds 9", 5)] {
        let result = sandbox.json(&format!("fight mayfly.txt stone.txt {flags}"));
        assert_eq!(
            [&result["winner"], &result["wins"]],
            [&json!("stone"), &json!({"stone": wins, "mayfly": 0})]
        );
        let round = &result["rounds"][0];
        assert_eq!((&round["ending"], round["cycles"].as_u64().unwrap() % 10), (&json!("extinction"), 0));
    }
    assert!(sandbox.ok("fight stone.txt mayfly.txt").ends_with("\nstone wins 3–0 (F1, seed 1).\n"));
}

#[test]
fn void_rounds_end_in_a_draw() {
    let sandbox = Sandbox::with(&BOTS);
    let result = sandbox.json("fight stone.txt stone.txt --cycle-cap 20");
    assert_eq!([&result["winner"], &result["wins"]], [&Value::Null, &json!({"stone": 0, "stone 2": 0})]);
    assert_eq!(result["rounds"].as_array().unwrap().len(), 25);
}

#[test]
fn caps_cull_and_judge() {
    let sandbox = Sandbox::with(&BOTS);
    let round = |flags: &str| {
        sandbox.json(&format!("fight stone.txt breeder.txt --replay 1 --cycle-cap 100 {flags}"))
    };
    let bots = json!({"stone": 5, "breeder": 7});
    let expected =
        json!({"round": 1, "winner": "breeder", "ending": "cap", "cycles": 101, "bots": bots, "fouls": {}});
    assert_eq!(round("--bot-cap 7"), expected);
    assert_eq!(round("--bot-cap 7 --judge worth")["winner"], "stone");
    let original = round("--rules original");
    assert_eq!([&original["winner"], &original["cycles"]], [&json!("breeder"), &json!(110)]);
    assert!(round("--rules original --bot-cap 7")["bots"]["stone"].as_u64() < Some(5));
    let melee = sandbox.json("fight stone.txt mayfly.txt breeder.txt --cycle-cap 100");
    assert_eq!(melee["wins"], json!({"stone": 0, "mayfly": 0, "breeder": 3}));
}

#[test]
fn a_class_has_its_bans_and_its_world() {
    let sandbox = Sandbox::with(&BOTS);
    let round = |class: &str| {
        sandbox.json(&format!("fight turtle.txt stone.txt --replay 1 --cycle-cap 300 --class {class}"))
    };
    let (bots, fouls) = (json!({"turtle": 0, "stone": 5}), json!({"turtle": "making shell"}));
    let expected =
        json!({"round": 1, "winner": "stone", "ending": "foul", "cycles": 5, "bots": bots, "fouls": fouls});
    assert_eq!(round("F3"), expected);
    assert_eq!([&round("f2")["ending"], &round("sb")["ending"]], ["cap"; 2]);
    assert_eq!(round("mb")["bots"], json!({"turtle": 0, "stone": 0}));
}

#[test]
fn a_league_is_the_same_on_any_threads_and_engine_and_its_rounds_replay() {
    let sandbox = Sandbox::with(&BOTS);
    for (format, least) in [("round-robin", 10), ("swiss", 8), ("ladder", 7)] {
        let line = format!("league . {QUICK} --seed 5 --format {format}");
        let league = sandbox.json(&format!("{line} --threads 1 --engine reference --out {format}-1"));
        assert_eq!(sandbox.json(&format!("{line} --threads 5 --out {format}-5")), league);
        assert_eq!(sandbox.results(&format!("{format}-1")), sandbox.results(&format!("{format}-5")));
        let mayfly =
            league["standings"].as_array().unwrap().iter().find(|row| row["bot"] == "mayfly").unwrap();
        assert!(mayfly["won"] == 0 && mayfly["lost"].as_u64() > Some(1), "{mayfly}");
        assert!((least..=10).contains(&league["matches"].as_array().unwrap().len()));

        let played = &league["matches"][6];
        assert_eq!(sandbox.json(&format!("{line} --replay 7:2")), played["rounds"][1]);
        assert_eq!(sandbox.json(&format!("league --resume {format}-5 --replay 7:3")), played["rounds"][2]);
        let files = Vec::from_iter(
            played["wins"].as_object().unwrap().keys().rev().map(|name| format!("{name}.txt")),
        );
        assert_eq!(
            sandbox.json(&format!("fight {} {QUICK} --seed 5", files.join(" ")))["rounds"],
            played["rounds"]
        );
    }
    sandbox.refuses("league --resume ladder-1 --replay 99:1", &["no match 99"]);
    sandbox.refuses("league --resume ladder-1 --replay 1:99", &["no round 99"]);
}

#[test]
fn a_league_resumes_from_any_part_of_its_journal() {
    let sandbox = Sandbox::with(&BOTS);
    let line = format!("league . {QUICK} --format swiss --out spring");
    let (table, results) = (sandbox.ok(&line), sandbox.results("spring"));
    let (path, journal) =
        (sandbox.0.path().join("spring/journal.jsonl"), sandbox.read("spring/journal.jsonl"));
    for length in [0, 50, journal.len() / 2, journal.len() - 1] {
        fs::write(&path, &journal[..length]).unwrap();
        FILES.iter().for_each(|file| fs::remove_file(path.with_file_name(file)).unwrap());
        assert_eq!((&sandbox.ok(&line), &sandbox.results("spring")), (&table, &results));
        let whole = sandbox.read("spring/journal.jsonl");
        let (_, output, errors) = sandbox.call("league --resume spring");
        assert_eq!(
            (&output, errors.contains("warning"), sandbox.read("spring/journal.jsonl")),
            (&table, false, whole)
        );
    }
    fs::write(&path, journal.replacen("\"bots\":[", "\"bots\":[9,", 1)).unwrap();
    let (_, output, errors) = sandbox.call("league --resume spring");
    assert!(output == table && errors.contains("journal.jsonl:1: a damaged line"), "{errors}");

    sandbox.refuses(&format!("{line} --seed 2"), &["spring holds a league with other rules"]);
    sandbox.refuses("league --resume spring --class f2", &["keeps its rules"]);
    sandbox.refuses("league . --out .", &["not empty"]);
    let held = fs::File::open(&path).unwrap();
    held.lock().unwrap();
    sandbox.refuses(&line, &["another darwinjit"]);
}

#[test]
fn a_league_folder_of_the_first_format_opens() {
    let sandbox = Sandbox::with(&[
        ("league.json", include_str!("../fixtures/league-1/league.json")),
        ("journal.jsonl", include_str!("../fixtures/league-1/journal.jsonl")),
    ]);
    let league = sandbox.json("league --resume .");
    // No bot could really win a round in one cycle, so that comes from the journal.
    assert_eq!(league["matches"][0]["rounds"][0]["cycles"], 1);
    assert_eq!(league["matches"][0]["wins"], json!({"mayfly": 1, "stone": 3}));
}

#[cfg(unix)]
#[test]
fn names_stay_text_and_sway_no_result() {
    let names =
        ["=cmd().txt", "<img src=x onerror=alert(1)>.TXT", "plant.txt", "é \u{1b}[2J.txt", "a\"b'''\\.txt"];
    let renamed = Vec::from_iter(names.into_iter().zip(BOTS.map(|(_, dna)| dna)));
    let sandboxes = [Sandbox::with(&BOTS), Sandbox::with(&renamed)];
    let [clean, odd] = sandboxes.each_ref().map(|sandbox| {
        let league = sandbox.json(&format!("league . {QUICK} --out out"));
        Vec::from_iter(
            league["standings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| [row["elo"].clone(), row["points"].clone()]),
        )
    });
    assert_eq!(clean, odd);
    let [standings, matches, rounds, page] = sandboxes[1].results("out");
    assert!([standings, matches, rounds].iter().all(|csv| csv.contains(",'=cmd(),") && !csv.contains(",=")));
    assert!(page.contains("&lt;img src=x") && !page.contains("<img"));
    assert!(!sandboxes[1].ok("league --resume out").contains('\u{1b}'));
}

#[test]
fn a_contest_that_cannot_be_played_leaves_nothing() {
    let sandbox = Sandbox::with(&[STONE]);
    sandbox.refuses("league . --out out", &["from 2 to 2000 bots, not 1"]);
    sandbox.refuses("league . stone.txt --out out --set costs.agee=1", &["did you mean `costs.age`"]);
    sandbox.refuses("fight stone.txt missing.txt", &["missing.txt"]);
    assert!(!sandbox.0.path().join("out").exists());
}
