//! Machine code at run time: where it lies, who may enter it, and when it is freed.

mod batch;
mod cache;
mod epoch;
#[expect(unsafe_code, reason = "it maps and unmaps executable memory")]
mod pages;
mod perf_map;

use darwinjit_compiler::unstable::native::Backend;

pub(crate) use batch::CodeSlot;
pub(crate) use cache::{AT_ONCE, CodeCache, NEVER};
pub(crate) use epoch::Pin;

/// The back end that makes machine code for this host.
pub fn backend() -> Result<Backend, String> {
    Backend::new(cranelift_native::builder()?, crate::stack::HELPERS)
}
