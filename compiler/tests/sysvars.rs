//! `docs/sysvars.md` is made from the table of sysvars. To write it anew, run this with
//! `INSTA_UPDATE=always`.

use std::fmt::Write;
use std::path::Path;

use darwinjit_compiler::Sysvar;

const INTRODUCTION: &str = "\
# Sysvars

<!-- Made from compiler/src/sysvars/table.rs by `INSTA_UPDATE=always cargo test -p darwinjit-compiler`. -->

A sysvar is a name for a memory cell that the world reads or writes. In [DNA](language.md), `.name` is the cell's
address and `*.name` is its content. Cells without a name are free and keep their values; of those, 971 to 990 pass
from parent to child.

All DNA runs before the world moves, so a command acts in the same cycle and a sense is one cycle old.

| kind | meaning |
|---|---|
| command | an order that the world consumes |
| setting | read by the world and left as it is |
| sense | news of the surroundings |
| status | the bot's own state |
| free | has a name but no function |

The column *mutation* tells whether mutation may pick the name when it invents a read, or the target of a store.

| address | name | kind | meaning | the world's upkeep | mutation |
|---:|---|---|---|---|---|
";

#[test]
fn the_page_shows_the_table() {
    let mut page = INTRODUCTION.to_owned();
    for sysvar in Sysvar::all() {
        let mutation = ["", "read", "store", "both"]
            [usize::from(sysvar.mutation_in()) + 2 * usize::from(sysvar.mutation_out())];
        let (address, kind) = (sysvar.cell().address(), format!("{:?}", sysvar.kind()).to_lowercase());
        let (name, meaning, upkeep) = (sysvar.name(), sysvar.meaning(), sysvar.upkeep());
        writeln!(page, "| {address} | `.{name}` | {kind} | {meaning} | {upkeep} | {mutation} |").unwrap();
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/sysvars.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap();
    assert!(
        saved.lines().eq(page.lines()),
        "docs/sysvars.md is out of date: run this with INSTA_UPDATE=always"
    );
}
