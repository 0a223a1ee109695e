//! Range analysis: the values that each operator can give, and the checks that its operands make needless.
//!
//! It all rests on one invariant of the world: a cell never holds more than 32000, or less than -32000.

use crate::arithmetic::{self as math, CELL_LIMIT, EXACT_IN_SINGLE, GIGA};
use crate::ir::Operator::{self, *};
use crate::ir::Range;

/// What an operator comes to, for operands in given ranges.
pub(super) enum Narrowed {
    To(Operator),
    First,
    Second,
    /// [`Wrap`] of the exact sum.
    WrappedSum,
}

#[inline(always)]
pub(super) fn narrow(operator: Operator, a: Range, b: Range) -> Narrowed {
    let are_small = || a.magnitude().max(b.magnitude()) <= EXACT_IN_SINGLE;
    let sum_fits = || a.magnitude().checked_add(b.magnitude()).is_some();
    match operator {
        LossyAdd if are_small() => Narrowed::To(Add),
        LossySub if are_small() => Narrowed::To(Sub),
        SaturatingMul if i64::from(a.magnitude()) * i64::from(b.magnitude()) <= GIGA.into() => {
            Narrowed::To(Mul)
        }
        BitAdd if sum_fits() => Narrowed::To(Add),
        WrapAdd if sum_fits() => Narrowed::WrappedSum,
        Wrap if a.magnitude() <= CELL_LIMIT => Narrowed::First,
        Single if a.magnitude() <= EXACT_IN_SINGLE => Narrowed::First,
        Abs if a.min >= 0 => Narrowed::First,
        Sign if a.magnitude() <= 1 => Narrowed::First,
        Min if a.max <= b.min => Narrowed::First,
        Min if b.max <= a.min => Narrowed::Second,
        Max if a.min >= b.max => Narrowed::First,
        Max if b.min >= a.max => Narrowed::Second,
        _ => Narrowed::To(operator),
    }
}

/// Holds every result that the operator gives for operands in these ranges.
#[inline(always)]
pub(super) fn result(operator: Operator, a: Range, b: Range) -> Range {
    let wide = |range: Range| (i64::from(range.min), i64::from(range.max));
    let ((a_min, a_max), (b_min, b_max)) = (wide(a), wide(b));
    let products = || {
        let corners = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
        corners
            .into_iter()
            .fold((i64::MAX, i64::MIN), |(min, max), corner| (min.min(corner), max.max(corner)))
    };
    let rising = |function: fn(i32) -> i32| Range::between(function(a.min), function(a.max));
    let towards_zero = |limit: i32| Range::between(a.min.clamp(-limit, 0), a.max.clamp(0, limit));
    let verdict = |always: bool, never: bool| Range::between(always.into(), (!never).into());
    let are_same = || a.constant().is_some() && a.constant() == b.constant();
    let are_apart = || a.max < b.min || b.max < a.min;
    match operator {
        Add => limited((a_min + b_min, a_max + b_max), i32::MAX, a.common_step(b)),
        Sub => limited((a_min - b_max, a_max - b_min), i32::MAX, a.common_step(b)),
        Mul => limited(products(), i32::MAX, a.step.checked_mul(b.step).unwrap_or(1)),
        SaturatingMul => limited(products(), GIGA, 1),
        LossyAdd | LossySub | Pow => Range::within(GIGA),
        BitAdd => Range::ANY,
        WrapAdd | Sin | Cos => Range::CELL,
        Div => match b.constant() {
            Some(divisor) => {
                let ends = [a.min, a.max].map(|end| math::div(end, divisor));
                Range::between(ends[0].min(ends[1]), ends[0].max(ends[1]))
            }
            None if b.min >= 0 => towards_zero(i32::MAX),
            None => Range::within(a.magnitude()),
        },
        Mod => towards_zero((b.magnitude() - 1).max(0)),
        Min => Range { min: a.min.min(b.min), max: a.max.min(b.max), step: a.common_step(b) },
        Max => Range { min: a.min.max(b.min), max: a.max.max(b.max), step: a.common_step(b) },
        BitAnd if a.min >= 0 => Range::between(0, a.max),
        BitAnd if b.min >= 0 => Range::between(0, b.max),
        BitAnd | BitOr | BitXor => {
            let bound = (i64::from(a.magnitude().max(b.magnitude())) as u64 + 1).next_power_of_two() as i64;
            limited((if a.min.min(b.min) < 0 { -bound } else { 0 }, bound - 1), i32::MAX, 1)
        }
        Pyth => Range::between(0, math::pyth(a.magnitude(), b.magnitude())),
        Root => Range::between(0, a.magnitude()),
        Logx => Range::between(0, i32::BITS as i32 - 1),
        AngleCmp => Range::within(math::FULL_TURN / 2),
        Angle => Range::between(0, math::FULL_TURN + 1),
        Dist => Range::between(0, GIGA),
        Rnd | RndCell => towards_zero(i32::MAX),
        Eq => verdict(are_same(), are_apart()),
        Ne => verdict(are_apart(), are_same()),
        Lt => verdict(a.max < b.min, a.min >= b.max),
        Le => verdict(a.max <= b.min, a.min > b.max),
        Gt => verdict(a.min > b.max, a.max <= b.min),
        Ge => verdict(a.min >= b.max, a.max < b.min),
        Close => Range::BOOLEAN,
        And => Range::between(a.min & b.min, a.max & b.max),
        Or => Range::between(a.min | b.min, a.max | b.max),
        Wrap => towards_zero(CELL_LIMIT),
        Sign => rising(i32::signum),
        Abs => Range { min: a.min.max(-a.max).max(0), max: a.magnitude(), step: a.step },
        Halve => rising(|a| a >> 1),
        Single => rising(math::single),
        Sqr => rising(math::sqr),
        Gene => Range::between(0, CELL_LIMIT),
    }
}

