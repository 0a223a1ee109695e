//! Random edits on both steppers, repeated from the scenario.
#![no_main]

use arbitrary::Unstructured;
use darwinjit_fuzz::oracles::edits;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = edits::any_edits_agree_and_repeat(&mut Unstructured::new(bytes));
});
