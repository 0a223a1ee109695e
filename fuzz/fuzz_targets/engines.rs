//! Bytecode, machine code and effects against the reference.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::engines::any_genome_agrees(&mut arbitrary::Unstructured::new(bytes));
});
