//! What a bot's author does: fix slips, find out why a fight was lost, tune a constant, and enter a standing league.

use std::fs;

use serde_json::{Value, json};

use super::Sandbox;
use super::contest::{BOTS, QUICK};

fn sandbox(more: &[(&str, &str)]) -> Sandbox {
    Sandbox::with(&[&BOTS, more].concat())
}

#[test]
fn sure_fixes_keep_the_encoding_the_line_ends_and_a_copy() {
    let [slip, meant] = [".up 10 store 50 .repro", "10 .up store 50 .repro store"]
        .map(|code| format!("start {code} ' caf?\r\nstop start 5 .dnn store stop\r\n"));
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('?', "é")).into_bytes(),
        |text| text.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let sandbox = Sandbox::with(&[("bot.txt.bak", "older")]);
        fs::write(sandbox.path("bot.txt"), encode(&slip)).unwrap();
        assert!(sandbox.ok("check bot.txt --fix").contains("1 warning"));
        assert_eq!(fs::read(sandbox.path("bot.txt")).unwrap(), encode(&meant));
        assert_eq!(fs::read(sandbox.path("bot.txt.2.bak")).unwrap(), encode(&slip));
        assert_eq!(sandbox.read("bot.txt.bak"), "older");
    }
}

#[test]
fn check_warns_of_the_fouls_of_a_class() {
    let dna = "start -1 .tieloc store .tie inc 0 .mkshell store -5 .mkslime store *.eye5 0 > -6 .shoot store *.in1 .shoot store";
    let sandbox = Sandbox::with(&[("bot.txt", dna)]);
    let fouls = |class: &str| {
        let report = sandbox.json(&format!("check bot.txt --class {class}"));
        let fouls =
            report["files"][0]["warnings"].as_array().unwrap().iter().filter(|it| it["lint"] == "foul");
        Vec::from_iter(fouls.map(|it| it["text"].as_str().unwrap().to_owned())).join("; ")
    };
    assert_eq!(["f1", "f2", "F3"].map(fouls), ["", ".tieloc store", ".tie inc"]);
}

#[test]
fn exec_knows_the_names_that_a_bot_defines() {
    let sandbox =
        Sandbox::with(&[("bot.txt", "def role 60\ndef two 2\nstart *.role .two mult .dn store stop")]);
    let output = Vec::from_iter(sandbox.ok("exec bot.txt --set role=4").split_whitespace()).join(" ");
    assert!(output.contains("2 .dn 8 60 .role 4"), "{output}");
    sandbox.refuses("exec bot.txt --set two=4", &["two"]);
}

#[test]
fn twins_are_told_apart_by_their_files() {
    let sandbox = sandbox(&[]);
    fs::create_dir(sandbox.path("old")).unwrap();
    fs::copy(sandbox.path("stone.txt"), sandbox.path("old/mayfly.txt")).unwrap();
    assert!(sandbox.ok("fight mayfly.txt old/mayfly.txt").contains("mayfly 2 (old/mayfly.txt) wins 3–0"));
}

#[test]
fn a_foul_is_only_what_a_bots_own_dna_asked_for() {
    let aim = "start 40 .aimdx store stop cond *.refeye 0 = *.eye5 0 > start 0 .aimdx store 20 .up store";
    let by_shot = format!("{aim} 9 .shootval store .mkshell .shoot store stop");
    let by_tie =
        format!("{aim} 7 .tie store stop start 7 .tienum store .tieloc .tieloc store -1 .tieval store stop");
    let victim = "start 7 .tie store 7 .tienum store 50 .tieval store stop";
    let sandbox = sandbox(&[("shot.txt", &by_shot), ("tie.txt", &by_tie), ("victim.txt", victim)]);
    let fouls = |line: &str| {
        let result = sandbox.json(&format!(
            "fight {line} --rounds 5 --cycle-cap 400 --set field.width=4000 --set field.height=3000"
        ));
        Vec::from_iter(
            result["rounds"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|round| round["fouls"].as_object().unwrap().keys().cloned()),
        )
    };
    assert!(fouls("tie.txt victim.txt --class f2 --rules original").contains(&"victim".to_owned()));
    assert!(!fouls("tie.txt victim.txt --class f2").contains(&"victim".to_owned()));
    assert!(fouls("shot.txt stone.txt --class f3").iter().all(|culprit| culprit == "shot"));
    assert_eq!(fouls("turtle.txt stone.txt --class f3"), ["turtle"; 3]);
}

