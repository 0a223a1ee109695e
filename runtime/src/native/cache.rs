//! The code cache. It maps new code in [batches](super::batch), and keeps their memory within bounds.
//!
//! So that a few long-lived segments cannot hold many pages, the live code of sparse batches is copied together into
//! a new one.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use darwinjit_compiler::unstable::native::{Backend, MachineCode};

use super::batch::{Batch, Unmapped, Usage};
use super::epoch::{Epochs, Pin};
use super::pages::Pages;
use crate::lock;
use crate::segment::Segment;
use crate::tiering::Tier;

/// Waste below this is not worth a compaction.
const SLACK: usize = 128 << 10;

/// The earliest time at which code can be due.
pub(crate) const AT_ONCE: u64 = 0;
/// Whoever submits code that is never due must install it too.
pub(crate) const NEVER: u64 = u64::MAX;

pub(crate) struct CodeCache {
    pub(crate) backend: Backend,
    /// Beyond this many live bytes, the oldest code is evicted.
    capacity: usize,
    waiting: Mutex<Vec<(Weak<Segment>, Tier, MachineCode)>>,
    /// When the waiting code is to be mapped, by the clock that counts the runs of all genomes.
    due: AtomicU64,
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
            due: AtomicU64::new(NEVER),
            batches: Mutex::default(),
            usage: Arc::default(),
            epochs: Epochs::default(),
        })
    }

    /// Fails if the host forbids executable memory.
    pub(crate) fn probe(&self) -> Result<(), String> {
        Pages::new(self.backend.isa(), &[0], 1).map(drop)
    }

    pub(crate) fn pin(&self) -> Pin {
        self.epochs.pin()
    }

    pub(crate) fn mapped_bytes(&self) -> usize {
        self.usage.mapped.load(Ordering::Relaxed)
    }

    /// Adds code to the next batch.
    pub(crate) fn submit(&self, segment: &Arc<Segment>, tier: Tier, code: MachineCode, due: u64) {
        lock(&self.waiting).push((Arc::downgrade(segment), tier, code));
        self.due.fetch_min(due, Ordering::Relaxed);
    }

    /// [Installs](CodeCache::install) if code is due [at once](AT_ONCE), or if much memory is wasted.
    #[inline]
    pub(crate) fn maintain(&self) {
        if self.due.load(Ordering::Relaxed) == AT_ONCE || self.is_wasteful() {
            self.try_install();
        }
    }

    /// [Installs](CodeCache::install) if code is due at this time.
    pub(crate) fn install_if_due(&self, clock: u64) {
        if self.due.load(Ordering::Relaxed) <= clock {
            self.try_install();
        }
    }

    /// Does nothing if another thread is at it.
    fn try_install(&self) {
        if let Ok(mut batches) = self.batches.try_lock() {
            self.install_into(&mut batches);
        }
    }

    /// Makes all the code submitted so far ready to run, and brings the cache back within its bounds.
    pub(crate) fn install(&self) {
        self.install_into(&mut lock(&self.batches));
    }

    fn install_into(&self, batches: &mut Vec<Weak<Batch>>) {
        self.due.store(NEVER, Ordering::Relaxed);
        let waiting = std::mem::take(&mut *lock(&self.waiting));
        let is_wasteful = self.is_wasteful();
        let mut all: Vec<_> = batches.iter().filter_map(Weak::upgrade).collect();
        let sparse = all.iter().filter(|batch| is_wasteful && batch.is_sparse());
        // New code comes last, so that it replaces any older code of its segment that moves in the same batch.
        let new = waiting
            .into_iter()
            .filter_map(|(segment, tier, code)| Some(Unmapped { segment: segment.upgrade()?, tier, code }));
        let codes: Vec<_> = sparse.flat_map(|batch| batch.live_code()).chain(new).collect();
        // If memory or mappings have run out, all segments go on with the code that they have.
        let mut retired = Vec::new();
        all.extend(Batch::map(&codes, self.backend.isa(), &self.usage, &mut retired));

        let mut kept = all.into_iter();
        while self.usage.live.load(Ordering::Relaxed) > self.capacity
            && let Some(oldest) = kept.next()
        {
            oldest.evict();
            retired.push(oldest);
        }
        *batches = kept.filter(|batch| batch.is_in_use()).map(|batch| Arc::downgrade(&batch)).collect();
        if !retired.is_empty() {
            self.epochs.retire(retired);
        }
    }

    #[inline]
    fn is_wasteful(&self) -> bool {
        self.mapped_bytes() > 2 * self.usage.live.load(Ordering::Relaxed) + SLACK
    }
}
