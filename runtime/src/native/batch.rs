//! Batches of machine code, and each segment's part of one.
//!
//! A mapping takes a whole page, and a process may have only some 65,000 of them, so code is mapped in batches. Each
//! segment holds a reference to its batch, which is unmapped with the last of them.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use cranelift_codegen::isa::OwnedTargetIsa;
use darwinjit_compiler::unstable::native::MachineCode;

use super::pages::Pages;
use super::perf_map;
use crate::lock;
use crate::segment::Segment;
use crate::tiering::Tier;

/// A segment's code that is not mapped yet, or is to be mapped elsewhere.
pub(super) struct Unmapped {
    pub(super) segment: Arc<Segment>,
    pub(super) tier: Tier,
    pub(super) code: MachineCode,
}

/// A segment's machine code, if it has any.
#[derive(Default)]
#[repr(C)]
pub(crate) struct CodeSlot {
    entry: AtomicPtr<u8>,
    /// In bytes, for prefetching.
    length: AtomicU32,
    allocation: Mutex<Option<Allocation>>,
}

impl CodeSlot {
    /// The start of the code. It stays mapped while the segment, and a [`Pin`](super::Pin) from before, are alive.
    #[inline]
    pub(crate) fn entry(&self) -> Option<NonNull<u8>> {
        NonNull::new(self.entry.load(Ordering::Acquire))
    }

    /// The length of the code. While the code is being replaced, it may be that of the other.
    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.length.load(Ordering::Relaxed) as usize
    }

    /// Gives the batch of the code from before, which other threads may still be running.
    #[must_use]
    fn replace(&self, new: Option<Allocation>) -> Option<Arc<Batch>> {
        let entry = new.as_ref().map_or(std::ptr::null(), |new| new.code().as_ptr());
        let mut allocation = lock(&self.allocation);
        self.length.store(new.as_ref().map_or(0, |new| new.bytes.len() as u32), Ordering::Relaxed);
        self.entry.store(entry.cast_mut(), Ordering::Release);
        std::mem::replace(&mut *allocation, new).map(|old| old.batch.clone())
    }
}

/// The part of a batch that one segment uses.
struct Allocation {
    batch: Arc<Batch>,
    bytes: Range<u32>,
    alignment: u16,
    tier: Tier,
}

impl Allocation {
    fn code(&self) -> &[u8] {
        &self.batch.pages.code()[self.bytes.start as usize..self.bytes.end as usize]
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.batch.live.fetch_sub(self.bytes.len(), Ordering::Relaxed);
        self.batch.usage.live.fetch_sub(self.bytes.len(), Ordering::Relaxed);
    }
}

/// Bytes, over all batches.
#[derive(Default)]
pub(super) struct Usage {
    pub(super) mapped: AtomicUsize,
    /// Those that segments use.
    pub(super) live: AtomicUsize,
}

pub(super) struct Batch {
    pages: Pages,
    /// Those whose code was put here. Some may have died since, or have got better code elsewhere.
    segments: Vec<Weak<Segment>>,
    /// The bytes that segments use.
    live: AtomicUsize,
    usage: Arc<Usage>,
}

impl Batch {
    /// Maps code and points its segments at it. The batches that they leave are added to `left`.
    pub(super) fn map(
        codes: &[Unmapped],
        isa: &OwnedTargetIsa,
        usage: &Arc<Usage>,
        left: &mut Vec<Arc<Batch>>,
    ) -> Option<Arc<Batch>> {
        let alignment = codes.iter().map(|unmapped| unmapped.code.alignment).max()?;
        let (mut image, mut places) = (Vec::new(), Vec::new());
        for Unmapped { code, .. } in codes {
            image.resize(image.len().next_multiple_of(code.alignment), 0);
            let start = u32::try_from(image.len()).ok()?;
            image.extend_from_slice(&code.bytes);
            places.push(start..u32::try_from(image.len()).ok()?);
        }
        let pages = Pages::new(isa, &image, alignment).ok()?;
        let live = places.iter().map(Range::len).sum();
        usage.mapped.fetch_add(pages.mapped_bytes(), Ordering::Relaxed);
        usage.live.fetch_add(live, Ordering::Relaxed);
        let segments = codes.iter().map(|unmapped| Arc::downgrade(&unmapped.segment)).collect();
        let batch = Arc::new(Batch { pages, segments, live: AtomicUsize::new(live), usage: usage.clone() });
        for (Unmapped { segment, tier, code }, bytes) in codes.iter().zip(places) {
            let allocation =
                Allocation { batch: batch.clone(), bytes, alignment: code.alignment as u16, tier: *tier };
            perf_map::note(allocation.code(), *tier, &segment.tokens);
            left.extend(segment.native.replace(Some(allocation)));
        }
        Some(batch)
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.live.load(Ordering::Relaxed) != 0
    }

    /// Whether over a third of it is no longer used.
    pub(super) fn is_sparse(&self) -> bool {
        3 * self.live.load(Ordering::Relaxed) < 2 * self.pages.mapped_bytes()
    }

    /// Copies of the code that is still in use.
    pub(super) fn live_code(&self) -> impl Iterator<Item = Unmapped> {
        self.segments.iter().filter_map(Weak::upgrade).filter_map(|segment| {
            let slot = lock(&segment.native.allocation);
            let here = slot.as_ref().filter(|allocation| std::ptr::eq(&*allocation.batch, self))?;
            let (tier, code) =
                (here.tier, MachineCode { bytes: here.code().into(), alignment: here.alignment.into() });
            drop(slot);
            Some(Unmapped { segment, tier, code })
        })
    }

    /// Sends its segments back to bytecode. The caller must keep the batch until no thread can be running it.
    pub(super) fn evict(&self) {
        for Unmapped { segment, .. } in self.live_code() {
            _ = segment.native.replace(None);
            segment.hotness.reset();
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.usage.mapped.fetch_sub(self.pages.mapped_bytes(), Ordering::Relaxed);
    }
}
