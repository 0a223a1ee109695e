//! Two ways from one instruction to the next. `build.rs` chooses.
//!
//! In *threaded* dispatch each opcode is a function that ends by jumping to the next one's, so the processor
//! predicts each of those jumps by itself. The `match` loop is slower, and needs nothing of the optimiser.

use darwinjit_compiler::unstable::bytecode::OPCODES;
use darwinjit_compiler::unstable::tally::Tally;

#[cfg(not(threaded_dispatch))]
pub(super) use self::match_loop as run;
#[cfg(threaded_dispatch)]
pub(super) use self::threaded as run;
use super::machine::Machine;

/// Expands to `$apply!` of every code.
macro_rules! with_all_codes {
    ($apply:ident) => {
        $apply! {
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
            16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
            48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
            64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79
            80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95
            96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111
            112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127
            128 129 130 131 132 133 134 135 136 137 138 139 140 141 142 143
            144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159
            160 161 162 163 164 165 166 167 168 169 170 171 172 173 174 175
            176 177 178 179 180 181 182 183 184 185 186 187 188 189 190 191
            192 193 194 195 196 197 198 199 200 201 202 203 204 205 206 207
            208 209 210 211 212 213 214 215 216 217 218 219 220 221 222 223
            224 225 226 227 228 229 230 231 232 233 234 235 236 237 238 239
            240 241 242 243 244 245 246 247 248 249 250 251 252 253 254 255
        }
    };
}

/// Runs the machine until it returns, and gives its tally.
///
/// # Safety
///
/// The machine must be new, and its frame and banks fit for its bytecode.
#[cfg(threaded_dispatch)]
#[inline(always)]
pub(super) unsafe fn threaded(machine: Machine<'_, '_>) -> Tally {
    use darwinjit_compiler::unstable::bytecode::Instruction;

    use super::machine::Frame;

    type Handler = unsafe fn(*const Instruction, i32, *mut i16, &mut Frame<'_>, u64, u64) -> Tally;

    macro_rules! handlers {
        ($($code:literal)*) => { [$(handler::<$code>),*] };
    }
    static HANDLERS: [Handler; 256] = with_all_codes!(handlers);

    unsafe fn handler<const CODE: usize>(
        next: *const Instruction,
        accumulator: i32,
        named: *mut i16,
        frame: &mut Frame<'_>,
        low: u64,
        high: u64,
    ) -> Tally {
        let mut machine = Machine { next, accumulator, named, frame, tally: Tally { low, high } };
        // SAFETY: `go_on` chose this handler by the instruction's code, and a step leaves `next` at an
        // instruction.
        unsafe {
            if machine.step(const { OPCODES[CODE] }).is_break() { machine.tally } else { go_on(machine) }
        }
    }

    #[inline(always)]
    unsafe fn go_on(Machine { next, accumulator, named, frame, tally }: Machine<'_, '_>) -> Tally {
        // SAFETY: `next` points at an instruction.
        unsafe {
            HANDLERS[usize::from((*next).code())](next, accumulator, named, frame, tally.low, tally.high)
        }
    }

    // SAFETY: a new machine points at the first instruction.
    unsafe { go_on(machine) }
}

/// Runs the machine until it returns, and gives its tally.
///
/// # Safety
///
/// The machine must be new, and its frame and banks fit for its bytecode.
#[cfg(any(test, not(threaded_dispatch)))]
#[inline(never)]
pub(super) unsafe fn match_loop(machine: Machine<'_, '_>) -> Tally {
    // A local, unlike the argument, can be kept in registers.
    let mut machine = Machine { ..machine };
    loop {
        macro_rules! step {
            ($($code:literal)*) => {
                match (*machine.next).code() {
                    $($code => machine.step(const { OPCODES[$code] }),)*
                }
            };
        }
        // SAFETY: `next` points at an instruction, at first and after each step, and each arm has its opcode.
        if unsafe { with_all_codes!(step) }.is_break() {
            return machine.tally;
        }
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::unstable::arithmetic::Environment;
    use darwinjit_compiler::unstable::bytecode::Bytecode;
    use darwinjit_compiler::unstable::ir::{Passes, compile};
    use darwinjit_compiler::unstable::layout::SpillStack;
    use darwinjit_compiler::{BotFile, Cell};

    use super::*;
    use crate::Memory;
    use crate::free_bank::FreeUse;
    use crate::interpreter::machine::Frame;

    /// What cell 50 holds after 4000 genes that each add 2 to it, and what they were charged.
    fn long_run(dispatch: unsafe fn(Machine<'_, '_>) -> Tally) -> (i16, Tally) {
        let bot = BotFile::parse(&"cond *50 9000 < start 2 50 addstore ".repeat(4000)).unwrap();
        let program = compile(bot.dna(), Passes::ALL);
        let (bytecode, free_use) = (Bytecode::new(&program), FreeUse::of(&program.effects(), false));
        let (mut memory, mut registers) = (Memory::default(), vec![0; bytecode.registers()]);
        let (banks, mut stack) = (memory.banks(free_use), SpillStack::empty());
        let mut frame =
            Frame::new(&bytecode, banks, registers.as_mut_ptr(), &Environment::NOWHERE, &mut stack);
        // SAFETY: the machine is new, both banks are writable, and there are enough registers.
        let tally = unsafe { dispatch(Machine::new(&bytecode, banks, &mut frame)) };
        (memory.get(Cell::wrapping(50)), tally)
    }

    #[test]
    fn the_tests_use_the_dispatch_that_users_get() {
        let can_be_threaded = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        assert_eq!(cfg!(threaded_dispatch), can_be_threaded && !cfg!(feature = "match-loop"));
    }

    /// If handlers called each other and did not jump, this stack would overflow.
    #[test]
    fn both_ways_agree_and_need_little_stack() {
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        let results = thread.spawn(|| [long_run(run), long_run(match_loop)]).unwrap().join().unwrap();
        assert_eq!((results[0].0, results[0]), (8000, results[1]));
    }
}
