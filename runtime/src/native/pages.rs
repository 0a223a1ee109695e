//! Executable memory. It is written once, before it becomes executable, and never again.

use std::sync::Mutex;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

use crate::lock;

/// The least that the system maps. Where pages are larger, the cache just counts too little waste.
const PAGE: usize = 4096;

/// A module of its own, since Cranelift frees only whole ones.
pub(super) struct Pages {
    /// In a mutex only because a module is not `Sync`.
    module: Mutex<Option<JITModule>>,
    start: *const u8,
    length: usize,
}

// SAFETY: `start` points into memory that the module owns and that nothing writes.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub(super) fn new(isa: &OwnedTargetIsa, code: &[u8], alignment: usize) -> Result<Pages, String> {
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let mut define = || -> Result<_, Box<ModuleError>> {
            let id = module.declare_anonymous_function(&module.make_signature())?;
            module.define_function_bytes(id, alignment as u64, code, &[])?;
            module.finalize_definitions()?;
            Ok(module.get_finalized_function(id))
        };
        let start = define();
        // Made before the error is looked at, so that the module's memory is freed in that case too.
        let mut pages =
            Pages { module: Mutex::new(Some(module)), start: std::ptr::null(), length: code.len() };
        pages.start = start.map_err(|error| error.to_string())?;
        Ok(pages)
    }

    pub(super) fn code(&self) -> &[u8] {
        // SAFETY: the module holds a readable copy of the code at `start` until `self` is dropped.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }

    pub(super) fn mapped_bytes(&self) -> usize {
        self.length.next_multiple_of(PAGE)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if let Some(module) = lock(&self.module).take() {
            // SAFETY: whoever may be running this code keeps it alive, through its segment or an
            // epoch's pin.
            unsafe { module.free_memory() }
        }
    }
}
