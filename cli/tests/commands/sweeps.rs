//! Sweeps: the same tables however the work is split or broken off.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::Sandbox;

const TABLES: [&str; 3] = ["sweep.csv", "sweep-species.csv", "runs.csv"];
const SWEEP: &str = "sweep busy.toml --vary costs.multiplier=-0.5,1,30 --stats-every 10 --quiet";

fn tables(sandbox: &Sandbox, folder: &str) -> [String; 3] {
    TABLES.map(|name| sandbox.read(&format!("{folder}/{name}")))
}

#[test]
fn a_killed_sweep_gives_the_tables_of_an_unbroken_one() {
    let sandbox = Sandbox::busy();
    sandbox.ok(&format!("{SWEEP} --seeds 8 --cycles 40 --out whole --threads 1"));
    let mut child =
        sandbox.start(&format!("{SWEEP} --seeds 8 --cycles 40 --out killed --checkpoint-interval 5ms"));
    let start = Instant::now();
    while !sandbox.path("killed/runs/setting-2-seed-2.djc").exists() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::write(sandbox.path("killed/runs/setting-1-seed-1.djc"), "garbage").unwrap();
    assert!(sandbox.ok("resume killed --threads 3").contains("costs.multiplier=30"));
    assert!(tables(&sandbox, "killed") == tables(&sandbox, "whole"));

    let (rows, runs) = (sandbox.rows("whole/sweep.csv"), sandbox.rows("whole/runs.csv"));
    assert_eq!((rows.len(), runs.len(), &*runs[0]["costs.multiplier"]), (3 * 8 * 5, 3 * 8, "-0.5"));
    let alone = sandbox.summary("run busy.toml --set costs.multiplier=30 --seed 8 --cycles 40");
    assert_eq!(alone["state_hash"], runs[23]["state_hash"]);
    assert_eq!(alone["population"].to_string(), rows[3 * 8 * 5 - 1]["population"]);
}

#[test]
fn a_sweep_can_gain_seeds_and_cycles_and_nothing_else() {
    let (sandbox, sweep) =
        (Sandbox::busy(), format!("{SWEEP} --set islands.count=2 --set islands.interval=10"));
    sandbox.ok(&format!("{sweep} --seeds 2 --cycles 30 --out whole"));
    sandbox.ok(&format!("{sweep} --seeds 1 --cycles 15 --out grown"));
    sandbox.ok(&format!("{sweep} --seeds 2 --cycles 30 --out grown --max-time 0s"));
    assert_eq!(sandbox.rows("grown/runs.csv").len(), 3);
    sandbox.ok(&format!("{sweep} --seeds 2 --cycles 30 --out grown"));
    for (flags, complaint) in [
        ("--seeds 1 --cycles 30", "more seeds"),
        ("--seeds 2 --cycles 20", "more cycles"),
        ("--seeds 2 --cycles 30 --set sun.energy=1", "another scenario"),
        ("--seeds 2 --cycles 30 --vary sun.energy=1,2", "other settings"),
        ("--vary sun.energy=1,bright", "sun.energy=bright"),
        ("--seeds 9999999", "at most"),
    ] {
        sandbox.refuses(&format!("{sweep} {flags} --out grown"), &[complaint]);
    }
    sandbox.refuses("run busy.toml --out grown", &["a sweep"]);
    assert!(tables(&sandbox, "grown") == tables(&sandbox, "whole"));
}

#[test]
fn a_sweep_of_format_1_goes_on() {
    let (sandbox, fixture) =
        (Sandbox::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sweep-1"));
    fs::create_dir_all(sandbox.path("sweep/runs")).unwrap();
    for name in ["sweep.json", "runs/setting-1-seed-1.djc", "runs/setting-2-seed-1.djc"] {
        fs::copy(fixture.join(name), sandbox.path("sweep").join(name)).unwrap();
    }
    sandbox.ok("resume sweep --cycles 20");
    let old = fs::read_to_string(fixture.join("sweep.csv")).unwrap();
    assert!(old.lines().all(|line| sandbox.read("sweep/sweep.csv").contains(line)));
    assert_eq!(sandbox.rows("sweep/sweep.csv").len(), 2 * 3);
}

#[test]
fn a_forked_sweep_of_format_2_goes_on() {
    let (sandbox, fixture) =
        (Sandbox::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sweep-2"));
    for file in walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let copy = sandbox.path("sweep").join(file.path().strip_prefix(&fixture).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file.path(), copy).unwrap();
    }
    sandbox.ok("resume sweep --cycles 30");
    let old = fs::read_to_string(fixture.join("sweep.csv")).unwrap();
    assert!(old.lines().all(|line| sandbox.read("sweep/sweep.csv").contains(line)));
    assert_eq!(sandbox.rows("sweep/sweep.csv").len(), old.lines().count() - 1 + 2);
}

#[test]
fn forks_keep_their_genomes_and_folders_and_differ_with_intervals() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 25 --out trunk --stats-every 10");
    let line = "sweep trunk --vary costs.age=0,300 --seeds 3 --seed 5 --cycles 50 --stats-every 10";
    assert!(sandbox.ok(&format!("{line} --out light")).contains("95% intervals"));
    sandbox.ok(&format!("{line} --out full --keep-runs"));
    assert_eq!(tables(&sandbox, "light"), tables(&sandbox, "full"));

    let last = sandbox.rows("light/runs.csv").pop().unwrap();
    assert_eq!(
        sandbox.hash("resume trunk --out fork --set costs.age=300 --seed 7 --cycles 50"),
        last["state_hash"]
    );
    assert_eq!(sandbox.hash("run full/runs/setting-2-seed-7/scenario.toml --cycles 50"), last["state_hash"]);
    assert!(sandbox.path("full/runs/setting-2-seed-7/report.html").exists());
    let genomes = Vec::from_iter(
        fs::read_dir(sandbox.path("light/genomes")).unwrap().map(|it| it.unwrap().file_name()),
    );
    assert_eq!(genomes.iter().filter(|name| name.to_string_lossy().contains("-01-")).count(), 6);

    let runs = Vec::from_iter(
        sandbox.rows("light/runs.csv").iter().map(|row| row["population"].parse::<f64>().unwrap()),
    );
    let difference = &sandbox.rows("light/differences.csv")[0];
    assert_eq!(
        difference["difference"],
        format!("{:.4}", (runs[3..].iter().sum::<f64>() - runs[..3].iter().sum::<f64>()) / 3.0)
    );

    fs::remove_dir_all(sandbox.path("trunk")).unwrap();
    ["light", "full"].iter().for_each(|folder| drop(sandbox.ok(&format!("resume {folder} --cycles 60"))));
    assert_eq!(tables(&sandbox, "light"), tables(&sandbox, "full"));
}
