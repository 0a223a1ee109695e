//! The code cache.
//!
//! A mapping takes a whole page, and a process may have only some 65,000 of them, so code is installed in
//! batches. Each segment leases its part of a batch, and the batch is unmapped with its last lease. So that a
//! few survivors cannot hold many pages, those of sparse batches are copied together into a new one.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use darwinjit_compiler::Dna;
use darwinjit_compiler::unstable::ir::{Passes, compile};
use darwinjit_compiler::unstable::native::{Backend, MachineCode};

use super::epoch::{Epochs, Pin};
use super::pages::Pages;
use crate::lock;
use crate::segment::Segment;

/// Waste below this is not worth a compaction.
const SLACK: usize = 128 << 10;

/// A segment's place in the cache, if it has one.
#[derive(Default)]
#[repr(C)]
pub(crate) struct CodeSlot {
    entry: AtomicPtr<u8>,
    lease: Mutex<Option<Box<Lease>>>,
}

impl CodeSlot {
    /// The segment's machine code, or null. It stays mapped while the segment, and a [`Pin`] from before, are
    /// alive.
    #[inline]
    pub(crate) fn entry(&self) -> *const u8 {
        self.entry.load(Ordering::Acquire)
    }

    fn replace(&self, lease: Option<Lease>) {
        let entry = lease.as_ref().map_or(std::ptr::null(), |lease| lease.code().as_ptr());
        let mut slot = lock(&self.lease);
        self.entry.store(entry.cast_mut(), Ordering::Release);
        *slot = lease.map(Box::new);
    }
}

struct Lease {
    batch: Arc<Batch>,
    bytes: Range<usize>,
}

impl Lease {
    fn new(batch: &Arc<Batch>, bytes: Range<usize>) -> Lease {
        batch.live.fetch_add(bytes.len(), Ordering::Relaxed);
        batch.usage.live.fetch_add(bytes.len(), Ordering::Relaxed);
        Lease { batch: batch.clone(), bytes }
    }

    fn code(&self) -> &[u8] {
        &self.batch.pages.code()[self.bytes.clone()]
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.batch.live.fetch_sub(self.bytes.len(), Ordering::Relaxed);
        self.batch.usage.live.fetch_sub(self.bytes.len(), Ordering::Relaxed);
    }
}

struct Batch {
    pages: Pages,
    alignment: usize,
    residents: Vec<Weak<Segment>>,
    /// The bytes that are leased.
    live: AtomicUsize,
    usage: Arc<Usage>,
}

impl Batch {
    fn survivors(&self) -> impl Iterator<Item = Arc<Segment>> {
        self.residents.iter().filter_map(Weak::upgrade)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.usage.mapped.fetch_sub(self.pages.mapped_bytes(), Ordering::Relaxed);
    }
}

/// Bytes, over all batches.
#[derive(Default)]
struct Usage {
    mapped: AtomicUsize,
    live: AtomicUsize,
}

pub(crate) struct CodeCache {
    pub(crate) backend: Backend,
    /// Beyond this many live bytes, the oldest code is evicted.
    capacity: usize,
    waiting: Mutex<Vec<(Weak<Segment>, MachineCode)>>,
    has_waiting: AtomicBool,
    /// Oldest first. Whoever changes a segment's slot holds this lock.
    batches: Mutex<Vec<Weak<Batch>>>,
    usage: Arc<Usage>,
    epochs: Epochs,
}

impl CodeCache {
    /// Fails if Cranelift does not support the host.
    pub(crate) fn new(capacity: usize) -> Result<CodeCache, String> {
        Ok(CodeCache {
            backend: super::backend()?,
            capacity,
            waiting: Mutex::default(),
            has_waiting: AtomicBool::new(false),
            batches: Mutex::default(),
            usage: Arc::default(),
            epochs: Epochs::default(),
        })
    }

    /// Fails if the host forbids executable memory.
    pub(crate) fn probe(&self) -> Result<(), String> {
        let code = self.backend.compile(&compile(&Dna::from_tokens(Vec::new()), Passes::ALL))?;
        Pages::new(self.backend.isa(), &code.bytes, code.alignment).map(drop)
    }

