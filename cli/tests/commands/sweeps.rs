//! Sweeps: the same tables however the work is split or broken off.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::Desk;

const TABLES: [&str; 3] = ["sweep.csv", "sweep-species.csv", "runs.csv"];
const SWEEP: &str = "sweep busy.toml --vary costs.multiplier=-0.5,1,30 --stats-every 10 --quiet";

fn tables(desk: &Desk, folder: &str) -> [String; 3] {
    TABLES.map(|name| desk.read(&format!("{folder}/{name}")))
}

#[test]
fn a_killed_sweep_gives_the_tables_of_an_unbroken_one() {
    let desk = Desk::busy();
    desk.ok(&format!("{SWEEP} --seeds 8 --cycles 40 --out whole --threads 1"));
    let mut child =
        desk.start(&format!("{SWEEP} --seeds 8 --cycles 40 --out killed --checkpoint-interval 5ms"));
    let start = Instant::now();
    while !desk.path("killed/runs/setting-2-seed-2.djc").exists() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::write(desk.path("killed/runs/setting-1-seed-1.djc"), "garbage").unwrap();
    assert!(desk.ok("resume killed --threads 3").contains("costs.multiplier=30"));
    assert!(tables(&desk, "killed") == tables(&desk, "whole"));

    let (rows, runs) = (desk.rows("whole/sweep.csv"), desk.rows("whole/runs.csv"));
    assert_eq!((rows.len(), runs.len(), &*runs[0]["costs.multiplier"]), (3 * 8 * 5, 3 * 8, "-0.5"));
    let alone = desk.summary("run busy.toml --set costs.multiplier=30 --seed 8 --cycles 40");
    assert_eq!(alone["state_hash"], runs[23]["state_hash"]);
    assert_eq!(alone["population"].to_string(), rows[3 * 8 * 5 - 1]["population"]);
}

#[test]
fn a_sweep_can_gain_seeds_and_cycles_and_nothing_else() {
    let (desk, sweep) = (Desk::busy(), format!("{SWEEP} --set islands.count=2 --set islands.interval=10"));
    desk.ok(&format!("{sweep} --seeds 2 --cycles 30 --out whole"));
    desk.ok(&format!("{sweep} --seeds 1 --cycles 15 --out grown"));
    desk.ok(&format!("{sweep} --seeds 2 --cycles 30 --out grown --max-time 0s"));
    assert_eq!(desk.rows("grown/runs.csv").len(), 3);
    desk.ok(&format!("{sweep} --seeds 2 --cycles 30 --out grown"));
    for (flags, complaint) in [
        ("--seeds 1 --cycles 30", "more seeds"),
        ("--seeds 2 --cycles 20", "more cycles"),
        ("--seeds 2 --cycles 30 --set sun.energy=1", "another scenario"),
        ("--seeds 2 --cycles 30 --vary sun.energy=1,2", "other settings"),
        ("--vary sun.energy=1,bright", "sun.energy=bright"),
        ("--seeds 9999999", "at most"),
    ] {
        desk.refuses(&format!("{sweep} {flags} --out grown"), &[complaint]);
    }
    desk.refuses("run busy.toml --out grown", &["a sweep"]);
    assert!(tables(&desk, "grown") == tables(&desk, "whole"));
}

#[test]
fn a_sweep_of_format_1_goes_on() {
    let (desk, fixture) =
        (Desk::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/sweep-1"));
    fs::create_dir_all(desk.path("sweep/runs")).unwrap();
    for name in ["sweep.json", "runs/setting-1-seed-1.djc", "runs/setting-2-seed-1.djc"] {
        fs::copy(fixture.join(name), desk.path("sweep").join(name)).unwrap();
    }
    desk.ok("resume sweep --cycles 20");
    let old = fs::read_to_string(fixture.join("sweep.csv")).unwrap();
    assert!(old.lines().all(|line| desk.read("sweep/sweep.csv").contains(line)));
    assert_eq!(desk.rows("sweep/sweep.csv").len(), 2 * 3);
}
