//! The crate's top-level modules import one way.

use std::fs;
use std::path::Path;

/// From the lowest up. A module may import from earlier layers, and not from another module of its own.
const LAYERS: &[&[&str]] = &[
    &["cells", "math"],
    &["scenario"],
    &["state"],
    &["rules"],
    &["record"],
    &["fast", "history", "plain"],
    &["world"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The code of a file, or of all files in a folder, without comments and unit tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn each_module_imports_only_from_lower_layers() {
    let mut imports = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("`{module}` has no place in LAYERS"));
        for rest in code(&path).split("crate::").skip(1) {
            let other = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            let is_allowed = other == module || layer(other).is_some_and(|layer| layer < own);
            assert!(is_allowed, "`{module}` imports crate::{}", rest.lines().next().unwrap());
            imports += 1;
        }
    }
    assert!(imports > 100);
}