#[test]
fn a_fight_accounts_for_every_bot_and_its_rounds_repeat_as_scenarios() {
    let idle = format!("{} cond *.nrg 0 < start 1 .up store stop", BOTS[2].1);
    let sandbox = sandbox(&[("idle.txt", &idle)]);
    let line = "fight idle.txt hunter.txt --cycle-cap 600 --bot-cap 8 --rounds 3";
    let result = sandbox.json(&format!("{line} --out why"));
    assert_eq!(result["rounds"], sandbox.json(&format!("{line} --brief"))["rounds"]);
    assert_eq!(
        result["debriefs"],
        sandbox.json(&format!("{line} --threads 1 --engine threaded"))["debriefs"]
    );

    let rounds = result["rounds"].as_array().unwrap();
    for name in ["idle", "hunter"] {
        let debrief = &result["debriefs"][name];
        let deaths: u64 =
            debrief["deaths"].as_object().unwrap().values().map(|it| it.as_u64().unwrap()).sum();
        let left: u64 = rounds.iter().map(|round| round["bots"][name].as_u64().unwrap()).sum();
        assert_eq!(5 * rounds.len() as u64 + debrief["births"].as_u64().unwrap() - deaths, left);
    }
    let (idle, hunter) = (&result["debriefs"]["idle"], &result["debriefs"]["hunter"]);
    assert!(
        idle["deaths"]["shot by hunter"].is_u64() && idle["deaths"]["removed by the referee"].is_u64(),
        "{idle}"
    );
    assert_eq!(idle["spent"]["lost to hunter, by shots"], hunter["gained"]["idle, by shots"]);
    assert_eq!(idle["silent_genes"], json!([3]));
    assert!(sandbox.read("why/fight.html").contains("shot by hunter"));
    for round in rounds {
        let summary =
            sandbox.summary(&format!("run why/round-{}.toml --cycles {}", round["round"], round["cycles"]));
        for name in ["idle", "hunter"] {
            assert_eq!(summary["species"][name].as_u64().unwrap_or(0), round["bots"][name]);
        }
    }
    sandbox.refuses(&format!("{line} --out ."), &["not empty"]);
}

#[test]
fn spending_is_what_the_prices_make_it() {
    let sandbox = sandbox(&[("turner.txt", "start 5 .aimdx store stop")]);
    let result = sandbox.json("fight turner.txt stone.txt --replay 1 --cycle-cap 99 --set costs.store=2 --set costs.age=3 --out why");
    assert_eq!(result["cycles"], 100);
    let spent = &serde_json::from_str::<Value>(&sandbox.read("why/fight.json")).unwrap()["debriefs"]["turner"]
        ["spent"];
    assert_eq!(spent["running DNA"], 5.0 * 100.0 * 2.0);
    // A bot of age 0 pays nothing for its age, and its body costs a little.
    assert!((1485.0..1520.0).contains(&spent["age and upkeep"].as_f64().unwrap()), "{spent}");
}

#[test]
fn a_gauntlet_gives_a_grid_of_win_rates() {
    let mine =
        "def gift 0\r\nstart .gift .shootval store .gift sgn -2 mult .shoot store .gift .strbody store stop";
    let sandbox = sandbox(&[("mine.txt", mine)]);
    let line = format!("fight mine.txt --against mayfly.txt breeder.txt --vary gift=0,2000 {QUICK}");
    let result = sandbox.json(&format!("{line} --rounds 4 --out grid"));
    let score = |it: &Value| format!("{} {} {}", it["variant"], it["rival"], it["won"]).replace('"', "");
    let scores = Vec::from_iter(result["scores"].as_array().unwrap().iter().map(score));
    assert_eq!(scores, ["gift=0 mayfly 4", "gift=0 breeder 0", "gift=2000 mayfly 0", "gift=2000 breeder 0"]);
    assert_eq!((result["scores"][0]["win_rate"]["low"].as_f64().unwrap() * 100.0).round(), 51.0);
    assert_eq!(sandbox.read("grid/gauntlet.csv").lines().count(), 1 + 4 + 2);
    assert!(sandbox.ok(&line).contains("100% (72–100)"));
    let folder = sandbox.json(&format!("fight mine.txt --against . --rounds 1 {QUICK}"));
    assert_eq!(folder["scores"].as_array().unwrap().len(), BOTS.len());
    sandbox.refuses("fight mine.txt --against . --vary gif=1,2", &["def gif", "gift"]);
    sandbox.refuses("fight mine.txt", &["2 to 20"]);
}

