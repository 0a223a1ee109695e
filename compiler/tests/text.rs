//! Bot files as people save them, what is said about their slips, and their metadata.

use darwinjit_compiler::BotFile;

const CLEAN: &str = "' Caf\u{e9}\ndef count 60\ncond *.eye5 0 >\nstart .count inc ' again\nstop\n";

#[test]
fn a_file_loads_the_same_however_it_was_saved() {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 8] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        CLEAN.chars().map(|character| character as u8).collect(),
        CLEAN.replace(' ', "\u{a0}\t").into(),
        CLEAN.replace("cond *.eye5", "COND *.Eye5").into(),
    ];
    for bytes in variants {
        let file = BotFile::from_bytes(&bytes).unwrap();
        assert_eq!(format!("{:?}", file.dna()), "Dna(cond *.eye5 0 > start 60 inc stop)", "{bytes:?}");
        assert_eq!(file.unknown_words(), []);
    }
}

#[test]
fn slips_load_and_are_listed_with_their_places() {
    let text = "start\n 1 2 => .nosuch\n12abc *nrg 2.5";
    let file = BotFile::parse(text).unwrap();
    let slips: Vec<_> =
        file.unknown_words().iter().map(|word| (&text[word.span()], word.line(), word.value())).collect();
    assert_eq!(slips, [("=>", 2, 0), (".nosuch", 2, 0), ("12abc", 3, 12), ("*nrg", 3, 0)]);
}

#[test]
fn an_error_names_its_line_and_its_word() {
    for (text, line, word) in
        [("start\r\n\r\n40000", 3, "`40000`"), ("defend", 1, "`defend`"), ("end\n*1e9", 2, "`1e9`")]
    {
        let error = BotFile::parse(text).unwrap_err();
        assert!(error.line() == line && error.to_string().contains(word), "{error:?}");
    }
    assert_eq!(BotFile::parse(&"def a 1\n".repeat(1001)).unwrap_err().line(), 1001);
}

#[test]
fn an_edited_export_loses_its_pedigree() {
    let dna = BotFile::parse("start 10 .up store stop").unwrap().dna().clone();
    let saved = BotFile::new(dna).with_generation(4).with_mutations(9).export();
    let pedigree =
        |text: &str| BotFile::parse(text).map(|file| (file.generation(), file.mutations())).unwrap();
    assert_eq!(pedigree(&saved), (4, 9));
    assert_eq!(pedigree(&saved.replace("\r\n", "\n")), (4, 9));
    assert_eq!(pedigree(&saved.replace("10 .up", "11 .up")), (0, 0));
}

#[test]
fn inherited_memory_is_exported_as_a_gene_that_deletes_itself() {
    let mut inherited = [0; 20];
    inherited[2] = -7;
    let saved = BotFile::parse("cond stop").unwrap().with_inherited_memory(inherited).export();
    let loaded = format!("{:?}", BotFile::parse(&saved).unwrap().dna());
    assert_eq!(loaded, "Dna(start -7 973 store *.thisgene 340 store stop cond stop)");
}

#[test]
fn no_break_spaces_of_a_windows_code_page_are_spaces() {
    let pasted =
        b"'\xa0caf\xe9\r\ndef\xa0x 7\r\ncond\xa0*.eye5\xa0\xa050\xa0>\xa0start -1 .shoot\xa0store\xa0";
    let (pasted, clean) = (BotFile::from_bytes(pasted).unwrap(), "cond *.eye5 50 > start -1 .shoot store");
    assert_eq!((pasted.dna(), pasted.unknown_words()), (BotFile::parse(clean).unwrap().dna(), &[][..]));
    // In other code pages the same byte is a letter, or half of one.
    assert_eq!(darwinjit_compiler::decode(b"a\xe0\xa0\xa0 \x88\xa0"), "a\u{820} \u{fffd}\u{fffd}");
}

#[test]
fn an_export_has_one_hash_in_every_version_of_darwinbots() {
    let dna =
        BotFile::parse("7 cond 1 2 < start 10 .up store stop 3 start 4 .dn store").unwrap().dna().clone();
    let text = BotFile::new(dna).with_generation(40_000).with_mutations(9).export();
    let (hashed, _) = text.split_once("'#hash:").unwrap();
    assert!(
        !hashed.trim_end().contains("\r\n\r\n") && hashed.starts_with("'#generation: 32767\r\n"),
        "{text}"
    );
    // Version 2.44 leaves empty lines out of its hash.
    for text in [text.clone(), text.replacen("\r\n", "\r\n\r\n", 3)] {
        let file = BotFile::parse(&text).unwrap();
        assert_eq!((file.generation(), file.mutations()), (40_000, 9));
    }
}
