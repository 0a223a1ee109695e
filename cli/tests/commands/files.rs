//! Files as users really give them, and as they change them afterwards.

use std::fs;
use std::net::TcpListener;

use serde_json::Value;

use super::{SWIMMER, Sandbox};

const BOTS: [(&str, &str); 2] =
    [("a.txt", SWIMMER), ("b.txt", "cond *.robage 9 = start 50 .repro store stop")];

#[test]
fn nothing_that_darwinjit_writes_runs_as_dna_except_its_bots() {
    let sandbox = Sandbox::busy();
    fs::write(sandbox.path("a.txt"), SWIMMER).unwrap();
    fs::copy(sandbox.path("busy.toml"), sandbox.path("busy.toml.txt")).unwrap();
    fs::write(sandbox.path("pond.set"), include_str!("../fixtures/pond.set")).unwrap();
    sandbox.ok("run busy.toml --cycles 40 --out run --save-population --log-lives --summary run/s.json --trace run/t.jsonl");
    for (file, kind) in [
        ("run/checkpoints/cycle-000000000040.djc", "a checkpoint"),
        ("run/population.csv", "a table"),
        ("run/phylogeny.csv", "a table"),
        ("run/report.html", "a web page"),
        ("run/s.json", "JSON"),
        ("run/t.jsonl", "JSON"),
        ("busy.toml.txt", "a scenario"),
        ("pond.set", "a settings file"),
    ] {
        fs::write(sandbox.path("named.toml"), format!("[[species]]\nfile = '{file}'")).unwrap();
        for line in [
            "run FILE -q",
            "run --plant FILE",
            "sweep FILE --out s",
            "fight a.txt FILE",
            "league a.txt FILE",
            "exec FILE",
            "run named.toml",
        ] {
            if line.starts_with("sweep") && file.ends_with(".djc") {
                continue;
            }
            sandbox.refuses(&line.replace("FILE", file), &[file, "no bot", kind]);
        }
        assert_eq!(sandbox.call(&format!("check {file}")).0, 2);
    }
    sandbox.ok(&format!("check run/{}", sandbox.rows("run/population.csv")[0]["genome"]));
    sandbox.refuses("ancestor run/checkpoints/cycle-000000000040.djc 2", &["no phylogeny", "a run's folder"]);
    sandbox.refuses("ancestor run/stats.csv 2", &["no phylogeny"]);
}

#[test]
fn a_league_leaves_out_what_is_no_bot_and_names_it() {
    let others = [
        ("README.txt", "Our bots.\ndefault rules of 40000 cycles apply"),
        ("empty.txt", ""),
        ("pond.txt", "[[species]]"),
    ];
    let sandbox = Sandbox::with(&[&BOTS[..], &others].concat());
    let (status, output, errors) = sandbox.call("league . --cycle-cap 20 --json --quiet");
    let league: Value = serde_json::from_str(&output).unwrap();
    assert_eq!((status, league["standings"].as_array().unwrap().len()), (0, 2));
    assert!(others.iter().all(|(name, _)| errors.contains(&format!("{name} is left out"))), "{errors}");
}

#[test]
fn a_backslash_in_a_path_gets_advice() {
    for path in [r#""bots\hunter.txt""#, r#""bots\tank.txt""#, r#""C:\Users\me\a.txt""#] {
        let sandbox = Sandbox::with(&[("pond.toml", &format!("[[species]]\nfile = {path}"))]);
        sandbox.refuses("run pond.toml", &["pond.toml:2", "write /", "backslash"]);
    }
}

#[test]
fn pasted_text_gives_the_clean_result_or_names_the_cause() {
    let sandbox = Sandbox::with(&[("clean.txt", "cond *.eye5 50 > start -1 .shoot store stop")]);
    fs::write(
        sandbox.path("spaces.txt"),
        b"'\xa0mine\ncond\xa0*.eye5\xa050\xa0>\xa0start\xa0'\xa0fire\n-1\xa0.shoot\xa0store\xa0stop",
    )
    .unwrap();
    assert_eq!(
        sandbox.call("exec spaces.txt --set eye5=60 --json"),
        sandbox.call("exec clean.txt --set eye5=60 --json")
    );
    for dash in [&b"\x96"[..], "–".as_bytes()] {
        fs::write(sandbox.path("dash.txt"), [b"start ", dash, b"1 .shoot store stop"].concat()).unwrap();
        assert!(sandbox.call("exec dash.txt").2.contains("word processors"));
    }
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::with(&BOTS);
    let (status, trace, errors) = sandbox.call("run a.txt --cycles 2 --trace -");
    let cycles = Vec::from_iter(
        trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["cycle"].clone()),
    );
    assert!(status == 0 && cycles == [1, 2] && errors.contains("bots are alive"));
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.ok("run a.txt --cycles 2 --summary -")).unwrap()["cycles"],
        2
    );
    assert!(!sandbox.path("-").exists());
}

