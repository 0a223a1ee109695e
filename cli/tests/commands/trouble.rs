//! While a world is in memory, no trouble with the disk, the terminal or the memory loses it.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::user::{Running, User, chmod, last_named_folder, wait_until};

const FILES: [(&str, &str); 2] = [
    ("busy.toml", include_str!("../../../fuzz/worlds/busy.toml")),
    ("runaway.toml", include_str!("../fixtures/runaway.toml")),
];
/// With no checkpoint by the clock, all the work of this run is in its memory.
const RUN: &str = "darwinjit run busy.toml --stats-every 5 --log-lives --threads 1 --quiet";

/// A run in the folder `p` that has done some cycles, and stands still.
fn frozen_run(user: &User) -> Running {
    let mut run = user.start(&format!("{RUN} --forever --out p --summary $HOME/summary.json"));
    let rows = || fs::read_to_string(user.path("p/stats.csv")).unwrap_or_default().lines().count();
    wait_until("it has taken samples", || rows() > 4);
    run.freeze();
    run
}

fn summary(user: &User) -> Value {
    serde_json::from_slice(&fs::read(user.home.path().join("summary.json")).unwrap()).unwrap()
}

/// Ends the run, and checks that all its work is in the folder that its messages and its summary name.
fn assert_nothing_is_lost(user: &User, run: Running) -> PathBuf {
    ["TERM", "CONT"].into_iter().for_each(|signal| run.signal(signal));
    let (status, errors) = run.finish();
    assert_eq!(status, Some(130), "{errors}");
    let (folder, summary) = (last_named_folder(&errors).unwrap_or("p".into()), summary(user));
    assert_eq!(
        (summary["folder"].as_str(), summary["cycles"].as_u64()),
        (folder.to_str(), user.saved_cycle(&folder))
    );
    chmod("a+w", &user.path(""));
    let cycles = summary["cycles"].as_u64().unwrap() + 10;
    user.ok(&format!("{RUN} --cycles {cycles} --out unbroken"));
    assert_eq!(user.ok(&format!("darwinjit resume {} --cycles {cycles} --quiet", folder.display())), "");
    user.assert_same_results(&folder, &user.files("unbroken"), &errors);
    folder
}

#[test]
fn a_run_follows_its_folder_and_leaves_the_next_one_alone() {
    let user = User::new(&FILES);
    let run = frozen_run(&user);
    fs::rename(user.path("p"), user.path("q")).unwrap();
    user.ok(&format!("{RUN} --seed 9 --cycles 3 --checkpoint-every 1 --out p"));
    let other = user.files("p");
    assert!(assert_nothing_is_lost(&user, run).ends_with("q") && user.files("p") == other);
}

#[test]
fn a_run_whose_folder_is_replaced_saves_beside_it() {
    let user = User::new(&FILES);
    let run = frozen_run(&user);
    fs::remove_dir_all(user.path("p")).unwrap();
    user.ok(&format!("{RUN} --seed 9 --cycles 3 --out p"));
    let other = user.files("p");
    assert!(assert_nothing_is_lost(&user, run).ends_with("p-rescued") && user.files("p") == other);
}

#[test]
fn deleting_the_lock_file_lets_no_second_process_in() {
    let user = User::new(&FILES);
    let run = frozen_run(&user);
    fs::remove_file(user.path("p/.lock")).unwrap();
    let (status, errors) = user.start("darwinjit resume p --cycles 3").finish();
    assert!(status == Some(2) && errors.contains("in use"), "{errors}");
    assert!(assert_nothing_is_lost(&user, run).ends_with("p"));
}

#[test]
fn what_is_deleted_is_made_again_without_waiting_for_the_next_checkpoint() {
    for name in ["p", "p/checkpoints", "p/lives.csv"] {
        let user = User::new(&FILES);
        let mut run = frozen_run(&user);
        fs::remove_dir_all(user.path(name)).or_else(|_| fs::remove_file(user.path(name))).unwrap();
        run.signal("CONT");
        wait_until("it has saved", || user.saved_cycle("p") > Some(0));
        run.freeze();
        assert!(assert_nothing_is_lost(&user, run).ends_with("p"));
    }
}

#[test]
fn a_run_in_a_read_only_folder_saves_where_it_can() {
    for (closed, is_at_home) in [("p", false), ("", true)] {
        let user = User::new(&FILES);
        let run = frozen_run(&user);
        chmod("-R a-w", &user.path(closed));
        assert_eq!(assert_nothing_is_lost(&user, run).starts_with(user.home.path()), is_at_home);
    }
}

#[test]
fn a_run_that_can_write_nowhere_waits_until_it_can_or_is_told_to_give_up() {
    for gives_up in [false, true] {
        let user = User::new(&FILES);
        let mut run = frozen_run(&user);
        chmod("-R a-w", &user.path(""));
        chmod("a-w", user.home.path());
        ["TERM", "CONT"].into_iter().for_each(|signal| run.signal(signal));
        run.read_until("waits in memory");
        if gives_up {
            run.signal("TERM")
        } else {
            chmod("-R a+w", &user.path("p"))
        }
        let (status, errors) = run.finish();
        let cycles = if gives_up { Some(0) } else { summary(&user)["cycles"].as_u64() };
        assert_eq!(
            (status, user.saved_cycle("p")),
            (Some(if gives_up { 1 } else { 130 }), cycles),
            "{errors}"
        );
    }
}

