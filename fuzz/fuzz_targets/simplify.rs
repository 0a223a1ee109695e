//! `simplify`, `check` and the bounds of energy against the reference.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::tools::any_genome_is_served(&mut arbitrary::Unstructured::new(bytes));
});
