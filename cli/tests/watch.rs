//! `--watch`, as a page and as a stranger talk to it. `tests/browser` drives the page itself.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const WORLD: &str = "[mutation]\nenabled = true\n\n[[species]]\nname = 'a'\ncount = 60\n\
    dna = 'cond *.eye5 0 > start -1 .shoot store else 9 .up store 30 rnd .aimdx store stop \
           cond *.robage 20 = start 50 .repro store stop'\n";
const PATIENCE: Duration = Duration::from_secs(60);

struct Watched {
    run: Child,
    port: u16,
    secret: String,
    folder: TempDir,
}

fn command(folder: &TempDir, flags: &str) -> Command {
    fs::write(folder.path().join("world.toml"), WORLD).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_darwinjit"));
    command.current_dir(folder.path()).args("run world.toml --quiet --summary summary.json".split(' '));
    command.args(flags.split(' '));
    command
}

fn state_hash(folder: &TempDir) -> String {
    let summary: Value =
        serde_json::from_slice(&fs::read(folder.path().join("summary.json")).unwrap()).unwrap();
    summary["state_hash"].as_str().unwrap().to_owned()
}

impl Watched {
    fn start(flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut run = command(&folder, flags).arg("--watch").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.starts_with("watch:")).unwrap();
        let address = line.strip_prefix("watch: http://127.0.0.1:").unwrap().trim_end_matches('/');
        let (port, secret) = address.split_once('/').unwrap();
        Self { run, port: port.parse().unwrap(), secret: secret.to_owned(), folder }
    }

    /// In the headers, `PORT` stands for the viewer's. In the first line, `SECRET` stands for its secret.
    fn open(&self, start: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (headers, length) = (headers.replace("PORT", &self.port.to_string()), body.len());
        let start = start.replace("SECRET", &self.secret);
        let rest = format!(
            "Connection: close\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
        );
        stream.write_all(format!("{start} HTTP/1.1\r\n{headers}{rest}{body}").as_bytes()).unwrap();
        stream
    }

    fn post(&self, route: &str, body: &Value) -> TcpStream {
        let own = "Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:PORT\r\n";
        self.open(&format!("POST /SECRET/api/{route}"), own, &body.to_string())
    }

    fn order(&self, order: Value) -> u16 {
        answer(self.post("order", &order)).0
    }

    /// The status, and what was done or why not.
    fn act(&self, action: Value) -> (u16, String) {
        let (status, words) = answer(self.post("act", &action));
        (status, String::from_utf8(words).unwrap())
    }

    fn step_to(&self, cycle: u64) {
        for _ in self.frame(json!({})).0["cycle"].as_u64().unwrap()..cycle {
            assert_eq!(self.order(json!("step")), 204);
        }
        self.wait_for_cycle(cycle);
    }

    /// The header of a frame, and the bytes of its lists.
    fn frame(&self, more: Value) -> (Value, usize) {
        let mut request = json!({"island": 0, "window": [0, 0, 1e6, 1e6], "coloring": "lineage"});
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let (status, body) = answer(self.post("frame", &request));
        assert_eq!(status, 200);
        let (length, rest) = body.split_first_chunk().unwrap();
        let (header, lists) = rest.split_at(u32::from_le_bytes(*length) as usize);
        (serde_json::from_slice(header).unwrap(), lists.len())
    }

    fn wait_for_cycle(&self, cycle: u64) {
        let mut header = self.frame(json!({})).0;
        while header["cycle"].as_u64().unwrap() < cycle {
            header = self.frame(json!({"seen": header["stamp"]})).0;
        }
        assert_eq!(header["cycle"], cycle);
    }

    fn exit_status(&mut self) -> i32 {
        let start = Instant::now();
        while self.run.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the run is held up");
            std::thread::sleep(Duration::from_millis(10));
        }
        self.run.wait().unwrap().code().unwrap()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = (self.run.kill(), self.run.wait());
    }
}

fn answer(mut stream: TcpStream) -> (u16, Vec<u8>) {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let body = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
    (str::from_utf8(&bytes[9..12]).unwrap().parse().unwrap(), bytes[body..].to_vec())
}

#[test]
fn watching_leaves_the_hash_alone() {
    let folder = TempDir::new().unwrap();
    assert!(command(&folder, "--cycles 200").status().unwrap().success());

    let mut watched = Watched::start("--cycles 200 --paused");
    for cycle in 1..=40 {
        assert_eq!(watched.order(json!("step")), 204);
        watched.wait_for_cycle(cycle);
        let (header, _) =
            watched.frame(json!({"subject": {"point": [cycle * 200, 3000], "reach": 1e6}, "follow": true}));
        assert_eq!(header["subject"]["eyes"].as_array().unwrap().len(), 9);
    }
    // The run may end before it has answered.
    let _last_request = watched.post("order", &json!("resume"));
    assert_eq!(watched.exit_status(), 0);
    assert_eq!(state_hash(&watched.folder), state_hash(&folder));
}

