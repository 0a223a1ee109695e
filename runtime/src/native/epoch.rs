//! Keeps code that was moved or evicted until no thread can still be running it.
//!
//! A runner pins the epoch in which it was made. Whatever is retired ends the present epoch and is owned by
//! it, and each epoch owns the next. So a pin keeps all that is retired after it was taken, and a run pays
//! nothing.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use crate::lock;

#[derive(Default)]
struct Epoch {
    end: OnceLock<(Box<dyn Any + Send + Sync>, Arc<Epoch>)>,
}

impl Drop for Epoch {
    /// A pin that was held for long frees a long chain, which must not recurse.
    fn drop(&mut self) {
        let mut end = self.end.take();
        while let Some((_retired, next)) = end {
            end = Arc::into_inner(next).and_then(|mut next| next.end.take());
        }
    }
}

pub(crate) struct Pin {
    _epoch: Arc<Epoch>,
}

#[derive(Default)]
pub(super) struct Epochs {
    present: Mutex<Arc<Epoch>>,
}

impl Epochs {
    pub(super) fn pin(&self) -> Pin {
        Pin { _epoch: lock(&self.present).clone() }
    }

    /// Drops something once every pin that exists now is gone. It must be out of the reach of new runners
    /// already.
    pub(super) fn retire(&self, retired: impl Any + Send + Sync) {
        let next = Arc::<Epoch>::default();
        let ended = std::mem::replace(&mut *lock(&self.present), next.clone());
        ended.end.get_or_init(|| (Box::new(retired), next));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_earlier_pins_keep_what_is_retired() {
        let (epochs, code) = (Epochs::default(), Arc::new(()));
        let early = epochs.pin();
        (0..100_000).for_each(|_| epochs.retire(code.clone()));
        let _late = epochs.pin();
        assert_eq!(Arc::strong_count(&code), 100_001);
        drop(early);
        assert_eq!(Arc::strong_count(&code), 1);
    }
}
