//! Machine code at run time: where it lies, who may enter it, and when it is freed.

mod cache;
mod epoch;
#[expect(unsafe_code, reason = "it maps and unmaps executable memory")]
mod pages;

pub(crate) use cache::{CodeCache, CodeSlot};
pub(crate) use epoch::Pin;
