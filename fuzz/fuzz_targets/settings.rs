//! The reader of `.set` files: on raw bytes, or after a 0 on the made-up file that they stand for.

#![no_main]

use arbitrary::Unstructured;
use darwinjit_fuzz::oracles::settings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [0, rest @ ..] => _ = settings::any_settings_convert(&mut Unstructured::new(rest)),
    _ => _ = settings::converts_or_is_refused(bytes),
});