#[test]
fn a_standing_league_plays_only_the_matches_of_a_newcomer() {
    for format in ["round-robin", "double-round-robin", "ladder", "king-of-the-hill"] {
        let sandbox = sandbox(&[]);
        let league = |bots: &str| format!("league {bots} --format {format} {QUICK}");
        sandbox.ok(&league("stone.txt mayfly.txt turtle.txt --out out"));
        let before = sandbox.read("out/journal.jsonl");
        let grown = sandbox.json("league --resume out --add breeder.txt");
        assert_eq!(grown, sandbox.json(&league("stone.txt mayfly.txt turtle.txt breeder.txt")));
        let journal = sandbox.read("out/journal.jsonl");
        assert!(
            journal.strip_prefix(&before).unwrap().lines().all(|line| line.contains(",3],\"leg\"")),
            "{journal}"
        );
        assert_eq!(sandbox.json("league --resume out --add breeder.txt"), grown);
        assert_eq!(sandbox.read("out/journal.jsonl"), journal);

        fs::write(sandbox.path("mayfly.txt"), BOTS[2].1.replace("25", "12")).unwrap();
        let replaced = sandbox.json("league --resume out --add mayfly.txt");
        let standings = replaced["standings"].as_array().unwrap();
        assert!(standings.len() == 4 && standings.iter().any(|row| row["bot"] == "mayfly"), "{replaced}");
        assert_eq!(sandbox.json("league --resume out"), replaced);
        let last = replaced["matches"].as_array().unwrap().len();
        let rounds = replaced["matches"].as_array().unwrap().iter().map(|played| &played["rounds"][0]);
        let mayflies = Vec::from_iter(rounds.filter_map(|round| round["bots"]["mayfly"].as_u64()));
        assert!(!mayflies.is_empty() && !mayflies.contains(&0), "the old version always died out");
        assert_eq!(
            sandbox.json(&format!("league --resume out --replay {last}:1")),
            replaced["matches"][last - 1]["rounds"][0]
        );
    }
}

#[test]
fn a_knock_out_has_one_winner_and_takes_no_newcomer() {
    let sandbox = sandbox(&[]);
    let result = sandbox.json(&format!("league . --format knock-out {QUICK} --out out"));
    let losses = Vec::from_iter(
        result["standings"].as_array().unwrap().iter().map(|row| row["lost"].as_u64().unwrap()),
    );
    assert_eq!((losses[0], result["matches"].as_array().unwrap().len()), (0, 4));
    sandbox.refuses("league --resume out --add stone.txt", &["newcomers"]);
}

#[test]
fn leagues_in_every_stored_format_take_a_newcomer() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    for (fixture, own_fouls_only) in [("league-1", false), ("league-2", true)] {
        let sandbox = sandbox(&[]);
        fs::create_dir(sandbox.path("out")).unwrap();
        for name in ["league.json", "journal.jsonl"] {
            fs::copy(fixtures.join(fixture).join(name), sandbox.path("out").join(name)).unwrap();
        }
        assert_eq!(
            sandbox.json("league --resume out --add turtle.txt")["standings"].as_array().unwrap().len(),
            3
        );
        let stored: Value = serde_json::from_str(&sandbox.read("out/league.json")).unwrap();
        assert_eq!(stored["rules"]["own_fouls_only"], own_fouls_only);
    }
}