    pub(crate) fn pin(&self) -> Pin {
        self.epochs.pin()
    }

    pub(crate) fn mapped_bytes(&self) -> usize {
        self.usage.mapped.load(Ordering::Relaxed)
    }

    /// Adds code to the next batch.
    pub(crate) fn submit(&self, segment: &Arc<Segment>, code: MachineCode) {
        lock(&self.waiting).push((Arc::downgrade(segment), code));
        self.has_waiting.store(true, Ordering::Relaxed);
    }

    /// Does [`install`](CodeCache::install)'s work if there is any, unless another thread is at it.
    #[inline]
    pub(crate) fn maintain(&self) {
        if (self.has_waiting.load(Ordering::Relaxed) || self.is_wasteful())
            && let Ok(mut batches) = self.batches.try_lock()
        {
            self.install_into(&mut batches);
        }
    }

    /// Makes all the code submitted so far ready to run, and brings the cache back within its bounds.
    pub(crate) fn install(&self) {
        self.install_into(&mut lock(&self.batches));
    }

    fn install_into(&self, batches: &mut Vec<Weak<Batch>>) {
        self.has_waiting.store(false, Ordering::Relaxed);
        let waiting = std::mem::take(&mut *lock(&self.waiting));
        let mut arrivals: Vec<_> =
            waiting.into_iter().filter_map(|(segment, code)| Some((segment.upgrade()?, code))).collect();

        let is_wasteful = self.is_wasteful();
        let is_sparse =
            |batch: &Batch| 3 * batch.live.load(Ordering::Relaxed) < 2 * batch.pages.mapped_bytes();
        let (sparse, mut kept): (Vec<_>, Vec<_>) =
            batches.iter().filter_map(Weak::upgrade).partition(|batch| is_wasteful && is_sparse(batch));
        for batch in &sparse {
            arrivals.extend(batch.survivors().filter_map(|segment| {
                let bytes = lock(&segment.native.lease).as_ref()?.code().into();
                Some((segment, MachineCode { bytes, alignment: batch.alignment }))
            }));
        }
        let mut retired = Vec::new();
        match self.map(&arrivals) {
            Some(batch) => {
                kept.push(batch);
                retired = sparse;
            }
            // Out of memory or of mappings: the newcomers go on as bytecode, and the others stay where they
            // are.
            None => kept.extend(sparse),
        }

        let mut kept = kept.into_iter();
        while self.usage.live.load(Ordering::Relaxed) > self.capacity
            && let Some(oldest) = kept.next()
        {
            for segment in oldest.survivors() {
                segment.native.replace(None);
                segment.heat.cool();
            }
            retired.push(oldest);
        }
        *batches = kept.map(|batch| Arc::downgrade(&batch)).collect();
        if !retired.is_empty() {
            self.epochs.retire(retired);
        }
    }

    /// Maps a new batch and moves the segments into it. The caller keeps the batches that they leave alive.
    fn map(&self, arrivals: &[(Arc<Segment>, MachineCode)]) -> Option<Arc<Batch>> {
        let alignment = arrivals.iter().map(|(_, code)| code.alignment).max()?;
        let (mut image, mut places) = (Vec::new(), Vec::new());
        for (_, code) in arrivals {
            let start = image.len();
            image.extend_from_slice(&code.bytes);
            image.resize(image.len().next_multiple_of(alignment), 0);
            places.push(start..image.len());
        }
        let pages = Pages::new(self.backend.isa(), &image, alignment).ok()?;
        self.usage.mapped.fetch_add(pages.mapped_bytes(), Ordering::Relaxed);
        let residents = arrivals.iter().map(|(segment, _)| Arc::downgrade(segment)).collect();
        let batch = Arc::new(Batch {
            pages,
            alignment,
            residents,
            live: AtomicUsize::new(0),
            usage: self.usage.clone(),
        });
        for ((segment, _), place) in arrivals.iter().zip(places) {
            segment.native.replace(Some(Lease::new(&batch, place)));
        }
        Some(batch)
    }

    #[inline]
    fn is_wasteful(&self) -> bool {
        self.mapped_bytes() > 2 * self.usage.live.load(Ordering::Relaxed) + SLACK
    }
}
