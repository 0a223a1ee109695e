//! The fast stepper against the plain one, after every cycle.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = darwinjit_fuzz::oracles::steppers::any_world_steps_alike(
        &mut arbitrary::Unstructured::new(bytes),
        60,
    );
});