#[test]
fn a_run_that_is_already_waiting_survives_a_first_interrupt_and_repeated_warnings() {
    let user = User::new(&FILES);
    let mut run = frozen_run(&user);
    fs::remove_dir_all(user.path("p")).unwrap();
    [&user.path(""), user.home.path()].into_iter().for_each(|folder| chmod("a-w", folder));
    run.signal("CONT");
    run.read_until("interrupt it twice");
    run.signal("INT");
    run.read_until("interrupt it once more");
    ["XCPU", "USR1"].into_iter().for_each(|signal| run.signal(signal));
    std::thread::sleep(std::time::Duration::from_millis(200));
    chmod("a+w", &user.path(""));
    assert_eq!((run.finish().0, user.saved_cycle("p")), (Some(130), summary(&user)["cycles"].as_u64()));
}

#[test]
fn a_run_behind_a_pipe_outlives_its_terminal() {
    let user = User::new(&FILES);
    let mut run = frozen_run(&user);
    run.stop_reading();
    // This makes it write a warning to the closed pipe.
    fs::write(user.path("p/.edited"), "mine")
        .and_then(|()| fs::rename(user.path("p/.edited"), user.path("p/stats.csv")))
        .unwrap();
    ["HUP", "CONT"].into_iter().for_each(|signal| run.signal(signal));
    wait_until("it has saved", || user.saved_cycle("p") > Some(0));
    run.freeze();
    assert_nothing_is_lost(&user, run);
}

#[test]
fn the_warning_signals_of_a_batch_system_save_the_run() {
    for signal in ["USR1", "USR2", "XCPU"] {
        let user = User::new(&FILES);
        let run = frozen_run(&user);
        [signal, "CONT"].into_iter().for_each(|signal| run.signal(signal));
        assert_eq!((run.finish().0, user.saved_cycle("p")), (Some(130), summary(&user)["cycles"].as_u64()));
    }
}

#[test]
fn a_line_added_to_a_growing_table_is_kept_and_does_not_spoil_it() {
    let user = User::new(&FILES);
    let run = frozen_run(&user);
    let edited = fs::read_to_string(user.path("p/stats.csv")).unwrap() + "my remark\n";
    fs::write(user.path("p/stats.csv"), &edited).unwrap();
    assert_nothing_is_lost(&user, run);
    assert_eq!(fs::read_to_string(user.path("p/stats.csv.changed")).unwrap(), edited);
}

#[test]
fn a_runaway_population_is_saved_before_memory_runs_out() {
    let (user, limit) = (User::new(&FILES), "ulimit -v 400000");
    let (status, errors) = user
        .start(&format!(
            "{limit}; darwinjit run runaway.toml --forever --threads 2 --out p --summary $HOME/summary.json"
        ))
        .finish();
    assert!(
        status == Some(1) && errors.contains("ulimit -v") && errors.contains("darwinjit resume"),
        "{errors}"
    );
    let saved = summary(&user);
    assert!(saved["stopped_by"] == "memory" && saved["population"].as_u64() > Some(5000), "{saved}");
    assert_eq!(user.saved_cycle("p"), saved["cycles"].as_u64());

    let (status, errors) = user.start(&format!("{limit}; darwinjit resume p --threads 2")).finish();
    assert!(status == Some(1) && errors.contains("memory is running out"), "{errors}");
    let (status, errors) =
        user.start(&format!("{limit}; darwinjit sweep runaway.toml --seeds 2 --threads 2 --out s")).finish();
    assert!(status == Some(1) && errors.contains("The sweep is saved"), "{errors}");
    for line in [
        "resume p",
        "resume p --out q",
        "report p",
        "run runaway.toml --set species.breeder.count=1000000 --out q",
    ] {
        let (status, errors) = user.start(&format!("ulimit -v 110000; darwinjit {line}")).finish();
        assert!(
            status == Some(2) && errors.contains("need about") && errors.contains("ulimit -v"),
            "{line}: {errors}"
        );
    }
    assert!(!user.path("q").exists());
}

#[cfg(feature = "mimalloc")]
#[test]
fn many_threads_leave_the_address_space_to_the_world() {
    let user = User::new(&FILES);
    let line = "ulimit -v 600000; darwinjit run runaway.toml --forever --threads 16 --out p";
    let (status, errors) = user.start(line).finish();
    assert!(status == Some(1) && user.saved_cycle("p") > Some(0), "{errors}");
}

#[test]
fn a_run_without_a_folder_gets_one_when_memory_runs_out() {
    let user = User::new(&FILES);
    let line = "darwinjit run runaway.toml --threads 2 --summary $HOME/summary.json";
    let (status, errors) = user.start(&format!("ulimit -v 250000; {line} --forever")).finish();
    assert!(status == Some(1) && errors.contains("saved in darwinjit-run-1"), "{errors}");
    let cycles = summary(&user)["cycles"].as_u64().unwrap() + 1;
    user.ok(&format!("darwinjit resume darwinjit-run-1 --cycles {cycles} --summary $HOME/summary.json"));
    let resumed = summary(&user);
    user.ok(&format!("{line} --cycles {cycles}"));
    assert_eq!(resumed["state_hash"], summary(&user)["state_hash"]);
}

#[test]
fn several_islands_keep_to_max_memory_between_their_polls() {
    let user = User::new(&FILES);
    user.ok("darwinjit run runaway.toml --set islands.count=2 --forever --max-memory 150MB --stats-every 1 --out p");
    let mut rows = csv::Reader::from_path(user.path("p/timing.csv")).unwrap();
    let resident = rows
        .deserialize()
        .map(|row: Result<std::collections::HashMap<String, f64>, _>| row.unwrap()["resident_bytes"]);
    let peak = resident.fold(0.0, f64::max);
    assert!((75e6..165e6).contains(&peak), "{peak}");
}
