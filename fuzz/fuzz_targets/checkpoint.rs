//! The checkpoint reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::checkpoint::any_damage_is_refused_or_harmless(
        &mut arbitrary::Unstructured::new(bytes),
    );
});