#[test]
fn dna_from_an_override_gets_its_warning() {
    let sandbox = Sandbox::with(&BOTS);
    for line in [
        "fight a.txt b.txt --cycle-cap 9 --set species.a.dna=banana",
        "league . --cycle-cap 9 --set species.plant.dna=banana",
        "sweep a.txt --seeds 1 --cycles 1 --out s --vary species.a.dna=stop,banana",
    ] {
        let (status, _, errors) = sandbox.call(line);
        assert_eq!(
            (status, errors.matches("unknown words load as 0: `banana`").count()),
            (0, 1),
            "{line}: {errors}"
        );
    }
}

#[test]
fn a_result_that_a_user_has_changed_is_kept() {
    let sandbox = Sandbox::with(&BOTS);
    let tasks: [(&str, &str, &[&str]); 3] = [
        (
            "league . --cycle-cap 20 --out l",
            "league --resume l",
            &["l/standings.csv", "l/rounds.csv", "l/standings.html"],
        ),
        (
            "sweep a.txt --seeds 1 --cycles 2 --out s",
            "resume s --cycles 4",
            &["s/sweep.csv", "s/runs.csv", "s/report.html"],
        ),
        (
            "run a.txt --cycles 2 --out r --save-population",
            "resume r --cycles 4",
            &["r/phylogeny.csv", "r/population.csv", "r/genomes/01-alga.txt", "r/report.html", "r/stats.csv"],
        ),
    ];
    for (start, resume, names) in tasks {
        sandbox.ok(start);
        let changed = Vec::from_iter(names.iter().map(|name| sandbox.read(name) + "my remark\n"));
        names.iter().zip(&changed).for_each(|(name, text)| fs::write(sandbox.path(name), text).unwrap());
        let (status, _, errors) = sandbox.call(resume);
        assert_eq!((status, errors.matches("warning").count()), (0, names.len()), "{errors}");
        for (name, text) in names.iter().zip(&changed) {
            assert!(
                sandbox.read(&format!("{name}.changed")) == *text
                    && !sandbox.read(name).contains("my remark"),
                "{name}"
            );
        }
        assert!(!sandbox.call(&resume.replace('4', "6")).2.contains("warning"));
    }
    sandbox.refuses("resume l", &["league --resume"]);
}

#[test]
fn a_task_that_cannot_start_leaves_no_folder() {
    let (sandbox, busy) = (Sandbox::with(&BOTS), TcpListener::bind("127.0.0.1:0").unwrap());
    let watch = format!("--watch --port {}", busy.local_addr().unwrap().port());
    sandbox.refuses(&format!("run a.txt --out deep/run {watch}"), &["--port"]);
    sandbox.refuses(&format!("run {watch}"), &["--port"]);
    sandbox.refuses(&format!("league . --out league {watch}"), &["--port"]);
    sandbox.refuses("run a.txt --out run --trace no/such/trace", &["no/such/trace"]);
    sandbox.refuses("sweep a.txt --out sweep --cycles 99999999 --stats-every 1", &["--stats-every"]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), BOTS.len());
}

#[test]
fn the_tasks_of_a_plain_srun_are_independent_runs() {
    let sandbox = Sandbox::with(&BOTS);
    let status = |variables: &[(&str, &str)]| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("darwinjit");
        command
            .current_dir(sandbox.path(""))
            .envs(variables.iter().copied())
            .args(["run", "a.txt", "--cycles", "1"]);
        command.output().unwrap().status.code()
    };
    assert_eq!(status(&[("SLURM_STEP_NUM_TASKS", "8"), ("SLURM_PROCID", "3")]), Some(0));
    #[cfg(not(feature = "mpi"))]
    assert_eq!(status(&[("OMPI_COMM_WORLD_SIZE", "8")]), Some(2));
}
