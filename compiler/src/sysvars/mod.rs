//! The names of the cells that the world reads and writes.

mod table;
mod upkeep;

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use table::TABLE;
use upkeep::Upkeep;

use crate::Cell;

/// A named cell. Eight cells have two names, and so two entries.
#[derive(Debug, PartialEq, Eq)]
pub struct Sysvar {
    pub(crate) name: &'static str,
    pub(crate) address: u16,
    kind: SysvarKind,
    mutation_in: bool,
    mutation_out: bool,
    upkeep: Upkeep,
    meaning: &'static str,
}

/// What the world uses a named cell for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SysvarKind {
    /// An order that the world consumes.
    Command,
    /// Read by the world and left as it is.
    Setting,
    /// News of the surroundings.
    Sense,
    /// The bot's own state.
    Status,
    /// Has a name but no function.
    Free,
}

impl Sysvar {
    /// Every sysvar, by address.
    pub fn all() -> &'static [Sysvar] {
        TABLE
    }

    /// The sysvar of this name, given in any case and without the dot.
    pub fn named(name: &str) -> Option<&'static Sysvar> {
        static BY_NAME: LazyLock<HashMap<&str, &Sysvar>> =
            LazyLock::new(|| TABLE.iter().map(|sysvar| (sysvar.name, sysvar)).collect());
        BY_NAME.get(name).or_else(|| BY_NAME.get(name.to_ascii_lowercase().as_str())).copied()
    }

    /// Of two names for one address, the later.
    pub(crate) fn at(address: u16) -> Option<&'static Sysvar> {
        let up_to = &TABLE[..TABLE.partition_point(|sysvar| sysvar.address <= address)];
        up_to.last().filter(|sysvar| sysvar.address == address)
    }

    /// The name in lower case, without the dot.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The cell that the name stands for.
    pub const fn cell(&self) -> Cell {
        Cell::wrapping(self.address as i32)
    }

    /// What the world uses the cell for.
    pub const fn kind(&self) -> SysvarKind {
        self.kind
    }

    /// Whether mutation may pick this name when it invents a read.
    pub const fn mutation_in(&self) -> bool {
        self.mutation_in
    }

    /// Whether mutation may pick this name when it invents the target of a store.
    pub const fn mutation_out(&self) -> bool {
        self.mutation_out
    }

    /// When the world writes or clears the cell, in a few words.
    pub const fn upkeep(&self) -> &'static str {
        self.upkeep.description()
    }

    /// Whether the world replaces whatever DNA stores here before the next run, without acting on it.
    pub(crate) fn is_overwritten(&self) -> bool {
        self.upkeep.overwrites()
    }

    /// What the value means, in a few words.
    pub const fn meaning(&self) -> &'static str {
        self.meaning
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_sorted_and_no_name_is_taken_twice() {
        assert!(
            TABLE.is_sorted_by_key(|sysvar| sysvar.address),
            "rows must be in the order of their addresses"
        );
        TABLE.iter().for_each(|sysvar| assert_eq!(Sysvar::named(sysvar.name), Some(sysvar)));
    }

    #[test]
    fn only_what_the_world_always_replaces_is_overwritten() {
        let is_overwritten = |name| Sysvar::named(name).unwrap().is_overwritten();
        assert_eq!(["nrg", "trefnrg", "refeye", "hit", "shflav"].map(is_overwritten), [true; 5]);
        assert_eq!(["up", "timer", "tmemval", "tieang1", "myeye"].map(is_overwritten), [false; 5]);
    }
}
