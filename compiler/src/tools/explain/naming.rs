//! Chooses the values that get a name, and a line of their own. All others are spelt out where they are used.
//!
//! Only a small expression is ever spelt out twice, so the text grows no faster than the genome.

use super::leftovers::Leftovers;
use crate::CellSet;
use crate::ir::{Op, Program, Value};
use crate::layout::SLOTS;

/// In operators and operands: the largest expression that is repeated, and the largest on one line.
const REPEATED: u32 = 3;
const LARGEST: u32 = 64;

/// The operands of an instruction as it is printed. A `Phi` also mentions the condition of its branch.
fn for_each_operand(op: Op, condition: Value, mut visit: impl FnMut(usize)) {
    let mut visit = |value: Value| value.inst().into_iter().for_each(|id| visit(id.index()));
    op.for_each_operand(&mut visit);
    if let Op::Phi(..) = op {
        visit(condition);
    }
}

pub(super) struct Naming {
    /// By instruction, the number in its name.
    pub(super) numbers: Vec<Option<usize>>,
    /// By instruction, the condition of the latest branch to have ended before it.
    pub(super) conditions: Vec<Value>,
}

impl Naming {
    pub(super) fn new(program: &Program, leftovers: &Leftovers) -> Naming {
        let count = program.insts.len();
        let (mut conditions, mut uses) = (vec![Value::ONE; count], vec![0_u32; count]);
        let (mut open, mut latest) = (Vec::new(), Value::ONE);
        for (id, inst) in program.body() {
            match inst.op {
                Op::If(_, condition) => open.push(condition),
                Op::End(_) => latest = open.pop().expect("branches nest"),
                _ => {}
            }
            conditions[id.index()] = latest;
            if leftovers.is_needed[id.index()] || matches!(inst.op, Op::Push(_)) {
                for_each_operand(inst.op, latest, |operand| uses[operand] += 1);
            }
        }

        let (mut is_named, mut sizes) = (vec![false; count], vec![1; count]);
        for (id, inst) in program.body().filter(|(_, inst)| inst.op.has_result()) {
            let (index, mut size) = (id.index(), 1);
            inst.op.for_each_operand(|value| size += u32::from(value.inst().is_none()));
            for_each_operand(inst.op, conditions[index], |operand| size += sizes[operand]);
            // Two mentions of `rnd` would read as two draws.
            let is_draw = matches!(inst.op, Op::Apply(operator, ..) if operator.reads_environment());
            let is_shared = uses[index] > 1 && (size > REPEATED || is_draw);
            is_named[index] = is_shared || size > LARGEST;
            sizes[index] = if is_named[index] {
                1
            } else if is_draw {
                size.max(REPEATED)
            } else {
                size
            };
        }
        name_stale_loads(program, leftovers, &conditions, &mut is_named);
        is_named
            .iter_mut()
            .zip(&leftovers.is_needed)
            .for_each(|(is_named, is_needed)| *is_named &= is_needed);

        let mut next = 1..;
        let numbers =
            is_named.into_iter().map(|is_named| if is_named { next.next() } else { None }).collect();
        Naming { numbers, conditions }
    }
}

/// Names each load whose cell may be written, and each pop whose place may change, before the last line that would mention it.
fn name_stale_loads(program: &Program, leftovers: &Leftovers, conditions: &[Value], is_named: &mut [bool]) {
    let mut last_mention = vec![0; is_named.len()];
    let mut next_write = [usize::MAX; SLOTS];
    let mut next_any = usize::MAX;
    for (id, inst) in program.body().rev() {
        let index = id.index();
        let written = match inst.op {
            Op::Store(cell, _) => CellSet::EMPTY.with(cell),
            Op::StoreAt { address, .. } => program.range(address).cells_written(),
            Op::StoreSpilled { addresses, .. } => addresses.cells_written(),
            _ => CellSet::EMPTY,
        };
        for cell in written.iter() {
            (next_write[cell.slot()], next_any) = (index, index);
        }
        is_named[index] |= match inst.op {
            Op::Load(cell) => next_write[cell.slot()] < last_mention[index],
            Op::LoadAt(_) => next_any < last_mention[index],
            Op::Pop => leftovers.pops[&index].1 <= last_mention[index],
            _ => false,
        };
        let line = if inst.op.has_result() && !is_named[index] { last_mention[index] } else { index };
        for_each_operand(inst.op, conditions[index], |operand| {
            last_mention[operand] = last_mention[operand].max(line)
        });
    }
}
