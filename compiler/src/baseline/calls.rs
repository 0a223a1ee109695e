//! Calls from baseline code to the functions that do the rare words and the rare corners of common ones.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::{Assembler, Compiler};
use crate::ir::Operator;

/// The code that is still to be put after the return.
#[derive(Default)]
pub(super) struct Calls {
    slow_paths: Vec<SlowPath>,
    /// The routine that saves the registers around every call of an operator's function, if there is such a call.
    trampoline: Option<DynamicLabel>,
}

/// A call of an operator's function, for operands that its template cannot handle.
struct SlowPath {
    start: DynamicLabel,
    operator: Operator,
    /// The end of the template.
    back: DynamicLabel,
}

/// Saves the registers that keep one job. That takes 48 bytes, so it leaves the stack as aligned as it was.
fn save(asm: &mut Assembler) {
    x64!(asm; push named; push free; push spills; push environment; push totals; push r11);
}

fn restore(asm: &mut Assembler) {
    x64!(asm; pop r11; pop totals; pop environment; pop spills; pop free; pop named);
}

fn address(function: *const ()) -> i64 {
    function.expose_provenance() as i64
}

impl Compiler<'_> {
    /// Calls a function with what `arguments` puts in `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
    pub(super) fn call(&mut self, function: *const (), arguments: impl FnOnce(&mut Assembler)) {
        // The segment's own return address has left the stack 8 bytes off the alignment that a call needs.
        x64!(self.asm; push rcx);
        save(&mut self.asm);
        arguments(&mut self.asm);
        x64!(self.asm; mov rax, QWORD address(function); call rax);
        restore(&mut self.asm);
        x64!(self.asm; pop rcx);
    }

    /// The operands are in `eax` and `ecx`.
    pub(super) fn call_operator(&mut self, operator: Operator) {
        let trampoline = *self.calls.trampoline.get_or_insert_with(|| self.asm.new_dynamic_label());
        x64!(self.asm; mov rdx, QWORD address(operator.helper()); call =>trampoline);
    }

    /// `template` handles the usual operands. For others it jumps to the label, with both operands unchanged.
    pub(super) fn with_slow_path(
        &mut self,
        operator: Operator,
        template: impl FnOnce(&mut Assembler, DynamicLabel),
    ) {
        let (start, back) = (self.asm.new_dynamic_label(), self.asm.new_dynamic_label());
        template(&mut self.asm, start);
        x64!(self.asm; =>back);
        self.calls.slow_paths.push(SlowPath { start, operator, back });
    }

    pub(super) fn finish_calls(&mut self) {
        for SlowPath { start, operator, back } in std::mem::take(&mut self.calls.slow_paths) {
            x64!(self.asm; =>start);
            self.call_operator(operator);
            x64!(self.asm; jmp =>back);
        }
        if let Some(trampoline) = self.calls.trampoline {
            // Here a second return address has aligned the stack.
            x64!(self.asm; =>trampoline);
            save(&mut self.asm);
            x64!(self.asm; mov edi, eax; mov esi, ecx; mov rax, rdx; mov rdx, environment; call rax);
            restore(&mut self.asm);
            x64!(self.asm; ret);
        }
    }
}
