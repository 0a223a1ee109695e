//! `check`, `explain`, `exec --steps` and `simplify`.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

use super::Sandbox;

const SLIPS: &str =
    "' née\ndef n 50\ncond\n  .nrg 9 >\nstart\n  .n inc 1 .delties store\n  2 .delties store\nstop\n";
const HUNTER: &str = "cond *.eye5 50 > *.refeye *.myeye != start -1 .shoot store stop";

fn object(output: &str) -> Value {
    serde_json::from_str(output).unwrap()
}

#[test]
fn check_quotes_the_file_and_suggests_a_fix() {
    let expected = "\
warning[unknown-sysvar]: unknown sysvar `.delties`
 --> a.txt:6:12
  |
6 |   .n inc 1 .delties store
  |            ^^^^^^^^ loads as the number 0
  |
  = note: 1 more like this, on line 7
help: did you mean `.deltie`?
  |
6 -   .n inc 1 .delties store
6 +   .n inc 1 .deltie store
  |

a.txt: 2 warnings; 14 tokens, 1 gene; energy a cycle at f1 prices: 0.008
";
    assert_eq!(Sandbox::with(&[("a.txt", SLIPS)]).ok("check a.txt --allow address-compared"), expected);
}

#[test]
fn check_tells_scripts_of_every_file_and_fails_if_one_does_not_load() {
    let sandbox = Sandbox::with(&[("a.txt", SLIPS), ("b.txt", "start\n é 99999"), ("c.txt", HUNTER)]);
    let (status, output, errors) = sandbox.call("check a.txt b.txt none.txt c.txt --json --cost flow=1");
    assert_eq!((status, &*errors), (2, "error: 2 files did not load\n"));
    let files = &object(&output)["files"];
    let warning = &files[0]["warnings"][0];
    assert_eq!(
        [&warning["lint"], &warning["text"], &warning["fix"]["replacement"]],
        ["address-compared", ".nrg", "*"]
    );
    assert_eq!(files[1]["error"]["span"], json!({ "line": 2, "column": 4, "end_line": 2, "end_column": 9 }));
    assert_eq!(files[2]["loads"], false);
    assert_eq!(files[3]["energy"], json!({ "least": 3.008, "most": 3.048 }));
}

#[test]
fn a_genome_on_one_line_is_quoted_only_around_the_place() {
    let text = format!("start {} .delties inc {}", ".up inc ".repeat(5000), ".dn inc ".repeat(5000));
    let output = Sandbox::with(&[("a.txt", &text)]).ok("check a.txt");
    assert!(output.contains("a.txt:1:40008") && output.len() < 1500, "{output}");
}

#[test]
fn opposite_gates_cost_one_store() {
    let sandbox = Sandbox::with(&[("a.txt", "start *.nrg 9 > 1 .up store not 1 .dn store")]);
    assert!(sandbox.ok("check a.txt").ends_with("f1 prices: 0.044\n"));
    assert!(sandbox.ok("check a.txt --preset default").ends_with("default prices: 0\n"));
}

#[test]
fn a_file_cannot_steer_the_terminal() {
    let text = "def \u{1b}[2J 50\nstart \u{9b}2J .\u{1b}[2J inc \u{202e}x *.\u{1b}[2J 0 \u{1b}]0;x\u{7}store";
    let sandbox = Sandbox::with(&[("a.txt", text)]);
    for line in ["check a.txt", "explain a.txt", "simplify a.txt", "exec a.txt --steps"] {
        let (_, output, errors) = sandbox.call(line);
        let is_unruly = |c: char| c.is_control() && !matches!(c, '\r' | '\n') || c == '\u{202e}';
        assert!(!(output + &errors).contains(is_unruly), "{line}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same() {
    let utf16 = "\u{feff}".encode_utf16().chain(SLIPS.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 5] = [
        SLIPS.into(),
        format!("\u{feff}{}", SLIPS.replace('\n', "\r\n")).into(),
        SLIPS.replace('\n', "\r").into(),
        SLIPS.replace(' ', "\u{a0}").into(),
        utf16,
    ];
    let sandbox = Sandbox::with(&[]);
    let results = saved.map(|bytes| {
        let name = "mon bôt (F1).txt";
        fs::write(sandbox.0.path().join(name), bytes).unwrap();
        [&["check", "--json"][..], &["explain"], &["simplify"], &["exec", "--steps"]].map(|args| {
            let output =
                cargo_bin_cmd!("darwinjit").current_dir(sandbox.0.path()).args(args).arg(name).unwrap();
            String::from_utf8(output.stdout).unwrap()
        })
    });
    results.iter().for_each(|result| assert_eq!(result, &results[0]));
}

#[test]
fn explain_shows_each_stage() {
    let sandbox = Sandbox::with(&[("a.txt", HUNTER)]);
    assert_eq!(sandbox.ok("explain a.txt"), "gene 1:\n    if eye5 > 50 and refeye != myeye: shoot = -1\n");
    let stages = [
        ("tokens", "read        *.eye5"),
        ("IR", "store .shoot, -1"),
        ("bytecode", "[.shoot] = -1"),
        ("clif", "brif"),
        ("asm", "ret"),
    ];
    for (stage, part) in stages {
        assert!(sandbox.ok(&format!("explain a.txt --emit {stage}")).contains(part), "{stage}");
    }
}

#[test]
fn steps_show_both_stacks_and_each_write() {
    let sandbox = Sandbox::with(&[("a.txt", "7 8 start .up inc false 2 .dn store")]);
    let expected = "\
position  word   integers  booleans  effect
1         ...                        2 tokens skipped
3         start                      gene 1: runs
4         .up    1
5         inc                        .up = 5, was 4
6         false            false
7         2      2         false
8         .dn    2 2       false
9         store  2 2       false     skipped: the top boolean is false

";
    let plain = sandbox.ok("exec a.txt --set up=4");
    assert_eq!(sandbox.ok("exec a.txt --set up=4 --steps"), format!("{expected}{plain}"));

    let mut report = object(&sandbox.ok("exec a.txt --cycles 2 --steps --json"));
    let steps = report.as_object_mut().unwrap().remove("steps").unwrap();
    assert_eq!(steps[9 + 4]["write"], json!({ "cell": 1, "old": 1, "new": 2 }));
    assert_eq!(report, object(&sandbox.ok("exec a.txt --cycles 2 --json")));
}

#[test]
fn simplify_tells_what_the_world_can_notice() {
    let sandbox =
        Sandbox::with(&[("a.txt", "cond 1 2 > start *.eye5 .dn store stop start 9 rnd .up store stop")]);
    let notes = "\
length: 16, now 7
energy: 0.044, now 0.04, a cycle at f1 prices
genes: 2, now 1
signature: .mydn 1, now 0; .myeye 1, now 0
note: `--keep-identity` keeps the signature and the gene numbers
note: a `rnd` or `rndstore` has moved, so one seed gives it other draws, with the same odds
";
    assert_eq!(
        sandbox.call("simplify a.txt"),
        (0, "start\r\n  9 rnd .up store\r\nstop\r\nend\r\n".into(), notes.into())
    );
    assert!(
        sandbox.call("simplify a.txt --keep-identity").2.contains("genes: still 2\nsignature: the same\n")
    );
}
