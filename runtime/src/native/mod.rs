//! Machine code at run time: where it lies, who may enter it, and when it is freed.

mod cache;
mod epoch;
#[expect(unsafe_code, reason = "it maps and unmaps executable memory")]
mod pages;

use darwinjit_compiler::unstable::native::Backend;

pub(crate) use cache::{CodeCache, CodeSlot};
pub(crate) use epoch::Pin;

/// The back end that makes machine code for this host.
pub fn backend() -> Result<Backend, String> {
    Backend::new(cranelift_native::builder()?, crate::stack::HELPERS)
}
