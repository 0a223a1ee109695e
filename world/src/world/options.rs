//! How a world is run.

use darwinjit_runtime::Engine;

use crate::fast::VectorWidth;

/// How a world is run. Nothing here changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(super) engine: Engine,
    pub(super) vector_width: VectorWidth,
    pub(super) verify_one_in: u64,
    pub(super) verify_world: bool,
    pub(super) timed: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (engine, vector_width) = (Engine::Auto, VectorWidth::Bits512);
        Self { engine, vector_width, verify_one_in: 0, verify_world: false, timed: false }
    }
}

impl Options {
    /// What runs the DNA. [`Engine::Reference`] also steps the world with the plain stepper, on one thread.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The engine that has been chosen.
    #[doc(hidden)]
    pub fn chosen_engine(self) -> Engine {
        self.engine
    }

    /// The widest vectors to use, if the processor has them.
    #[must_use]
    pub fn vector_width(self, vector_width: VectorWidth) -> Self {
        Self { vector_width, ..self }
    }

    /// Checks one run of DNA in `one_in` against the reference interpreter. 0 checks none.
    #[must_use]
    pub fn verify(self, one_in: u64) -> Self {
        Self { verify_one_in: one_in, ..self }
    }

    /// Runs a second copy of the world on the other stepper, and compares the two after every cycle. If they differ,
    /// [`World::step`](crate::World::step) fails with a [`Divergence`](crate::Divergence). This takes twice the memory,
    /// and ten to thirty times as long.
    #[must_use]
    pub fn verify_world(self, verify_world: bool) -> Self {
        Self { verify_world, ..self }
    }

    /// Keeps [`World::stage_times`](crate::World::stage_times).
    #[must_use]
    pub fn timed(self, timed: bool) -> Self {
        Self { timed, ..self }
    }
}
