//! The names of generated code for Linux's `perf`.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use darwinjit_compiler::BotFile;
use darwinjit_runtime::{Engine, Runtime};

#[test]
#[ignore = "the next test runs it in a process of its own"]
fn make_machine_code() {
    let runtime = Runtime::new(Engine::Native).unwrap();
    let _genome = runtime.intern(BotFile::parse("start 5 .up store").unwrap().dna().clone());
    runtime.maintain();
    assert!(runtime.stats().code_bytes > 0);
}

#[test]
fn the_map_is_written_only_on_request() {
    let map_with = |switch: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("--ignored").env("DARWINJIT_PERF_MAP", switch).stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let path = format!("/tmp/perf-{}.map", child.id());
        std::fs::read_to_string(&path).ok().inspect(|_| std::fs::remove_file(&path).unwrap())
    };
    assert_eq!(map_with("0"), None);
    assert!(map_with("1").unwrap().ends_with(" dna optimised, 4 tokens: start 5 1 store\n"));
}
