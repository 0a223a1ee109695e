//! Each lint on the mistakes that it must find, and on the look-alikes that it must leave alone.

use darwinjit_compiler::BotFile;
use darwinjit_compiler::unstable::tools::{Lint, apply_sure_fixes, check, check_fully};

/// Each warning as its lint and the text that it points at.
fn warnings(text: &str) -> Vec<(Lint, &str)> {
    let findings = check(&BotFile::parse(text).unwrap(), text);
    findings.into_iter().map(|finding| (finding.lint, &text[finding.span])).collect()
}

#[track_caller]
fn finds(lint: Lint, cases: &[(&str, &str)]) {
    for &(text, place) in cases {
        assert_eq!(warnings(text), [(lint, place)], "{text}");
    }
}

#[track_caller]
fn passes(texts: &[&str]) {
    for text in texts {
        assert_eq!(warnings(text), [], "{text}");
    }
}

fn fixed(text: &str) -> String {
    let fix = check(&BotFile::parse(text).unwrap(), text).into_iter().find_map(|finding| finding.fix);
    fix.map_or_else(
        || text.to_owned(),
        |fix| [&text[..fix.span.start], &fix.replacement, &text[fix.span.end..]].concat(),
    )
}

#[test]
fn slips_get_the_nearest_word() {
    let cases = [
        ("=>", ">="),
        ("=!", "!="),
        ("+", "add"),
        ("≥", ">="),
        ("−1", "-1"),
        (".delties", ".deltie"),
        ("*.trexfpos", "*.trefxpos"),
        ("*maxvel", "*.maxvel"),
        (".*nrg", "*.nrg"),
        ("shoot", ".shoot"),
        (".store", "store"),
        (".51", "51"),
        ("*.51", "*51"),
        ("50store", "50 store"),
        (".upstore", ".up store"),
        ("-40.eye3dir", "-40 .eye3dir"),
        ("*.eye5=0", "*.eye5 0 ="),
        ("stroe", "store"),
        (".Count", ".count"),
        ("*.eye10", "*.eye1"),
        ("\n*.tielen200 >", "\n*.tielen 200 >"),
        ("banana", "banana"),
        ("now turn to the left", "'now turn to the left"),
        ("// up", "'// up"),
        ("’ feed", "'’ feed"),
    ];
    for (slip, meant) in cases {
        let [slip, meant] = [slip, meant].map(|words| format!("def count 60\nstart 1 2 {words}"));
        assert_eq!(fixed(&slip), meant);
    }
}

#[test]
fn a_slip_gives_one_warning() {
    finds(
        Lint::UnknownWord,
        &[("cond *.nrg 5 => start 1 .up store stop", "=>"), ("my first bot\nstart stop", "my first bot")],
    );
    finds(
        Lint::UnknownSysvar,
        &[("cond .enrgy 5 > start 1 .up store stop", ".enrgy"), ("start *.a .up store\ndef a 50", "*.a")],
    );
    finds(Lint::RoundedNumber, &[("start 2.5 .up store", "2.5")]);
    assert_eq!(warnings("start apple 1 add .up store 2 pear add .dn store 1 .sx store").len(), 2);
    passes(&["START 1e2 .UP Store +5 .dn store 2.0 .sx store"]);
}

#[test]
fn endless_slips_are_cut_short() {
    let text = "x\n".repeat(50_000);
    let findings = check(&BotFile::parse(&text).unwrap(), &text);
    assert_eq!(findings.iter().filter(|finding| finding.lint == Lint::UnknownWord).count(), 2001);
}

#[test]
fn definitions() {
    let slips = [
        ("default 60", "default 60"),
        ("def a .up", ".up"),
        ("def .a 5", ".a"),
        ("def a 5 6 store", "6 store"),
        ("def a 2.5", "2.5"),
    ];
    finds(Lint::BadDefinition, &slips);
    finds(Lint::Redefinition, &[("def a 1\ndef a 2", "def a 2"), ("def nrg 50 ' mine", "def nrg 50")]);
    passes(&["def  a \t 5 a remark\ndef a 5\ndef nrg 310\nstart"]);
    assert_eq!(fixed("def a .shoot"), "def a 7");
}

#[test]
fn addresses_compared() {
    let slips = [
        ("cond .nrg 1000 > start 1 .up store stop", ".nrg"),
        ("cond *.eye4 .eye5 < start 1 .up store stop", ".eye5"),
        ("def a 50\nstart .a 1 = .a inc", ".a"),
    ];
    finds(Lint::AddressCompared, &slips);
    passes(&[
        "cond *.memloc .dnalen != *.shflav .up = *.in1 .nrg = start 1 .up store",
        "def hunt 2\ndef debug 1\nstart 50 inc *50 .hunt = .debug 1 = and 1 .up store",
    ]);
    assert_eq!(fixed("cond .nrg 9 > start"), "cond *.nrg 9 > start");
}

