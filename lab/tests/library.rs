//! The library as another program uses it.

use std::io::Write;
use std::sync::{Arc, Mutex};

use darwinjit_lab::{
    BotFile, Dna, ErrorKind, Fight, League, Message, Monitor, Options, Progress, Rules, Run, Scenario,
    Source, StopConditions, StopReason, StopToken, Sweep,
};
use darwinjit_world::World;

const POND: &str = "mutation.enabled = true\n[[species]]\nname = 'breeder'\ncount = 20\n\
    dna = 'cond *.robage 15 = start 50 .repro store stop start 90 rnd .aimdx store 5 .upp store stop'";

fn dna(text: &str) -> Dna {
    BotFile::parse(text).unwrap().dna().clone()
}

/// A monitor, and the list that collects its messages.
fn collecting() -> (Monitor, Arc<Mutex<Vec<Message>>>) {
    let messages = Arc::new(Mutex::new(Vec::new()));
    let list = messages.clone();
    (Monitor::new().on_message(move |message| list.lock().unwrap().push(message.clone())), messages)
}

/// A monitor that stops its task at the first report that `is_enough`.
fn stopping(is_enough: fn(&Progress) -> bool) -> Monitor {
    let token = StopToken::new();
    Monitor::new().stop_token(token.clone()).on_progress(move |progress| {
        if is_enough(progress) {
            token.stop();
        }
    })
}

#[test]
fn a_run_of_one_island_is_the_world_of_its_scenario() {
    let scenario = Scenario::parse(POND).unwrap();
    let mut world = World::new(scenario.clone(), Options::default()).unwrap();
    (0..40).for_each(|_| world.step().unwrap());
    let summary = Run::new(scenario).cycles(40).play().unwrap();
    assert_eq!(
        (summary.state_hash, summary.population),
        (world.state_hash().to_string(), world.population() as u64)
    );
}

#[test]
fn messages_go_to_the_monitor() {
    let (folder, (monitor, messages)) = (tempfile::tempdir().unwrap(), collecting());
    Run::new(Source::text(POND)).cycles(5).out(folder.path()).monitor(monitor.clone()).play().unwrap();
    std::fs::write(folder.path().join("stats.csv"), "mine").unwrap();
    Run::resume(folder.path()).cycles(10).monitor(monitor).play().unwrap();
    let messages = messages.lock().unwrap();
    let [Message::InputWarning(word), Message::Resuming { cycle: 5, .. }, Message::Warning(file)] =
        &messages[..]
    else {
        panic!("{messages:?}");
    };
    assert!(word.contains(".upp") && file.contains("stats.csv.changed"), "{messages:?}");
}

#[test]
fn a_token_stops_only_its_own_run_which_then_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let pond = Source::text(POND).set("islands.count=3").set("islands.interval=7");
    let monitor = stopping(|progress| matches!(progress, Progress::Run { last_cycle: Some(60), .. }));
    let stopped = Run::new(pond.clone()).cycles(60).out(folder.path()).monitor(monitor).play().unwrap();
    assert_eq!((stopped.stopped_by, stopped.cycles), (Some(StopReason::Interrupt), 1));
    let (resumed, whole) =
        (Run::resume(folder.path()).play().unwrap(), Run::new(pond).cycles(60).play().unwrap());
    assert_eq!((resumed.stopped_by, resumed.cycles, resumed.state_hash), (None, 60, whole.state_hash));
}

#[test]
fn a_failing_trace_gives_an_error_with_the_saved_state() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let error = Run::new(Source::text(POND)).cycles(50).out(folder.path()).trace_to(Full).play().unwrap_err();
    let summary = error.summary().unwrap();
    assert!(error.kind() == ErrorKind::Write && summary.cycles < 50);
    assert_eq!(
        Run::resume(folder.path()).cycles(summary.cycles).play().unwrap().state_hash,
        summary.state_hash
    );
}

#[test]
fn each_run_of_a_sweep_is_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let stop = StopConditions::new().max_population(60);
    let sweep = Sweep::new(Source::text(POND), folder.path())
        .vary("islands.count", [1, 2])
        .seeds(2)
        .cycles(25)
        .stop(stop.clone());
    let monitor = stopping(|progress| matches!(progress, Progress::Sweep { runs: 1, total: 4, .. }));
    let stopped = sweep.threads(1).monitor(monitor).play().unwrap();
    assert_eq!((stopped.stopped_by, stopped.runs.len()), (Some(StopReason::Interrupt), 0));

    let runs = Sweep::resume(folder.path()).play().unwrap().runs;
    let reasons = Vec::from_iter(runs.iter().map(|run| run.stopped_by));
    assert_eq!(reasons, [None, None, Some(StopReason::Population), Some(StopReason::Population)]);
    for run in runs {
        let source = Source::text(POND).set(format!("islands.count={}", run.values[0])).seed(run.seed);
        let alone = Run::new(source).cycles(25).stop(stop.clone()).play().unwrap();
        assert_eq!((alone.cycles, alone.state_hash), (run.cycles, run.state_hash));
    }
}

#[test]
fn a_stopped_league_goes_on_and_its_rounds_replay() {
    let folder = tempfile::tempdir().unwrap();
    let league = League::new()
        .bot("stone", dna("cond start stop"))
        .bot("breeder", dna("cond *.robage 25 = start 50 .repro store stop"))
        .bot("stone", dna("start 5 .up store stop"))
        .rules(Rules::new().cycle_cap(60).most_rounds(4));
    let monitor = stopping(|progress| matches!(progress, Progress::Contest { rounds: 2.., .. }));
    let error = league.clone().out(folder.path()).threads(1).monitor(monitor).play().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);

    let resumed = League::resume(folder.path()).play().unwrap();
    assert_eq!(resumed.to_json(), league.play().unwrap().to_json());
    assert!(
        resumed.standings[0].bot == "breeder" && resumed.standings.iter().any(|row| row.bot == "stone 2")
    );
    let replayed = League::resume(folder.path()).replay(2, 3).unwrap();
    assert_eq!(replayed.rounds, [resumed.matches[1].rounds[2].clone()]);
}

#[test]
fn values_that_the_command_would_refuse_are_errors_here_too() {
    let folder = tempfile::tempdir().unwrap();
    let (out, pond) = (folder.path().join("out"), || Source::text(POND));
    let duel = || Fight::new().bot("a", dna("stop")).bot("b", dna("stop"));
    let errors = [
        (Run::new(pond()).threads(0).play().err(), "--threads"),
        (Run::new(pond()).out(&out).stats_every(0).play().err(), "--stats-every"),
        (Run::new(pond()).trace_every(0).play().err(), "--trace-every"),
        (Run::new(pond()).seed(u64::MAX).play().err(), "seed"),
        (Sweep::new(pond(), &out).seeds(0).play().err(), "one seed"),
        (Sweep::new(pond(), &out).vary("sun.energy", [0; 0]).play().err(), "a value for each key"),
        (Sweep::resume(&out).play().err(), "sweep.json"),
        (Fight::new().play().err(), "from 2 to 20"),
        (duel().rules(Rules::new().most_rounds(0)).play().err(), "--most-rounds"),
        (duel().replay(0).err(), "from 1"),
        (League::new().out(&out).play().err(), "from 2 to 2000"),
    ];
    for (error, words) in errors {
        let error = error.expect(words);
        assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(words), "{words}: {error}");
    }
    assert!(!out.exists());
}
