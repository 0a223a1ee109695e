//! The reader of `.sim` and `.dbo` files: on raw bytes, or after a 0 on the made-up file that they stand for.
#![no_main]

use arbitrary::Unstructured;
use darwinjit_fuzz::oracles::saves;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [0, rest @ ..] => _ = saves::any_save_opens(&mut Unstructured::new(rest)),
    _ => _ = saves::opens_or_is_refused(bytes),
});