#[test]
fn words_that_never_run() {
    finds(Lint::StoreInConditions, &[("cond 1 .up store 2 .dn store start stop", "store")]);
    finds(Lint::OutsideGene, &[("start stop 1 .up store", "1 .up store"), ("def a 5\n7 start stop", "7")]);
    let dead = [
        ("start 1 50 store stop cond 50 2 < start 1 .up store stop", "start"),
        ("cond *.nrg 9 > *.nrg 5 < start 1 .up store stop", "start"),
        ("cond *.nrg 32000 > start 1 .up store stop", "start"),
        ("start stop end start stop", "start"),
        ("' nothing yet", ""),
        ("cond start else 1 .up store stop", "else"),
        ("cond *.nrg 9 > start stop else 1 .up store stop", "else"),
        ("start 5 50 store *50 6 = 1 .up store", "store"),
    ];
    finds(Lint::NeverRuns, &dead);
    passes(&[
        "cond *.nrg 9 > else 1 .up store stop stop",
        "start stop end thanks for reading",
        "cond *.nrg 9 > *.nrg 5 < or start 1 .up store stop",
        // The first gene deletes itself, and the timer then rises.
        "start 0 .timer store *.thisgene .delgene store stop cond *.timer 9 > start 1 .up store stop",
    ]);
    assert_eq!(fixed("*.nrg 9 > start stop"), "cond *.nrg 9 > start stop");
}

#[test]
fn empty_stacks() {
    let slips = [
        ("start .up store", "store"),
        ("start 1 add add .up store", "add"),
        ("cond *.nrg > start", ">"),
        ("cond *.nrg 9 > or start", "or"),
        ("start *.nrg 9 > 1 .up store .dn store", "store"),
    ];
    finds(Lint::EmptyStack, &slips);
    passes(&[
        "cond *.nrg 9 > and start drop dropbool .up inc",
        "cond *.nrg 9 > start 5 stop cond start .up store stop",
        "start *.nrg dup mult .up store",
    ]);
}

#[test]
fn leftover_conditions() {
    let text = "start *.nrg 9 > 1 .up store stop start .dn inc .sx dec stop";
    finds(Lint::LeftoverCondition, &[(text, "inc")]);
    passes(&[
        &fixed(text),
        "start *.nrg 9 > 1 .up store true stop start .dn inc stop",
        "start *.nrg 9 > 1 .up store stop start *.body 9 > .dn inc stop",
    ]);
}

#[test]
fn stores_and_cells() {
    let overwritten = [
        ("start 1 .up store 2 1 store", ".up store"),
        ("start *.nrg 9 > .up inc 2 1 store", ".up inc"),
        ("start 1 .up store cond *.nrg 9 > start 2 1 store else 3 1 store", ".up store"),
    ];
    finds(Lint::OverwrittenStore, &overwritten);
    finds(Lint::WriteToSense, &[("start 1 .eye5 store", ".eye5 store")]);
    finds(Lint::NeverWritten, &[("start *50 *50 add .up store", "*50")]);
    passes(&[
        "start 1 .up store *.up .dn store 2 .up store",
        "start 1 .up store .up inc",
        "start 1 .up store *.nrg 9 > 2 .up store",
        "start 1 .up store *.nrg * .dn store 2 .up store",
        "start 1 .up store stop start 2 .up store *.thisgene .delgene store",
        "start 0 .timer store 5 .myeye store 1 .eye5 store *.eye5 .up store",
        "start 50 .tieloc store *50 .up store",
        "start *50 .up store *.nrg inc",
    ]);
}

