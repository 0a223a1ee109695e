//! Who has fed on whom in this cycle, by species. The rules note it here, from any thread.

use std::cell::RefCell;

use crossbeam_utils::CachePadded;
use thread_local::ThreadLocal;

use crate::math::{limit, whole};
use crate::state::SpeciesId;

/// Energy is added up in parts of this size, so that the order of adding does not matter.
pub(crate) const PARTS: f64 = 4096.0;

/// The way by which energy has come.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    Shot,
    Tie,
}

/// The eater and its source, and the parts of energy that came by each [`Way`].
pub(crate) type Meal = ([SpeciesId; 2], [i64; 2]);

/// Each thread has a list of its own, in order of the species.
#[derive(Default)]
pub(crate) struct MealLog(ThreadLocal<CachePadded<RefCell<Vec<Meal>>>>);

impl MealLog {
    /// The source is [`SpeciesId::NONE`] for a corpse. What a corpse is given does not count.
    pub fn note(&self, eater: SpeciesId, source: SpeciesId, way: Way, energy: f64) {
        if eater == SpeciesId::NONE {
            return;
        }
        let mut meals = self.0.get_or_default().borrow_mut();
        let place = meals.binary_search_by_key(&[eater, source], |&(pair, _)| pair).unwrap_or_else(|place| {
            meals.insert(place, ([eater, source], [0; 2]));
            place
        });
        meals[place].1[way as usize] += whole(limit(energy, 1e7) * PARTS);
    }

    /// Empties the log. A pair of species can come more than once.
    pub fn take(&mut self) -> impl Iterator<Item = Meal> {
        self.0.iter_mut().flat_map(|meals| meals.get_mut().drain(..))
    }
}
