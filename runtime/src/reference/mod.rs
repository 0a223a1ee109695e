//! The reference interpreter: `docs/language.md`, token by token.
//!
//! Every other engine is judged against this one, so it is plain on purpose. It shares with the compiler only
//! the tokens and the arithmetic of single words.

pub(crate) mod steps;

use darwinjit_compiler::unstable::arithmetic::{self as math, STACK_CAPACITY};
use darwinjit_compiler::unstable::tally::{CostClass, STORE_PARTS, Tally, Totals};
use darwinjit_compiler::unstable::words::{Advanced, Basic, Bitwise, Comparison, Logic, Marker, Store, Word};
use darwinjit_compiler::{Cell, Class, Dna, MAX_TOKENS, Token};

use crate::{Memory, Outcome, Surroundings};

/// Runs DNA once, with no compiler involved.
pub fn run_reference(dna: &Dna, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
    let mut run = Run::new(memory, surroundings);
    for (index, &token) in dna.tokens().iter().take(MAX_TOKENS).enumerate() {
        run.step(token, index as u16 + 1);
    }
    Outcome(run.totals)
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Skip,
    Test,
    Body,
}

struct Run<'a> {
    memory: &'a mut Memory,
    surroundings: &'a Surroundings,
    integers: Stack<i32>,
    booleans: Stack<bool>,
    mode: Mode,
    gene: i16,
    /// Whether an `else` that came now would run.
    pending: bool,
    totals: Totals,
}

impl<'a> Run<'a> {
    fn new(memory: &'a mut Memory, surroundings: &'a Surroundings) -> Self {
        Run {
            memory,
            surroundings,
            integers: Stack::new(0),
            booleans: Stack::new(true),
            mode: Mode::Skip,
            gene: 0,
            pending: false,
            totals: Totals::default(),
        }
    }

    fn step(&mut self, token: Token, position: u16) {
        if token.class() == Class::Marker {
            if let Word::Marker(marker) = Word::of(token) {
                self.marker(marker);
            }
            self.memory.set(Cell::THISGENE, self.gene);
            self.totals.markers += 1;
            return;
        }
        if self.mode == Mode::Skip {
            return;
        }
        match token.class() {
            Class::Number => self.charge(CostClass::Number, 1),
            Class::Read => self.charge(CostClass::Read, 1),
            Class::Basic => self.charge(CostClass::Basic, 1),
            Class::Advanced => match Word::of(token) {
                Word::Advanced(Advanced::DebugInt | Advanced::DebugBool) => {}
                Word::Void if token.value() > 0 => {}
                _ => self.charge(CostClass::Advanced, 1),
            },
            Class::Bitwise => self.charge(CostClass::Bitwise, 1),
            Class::Comparison => self.charge(CostClass::Condition, 1),
            Class::Logic => self.charge(CostClass::Logic, 1),
            _ => {}
        }
        match Word::of(token) {
            Word::Number(value) => self.integers.push(value.into()),
            Word::Read(address) => self.integers.push(self.read(address.into())),
            Word::Basic(word) => self.basic(word, position),
            Word::Advanced(word) => self.advanced(word),
            Word::Bitwise(word) => self.bitwise(word),
            Word::Comparison(word) => self.comparison(word),
            Word::Logic(word) => self.logic(word),
            Word::Store(word) if self.mode == Mode::Body && self.booleans.top() => self.store(word, position),
            Word::Store(_) | Word::Marker(_) | Word::End | Word::Void => {}
        }
    }

    fn marker(&mut self, marker: Marker) {
        let testing = self.mode == Mode::Test;
        let pending = std::mem::take(&mut self.pending);
        let body_if = |runs: bool| if runs { Mode::Body } else { Mode::Skip };
        self.mode = match marker {
            Marker::Cond => {
                self.gene += 1;
                self.booleans.clear();
                Mode::Test
            }
            Marker::Start if testing => {
                self.pending = !self.judge();
                body_if(!self.pending)
            }
            Marker::Start => {
                self.gene += 1;
                Mode::Body
            }
            Marker::Else if testing => body_if(!self.judge()),
            Marker::Else => {
                self.gene += 1;
                body_if(pending)
            }
            Marker::Stop if testing => {
                self.booleans.clear();
                Mode::Skip
            }
            Marker::Stop => Mode::Skip,
        };
    }

