//! Names for generated code in Linux's `perf`, which looks for them in `/tmp/perf-PID.map`.

use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use darwinjit_compiler::Token;

use crate::lock;
use crate::tiering::Tier;

/// The map is written if this environment variable is set to anything but `0`.
const SWITCH: &str = "DARWINJIT_PERF_MAP";
/// So many of a segment's tokens are in its name.
const NAMED_TOKENS: usize = 12;

static MAP: LazyLock<Option<Mutex<File>>> = LazyLock::new(|| {
    std::env::var_os(SWITCH).filter(|value| value != "0")?;
    // Anyone can write to that folder, so a file of this name is replaced and never followed, in case it is a link.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = std::fs::remove_file(&path);
    File::create_new(path).ok().map(Mutex::new)
});

/// Adds a line for code that has just been mapped. A map that cannot be written is no reason to stop a run.
pub(super) fn note(code: &[u8], tier: Tier, tokens: &[Token]) {
    if let Some(map) = &*MAP {
        _ = lock(map).write_all(line(code, tier, tokens).as_bytes());
    }
}

fn line(code: &[u8], tier: Tier, tokens: &[Token]) -> String {
    let words: String = tokens.iter().take(NAMED_TOKENS).map(|token| format!(" {token}")).collect();
    let tier = format!("{tier:?}").to_lowercase();
    format!("{:x} {:x} dna {tier}, {} tokens:{words}\n", code.as_ptr().addr(), code.len(), tokens.len())
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::BotFile;

    use super::*;

    #[test]
    fn a_line_has_the_start_and_the_size_in_hexadecimal_and_then_a_name() {
        let (code, bot) = ([0; 26], BotFile::parse("cond *.eye5 0 >").unwrap());
        let expected = format!("{:x} 1a dna baseline, 4 tokens: cond *.eye5 0 >\n", code.as_ptr().addr());
        assert_eq!(line(&code, Tier::Baseline, bot.dna().tokens()), expected);
    }
}
