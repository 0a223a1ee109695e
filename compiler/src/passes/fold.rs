//! Constant folding and algebra. A branch whose condition folds is never built: see [`Builder::decided`].
//!
//! Most rules serve one style of bot. DNA long had no conditions inside a body, so authors compute them: they
//! turn differences into 0 or 1 with `sgn`, `abs` and `floor`, and multiply those into an address. The rules
//! find the comparisons and the logic again, so that the back ends can branch on them and skip the rest.

use super::Builder;
use crate::arithmetic::{self as math, Environment};
use crate::ir::Operator::{self, *};
use crate::ir::{Program, Value};

/// Bounds the work of rules that look into their operands, so that no genome makes it deep or quadratic.
pub(super) struct Fuel {
    left: usize,
    depth: u8,
}

impl Fuel {
    const DEEPEST: u8 = 12;

    pub(super) fn new(tokens: usize) -> Fuel {
        Fuel { left: tokens / 2 + 256, depth: 0 }
    }
}

/// A simpler value that equals the expression. Where the operator can be mirrored, a constant comes second.
#[inline]
pub(super) fn simplify(builder: &mut Builder, operator: Operator, a: Value, b: Value) -> Option<Value> {
    let program = &builder.program;
    let rewrite = match (program.constant(a), program.constant(b)) {
        (Some(a), Some(b)) if !operator.reads_environment() => {
            Constant(operator.apply(a, b, &Environment::NOWHERE))
        }
        _ if operator.is_unary() => unary(program, operator, a)?,
        (_, Some(k)) if operator.is_comparison() => comparison(program, operator, a, k)?,
        (_, Some(k)) => with_constant(program, operator, a, k)?,
        (Some(k), _) if operator == Sub => subtracted_from(program, k, b)?,
        _ => binary(program, operator, a, b)?,
    };
    perform(builder, rewrite)
}

pub(super) fn near(program: &Program, wanted: bool, operands: [Value; 3]) -> Option<Value> {
    let [a, b, d] = operands.map(|operand| program.constant(operand));
    let holds = if wanted { math::near(a?, b?, d?) } else { math::not_near(a?, b?, d?) };
    Some(Value::small(holds.into()))
}

/// What a rule puts in an expression's place.
enum Rewrite {
    Same(Value),
    Constant(i32),
    Of(Operator, Value, Value),
    WithConstant(Operator, Value, i32),
    SubtractedFrom(i32, Value),
    /// `And` or `Or` of the two values, each compared with 0.
    Joined(Operator, Operator, Value, Value),
}

use Rewrite::*;

fn perform(builder: &mut Builder, rewrite: Rewrite) -> Option<Value> {
    match rewrite {
        Same(value) => return Some(value),
        Constant(constant) => return Some(builder.constant(constant)),
        _ if builder.fuel.left == 0 || builder.fuel.depth == Fuel::DEEPEST => return None,
        _ => {}
    }
    builder.fuel.left -= 1;
    builder.fuel.depth += 1;
    let (operator, a, b) = match rewrite {
        Of(operator, a, b) => (operator, a, b),
        WithConstant(operator, a, k) => (operator, a, builder.constant(k)),
        SubtractedFrom(k, b) => (Sub, builder.constant(k), b),
        Joined(logic, test, a, b) => {
            (logic, builder.apply(test, a, Value::ZERO), builder.apply(test, b, Value::ZERO))
        }
        Same(_) | Constant(_) => unreachable!("these need no fuel"),
    };
    let value = builder.apply(operator, a, b);
    builder.fuel.depth -= 1;
    Some(value)
}

/// The sum, if the stack could hold it.
fn sum(a: i32, b: i32) -> Option<i32> {
    a.checked_add(b).filter(|&sum| sum != i32::MIN)
}

/// `operator a`
fn unary(program: &Program, operator: Operator, a: Value) -> Option<Rewrite> {
    let range = program.range(a);
    Some(match (operator, program.applied(a)) {
        (Sign, _) if range.min >= 0 => WithConstant(Ne, a, 0),
        (Abs, _) if range.magnitude() <= 1 => WithConstant(Ne, a, 0),
        (Abs, Some((Sub, Value::ZERO, x))) => Of(Abs, x, Value::ZERO),
        _ => return None,
    })
}

