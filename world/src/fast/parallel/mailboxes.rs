//! Messages from the tasks of one pass to the tasks of the next, without locks.

/// Every sender has a box for every receiver. The boxes keep their capacity from cycle to cycle.
pub(crate) struct Mailboxes<T>(Vec<Outbox<T>>);

/// What one task sends. Its alignment keeps two tasks from counting in one cache line.
#[repr(align(64))]
pub(crate) struct Outbox<T> {
    boxes: Vec<Vec<T>>,
    sent: usize,
}

impl<T> Default for Mailboxes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Mailboxes<T> {
    /// The outboxes of `senders` tasks. Each task must [`reset`](Outbox::reset) its own before a new round.
    pub fn outboxes(&mut self, senders: usize) -> &mut [Outbox<T>] {
        self.0.resize_with(senders, || Outbox { boxes: Vec::new(), sent: 0 });
        &mut self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|outbox| outbox.sent == 0)
    }

    pub fn total(&self) -> usize {
        self.0.iter().map(|outbox| outbox.sent).sum()
    }

    pub fn count(&self, receiver: usize) -> usize {
        self.0.iter().map(|outbox| outbox.boxes[receiver].len()).sum()
    }

    /// What was sent to one receiver, in an order on which nothing may depend.
    pub fn inbox(&self, receiver: usize) -> impl Iterator<Item = &T> {
        self.bundles(receiver).flatten()
    }

    /// The [`inbox`](Self::inbox), sender by sender.
    pub fn bundles(&self, receiver: usize) -> impl Iterator<Item = &[T]> {
        self.0.iter().filter(|outbox| outbox.sent > 0).map(move |outbox| outbox.boxes[receiver].as_slice())
    }
}

impl<T> Outbox<T> {
    pub fn reset(&mut self, receivers: usize) {
        if std::mem::take(&mut self.sent) > 0 {
            self.boxes.iter_mut().for_each(Vec::clear);
        }
        self.boxes.resize_with(receivers, Vec::new);
    }

    #[inline]
    pub fn send(&mut self, receiver: usize, message: T) {
        self.boxes[receiver].push(message);
        self.sent += 1;
    }
}
