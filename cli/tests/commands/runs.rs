//! A run's folder: whatever happens to a run, it goes on as if nothing had.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use darwinjit_compiler::BotFile;
use darwinjit_world::{Options, World};

use super::Sandbox;

const WORLD: &str = include_str!("../../../fuzz/worlds/busy.toml");
const RECORDED: &str = "--stats-every 7 --checkpoint-every 20 --log-lives";

impl Sandbox {
    pub fn busy() -> Self {
        Self::with(&[("busy.toml", WORLD)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn start(&self, line: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_darwinjit"));
        command.current_dir(self.0.path()).args(line.split(' ')).stdout(Stdio::null()).spawn().unwrap()
    }

    pub fn hash(&self, line: &str) -> String {
        self.summary(line)["state_hash"].as_str().unwrap().to_owned()
    }

    fn checkpoints(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.path(folder).join("checkpoints")).into_iter().flatten();
        let mut names: Vec<String> =
            files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn wait_for_checkpoints(&self, folder: &str, count: usize) {
        let start = Instant::now();
        while self.checkpoints(folder).iter().filter(|name| name.ends_with(".djc")).count() < count {
            assert!(start.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// All of a folder that must repeat byte for byte.
    fn record(&self, folder: &str) -> BTreeMap<String, String> {
        let genomes = fs::read_dir(self.path(folder).join("genomes")).unwrap();
        let genomes = genomes.map(|file| format!("genomes/{}", file.unwrap().file_name().display()));
        let tables = ["stats", "species", "lineages", "lives", "phylogeny", "behaviour", "food_web"]
            .map(|name| format!("{name}.csv"));
        let names = genomes.chain(tables).chain(["scenario.toml".to_owned()]);
        names.map(|name| (name.clone(), self.read(&format!("{folder}/{name}")))).collect()
    }

    pub fn assert_same_record(&self, a: &str, b: &str) {
        let (a, b) = (self.record(a), self.record(b));
        assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
        a.iter().for_each(|(name, text)| assert!(*text == b[name], "{name} differs"));
    }

    pub fn rows(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

#[test]
fn a_resumed_run_is_the_unbroken_one_on_any_engine() {
    for islands in ["", " --set islands.count=3 --set islands.interval=15"] {
        let sandbox = Sandbox::busy();
        let whole = sandbox
            .hash(&format!("run busy.toml{islands} --cycles 130 --out whole {RECORDED} --trace whole.jsonl"));
        assert_eq!(whole, sandbox.hash(&format!("run busy.toml{islands} --cycles 130")));
        sandbox.hash(&format!("run busy.toml{islands} --cycles 0 --out parts {RECORDED}"));
        for (cycles, flags) in
            [(25, "--engine reference"), (45, "--engine native --threads 3"), (99, "--threads 1")]
        {
            sandbox.hash(&format!("resume parts --cycles {cycles} {flags} --trace parts.jsonl"));
        }
        assert_eq!(whole, sandbox.hash("resume parts --cycles 130 --trace parts.jsonl"));
        sandbox.assert_same_record("whole", "parts");
        assert!(sandbox.read("whole.jsonl") == sandbox.read("parts.jsonl"));
        assert_eq!(whole, sandbox.hash("run parts/scenario.toml --cycles 130"));
        assert_eq!(
            sandbox.checkpoints("parts"),
            [100, 120, 130].map(|cycle| format!("cycle-{cycle:012}.djc"))
        );
        sandbox.ok("report parts");
        sandbox.assert_same_record("whole", "parts");
    }
}

#[test]
fn a_killed_run_resumes_without_gap_or_repeat() {
    let (sandbox, flags) = (Sandbox::busy(), "--cycles 400 --stats-every 3 --checkpoint-every 2 --log-lives");
    let whole = sandbox.hash(&format!("run busy.toml --out whole {flags}"));
    let mut child = sandbox.start(&format!("run busy.toml --out killed {flags} --quiet"));
    sandbox.wait_for_checkpoints("killed", 1);
    for pause in (0..15).map(|kill| Duration::from_millis(kill * 37 % 90)) {
        std::thread::sleep(pause);
        child.kill().unwrap();
        child.wait().unwrap();
        child = sandbox.start("resume killed --quiet");
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.hash("resume killed"), whole);
    sandbox.assert_same_record("whole", "killed");
    assert_eq!(sandbox.checkpoints("killed").len(), 3);
}

#[cfg(unix)]
#[test]
fn a_folder_has_one_process_which_saves_when_it_is_told_to_stop() {
    for signal in ["-TERM", "-INT"] {
        let sandbox = Sandbox::busy();
        let mut child = sandbox.start(
            "run busy.toml --out run --forever --checkpoint-interval 50ms --quiet --summary first.json",
        );
        sandbox.wait_for_checkpoints("run", 2);
        sandbox.refuses("resume run", &["in use"]);
        sandbox.refuses("run busy.toml --out run", &["holds a run"]);
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130));
        let first: serde_json::Value = serde_json::from_str(&sandbox.read("first.json")).unwrap();
        let again = sandbox.summary(&format!("resume run --cycles {}", first["cycles"]));
        assert_eq!((&again["state_hash"], &again["bot_cycles"]), (&first["state_hash"], &0.into()));
    }
}

#[test]
fn a_damaged_checkpoint_is_named_and_the_one_before_is_used() {
    let sandbox = Sandbox::busy();
    let whole = sandbox.hash(&format!("run busy.toml --cycles 90 --out whole {RECORDED}"));
    sandbox.hash(&format!("run busy.toml --cycles 70 --out hurt {RECORDED}"));
    let file = |cycle: u64| sandbox.path(&format!("hurt/checkpoints/cycle-{cycle:012}.djc"));
    let damage = |cycle, change: fn(&mut Vec<u8>)| {
        let mut bytes = fs::read(file(cycle)).unwrap();
        change(&mut bytes);
        fs::write(file(cycle), bytes).unwrap();
    };
    damage(70, |bytes| bytes.truncate(bytes.len() - 1));
    damage(60, |bytes| bytes[3000] ^= 4);
    sandbox.refuses("resume hurt/checkpoints/cycle-000000000060.djc", &["000060.djc", "damaged"]);
    let (status, output, errors) = sandbox.call("resume hurt --cycles 90");
    assert!(status == 0 && output.contains(&whole), "{errors}");
    assert!(
        ["070.djc: it is damaged", "060.djc: it is damaged", "at cycle 40"]
            .iter()
            .all(|words| errors.contains(words)),
        "{errors}"
    );
    sandbox.assert_same_record("whole", "hurt");
    assert!(file(70).with_extension("djc.damaged").exists());

    [60, 80, 90].into_iter().for_each(|cycle| damage(cycle, Vec::clear));
    sandbox.refuses("resume hurt", &["every checkpoint", "damaged"]);
    sandbox.assert_same_record("whole", "hurt");
}

#[cfg(unix)]
#[test]
fn a_limit_on_the_size_of_files_loses_no_cycle() {
    let sandbox = Sandbox::busy();
    let whole = sandbox.hash(&format!("run busy.toml --cycles 200 --out whole {RECORDED}"));
    sandbox.hash(&format!("run busy.toml --cycles 10 --out full {RECORDED}"));
    // Under the lower limits a table is already too long, and the checkpoint has to be written in parts.
    for blocks in [2, 10, 30] {
        let script = format!("ulimit -f {blocks}; exec \"$0\" resume full --cycles 200");
        let mut shell = Command::new("sh");
        let output = shell
            .current_dir(sandbox.path(""))
            .args(["-c", &script, env!("CARGO_BIN_EXE_darwinjit")])
            .output()
            .unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && errors.contains("error: cannot write full/"), "{errors}");
        let cycle = errors.split_once("saved at cycle ").unwrap().1.split_once(" in full,").unwrap().0;
        assert!(sandbox.path(&format!("full/checkpoints/cycle-{cycle:0>12}.djc")).exists() && cycle != "10");
        assert!(sandbox.read("full/lives.csv").ends_with('\n'));
    }
    assert_eq!(sandbox.hash("resume full --cycles 200"), whole);
    sandbox.assert_same_record("whole", "full");
}

#[test]
fn changes_and_forks_repeat_from_their_folders() {
    let sandbox = Sandbox::busy();
    let trunk = sandbox.hash(&format!("run busy.toml --cycles 120 --out trunk {RECORDED} --keep-every 30"));
    let (kept, before) = ("trunk/checkpoints/cycle-000000000030.kept.djc", sandbox.record("trunk"));
    assert_eq!(sandbox.hash(&format!("resume {kept} --out twin")), trunk);
    sandbox.assert_same_record("trunk", "twin");
    assert_eq!(sandbox.hash(&format!("resume {kept}")), trunk);
    sandbox.refuses(&format!("resume {kept} --out trunk"), &["older checkpoint"]);
    sandbox.refuses("resume trunk --cycles 100", &["cycle 120", "very start"]);
    sandbox.refuses("resume trunk --set sun.energi=3", &["sun.energi", "sun.energy"]);
    sandbox.refuses("resume trunk --set species.moss.count=3", &["species", "cannot change"]);

    sandbox.hash(&format!("resume {kept} --out fork --seed 5 --cycles 60"));
    let fork = sandbox.hash("resume fork --set physics.max_velocity=9 --set sun.energy=50 --cycles 120");
    assert_ne!(fork, trunk);
    assert_eq!(sandbox.hash(&format!("run fork/scenario.toml --cycles 120 --out again {RECORDED}")), fork);
    sandbox.assert_same_record("fork", "again");
    assert!(sandbox.record("trunk") == before);
}

#[test]
fn files_that_a_user_has_changed_are_kept() {
    let sandbox = Sandbox::busy();
    let whole = sandbox.hash("run busy.toml --cycles 40");
    sandbox.hash(&format!("run busy.toml --cycles 20 --out run {RECORDED}"));
    let (stats, scenario) =
        (sandbox.read("run/stats.csv").replace('\n', "\r\n"), sandbox.read("run/scenario.toml") + "# mine");
    fs::write(sandbox.path("run/stats.csv"), &stats).unwrap();
    fs::write(sandbox.path("run/scenario.toml"), &scenario).unwrap();
    fs::remove_file(sandbox.path("run/species.csv")).unwrap();
    let (status, output, errors) = sandbox.call("resume run --cycles 40");
    assert!(status == 0 && output.contains(&whole) && errors.matches("warning").count() == 3, "{errors}");
    assert_eq!(
        (sandbox.read("run/stats.csv.changed"), sandbox.read("run/scenario.toml.changed")),
        (stats, scenario)
    );
    assert_eq!(
        sandbox.rows("run/stats.csv").iter().map(|row| &row["cycle"]).collect::<Vec<_>>(),
        ["21", "28", "35"]
    );
}

#[test]
fn nothing_of_a_user_is_written_over() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 20 --out run");
    let checkpoint = "checkpoints/cycle-000000000020.djc";
    sandbox.refuses(&format!("resume run --trace run/{checkpoint}"), &["checkpoint"]);
    sandbox.refuses("resume run --summary run/genomes/../stats.csv", &["stats.csv"]);
    sandbox.refuses("sweep busy.toml --out run", &["no sweep"]);
    fs::create_dir_all(sandbox.path("project/checkpoints")).unwrap();
    fs::copy(sandbox.path("run").join(checkpoint), sandbox.path("project").join(checkpoint)).unwrap();
    let mine = ["run/lives.csv", "run/genomes/01-favourite.txt", "project/report.html"];
    mine.iter().for_each(|name| fs::write(sandbox.path(name), "mine").unwrap());
    sandbox.ok("resume run --cycles 40 --log-lives");
    sandbox.ok(&format!("resume project/{checkpoint} --cycles 40"));
    assert_eq!(["run/lives.csv.changed", mine[1], mine[2]].map(|name| sandbox.read(name)), ["mine"; 3]);
    assert!(
        sandbox
            .call(&format!("resume project/{checkpoint} --out fork"))
            .2
            .contains("stats.csv is not beside")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_trace_that_fails_saves_the_run() {
    let sandbox = Sandbox::busy();
    let (status, _, errors) =
        sandbox.call("run busy.toml --cycles 90 --out run --trace /dev/full --trace-every 30");
    assert!(status == 1 && errors.contains("/dev/full"), "{errors}");
    assert_eq!(sandbox.checkpoints("run").last().unwrap(), "cycle-000000000030.djc");
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hangup_and_an_editor() {
    let sandbox = Sandbox::busy();
    let mut child = Command::new("nohup");
    child
        .arg(env!("CARGO_BIN_EXE_darwinjit"))
        .args("run busy.toml --cycles 300 --out run --keep-every 10 --stats-every 10".split(' '));
    let mut child =
        child.current_dir(sandbox.path("")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    sandbox.wait_for_checkpoints("run", 2);
    assert!(Command::new("kill").args(["-HUP", &child.id().to_string()]).status().unwrap().success());
    fs::write(sandbox.path("edited"), "mine").unwrap();
    fs::rename(sandbox.path("edited"), sandbox.path("run/stats.csv")).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!((sandbox.rows("run/stats.csv").len(), &*sandbox.read("run/stats.csv.changed")), (31, "mine"));
}

#[test]
fn stop_conditions_save_first() {
    let doomed = "costs.age = 100\n[[species]]\nname = 'a'\ndna = 'stop'\n[[species]]\nname = 'b'\nplant = true\ndna = 'stop'";
    let sandbox = Sandbox::with(&[("busy.toml", WORLD), ("doomed.toml", doomed)]);
    for (number, (line, reason)) in [
        ("doomed.toml --stop-on-extinction", "extinction"),
        ("busy.toml --max-population 30", "population"),
        ("busy.toml --max-time 100ms", "time"),
        ("busy.toml --max-memory 1MB", "memory"),
    ]
    .into_iter()
    .enumerate()
    {
        let summary = sandbox.summary(&format!("run {line} --forever --out run{number}"));
        assert_eq!(summary["stopped_by"], reason);
        assert_eq!(
            sandbox.hash(&format!("resume run{number} --cycles {}", summary["cycles"])),
            summary["state_hash"]
        );
    }
    assert_eq!(sandbox.summary("run doomed.toml --stop-on-extinction")["cycles"], 31);
}

#[test]
fn the_tables_agree_and_any_ancestor_can_be_recovered() {
    let sandbox = Sandbox::with(&[("busy.toml", &WORLD.replace("\"moss\"", "\"=moss, \\\"../x\\\"\""))]);
    let summary =
        sandbox.summary("run busy.toml --cycles 140 --out run --stats-every 7 --log-lives --save-population");
    let total = |table: &str, column: &str| {
        sandbox.rows(table).iter().map(|row| row[column].parse::<u64>().unwrap()).sum::<u64>()
    };
    let lives = sandbox.rows("run/lives.csv");
    for (column, event) in [("births", "birth"), ("deaths", "death"), ("planted", "planting")] {
        let logged = lives.iter().filter(|life| life["event"] == event).count() as u64;
        assert!(logged > 0);
        assert_eq!([total("run/stats.csv", column), total("run/species.csv", column)], [logged; 2]);
    }
    assert_eq!(total("run/lineages.csv", "population"), total("run/stats.csv", "population"));
    assert_eq!(total("run/phylogeny.csv", "num_orgs"), summary["population"]);
    let pairs =
        |name: &str| sandbox.rows(name).iter().filter(|row| row["ancestor_list"].contains(',')).count();
    assert!(pairs("run/phylogeny.csv") > 0 && pairs("run/phylogeny-tree.csv") == 0);
    assert_eq!(sandbox.rows("run/species.csv")[0]["species"], "'=moss, \"../x\"");

    let world = World::load(
        fs::File::open(sandbox.path("run/checkpoints/cycle-000000000140.djc")).unwrap(),
        Options::default(),
    )
    .unwrap();
    let living = sandbox.rows("run/population.csv");
    assert_eq!(living.len(), world.population());
    let dna = |text: String| BotFile::parse(&text).unwrap().dna().clone();
    for (row, bot) in living.iter().zip(world.bots().filter(|bot| !bot.is_corpse())).step_by(5) {
        assert_eq!(&dna(sandbox.read(&format!("run/{}", row["genome"]))), bot.dna());
        assert_eq!(&dna(sandbox.ok(&format!("ancestor run {}", row["lineage"]))), bot.dna());
    }
    sandbox.refuses("ancestor run 999999", &["phylogeny.csv", "999999"]);
}

#[test]
fn nothing_is_written_unasked_but_by_the_built_in_ecosystem() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 3");
    sandbox.refuses("run busy.toml --checkpoint-every 5", &["--out"]);
    sandbox.refuses("run busy.toml --out busy.toml", &["busy.toml"]);
    sandbox.refuses("resume .", &["no run's folder"]);
    sandbox.refuses("resume busy.toml", &["busy.toml", "checkpoint"]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    for folder in ["darwinjit-run-1", "darwinjit-run-2"] {
        assert!(
            sandbox.call("run --cycles 1").2.contains(folder)
                && sandbox.path(folder).join("report.html").exists()
        );
    }
}

#[test]
fn a_folder_of_each_format_goes_on_and_takes_edits() {
    for format in ["run-1", "run-2"] {
        let sandbox = Sandbox::with(&[
            ("new.txt", "cond start 5 .up store stop"),
            ("cull.toml", "[[event]]\nkill.share = 0.5"),
        ]);
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(format);
        for file in
            walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file())
        {
            for folder in ["run", "stored"] {
                let copy = sandbox.path(folder).join(file.path().strip_prefix(&fixture).unwrap());
                fs::create_dir_all(copy.parent().unwrap())
                    .and_then(|()| fs::copy(file.path(), copy))
                    .unwrap();
            }
        }
        let summary = sandbox.summary("resume run --save-population");
        assert_eq!((&summary["cycles"], &summary["islands"]), (&40.into(), &2.into()));
        for name in ["population.csv", "phylogeny.csv"] {
            let [now, stored] = ["run", "stored"].map(|folder| sandbox.rows(&format!("{folder}/{name}")));
            let keeps_cells = |(now, stored): (&BTreeMap<_, _>, &BTreeMap<_, _>)| {
                stored.iter().all(|(name, cell)| now[name] == *cell)
            };
            assert!(
                now.len() == stored.len() && now.iter().zip(&stored).all(keeps_cells),
                "{format}/{name} differs"
            );
        }
        let (status, _, errors) = sandbox.call("resume run --cycles 60 --add new.txt --events cull.toml");
        assert!(status == 0 && !errors.contains("warning"), "{errors}");
        let stats = sandbox.rows("run/stats.csv");
        assert!(stats.len() == 2 * 4 && stats[7]["deaths_removed"] != "0", "{stats:?}");
        assert!(sandbox.rows("run/behaviour.csv").iter().any(|row| row["species"] == "new"));
    }
}

#[test]
fn retired_ancestors_of_format_1_are_in_the_phylogeny() {
    let (sandbox, fixture) =
        (Sandbox::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ancestry-1"));
    fs::create_dir_all(sandbox.path("run/checkpoints")).unwrap();
    for name in ["checkpoints/cycle-000000014000.djc", "ancestry.bin"] {
        fs::copy(fixture.join(name), sandbox.path("run").join(name)).unwrap();
    }
    sandbox.ok("resume run");
    assert_eq!(sandbox.rows("run/phylogeny.csv").len(), 10780);
    let leader = BotFile::from_bytes(&fs::read(fixture.join("leader.txt")).unwrap()).unwrap();
    assert_eq!(BotFile::parse(&sandbox.ok("ancestor run 10752")).unwrap().dna(), leader.dna());

    fs::remove_file(sandbox.path("run/ancestry.bin")).unwrap();
    assert!(sandbox.call("resume run").2.contains("ancestry.bin is missing"));
    assert!(sandbox.rows("run/phylogeny.csv").iter().all(|row| row["origin"] == "founder"));
}