/// `a operator k`
fn with_constant(program: &Program, operator: Operator, a: Value, k: i32) -> Option<Rewrite> {
    Some(match (operator, k, program.applied(a)) {
        (Add | Sub | BitOr | BitXor | Or, 0, _) | (Mul | Div | And, 1, _) => Same(a),
        (Mul | SaturatingMul | Div | Mod | BitAnd | And, 0, _) => Constant(0),
        (Or, 1, _) => Constant(1),
        (Mul | Div, -1, _) => SubtractedFrom(0, a),
        (Sub, _, _) => WithConstant(Add, a, -k),
        (Add, _, Some((Add, x, j))) => WithConstant(Add, x, sum(program.constant(j)?, k)?),
        (Add, _, Some((Sub, j, x))) => SubtractedFrom(sum(program.constant(j)?, k)?, x),
        (Max, 0, _) if program.range(a).max <= 1 => WithConstant(Gt, a, 0),
        _ => return None,
    })
}

/// `k - b`
fn subtracted_from(program: &Program, k: i32, b: Value) -> Option<Rewrite> {
    Some(match program.applied(b) {
        _ if k == 1 && program.range(b).is_boolean() => WithConstant(Eq, b, 0),
        Some((Add, x, j)) => SubtractedFrom(sum(k, -program.constant(j)?)?, x),
        Some((Sub, j, x)) => WithConstant(Add, x, sum(k, -program.constant(j)?)?),
        _ => return None,
    })
}

/// `a operator b`
fn binary(program: &Program, operator: Operator, a: Value, b: Value) -> Option<Rewrite> {
    Some(match (operator, program.applied(b)) {
        (Sub | BitXor | Mod | Ne | Lt | Gt, _) if a == b => Constant(0),
        (Eq | Le | Ge, _) if a == b => Constant(1),
        (Min | Max | BitAnd | BitOr | And | Or, _) if a == b => Same(a),
        (Div, _) if a == b => WithConstant(Ne, a, 0),
        (Add, Some((Sub, Value::ZERO, x))) => Of(Sub, a, x),
        (Mul, _) if program.range(a).is_boolean() && program.range(b).is_boolean() => Of(And, a, b),
        _ => return None,
    })
}

/// `a` compared with `k`
fn comparison(program: &Program, operator: Operator, a: Value, k: i32) -> Option<Rewrite> {
    let holds_at = |x: i32| operator.apply(x, k, &Environment::NOWHERE) == 1;
    let inner = program.applied(a);
    let is_zero_test = k == 0 && matches!(operator, Eq | Ne);
    Some(match inner {
        _ if program.range(a).is_boolean() => match (holds_at(0), holds_at(1), inner) {
            (false, true, _) => Same(a),
            (true, false, Some((test, x, y))) if test.is_comparison() => Of(test.negated()?, x, y),
            (true, false, _) if (operator, k) == (Eq, 0) => return None,
            (true, false, _) => WithConstant(Eq, a, 0),
            (always, ..) => Constant(always.into()),
        },
        Some((Sign, x, _)) => match [-1, 0, 1].map(holds_at) {
            [false, true, false] => WithConstant(Eq, x, 0),
            [true, false, true] => WithConstant(Ne, x, 0),
            [true, false, false] => WithConstant(Lt, x, 0),
            [true, true, false] => WithConstant(Le, x, 0),
            [false, false, true] => WithConstant(Gt, x, 0),
            [false, true, true] => WithConstant(Ge, x, 0),
            [always, ..] => Constant(always.into()),
        },
        Some((Add, x, j)) => WithConstant(operator, x, sum(k, -program.constant(j)?)?),
        Some((Sub, x, y)) if k == 0 => Of(operator, x, y),
        Some((Sub, j, x)) => WithConstant(operator.mirrored()?, x, sum(program.constant(j)?, -k)?),
        Some((Abs | Wrap, x, _)) if is_zero_test => WithConstant(operator, x, 0),
        Some((Max, x, Value::ZERO)) | Some((Sqr, x, _)) if is_zero_test => {
            WithConstant(if operator == Ne { Gt } else { Le }, x, 0)
        }
        Some((Mul | SaturatingMul, x, y)) if is_zero_test => {
            Joined(if operator == Ne { And } else { Or }, operator, x, y)
        }
        _ => return None,
    })
}
