//! Chooses how bytecode is dispatched.
//!
//! Threaded dispatch needs each handler's call of the next to become a jump. Stable Rust cannot demand that,
//! and LLVM does it only in optimised builds, so all others get the `match` loop, whose stack cannot grow.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded_dispatch)");
    let is = |name, values: &[&str]| var(name).is_ok_and(|value| values.contains(&value.as_str()));
    let is_instrumented =
        ["CARGO_CFG_DEBUG_ASSERTIONS", "CARGO_CFG_SANITIZE"].iter().any(|name| var(name).is_ok());
    let makes_jumps = is("OPT_LEVEL", &["2", "3"]) && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]);
    if makes_jumps && !is_instrumented && var("CARGO_FEATURE_MATCH_LOOP").is_err() {
        println!("cargo::rustc-cfg=threaded_dispatch");
    }
}