#[test]
fn common_slips_are_found_and_fixed() {
    let cases = [
        (Lint::SwappedOperands, "start .shoot -1 store", "start -1 .shoot store"),
        (Lint::SwappedOperands, "start .repro 50 store", "start 50 .repro store"),
        (Lint::SwappedOperands, "start .up 10 store", "start 10 .up store"),
        (Lint::SwappedOperands, "start .aimdx 100 rnd addstore", "start 100 rnd .aimdx addstore"),
        (Lint::SwappedOperands, "start .up *.eye5 store", "start *.eye5 .up store"),
        (
            Lint::SwappedOperands,
            "def n 60\nstart .n 3 store *.n .up store",
            "def n 60\nstart 3 .n store *.n .up store",
        ),
        (Lint::MissingStore, "start 50 .repro stop", "start 50 .repro store stop"),
        (Lint::MissingStore, "start 20 .dn 100 .aimdx store", "start 20 .dn store 100 .aimdx store"),
        (Lint::MissingStore, "start *.aim 9 add .setaim stop", "start *.aim 9 add .setaim store stop"),
        (Lint::ValueAsAddress, "start 50 *.repro store", "start 50 .repro store"),
        (Lint::SwappedOperands, "start 50 inc .up *50 store", "start 50 inc *50 .up store"),
        (Lint::ValueAsAddress, "start 8 *.shootval store", "start 8 .shootval store"),
        (
            Lint::AddressAsValue,
            "start .aim 50 store *50 .setaim store",
            "start *.aim 50 store *50 .setaim store",
        ),
        (Lint::ValueAsAddress, "start *.tie inc", "start .tie inc"),
        (
            Lint::AddressAsValue,
            "start .refxpos *.refypos angle .setaim store",
            "start *.refxpos *.refypos angle .setaim store",
        ),
        (Lint::AddressAsValue, "start .refvelup 20 add .up store", "start *.refvelup 20 add .up store"),
        (
            Lint::AddressAsValue,
            "cond .nrg 2 div 900 > start 1 .up store",
            "cond *.nrg 2 div 900 > start 1 .up store",
        ),
        (Lint::UnknownWord, "cond *.nrg 9 => start 1 .up store", "cond *.nrg 9 >= start 1 .up store"),
    ];
    for (lint, slip, meant) in cases {
        assert_eq!(Vec::from_iter(warnings(slip).iter().map(|warning| warning.0)), [lint], "{slip}");
        assert_eq!(apply_sure_fixes(slip, &[]), (meant.to_owned(), 1));
        assert_eq!(apply_sure_fixes(slip, &[lint]).1, 0);
        passes(&[meant]);
    }
    let missing = [
        ("cond *.eye5 40 start 1 .up store", "*.eye5 40"),
        ("start *.eye5 40 -1 .shoot store", "*.eye5 40"),
        ("cond *.nrg 9 > *.eye5 start 1 .up store", "*.eye5"),
        ("cond *.nrg 2 div 90 *.eye5 0 > start 1 .up store", "*.nrg 2 div 90"),
    ];
    finds(Lint::MissingComparison, &missing);
    finds(Lint::DefinedOnSysvar, &[("def course 410\nstart 5 .course store", "def course 410")]);
    finds(Lint::AddressAsValue, &[("def n 60\nstart .n inc *.n .dn store .n 2 mult .up store", ".n")]);
    assert_eq!(warnings("start -1 .shoot 10 .up stop").len(), 2);
    for muddle in ["start .up 10 .dn 20 stop", "start store 10 .up stop"] {
        assert_eq!(apply_sure_fixes(muddle, &[]).1, 0, "{muddle}");
    }
    assert_eq!(apply_sure_fixes("start 5 .upp store stroe", &[]).1, 0, "a guess is not sure");
}

#[test]
fn addresses_that_are_meant() {
    passes(&[
        "start .fixpos .tieloc store .dnalen .memloc store .nrg .out1 store .up .shoot store",
        "start .eye1 *.robage 9 mod add * .up store 10 .up *.eye5 sgn mult store",
        "start .up 50 store 10 *50 store .shootval 6 1 add store",
        "def x 415 ' .tout6\ndef y 800\nstart 1 .x store *.in1 .y store",
        "def target 60\nstart .up .target store 5 *.target store",
        "cond *.nrg 9 > start 5 .up else 5 .dn stop start store stop",
        "cond *.nrg dup 9 > start .up store stop",
        "def limit 500\ncond *.nrg .limit > start 1 .up store",
    ]);
}

#[test]
fn a_sense_is_replaced_only_by_one_of_its_family() {
    assert_eq!(fixed("start *.trefvelup .up store"), "start *.trefvelmyup .up store");
    assert_eq!(fixed("start *.trefpoison .up store"), "start *.trefpoison .up store");
    assert_eq!(fixed("start *.refvelmyup .up store"), "start *.refvelup .up store");
}

#[test]
fn habits_are_reported_only_on_request() {
    for (lint, text) in [
        (Lint::ClearedSense, "start 0 .shflav store"),
        (Lint::SwitchedOff, "cond 0 1 = *.eye5 0 > start 1 .up store"),
        (Lint::SwitchedOff, "def debug 0\nstart .debug 1 = 1 .up store"),
        (Lint::SwitchedOff, "cond false start 1 .up store"),
    ] {
        passes(&[text]);
        let findings = check_fully(&BotFile::parse(text).unwrap(), text, &[]);
        assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding.lint)), [lint], "{text}");
    }
}
