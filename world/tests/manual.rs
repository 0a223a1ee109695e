//! Keeps the tables of `docs/scenarios.md` equal to the keys that the reader knows. `BLESS=1` rewrites them.

use std::fs;

use darwinjit_world::unstable::{Key, scenario_keys};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/scenarios.md");

fn table(keys: &[Key]) -> String {
    let has_presets = keys.iter().any(|key| key.f1.is_some());
    let code = |text: &str| if text.is_empty() { String::new() } else { format!("`{text}`") };
    let row = |cells: [&str; 5]| {
        let kept = cells.iter().enumerate().filter(|&(column, _)| column != 3 || has_presets);
        kept.map(|(_, cell)| format!("| {cell} ")).collect::<String>() + "|\n"
    };
    let rows = keys.iter().map(|key| {
        row([
            &code(key.name),
            &key.kind,
            &code(&key.default),
            &code(key.f1.as_deref().unwrap_or("")),
            key.meaning,
        ])
    });
    [row(["key", "values", "default", "f1", "meaning"]), row(["---"; 5])].into_iter().chain(rows).collect()
}

#[test]
fn the_manual_lists_every_key() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let mut expected = page.clone();
    for (name, keys) in scenario_keys() {
        let marker = format!("<!-- keys: {} -->\n", if name.is_empty() { "top" } else { name });
        let (before, rest) =
            expected.split_once(&marker).unwrap_or_else(|| panic!("the page lacks {marker}"));
        let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
        expected = format!("{before}{marker}{}{after}", table(&keys));
    }
    if std::env::var_os("BLESS").is_some() {
        fs::write(PAGE, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/scenarios.md is out of date: run this test with BLESS=1");
    }
}
