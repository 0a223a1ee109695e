//! A folder whose tables have the columns of an earlier release resumes with valid tables, wherever a crash comes.

use std::fs::{self, File};
use std::path::Path;

use darwinjit_lab::{Run, Source};
use darwinjit_world::unstable::Head;
use serde_json::{Value, json};

const TABLES: [&str; 5] = ["stats.csv", "species.csv", "lineages.csv", "timing.csv", "lives.csv"];
const CHECKPOINT: &str = "checkpoints/cycle-000000000030.kept.djc";
const POND: &str =
    "[[species]]\nname = 'a, \"b\"'\ncount = 20\ndna = 'cond *.robage 10 = start 50 .repro store stop'";

fn record(folder: &Path, cycles: u64) {
    Run::new(Source::text(POND))
        .cycles(cycles)
        .out(folder)
        .stats_every(5)
        .keep_every(30)
        .log_lives(true)
        .play()
        .unwrap();
}

/// The header and the rows. Reading fails unless every row is as wide as the header.
fn read(path: &Path) -> Vec<Vec<String>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// Records 30 cycles as a release would have that lacked the last column of every table.
fn record_with_older_columns(folder: &Path) {
    record(folder, 30);
    let bytes = fs::read(folder.join(CHECKPOINT)).unwrap();
    let mut islands = &bytes[..];
    let mut head = Head::read(&mut islands).unwrap();
    let mut notes: Value = serde_json::from_str(&head.notes).unwrap();
    for name in TABLES {
        let mut writer = csv::Writer::from_writer(Vec::new());
        read(&folder.join(name)).iter().for_each(|row| writer.write_record(&row[..row.len() - 1]).unwrap());
        let table = writer.into_inner().unwrap();
        let tail = xxhash_rust::xxh3::xxh3_64(&table[table.len().saturating_sub(4096)..]);
        notes["marks"][name] = json!({ "length": table.len(), "tail": tail });
        fs::write(folder.join(name), table).unwrap();
    }
    head.notes = notes.to_string();
    let mut file = File::create(folder.join(CHECKPOINT)).unwrap();
    head.write(&mut file).and_then(|()| std::io::copy(&mut islands, &mut file)).unwrap();
}

/// Each table must be the unbroken run's, with the last column empty up to cycle 30.
fn assert_converted(folder: &Path, whole: &Path) {
    for name in TABLES {
        let (found, mut expected) = (read(&folder.join(name)), read(&whole.join(name)));
        let is_old = |row: &&mut Vec<String>| row[0].parse().is_ok_and(|cycle: u64| cycle <= 30);
        assert!(expected.iter_mut().filter(is_old).map(|row| row.last_mut().unwrap().clear()).count() > 0);
        // Only the cycles of `timing.csv` repeat.
        let cycles = |table: &[Vec<String>]| Vec::from_iter(table.iter().map(|row| row[0].clone()));
        assert_eq!((&found[0], cycles(&found)), (&expected[0], cycles(&expected)), "{name}");
        assert!(name == "timing.csv" || found == expected, "{name}");
    }
}

#[test]
fn every_table_gets_todays_header_wherever_a_crash_comes() {
    let scratch = tempfile::tempdir().unwrap();
    let whole = scratch.path().join("whole");
    record(&whole, 50);
    let crashes: [fn(&Path); 3] = [
        |_| {},
        // The old tables have been renamed, and the new ones are not yet written.
        |folder| {
            TABLES.iter().for_each(|name| {
                fs::rename(folder.join(name), folder.join(format!("{name}.old-columns"))).unwrap()
            })
        },
        // The new tables are written, and the checkpoint that refers to them is not.
        |folder| {
            let checkpoint = fs::read(folder.join(CHECKPOINT)).unwrap();
            Run::resume(folder).play().unwrap();
            fs::write(folder.join(CHECKPOINT), checkpoint).unwrap();
        },
    ];
    for (number, crash) in crashes.into_iter().enumerate() {
        let folder = scratch.path().join(number.to_string());
        record_with_older_columns(&folder);
        crash(&folder);
        Run::resume(&folder).cycles(40).play().unwrap();
        Run::resume(&folder).cycles(50).play().unwrap();
        assert_converted(&folder, &whole);
        assert!(TABLES.iter().all(|name| !folder.join(format!("{name}.changed")).exists()));
    }
}

#[test]
fn a_fork_converts_the_tables_and_leaves_the_original_alone() {
    let scratch = tempfile::tempdir().unwrap();
    let [whole, old, fork] = ["whole", "old", "fork"].map(|name| scratch.path().join(name));
    record(&whole, 50);
    record_with_older_columns(&old);
    let before = TABLES.map(|name| read(&old.join(name)));
    Run::resume(&old).out(&fork).cycles(50).play().unwrap();
    assert_converted(&fork, &whole);
    assert_eq!(TABLES.map(|name| read(&old.join(name))), before);
}