    fn judge(&mut self) -> bool {
        let all = self.booleans.values().iter().all(|&value| value);
        self.booleans.clear();
        all
    }

    fn basic(&mut self, word: Basic, position: u16) {
        match word {
            Basic::Add => self.integers.binary(math::add),
            Basic::Sub => self.integers.binary(math::sub),
            Basic::Mult => self.integers.binary(math::mult),
            Basic::Div => self.integers.binary(math::div),
            Basic::Mod => self.integers.binary(math::modulo),
            Basic::Rnd => {
                self.integers.unary(|a| math::rnd(a, math::draw(self.surroundings.0.draws, position)))
            }
            Basic::Fetch => {
                let address = self.integers.pop();
                self.integers.push(self.read(address));
            }
            Basic::Sgn => self.integers.unary(i32::signum),
            Basic::Abs => self.integers.unary(i32::abs),
            Basic::Dup => {
                let b = self.integers.pop();
                self.integers.push(b);
                self.integers.push(b);
            }
            Basic::Drop => _ = self.integers.pop(),
            Basic::Clear => self.integers.clear(),
            Basic::Swap => self.integers.swap(),
            Basic::Over => self.integers.over(),
        }
    }

    fn advanced(&mut self, word: Advanced) {
        let place = &self.surroundings.0.place;
        match word {
            Advanced::Angle => self.integers.binary(|a, b| math::angle(a, b, place)),
            Advanced::Dist => self.integers.binary(|a, b| math::dist(a, b, place)),
            Advanced::Ceil => self.integers.binary(math::ceil),
            Advanced::Floor => self.integers.binary(i32::max),
            Advanced::Sqr => self.integers.unary(math::sqr),
            Advanced::Pow => self.integers.binary(math::pow),
            Advanced::Pyth => self.integers.binary(math::pyth),
            Advanced::AngleCmp => self.integers.binary(math::angle_cmp),
            Advanced::Root => self.integers.binary(math::root),
            Advanced::Logx => self.integers.binary(math::logx),
            Advanced::Sin => self.integers.unary(math::sin),
            Advanced::Cos => self.integers.unary(math::cos),
            Advanced::DebugInt => self.integers.unary(math::single),
            Advanced::DebugBool => self.booleans.unary(|a| a),
        }
    }

    fn bitwise(&mut self, word: Bitwise) {
        match word {
            Bitwise::Complement => self.integers.unary(|a| math::bits(!a)),
            Bitwise::And => self.integers.binary(|a, b| math::bits(a & b)),
            Bitwise::Or => self.integers.binary(|a, b| math::bits(a | b)),
            Bitwise::Xor => self.integers.binary(|a, b| math::bits(a ^ b)),
            Bitwise::Increment => self.integers.unary(|a| math::bits(a.wrapping_add(1))),
            Bitwise::Decrement => self.integers.unary(|a| math::bits(a.wrapping_sub(1))),
            Bitwise::Negate => self.integers.unary(|a| -a),
            Bitwise::ShiftLeft => self.integers.unary(|a| math::bits(a << 1)),
            Bitwise::ShiftRight => self.integers.unary(|a| a >> 1),
        }
    }

    fn comparison(&mut self, word: Comparison) {
        let d = if matches!(word, Comparison::Near | Comparison::NotNear) { self.integers.pop() } else { 0 };
        let b = self.integers.pop();
        let a = self.integers.pop();
        self.booleans.push(match word {
            Comparison::Less => a < b,
            Comparison::Greater => a > b,
            Comparison::Equal => a == b,
            Comparison::NotEqual => a != b,
            Comparison::Close => math::close(a, b),
            Comparison::NotClose => !math::close(a, b),
            Comparison::Near => math::near(a, b, d),
            Comparison::NotNear => math::not_near(a, b, d),
            Comparison::GreaterEqual => a >= b,
            Comparison::LessEqual => a <= b,
        });
    }