#[inline]
fn limited((min, max): (i64, i64), limit: i32, step: u32) -> Range {
    let limited = |bound: i64| bound.clamp((-limit).into(), limit.into()) as i32;
    Range { min: limited(min), max: limited(max), step }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arithmetic::{Environment, mix};

    const EDGES: [i32; 16] = [
        0,
        1,
        2,
        3,
        7,
        628,
        1256,
        32_000,
        32_001,
        44_722,
        64_000,
        1 << 24,
        (1 << 24) + 1,
        1 << 30,
        GIGA,
        i32::MAX,
    ];

    /// A number, and a range that holds it.
    fn operand(key: u64) -> (i32, Range) {
        let mut numbers = [0, 1, 2].map(|index| {
            let bits = mix(key, index) as usize;
            EDGES[bits % EDGES.len()] * if bits & 256 == 0 { 1 } else { -1 }
        });
        let number = numbers[0];
        numbers[1 + mix(key, 3) as usize % 2..].fill(number);
        (number, numbers.into_iter().map(Range::of).reduce(Range::join).unwrap())
    }

    #[test]
    fn every_result_is_in_range_and_narrowing_keeps_it() {
        for key in 0..40_000 {
            let environment = Environment { draws: key, ..Environment::NOWHERE };
            let ((a, range_a), (b, range_b)) = (operand(mix(key, 0)), operand(mix(key, 1)));
            for &operator in Operator::ALL {
                let is_allowed = match operator {
                    Add => a.checked_add(b).is_some_and(|sum| sum != i32::MIN),
                    Sub => a.checked_sub(b).is_some_and(|difference| difference != i32::MIN),
                    Mul => a.checked_mul(b).is_some_and(|product| product != i32::MIN),
                    And | Or => range_a.is_boolean() && range_b.is_boolean(),
                    RndCell => range_a.magnitude() <= CELL_LIMIT,
                    _ => true,
                };
                if !is_allowed {
                    continue;
                }
                let actual = operator.apply(a, b, &environment);
                let narrowed = match narrow(operator, range_a, range_b) {
                    Narrowed::To(narrower) => narrower.apply(a, b, &environment),
                    Narrowed::First => a,
                    Narrowed::Second => b,
                    Narrowed::WrappedSum => Wrap.apply(a + b, 0, &environment),
                };
                let is_sound = narrowed == actual && result(operator, range_a, range_b).contains(actual);
                assert!(is_sound, "{operator:?} of {a} in {range_a:?} and {b} in {range_b:?}");
                assert!(
                    operator.mirrored().is_none_or(|mirrored| mirrored.apply(b, a, &environment) == actual)
                );
            }
        }
    }
}