#[test]
fn only_its_own_page_is_answered() {
    let watched = Watched::start("--paused");
    let status = |start, headers: &str| answer(watched.open(start, headers, "\"step\"")).0;
    for host in ["127.0.0.1:PORT", "LocalHost:PORT", "localhost:9000", "[::1]:9000", "127.0.0.1"] {
        assert_eq!(status("GET /", &format!("Host: {host}\r\n")), 200);
    }
    for host in [
        "example.test:PORT",
        "localhost.example.test:PORT",
        "127.0.0.1.example.test",
        "localhost:9000@example.test",
        "",
        "localhost:PORT\r\nHost: a",
    ] {
        assert_eq!(status("GET /", &format!("Host: {host}\r\n")), 403, "{host}");
    }
    assert_eq!(status("GET /", ""), 403);
    for origin in ["null", "http://example.test:PORT", "http://localhost:1", "https://localhost:PORT"] {
        for start in ["GET /viewer.js", "POST /SECRET/api/order", "POST /api/presence"] {
            assert_eq!(
                status(start, &format!("Host: localhost:PORT\r\nOrigin: {origin}\r\n")),
                403,
                "{origin}"
            );
        }
    }
    assert_eq!(status("POST /SECRET/api/order", "Host: localhost:PORT\r\n"), 403);
    assert_eq!(status("GET /SECRET/api/order", "Host: localhost:PORT\r\n"), 405);
    assert_eq!(watched.frame(json!({})).0["cycle"], 0);
}

#[test]
fn a_page_behind_a_tunnel_is_answered_and_one_beside_it_is_not() {
    let watched = Watched::start("--paused");
    let status = |origin: &str| {
        let headers = format!("Host: localhost:9000\r\nOrigin: {origin}\r\n");
        answer(watched.open("POST /SECRET/api/order", &headers, "\"pause\"")).0
    };
    assert_eq!(
        ["http://localhost:9000", "http://localhost:PORT", "http://example.test:9000"].map(status),
        [204, 403, 403]
    );
}

#[test]
fn senseless_requests_do_no_harm() {
    let watched = Watched::start("--paused");
    for order in [json!({"speed": 0}), json!({"speed": -1}), json!({"speed": 1e-300}), json!({"stop": 1})] {
        assert_eq!(watched.order(order), 422);
    }
    assert_eq!(answer(watched.post("panel", &json!(1))).0, 404);
    assert_eq!(
        answer(watched.post("frame", &json!({"island": 1, "window": [0, 0, 1, 1], "coloring": "energy"}))).0,
        404
    );
    for window in [json!([9e3, 9e3, 0, 0]), json!([1e308, 1e308, 1e308, 1e308])] {
        assert_eq!(watched.frame(json!({"window": window})).1, 0);
    }
    assert_eq!(watched.frame(json!({"subject": {"id": 999}})).0["subject"], Value::Null);
}

#[test]
fn a_frame_holds_only_what_the_view_needs() {
    let watched = Watched::start("--paused --set species.a.count=9000 --set field.width=200000");
    let (whole, bytes) = watched.frame(json!({}));
    assert_eq!((&whole["detailed"], bytes), (&json!(false), 9000 * 8));
    let (tenth, bytes) = watched.frame(json!({"window": [0, 0, 20_000, 1e6]}));
    assert!(tenth["detailed"] == true && (800..1100).contains(&(bytes / 32)), "{bytes}");
}