    fn logic(&mut self, word: Logic) {
        match word {
            Logic::And => self.booleans.binary(|a, b| a & b),
            Logic::Or => self.booleans.binary(|a, b| a | b),
            Logic::Xor => self.booleans.binary(|a, b| a ^ b),
            Logic::Not => self.booleans.unary(|a| !a),
            Logic::True => self.booleans.push(true),
            Logic::False => self.booleans.push(false),
            Logic::Drop => _ = self.booleans.pop(),
            Logic::Clear => self.booleans.clear(),
            Logic::Dup if self.booleans.values().is_empty() => {}
            Logic::Dup => self.booleans.push(self.booleans.top()),
            Logic::Swap => self.booleans.swap(),
            Logic::Over => self.booleans.over(),
        }
    }

    fn store(&mut self, word: Store, position: u16) {
        let address = self.integers.pop();
        let pops_value = match word {
            Store::Store | Store::Add | Store::Sub | Store::Mult => address != 0,
            Store::Div | Store::Ceil | Store::Floor => true,
            _ => false,
        };
        let v = if pops_value { self.integers.pop() } else { 0 };
        if address == 0 {
            return;
        }
        let m = self.read(address);
        let (value, share) = match word {
            Store::Store => (math::wrap(v.into()), 1),
            Store::Add => (math::wrap(i64::from(m) + i64::from(v)), 5),
            Store::Sub => (math::wrap(i64::from(m) - i64::from(v)), 5),
            Store::Mult => (math::wrap((m * math::wrap(v.into())).into()), 5),
            Store::Div => (math::div(m, v), 5),
            Store::Ceil => (math::wrap(m.min(v).into()), 5),
            Store::Floor => (math::wrap(m.max(v).into()), 5),
            Store::Inc => (math::wrap((m + 1).into()), 10),
            Store::Dec => (math::wrap((m - 1).into()), 10),
            Store::Rnd => (math::rnd_store(m, math::draw(self.surroundings.0.draws, position)), 7),
            Store::Sgn => (m.signum(), 7),
            Store::Sqr => (math::sqr(m), 7),
            Store::Abs => (m.abs(), 8),
            Store::Neg => (-m, 8),
        };
        let cell = Cell::wrapping(address);
        self.memory.set(cell, value as i16);
        self.charge(CostClass::Store, STORE_PARTS / share);
        if pops_value && (Cell::TIEANG1..=Cell::TIELEN4).contains(&cell) {
            self.totals.tie_flags |= 1 << (cell.address() - Cell::TIEANG1.address());
        }
    }

    fn read(&self, address: i32) -> i32 {
        self.memory.get(Cell::wrapping(address)).into()
    }

    fn charge(&mut self, class: CostClass, count: u32) {
        self.totals.tally += Tally::of(class, count);
    }
}

struct Stack<T> {
    slots: [T; STACK_CAPACITY],
    depth: usize,
    /// What a pop gives when the stack is empty.
    nothing: T,
}

impl<T: Copy> Stack<T> {
    fn new(nothing: T) -> Stack<T> {
        Stack { slots: [nothing; STACK_CAPACITY], depth: 0, nothing }
    }

    fn values(&self) -> &[T] {
        &self.slots[..self.depth]
    }

    fn top(&self) -> T {
        self.values().last().copied().unwrap_or(self.nothing)
    }

    fn push(&mut self, value: T) {
        if self.depth == STACK_CAPACITY {
            self.slots.copy_within(1.., 0);
            self.depth -= 1;
        }
        self.slots[self.depth] = value;
        self.depth += 1;
    }

    fn pop(&mut self) -> T {
        let top = self.top();
        self.depth = self.depth.saturating_sub(1);
        top
    }

    fn clear(&mut self) {
        self.depth = 0;
    }

    fn swap(&mut self) {
        if self.depth >= 2 {
            self.slots.swap(self.depth - 2, self.depth - 1);
        }
    }

    fn over(&mut self) {
        match *self.values() {
            [] => {}
            [_] => self.push(self.nothing),
            [.., a, _] => self.push(a),
        }
    }

    fn unary(&mut self, word: impl Fn(T) -> T) {
        let a = self.pop();
        self.push(word(a));
    }

    fn binary(&mut self, word: impl Fn(T, T) -> T) {
        let b = self.pop();
        let a = self.pop();
        self.push(word(a, b));
    }
}
