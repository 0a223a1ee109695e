//! The binary as a user or a script calls it.

#[path = "commands/assays.rs"]
mod assays;
#[path = "commands/authors.rs"]
mod authors;
#[path = "commands/changes.rs"]
mod changes;
#[path = "commands/contest.rs"]
mod contest;
#[path = "commands/figures.rs"]
mod figures;
#[path = "commands/files.rs"]
mod files;
#[path = "commands/init.rs"]
mod init;
#[path = "commands/lsp.rs"]
mod lsp;
#[path = "commands/runs.rs"]
mod runs;
#[path = "commands/saves.rs"]
mod saves;
#[cfg(target_os = "linux")]
#[path = "commands/soak.rs"]
mod soak;
#[path = "commands/sweeps.rs"]
mod sweeps;
#[path = "commands/tools.rs"]
mod tools;
#[cfg(target_os = "linux")]
#[path = "commands/trouble.rs"]
mod trouble;
#[cfg(target_os = "linux")]
#[path = "commands/user.rs"]
mod user;

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Changes with any rule, order or rounding. Pin it anew only when that is meant.
const PINNED: &str = "ba6bb08886a5960bbbd700f41539bce2";
const SWIMMER: &str = "cond start 10 .up store stop";

/// An empty folder to call the binary in.
struct Sandbox(TempDir);

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(sandbox.0.path().join(name), text).unwrap());
        sandbox
    }

    /// Gives the exit status, standard output and standard error.
    fn call(&self, line: &str) -> (i32, String, String) {
        let output =
            cargo_bin_cmd!("darwinjit").current_dir(self.0.path()).args(line.split(' ')).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    fn ok(&self, line: &str) -> String {
        let (status, output, errors) = self.call(line);
        assert_eq!(status, 0, "{line}: {errors}");
        output
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn summary(&self, line: &str) -> Value {
        assert_eq!(self.ok(&format!("{line} --quiet --summary summary.json")), "");
        serde_json::from_str(&self.read("summary.json")).unwrap()
    }

    fn refuses(&self, line: &str, words: &[&str]) {
        let (status, output, errors) = self.call(line);
        assert_eq!((status, output.as_str()), (2, ""), "{line}: {errors}");
        assert!(words.iter().all(|word| errors.contains(word)), "{line}: {errors}");
    }
}

#[test]
fn exec_runs_dna_on_given_memory() {
    let sandbox =
        Sandbox::with(&[("bot.txt", "cond *.eye5 0 > start *.eye5 50 addstore 0 0 dist 51 store stop")]);
    for engine in ["auto", "threaded", "native", "reference"] {
        let line = format!(
            "exec bot.txt --set .Eye5=7 --cycles 3 --position=-30,40 --cost number=1 --json --engine {engine}"
        );
        let report: Value = serde_json::from_str(&sandbox.ok(&line)).unwrap();
        assert_eq!(
            (&report["memory"], &report["energy"]),
            (&json!({"50": 21, "51": 50, "341": 1, "505": 7}), &json!(15.0))
        );
    }
    assert!(
        sandbox
            .ok("exec bot.txt --set 505=7")
            .lines()
            .any(|line| line.split_whitespace().eq(["505", ".eye5", "7"]))
    );
}

#[test]
fn the_built_in_ecosystem_lives_and_evolves() {
    let summary = Sandbox::with(&[]).summary("run --cycles 600");
    assert!(
        summary["population"].as_u64() > Some(1000) && summary["genomes_seen"].as_u64() > Some(20),
        "{summary}"
    );
    assert!(
        summary["species"].as_object().unwrap().values().filter(|count| count.as_u64() > Some(50)).count()
            > 3,
        "{summary}"
    );
}

#[test]
fn a_seed_gives_one_pinned_state_on_every_engine_and_thread_count() {
    let bots = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lab/worlds/bots");
    let mut scenario = include_str!("pinned.toml").to_owned();
    for bot in ["grazer", "hunter", "leech", "owl", "siphon", "viper"] {
        scenario +=
            &format!("[[species]]\nfile = '{}'\ncount = 60\n", bots.join(format!("{bot}.txt")).display());
    }
    let sandbox = Sandbox::with(&[("pond.toml", &scenario)]);
    let runs = [("reference", 1), ("threaded --verify-world", 2), ("native", 7), ("auto --verify", 3)];
    for (engine, threads) in runs {
        let summary =
            sandbox.summary(&format!("run pond.toml --cycles 400 --threads {threads} --engine {engine}"));
        assert_eq!(summary["state_hash"], PINNED, "{summary}");
    }
    assert_ne!(sandbox.summary("run pond.toml --cycles 400 --seed 2")["state_hash"], PINNED);
}

#[test]
fn bot_files_get_a_pasture() {
    let sandbox = Sandbox::with(&[("swimmer.txt", SWIMMER), ("weed.txt", "end")]);
    assert_eq!(
        sandbox.summary("run swimmer.txt --cycles 2")["species"],
        json!({"alga": 300, "swimmer": 100})
    );
    let summary = sandbox
        .summary("run swimmer.txt swimmer.txt --plant weed.txt --cycles 2 --set species.weed.count=250");
    assert_eq!(summary["species"], json!({"weed": 250, "swimmer": 100, "swimmer 2": 100}));
    assert_eq!(summary["bot_cycles"], 900);
}

#[test]
fn a_trace_shows_senses_that_no_dna_reads() {
    let bots = "[[bot]]\nspecies = 'a'\nx = 1000\ny = 1000\n[[bot]]\nspecies = 'a'\nx = 1500\ny = 1000";
    let sandbox =
        Sandbox::with(&[("two.toml", &format!("[[species]]\nname = 'a'\ndna = ''\ncount = 0\n{bots}"))]);
    let traced = sandbox.summary("run two.toml --cycles 5 --trace trace.jsonl --trace-every 2");
    assert_eq!(traced["state_hash"], sandbox.summary("run two.toml --cycles 5")["state_hash"]);
    let lines: Vec<Value> =
        sandbox.read("trace.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.iter().map(|line| line["cycle"].clone()).collect::<Vec<_>>(), [2, 4]);
    // The gap is 500 − 2 · 114.3, and (1440 / 281.4)² is 26.
    assert_eq!(lines[1]["bots"][0]["memory"]["505"], 26);
}

#[test]
fn bad_input_is_named_before_anything_runs() {
    let species = "[[species]]\nname = 'a'\ndna = ''\n";
    let sandbox = Sandbox::with(&[
        ("bad.txt", "cond\nstart 99999 stop"),
        ("typo.toml", "\n[physics]\nmax_velocty = 3"),
        ("range.toml", "[field]\nwidth = 5"),
        ("lost.toml", "[[species]]\nfile = 'nowhere.txt'"),
        ("huge.toml", &format!("{species}count = 900000000")),
        ("fine.toml", species),
    ]);
    sandbox.refuses("run bad.txt", &["bad.txt:2", "99999"]);
    sandbox.refuses("exec bad.txt", &["bad.txt:2"]);
    sandbox.refuses("run typo.toml", &["typo.toml:3", "physics.max_velocty", "max_velocity"]);
    sandbox.refuses("run range.toml", &["range.toml:2", "field.width", "1000"]);
    sandbox.refuses("run lost.toml", &["lost.toml:2", "nowhere.txt"]);
    sandbox.refuses("run absent.toml", &["absent.toml"]);
    sandbox.refuses("run huge.toml", &["huge.toml:4", "species.count", "memory"]);
    sandbox.refuses("run fine.toml --set sun.energy=bright", &["sun.energy"]);
    sandbox.refuses("run fine.toml typo.toml", &["one scenario"]);
    sandbox.refuses("run fine.toml --summary no/such/folder.json", &["no/such/folder.json"]);
    sandbox.refuses("run fine.toml --trace fine.toml", &["fine.toml"]);
    assert_eq!(sandbox.read("fine.toml"), species);
}

#[test]
fn unknown_words_get_one_warning_and_names_stay_text() {
    let sandbox = Sandbox::with(&[(
        "odd.toml",
        "[[species]]\nname = \"red\\u001b[31m\"\ndna = 'cond start 1 .upp store stop'",
    )]);
    let (status, output, errors) = sandbox.call("run odd.toml --cycles 1");
    assert_eq!((status, errors.lines().count()), (0, 1));
    assert!(
        errors.contains(".upp")
            && output.contains("red\\u{1b}[31m")
            && !(output + &errors).contains('\u{1b}')
    );
}

#[test]
fn files_saved_by_notepad_give_the_same_world() {
    let scenario = "preset = \"f1\"\n[[species]]\nfile = \"bot.txt\"\n";
    let clean = Sandbox::with(&[("world.toml", scenario), ("bot.txt", &SWIMMER.replace(' ', "\n"))]);
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let notepad = Sandbox::with(&[
        ("world.TOML", &saved(scenario)),
        ("bot.txt", &saved(&SWIMMER.to_uppercase().replace(' ', "\n"))),
    ]);
    assert_eq!(
        clean.summary("run world.toml --cycles 9")["state_hash"],
        notepad.summary("run world.TOML --cycles 9")["state_hash"]
    );
}

#[test]
fn names_and_colours_are_no_part_of_the_state() {
    let species = |keys: &str| format!("[[species]]\ndna = '{SWIMMER}'\n{keys}");
    let sandbox = Sandbox::with(&[
        ("a.toml", &species("name = 'a'")),
        ("b.toml", &species("name = 'Fië'\ncolor = '#102030'")),
    ]);
    assert_eq!(
        sandbox.summary("run a.toml --cycles 3")["state_hash"],
        sandbox.summary("run b.toml --cycles 3")["state_hash"]
    );
}

#[test]
fn empty_files_get_a_warning() {
    let sandbox = Sandbox::with(&[("empty.toml", ""), ("empty.txt", "")]);
    assert!(sandbox.call("run empty.toml --cycles 1").2.contains("no [[species]]"));
    assert!(sandbox.call("exec empty.txt").2.contains("empty.txt is empty"));
}

#[test]
fn bench_compares_with_a_baseline() {
    let sandbox = Sandbox::with(&[]);
    let line = "bench arena churn league --sizes 200 --cycles 20 --repeats 1 --engine threaded,reference --threads 1,2";
    let saved = sandbox.ok(&format!("{line} --json"));
    let results = serde_json::from_str::<Value>(&saved).unwrap()["results"].as_array().unwrap().clone();
    assert_eq!((results.len(), &results[4]["scenario"]), (12, &json!("churn-200")));
    assert!(results[4..8].iter().all(|row| row["state_hash"] == results[4]["state_hash"]));
    assert!(results[8]["bot_cycles_per_second"].as_f64().unwrap() > 0.0);
    fs::write(sandbox.0.path().join("before.json"), saved).unwrap();
    assert_eq!(sandbox.ok(&format!("{line} --baseline before.json")).matches('×').count(), 12);
    sandbox.refuses("bench medow", &["medow", "meadow"]);
}
