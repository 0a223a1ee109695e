//! The reader of `.set` files, on raw bytes and on the made-up file that they stand for.

#![no_main]

use arbitrary::Unstructured;
use darwinjit_fuzz::oracles::settings;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if settings::converts_or_is_refused(bytes).is_none() {
        settings::any_settings_convert(&mut Unstructured::new(bytes))
            .expect("generators make do with any bytes");
    }
});
