//! The scenario reader on raw bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| darwinjit_fuzz::oracles::world::loads_or_is_refused(bytes));
