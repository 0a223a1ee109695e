//! Generators that make valid cases out of any bytes, and oracles that judge them.
//!
//! A fuzz target gives an oracle libFuzzer's bytes, and a test gives it those of [`seeded`]. `docs/fuzzing.md`
//! tells how to run both.

pub mod generators;
pub mod oracles;

use arbitrary::Unstructured;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Calls `case` with the bytes that a seed stands for, which are enough for any generator here.
pub fn seeded<T>(seed: u64, case: impl FnOnce(&mut Unstructured<'_>) -> arbitrary::Result<T>) -> T {
    let mut bytes = vec![0; 8192];
    Xoshiro256PlusPlus::seed_from_u64(seed).fill_bytes(&mut bytes);
    case(&mut Unstructured::new(&bytes)).expect("generators make do with any bytes")
}

/// The content of each of the community's bot files, from the folder that `DARWINJIT_SHARED` names.
pub fn community_bots() -> Vec<Vec<u8>> {
    let shared =
        std::path::PathBuf::from(std::env::var_os("DARWINJIT_SHARED").expect("DARWINJIT_SHARED is not set"));
    let entries =
        ["bots", "bots/league"].into_iter().flat_map(|folder| shared.join(folder).read_dir().unwrap());
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let files: Vec<_> = paths.map(|path| std::fs::read(path).unwrap()).collect();
    assert!(!files.is_empty());
    files
}
