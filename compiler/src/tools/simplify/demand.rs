//! What the rest of a run can see of a stack, for a walk from the last token to the first.
//!
//! The simplified genome may hold anything in the slots that are not demanded.

use crate::arithmetic::STACK_CAPACITY;
use crate::tools::action::Shuffle;
use crate::tools::stacks::{Stack, Stacks};

const ALL_SLOTS: u128 = (1 << STACK_CAPACITY) - 1;

#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// A bit for each slot whose value is seen, the lowest for the top.
    slots: u128,
    /// Whether it also counts how many slots are filled, down to the last of those.
    counts_depth: bool,
    /// Among conditions: from this slot down, all that is seen is whether every one is true.
    judged_from: Option<usize>,
}

impl Demand {
    pub(super) const EVERYTHING: Demand = Demand { slots: ALL_SLOTS, counts_depth: false, judged_from: None };
    /// Only for conditions too few to overflow the stack, in whatever way they are rewritten.
    pub(super) const JUDGED: Demand = Demand { slots: 0, counts_depth: false, judged_from: Some(0) };

    pub(super) fn sees_top(self) -> bool {
        self.slots & 1 != 0 || self.is_all_judged()
    }

    pub(super) fn is_all_judged(self) -> bool {
        self.judged_from == Some(0)
    }

    /// The demand that a slot be filled by a word of the genome, and not by chance with what an empty stack gives.
    pub(super) fn counting_depth(self) -> Demand {
        Demand { counts_depth: true, ..self }
    }

    pub(super) fn with_top(self) -> Demand {
        Demand { slots: self.slots | 1, ..self }
    }

    /// Before a push.
    pub(super) fn pushed(self) -> Demand {
        let slots = self.slots >> 1;
        let judged_from = self.judged_from.map(|slot| slot.saturating_sub(1));
        Demand { slots, counts_depth: self.counts_depth && slots != 0, judged_from }
    }

    /// Before a pop.
    pub(super) fn popped(self, is_seen: bool) -> Demand {
        // A slot that lies beyond the capacity is empty, but the stack must still be as deep as it was.
        let last = self.slots & 1 << (STACK_CAPACITY - 1);
        let slots = (self.slots << 1 | last | u128::from(is_seen)) & ALL_SLOTS;
        Demand { slots, judged_from: self.judged_from.map(|slot| slot + 1), ..self }
    }

    pub(super) fn shuffled(self, word: Shuffle) -> Demand {
        let mut rest = self;
        let mut seen = [false; 3];
        for is_seen in &mut seen[..word.counts().1] {
            (*is_seen, rest) = (rest.sees_top(), rest.pushed());
        }
        // These words leave a stack that is too low as it is, so its depth shows through them.
        rest.counts_depth = self.counts_depth;
        match (word, seen) {
            (Shuffle::Clear, _) => Demand::default(),
            (Shuffle::Drop, _) => rest.popped(false),
            (Shuffle::Dup, [b, a, _]) => rest.popped(a || b),
            (Shuffle::Over, [copy, b, a]) => rest.popped(a || copy).popped(b),
            (Shuffle::Swap, [false, false, _]) => self,
            (Shuffle::Swap, _) => rest.popped(true).popped(true).counting_depth(),
        }
    }

    /// Where a run may go on either way. Conditions have no branches, so neither is judged.
    pub(super) fn merged(self, other: Demand) -> Demand {
        Demand {
            slots: self.slots | other.slots,
            counts_depth: self.counts_depth || other.counts_depth,
            judged_from: None,
        }
    }

    /// Whether stack `a` will do for `b`, which comes of it by so many words.
    pub(super) fn is_met(self, stacks: &Stacks, mut a: Stack, mut b: Stack, words: usize) -> bool {
        let depth = ((u128::BITS - self.slots.leading_zeros()) as usize).max(self.judged_from.unwrap_or(0));
        // Where the bottom is not followed, those words may have pushed values out of it unnoticed.
        let is_whole = stacks.top(a).is_whole && stacks.top(b).is_whole;
        if depth > 0 && !is_whole && depth + 2 * words > STACK_CAPACITY {
            return false;
        }
        for slot in 0..depth.min(STACK_CAPACITY) {
            if a == b {
                return true;
            }
            let (x, y) = (stacks.top(a), stacks.top(b));
            let differs = self.slots >> slot & 1 != 0 && x.value != y.value;
            if differs || self.counts_depth && !(x.is_filled && y.is_filled) {
                return false;
            }
            match x.beneath.zip(y.beneath) {
                Some(beneath) => (a, b) = beneath,
                None => return slot + 1 == depth && self.judged_from.is_none(),
            }
        }
        self.judged_from.is_none() || stacks.top(a).all == stacks.top(b).all
    }
}
