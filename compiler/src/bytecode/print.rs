//! Listings of bytecode.

use std::fmt;

use super::{Action, Bytecode, Instruction, Operation, Source};
use crate::Cell;
use crate::words::Store;

impl fmt::Display for Bytecode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "     charge {:?}", self.charge(Bytecode::FIRST_CHARGE))?;
        let paying = |charge| match charge {
            Bytecode::NO_CHARGE => String::new(),
            _ => format!("; charge {:?}", self.charge(charge)),
        };
        for (index, &instruction) in self.instructions().iter().enumerate() {
            let (result, target) = (result(instruction), instruction.target());
            let label = index + 1 + target;
            write!(f, "{index:>3}  ")?;
            match instruction.opcode().action {
                Action::Set if target == 0 => write!(f, "acc = {result}"),
                Action::Set => write!(f, "acc = r{target} = {result}"),
                Action::JumpIf => write!(f, "if {result} goto {label}"),
                Action::JumpUnless => write!(f, "unless {result} goto {label}"),
                action @ (Action::Store | Action::StoreWrapped) => {
                    let (slot, charge) = instruction.slot_and_charge();
                    let wrap = if action == Action::StoreWrapped { "wrap " } else { "" };
                    write!(f, "{} = {wrap}{result}{}", cell(slot), paying(charge))
                }
                Action::StoreAt => write!(f, "[acc] = wrap {result}{}", paying(target)),
                Action::StoreAtAndFlag => write!(f, "[acc] = wrap {result}; flag acc{}", paying(target)),
                Action::StoreSpilled => write!(f, "spilled {}", Store::ALL[target].token()),
                Action::Flag => write!(f, "flags |= {result}"),
                Action::Push => write!(f, "push {result}"),
                Action::Keep => write!(f, "keep {result}"),
                Action::Swap => write!(f, "swap"),
                Action::Over => write!(f, "over"),
                Action::Charge => write!(f, "charge {:?}", self.charge(target)),
                Action::Jump => write!(f, "goto {label}"),
                Action::Return => write!(f, "return"),
            }?;
            writeln!(f)?;
        }
        Ok(())
    }
}

fn cell(slot: usize) -> String {
    Cell::in_slot(slot).map_or_else(|| "[?]".to_owned(), |cell| format!("[{cell}]"))
}

fn result(instruction: Instruction) -> String {
    let opcode = instruction.opcode();
    let operands = [opcode.left, opcode.right].into_iter().zip(instruction.operands(opcode));
    let operands = operands.filter_map(|(source, number)| match source {
        Source::None => None,
        Source::Acc => Some("acc".to_owned()),
        Source::Reg => Some(format!("r{number}")),
        Source::Imm => Some(number.to_string()),
        Source::Cell => Some(cell(number as usize)),
    });
    let operands = operands.collect::<Vec<_>>().join(", ");
    match opcode.operation {
        Operation::Copy => operands,
        Operation::Fetch => format!("[{operands}]"),
        Operation::Pop => "pop".to_owned(),
        Operation::Near => format!("near {operands}, r{}", instruction.target()),
        Operation::NotNear => format!("not_near {operands}, r{}", instruction.target()),
        Operation::Apply(operator) => format!("{} {operands}", operator.name()),
    }
}
