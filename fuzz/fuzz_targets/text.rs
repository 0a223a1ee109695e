//! The loader on raw bytes, and text to tokens to text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::text::any_text_round_trips(&mut arbitrary::Unstructured::new(bytes));
});
