//! The backward walk, which decides what stays in a program's body.
//!
//! A value stays if something that stays uses it, and a branch if either arm does or costs anything. Stores
//! and stack operations are put to their own passes on the way, so that whatever only they used goes with
//! them.

use super::Passes;
use super::dead_stack::LiveDepth;
use super::dead_stores::Overwritten;
use crate::ir::{BranchId, InstId, Op, Program};
use crate::segment::Boundary;
use crate::tally::Tally;
use crate::words::Store;

pub(crate) fn sweep(program: &mut Program, boundary: Boundary, passes: Passes) {
    let mut used = vec![!passes.contains(Passes::DEAD_VALUES); program.insts.len()];
    let mut kept = Vec::with_capacity(program.insts.len());
    let (mut overwritten, mut live) = (Overwritten::default(), LiveDepth::at_end(boundary.live_out));
    for (index, inst) in program.insts.iter().enumerate().rev() {
        let stays = match inst.op {
            Op::Store(cell, _) => overwritten.needs_store(cell) || !passes.contains(Passes::DEAD_STORES),
            Op::Push(_) | Op::Pop | Op::Keep(_) | Op::Swap | Op::Over => {
                live.needs(inst.op, used[index]) || !passes.contains(Passes::DEAD_STACK)
            }
            Op::End(_) => {
                overwritten.enter_branch();
                live.enter_branch();
                true
            }
            Op::Else(_) => {
                overwritten.switch_arm();
                live.switch_arm();
                true
            }
            Op::If(branch, _) => {
                overwritten.leave_branch();
                live.leave_branch();
                let is_idle = passes.contains(Passes::DEAD_VALUES) && is_idle(program, branch, &kept);
                kept.truncate(kept.len() - if is_idle { 2 } else { 0 });
                !is_idle
            }
            Op::StoreSpilled { .. } => live.needs(inst.op, true),
            Op::StoreAt { .. } | Op::Flag(_) => true,
            Op::Constant(_) | Op::Apply(..) | Op::Near(..) | Op::Load(_) | Op::LoadAt(_) | Op::Phi(..) => {
                used[index]
            }
        };
        if !stays {
            continue;
        }
        match inst.op {
            Op::Load(cell) => overwritten.read(cell),
            Op::LoadAt(address) => overwritten.read_any(&program.range(address).cells_read()),
            Op::StoreSpilled { word, addresses, .. } if word != Store::Store => {
                overwritten.read_any(&addresses.cells_written());
            }
            _ => {}
        }
        inst.op.for_each_operand(|value| {
            if let Some(id) = value.inst() {
                used[id.index()] = true;
            }
        });
        kept.push(InstId(index as u32));
    }
    kept.reverse();
    (program.body, program.live_in) = (kept, live.depth());
}

/// Whether it makes no difference which arm runs, given what is kept after the `If`, from the last to the
/// first.
fn is_idle(program: &Program, branch: BranchId, kept: &[InstId]) -> bool {
    let mut after = kept.iter().rev().map(|id| program.insts[id.index()].op);
    after.next() == Some(Op::Else(branch))
        && after.next() == Some(Op::End(branch))
        && !matches!(after.next(), Some(Op::Phi(..)))
        && [true, false].into_iter().all(|taken| program.cost(branch.arm(taken)) == Tally::ZERO)
}
