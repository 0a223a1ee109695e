//! The native back end: IR to Cranelift IR to machine code.
//!
//! The code needs no relocation. It reaches its helpers and tables by their absolute addresses, so its
//! bytes can be put anywhere in this process, and moved.

mod abi;
mod memory;
mod operators;
mod stack;
mod translate;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};

pub(crate) use self::abi::near_helper;
pub use self::abi::{Entry, SpilledStore, StackHelpers};
use crate::ir::Program;

/// The machine code of one segment, which is entered at its first byte.
#[derive(Clone, Debug)]
pub struct MachineCode {
    /// The instructions and their constants.
    pub bytes: Vec<u8>,
    /// What their address must be a multiple of.
    pub alignment: usize,
}

/// Makes machine code for this host. Many threads may use one at once.
#[derive(Clone)]
pub struct Backend {
    isa: OwnedTargetIsa,
    helpers: StackHelpers,
}

impl Backend {
    /// A back end for the host that `isa` describes.
    pub fn new(isa: isa::Builder, helpers: StackHelpers) -> Result<Backend, String> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        // The IR is optimised already. Cranelift's own optimiser would add half to the time, and gain 2%.
        let choices = [("opt_level", "none"), ("enable_verifier", verifies), ("unwind_info", "false")];
        let probes = [("enable_probestack", "true"), ("probestack_strategy", "inline")];
        for (name, value) in choices.into_iter().chain(probes) {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        Ok(Backend {
            helpers,
            isa: isa.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?,
        })
    }

    /// The host's instruction set, with this back end's settings.
    pub fn isa(&self) -> &OwnedTargetIsa {
        &self.isa
    }

    /// The program in Cranelift's IR, which prints as a listing.
    pub fn translate(&self, program: &Program) -> ir::Function {
        translate::translate(program, &*self.isa, self.helpers)
    }

    /// The program's machine code as assembly, in Cranelift's notation.
    pub fn assembly(&self, program: &Program) -> Result<String, String> {
        let mut context = Context::for_function(self.translate(program));
        context.set_disasm(true);
        let compiled = context.compile(&*self.isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| format!("{:?}", error.inner))?;
        let listing = compiled.vcode.as_deref().unwrap_or_default();
        Ok(format!("; {} bytes for {}\n{listing}", compiled.code_buffer().len(), self.isa.triple()))
    }

    /// The program's machine code.
    pub fn compile(&self, program: &Program) -> Result<MachineCode, String> {
        let mut context = Context::for_function(self.translate(program));
        let compiled = context.compile(&*self.isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| format!("{:?}", error.inner))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("the code needs a library call that this processor has no instruction for".to_owned());
        }
        let alignment = compiled.buffer.alignment.max(self.isa.function_alignment().preferred);
        Ok(MachineCode { bytes: compiled.code_buffer().into(), alignment: alignment as usize })
    }
}
