//! Limits recurring work to a share of the wall time. With a share of 1%, work that took 2 ms may recur after 200 ms.

use std::time::{Duration, Instant};

pub struct Budget {
    share: f64,
    /// The earliest time at which the work may be done again.
    next_allowed: Instant,
}

impl Budget {
    pub fn new(share: f64) -> Self {
        Self { share, next_allowed: Instant::now() }
    }

    pub fn allows(&self, now: Instant) -> bool {
        now >= self.next_allowed
    }

    pub fn spend(&mut self, work: impl FnOnce()) {
        let start = Instant::now();
        work();
        self.charge(start, start.elapsed());
    }

    fn charge(&mut self, start: Instant, cost: Duration) {
        self.next_allowed = start + cost.div_f64(self.share);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_is_always_wanted_gets_its_share() {
        let (mut budget, mut now, millisecond) =
            (Budget::new(0.04), Instant::now(), Duration::from_millis(1));
        let mut spent = 0;
        for _ in 0..1000 {
            if budget.allows(now) {
                budget.charge(now, 2 * millisecond);
                spent += 2;
            }
            now += millisecond;
        }
        assert_eq!(spent, 40);
    }
}
