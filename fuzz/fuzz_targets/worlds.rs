//! Whole worlds across engines, thread counts and vector widths.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::world::any_world_agrees(&mut arbitrary::Unstructured::new(bytes));
});