#[test]
fn without_the_secret_a_page_can_only_look() {
    let watched = Watched::start("--paused");
    let own = "Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:PORT\r\n";
    let status = |path: &str, body| answer(watched.open(&format!("POST {path}"), own, body)).0;
    let kill = r#"{"island": 0, "kill": 1}"#;
    assert_eq!(["act", "order", "upload", "check"].map(|it| status(&format!("/api/{it}"), kill)), [403; 4]);
    assert_eq!(status(&format!("/{}/api/act", "0".repeat(32)), kill), 404);
    assert_eq!(status("/api/panel", "0"), 200);
    assert_eq!(watched.frame(json!({})).0["population"], 60);
    assert_eq!(status("/SECRET/api/act", kill), 200);
    assert_eq!(watched.frame(json!({})).0["population"], 59);
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let folder = TempDir::new().unwrap();
    assert!(command(&folder, "--cycles 30").status().unwrap().success());

    let mut watched = Watched::start("--cycles 30 --paused");
    fs::write(watched.folder.path().join("private.txt"), "start stop").unwrap();
    watched.step_to(10);
    for (mut action, reason) in [
        (json!({"feed": 9999}), "bot 9999"),
        (json!({"set": "sun.enrgy=3"}), "sun.enrgy"),
        (json!({"set": "species.a.file=private.txt"}), "file"),
        (json!({"cell": {"id": 1, "cell": "nonsense", "value": 1}}), "nonsense"),
        (json!({"dna": {"id": 1, "text": "start 99999 stop", "whole_species": true}}), "line 1"),
        (json!({"remove_wall": 1}), "obstacle"),
    ] {
        action["island"] = json!(0);
        let (status, words) = watched.act(action);
        assert!(status == 422 && words.contains(reason), "{status}: {words}");
    }
    let _last_request = watched.post("order", &json!("resume"));
    assert_eq!(watched.exit_status(), 0);
    assert_eq!(state_hash(&watched.folder), state_hash(&folder));
}

#[test]
fn a_run_with_edits_and_a_rewind_repeats_from_its_scenario() {
    for flags in ["--out run", "--out run --set islands.count=2 --set islands.interval=7"] {
        let mut watched = Watched::start(&format!("--cycles 80 --stats-every 10 --paused {flags}"));
        let edit = |mut action: Value| {
            action["island"] = json!(0);
            let (status, words) = watched.act(action);
            assert_eq!(status, 200, "{words}");
        };
        let best = || {
            let mut bot = watched.frame(json!({"subject": {"by": "energy"}})).0["subject"].take();
            // The past is shown without taking statistics, so its sums are added up in another order.
            let sums = bot["behaviour"].as_object_mut().unwrap().values_mut();
            sums.for_each(|sum| *sum = json!(format!("{:.6}", sum.as_f64().unwrap())));
            bot
        };
        let id = || best()["id"].clone();
        watched.step_to(10);
        edit(json!({"feed": id()}));
        edit(json!({"clone": id()}));
        edit(json!({"wall": [100, 100, 900, 300]}));
        watched.step_to(24);
        let then = best();
        watched.step_to(30);
        edit(json!({"kill": id()}));
        watched.step_to(40);
        assert_eq!(watched.act(json!({"go_to": 25})).0, 200);
        assert_eq!(watched.act(json!("back")).0, 200);
        assert_eq!(best(), then);

        edit(json!({"dna": {"id": id(), "text": "start 5 .up store stop", "whole_species": false}}));
        watched.step_to(35);
        edit(json!({"move": {"id": id(), "to": [2000, 2000]}}));
        edit(json!({"new_species": {"id": id(), "name": "b"}}));
        edit(json!({"set": "sun.energy=3"}));
        let _last_request = watched.post("order", &json!("resume"));
        assert_eq!(watched.exit_status(), 0);

        let (folder, forked) = (&watched.folder, state_hash(&watched.folder));
        let hash_of = |arguments: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_darwinjit"));
            command.current_dir(folder.path()).args(arguments.split(' '));
            assert!(command.args(["--quiet", "--summary", "summary.json"]).status().unwrap().success());
            state_hash(folder)
        };
        assert_eq!(hash_of("run run-fork-1/scenario.toml --cycles 80 --stats-every 10 --out again"), forked);
        let table = |run: &str| fs::read_to_string(folder.path().join(run).join("species.csv")).unwrap();
        assert_eq!(table("run-fork-1"), table("again"));
        // The run that was left is whole too.
        let left = hash_of("resume run");
        assert_ne!(left, forked);
        assert_eq!(hash_of("run run/scenario.toml --cycles 80"), left);
    }
}

#[test]
fn a_page_that_reads_nothing_holds_nothing_up() {
    let mut watched = Watched::start("--cycles 300 --paused");
    let frame = json!({"island": 0, "window": [0, 0, 1e6, 1e6], "coloring": "species"});
    let _unread: Vec<_> = (0..40).map(|_| watched.post("frame", &frame)).collect();
    let _page = [watched.post("presence", &Value::Null), watched.post("order", &json!("resume"))];
    assert_eq!(watched.exit_status(), 0);
}

#[cfg(unix)]
#[test]
fn a_paused_run_can_be_interrupted() {
    let mut watched = Watched::start("--paused");
    watched.wait_for_cycle(0);
    let signal = format!("kill -INT {}", watched.run.id());
    assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    assert_eq!(watched.exit_status(), 130);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let (taken, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), TempDir::new().unwrap());
    let port = taken.local_addr().unwrap().port();
    let output = command(&folder, &format!("--watch --port {port}")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains(&format!("cannot listen on port {port}")));
}
