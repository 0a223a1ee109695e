//! What `simplify` makes of small genomes. That it keeps its promise on any is tested in `fuzz/`.

use darwinjit_compiler::BotFile;
use darwinjit_compiler::unstable::tools::{Keep, simplify};

const IDENTITY: Keep = Keep { signature: true, gene_numbers: true };

#[track_caller]
fn gives(keep: Keep, cases: &[(&str, &str)]) {
    let load = |text| BotFile::parse(text).unwrap().dna().clone();
    for &(text, expected) in cases {
        assert_eq!(
            simplify(&load(text), keep).dna(),
            &load(if expected == "=" { text } else { expected }),
            "{text}"
        );
    }
}

#[test]
fn junk_goes() {
    let cases = [
        ("1 2 cond start stop 3 else 4 .up store", ""),
        ("cond 1 2 > start 1 .up store else 2 .dn store stop", "start 2 .dn store stop"),
        ("cond *.nrg 9 > start 7 else 2 .dn store stop", "cond *.nrg 9 > else 2 .dn store stop"),
        ("cond 1 1 = *.nrg 9 > 1 2 > *.eye5 0 > or start .up inc", "cond *.nrg 9 > *.eye5 0 > start .up inc"),
        ("start 2 3 add 4 mult .up store", "start 20 .up store"),
        ("start 0 *.nrg 1 mult add dup drop - - .up store", "start *.nrg .up store"),
        ("start *.nrg 9 rnd drop .up store", "start *.nrg .up store"),
        ("start 500 5 add * .up store", "start *.eye5 .up store"),
        ("start 1 .up store 2 .up store 2 .up store", "start 2 .up store"),
        ("start *.nrg 9 > 1 .up store 2 .up store", "start *.nrg 9 > 2 .up store"),
        ("start 5 50 store *50 .up store 6 50 store", "start 5 .up store 6 50 store"),
        ("start 1 1 = 1 .up store 1 2 = 1 .dn store", "start 1 .up store"),
        ("start *.up .up store 5 0 store", ""),
    ];
    gives(Keep::default(), &cases);
}

#[test]
fn what_only_looks_like_junk_stays() {
    let cases = [
        // Another bot may have written the cell.
        ("cond *50 0 > start 1 .up store stop", "="),
        ("start *.tieang1 .tieang1 store", "="),
        // A skipped store leaves its operands for the next.
        ("start *.nrg 9 > 5 50 store true .up store 6 50 store", "="),
        ("start *.nrg 9 > .up inc cond start .dn inc", "="),
        ("start 1 .up store *.nrg * .dn store 2 .up store", "="),
    ];
    gives(Keep::default(), &cases);
}

#[test]
fn a_value_that_overflow_discards_is_lost() {
    let flood =
        |count| format!("start *.nrg {} {} .up store", "*.body ".repeat(count), "drop ".repeat(count));
    let reads_energy = |text: &str| {
        let file = BotFile::parse(text).unwrap();
        simplify(file.dna(), Keep::default()).text(&file, text).contains("*.nrg .up store")
    };
    assert!(reads_energy(&flood(50)) && !reads_energy(&flood(101)));
}

#[test]
fn genes_keep_their_numbers_where_the_genome_uses_them() {
    let cases = [
        (
            "cond 1 2 > start 3 stop start *.thisgene 50 store stop start stop",
            "start start *.thisgene 50 store stop",
        ),
        (
            "cond 1 2 > start 3 stop start 2 .delgene store stop start stop",
            "start start 2 .delgene store stop start",
        ),
        ("start 0 .timer store 1 .delgene store stop cond *.timer 9 > start .up inc stop", "="),
    ];
    gives(Keep::default(), &cases);
}

#[test]
fn identity_is_kept_on_request() {
    let cases = [
        (
            "cond 1 2 > start *.eye1 .up store else 5 .dn store stop",
            "cond false start else 5 .dn store stop 1 store *.eye5",
        ),
        ("start 9 1 0 add 0 add store", "start 9 1 debugint store"),
        ("start 300 30 add 50 store 1 drop", "start 300 30 add 50 store"),
    ];
    gives(IDENTITY, &cases);
}

#[test]
fn the_text_keeps_the_authors_names() {
    let text = "'#generation: 4\ndef spare 9\ndef n 50\ndef up 60\nstart .n inc .dnalen .memloc store 2 1 store 3 .up store stop";
    let file = BotFile::parse(text).unwrap();
    let expected = "'#generation: 4\ndef n 50\ndef up 60\n\nstart\n  .n inc\n  .dnalen .memloc store\n  2 1 store\n  3 .up store\nstop\nend\n";
    assert_eq!(simplify(file.dna(), Keep::default()).text(&file, text), expected.replace('\n', "\r\n"));
}
