//! The arithmetic of single words, as `docs/language.md` defines it.
//!
//! The reference interpreter, constant folding and both back ends all take it from here. Every function
//! accepts any `i32` but `i32::MIN`, never returns that value, and gives the same bits on every machine.

use std::f32::consts::PI;

/// Cells hold values from minus this to this.
pub const CELL_LIMIT: i32 = 32_000;
/// Where `mult` saturates and `add` goes round.
pub const GIGA: i32 = 2_000_000_000;
/// Each stack discards its oldest value beyond this many.
pub const STACK_CAPACITY: usize = 101;
/// Up to this magnitude, a single holds every integer.
pub const EXACT_IN_SINGLE: i32 = 1 << 24;
/// A draw is a fraction with this many bits.
pub const DRAW_BITS: u32 = 24;
/// Adding this to a double below 2^51 leaves the nearest integer, ties to even, in its lowest bits.
pub const ROUNDING_BIAS: f64 = (3u64 << 51) as f64;

pub(crate) const MIX_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
pub(crate) const MIX_ROUNDS: [(u32, u64); 2] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];
pub(crate) const MIX_LAST_SHIFT: u32 = 31;

const UNITS_PER_RADIAN: f32 = 200.0;
pub(crate) const FULL_TURN: i32 = 1256;

/// Where a bot is, for `angle` and `dist`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Place {
    /// The true position.
    pub position: [f32; 2],
    /// Field units per unit of `.xpos` and `.ypos`.
    pub scale: [f32; 2],
}

impl Place {
    /// The corner of a field that needs no scaling.
    pub const ORIGIN: Place = Place { position: [0.0; 2], scale: [1.0; 2] };
}

/// All that a run can know besides its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Environment {
    /// The key of the run's random draws.
    pub draws: u64,
    /// Where the bot is.
    pub place: Place,
    /// The genes that have begun in the segments so far.
    pub genes: i32,
}

impl Environment {
    /// For words that do not look.
    pub const NOWHERE: Environment = Environment { draws: 0, place: Place::ORIGIN, genes: 0 };

    /// Moves past a segment. In the next one, positions and genes count from 0 again.
    #[inline]
    pub fn skip(&mut self, tokens: u16, genes: u16) {
        self.genes += i32::from(genes);
        self.draws = self.draws.wrapping_add(u64::from(tokens).wrapping_mul(MIX_STEP));
    }
}

/// The scale of one side of the field.
#[inline]
pub fn field_scale(side: u32) -> f32 {
    (f64::from(side) / f64::from(CELL_LIMIT)).max(1.0) as f32
}

/// Derives a well-mixed number from a key and a value. Every random draw of a world comes from here.
///
/// It is output number `value` of the SplitMix64 generator seeded with `key`, so chained calls make a tree of
/// independent streams, and no draw depends on the order in which others were made.
#[inline]
pub const fn mix(key: u64, value: u64) -> u64 {
    let mut bits = key.wrapping_add(value.wrapping_add(1).wrapping_mul(MIX_STEP));
    bits = (bits ^ bits >> MIX_ROUNDS[0].0).wrapping_mul(MIX_ROUNDS[0].1);
    bits = (bits ^ bits >> MIX_ROUNDS[1].0).wrapping_mul(MIX_ROUNDS[1].1);
    bits ^ bits >> MIX_LAST_SHIFT
}

/// The draw of the token at `position`, as the numerator of a fraction strictly between 0 and 1.
#[inline]
pub fn draw(key: u64, position: u16) -> i32 {
    (((mix(key, position.into()) >> 32) * ((1 << DRAW_BITS) - 1)) >> 32) as i32 + 1
}

#[inline]
fn round(x: f64) -> i32 {
    (x + ROUNDING_BIAS).to_bits() as i32
}

#[inline]
fn round_within_giga(x: f64) -> i32 {
    round(x.clamp(-f64::from(GIGA), f64::from(GIGA)))
}

/// What a store makes of a value that is out of a cell's range: 32001 gives 1, and 64000 gives 32000.
#[inline]
pub fn wrap(x: i64) -> i32 {
    let limit = i64::from(CELL_LIMIT);
    if x.abs() <= limit { x as i32 } else { (x.signum() * ((x.abs() - 1) % limit + 1)) as i32 }
}

/// The last step of a bitwise word, which keeps `i32::MIN` off the stack.
#[inline]
pub fn bits(x: i32) -> i32 {
    if x == i32::MIN { 0 } else { x }
}

/// `add`
#[inline]
pub fn add(a: i32, b: i32) -> i32 {
    sum(a, b, 1)
}

/// `sub`
#[inline]
pub fn sub(a: i32, b: i32) -> i32 {
    sum(a, b, -1)
}

#[inline]
fn sum(a: i32, b: i32, sign: i32) -> i32 {
    if a.abs() <= EXACT_IN_SINGLE && b.abs() <= EXACT_IN_SINGLE {
        a + sign * b
    } else {
        large_sum(a, b, sign)
    }
}

#[cold]
fn large_sum(a: i32, b: i32, sign: i32) -> i32 {
    let (x, y, giga) = (a as f32 as i64, b as f32 as i64, i64::from(GIGA));
    if x == 1 << 31 {
        return GIGA;
    }
    if y == 1 << 31 {
        return sign * GIGA;
    }
    let c = x % giga + i64::from(sign) * (y % giga);
    (if c.abs() > giga { c - c.signum() * giga } else { c }) as i32
}

/// `mult`
#[inline]
pub fn mult(a: i32, b: i32) -> i32 {
    (i64::from(a) * i64::from(b)).clamp(-i64::from(GIGA), i64::from(GIGA)) as i32
}

/// `div` and `divstore`
#[inline]
pub fn div(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { round(f64::from(a) / f64::from(b)) }
}

/// `mod`
#[inline]
pub fn modulo(a: i32, b: i32) -> i32 {
    a.checked_rem(b).unwrap_or(0)
}

/// `rnd`
#[inline]
pub fn rnd(a: i32, draw: i32) -> i32 {
    (((i64::from(a) + 1) * i64::from(draw)) >> DRAW_BITS) as i32
}

/// `rndstore`
#[inline]
pub fn rnd_store(m: i32, draw: i32) -> i32 {
    let fraction = draw as f32 / (1 << DRAW_BITS) as f32;
    m.signum() * ((m.abs() as f32 + 1.0) * fraction) as i32
}

/// `debugint`: the nearest single.
#[inline]
pub fn single(a: i32) -> i32 {
    (a as f32 as i32).max(-i32::MAX)
}

/// `ceil`
#[inline]
pub fn ceil(a: i32, b: i32) -> i32 {
    single(a.min(b))
}

/// `sqr` and `sqrstore`
#[inline]
pub fn sqr(a: i32) -> i32 {
    round((a.max(0) as f32).sqrt().into())
}

/// `pow`
pub fn pow(a: i32, b: i32) -> i32 {
    if a == 0 {
        return 0;
    }
    // Products are exact up to 2^53, far beyond where the result saturates.
    let power = (0..b.abs().min(10)).fold(1.0, |power, _| power * f64::from(a));
    round_within_giga(if b < 0 { 1.0 / power } else { power })
}

/// `pyth`
#[inline]
pub fn pyth(a: i32, b: i32) -> i32 {
    let (x, y) = (a as f32, b as f32);
    round_within_giga((x * x + y * y).sqrt().into())
}

/// `root`
pub fn root(a: i32, b: i32) -> i32 {
    if b == 0 { 0 } else { round(libm::pow(a.abs().into(), 1.0 / f64::from(b.abs()))) }
}

/// `logx`
pub fn logx(a: i32, b: i32) -> i32 {
    if a == 0 || b.abs() < 2 { 0 } else { round(libm::log(a.abs().into()) / libm::log(b.abs().into())) }
}

/// `sin`
pub fn sin(a: i32) -> i32 {
    wave(libm::sin, a)
}

/// `cos`
pub fn cos(a: i32) -> i32 {
    wave(libm::cos, a)
}

fn wave(function: impl Fn(f64) -> f64, a: i32) -> i32 {
    let radians = a as f32 / UNITS_PER_RADIAN;
    round(((f64::from(CELL_LIMIT) * function(radians.into())) as f32).into())
}

/// `anglecmp`
#[inline]
pub fn angle_cmp(a: i32, b: i32) -> i32 {
    let d = a.rem_euclid(FULL_TURN) - b.rem_euclid(FULL_TURN);
    if d.abs() > FULL_TURN / 2 { d - d.signum() * (FULL_TURN + 1) } else { d }
}

/// `angle`
pub fn angle(a: i32, b: i32, place: &Place) -> i32 {
    let dx = a as f32 - place.position[0] / place.scale[0];
    let dy = place.position[1] / place.scale[1] - b as f32;
    let mut t = if dx != 0.0 {
        libm::atan(f64::from(dy) / f64::from(dx)) as f32
    } else if dy < 0.0 {
        (3.0 * f64::from(PI) / 2.0) as f32
    } else {
        PI / 2.0
    };
    if dx < 0.0 {
        t += PI;
    }
    if t < 0.0 {
        t += 2.0 * PI;
    }
    // A position that is not a number must not leave the range that the compiler counts on.
    if t.is_nan() { 0 } else { round((UNITS_PER_RADIAN * t).into()) }
}

/// `dist`
pub fn dist(a: i32, b: i32, place: &Place) -> i32 {
    let dx = f64::from(place.position[0] - a as f32 * place.scale[0]);
    let dy = f64::from(place.position[1] - b as f32 * place.scale[1]);
    round(f64::from((dx * dx + dy * dy).sqrt() as f32).min(GIGA.into()))
}

/// `%=`
#[inline]
pub fn close(a: i32, b: i32) -> bool {
    let (x, y) = (a as f32, b as f32);
    let c = x / 10.0;
    x - c <= y && y <= x + c
}

/// `~=`
pub fn near(a: i32, b: i32, d: i32) -> bool {
    within(a, b, d, f64::INFINITY)
}

/// `!~=`
pub fn not_near(a: i32, b: i32, d: i32) -> bool {
    !within(a, b, d, GIGA.into())
}

fn within(a: i32, b: i32, d: i32, limit: f64) -> bool {
    let (x, y) = (f64::from(a), f64::from(b));
    let c = f64::from((x / 100.0 * f64::from(d)) as f32).clamp(-limit, limit);
    (a < 0) == (d < 0) && x - c <= y && y <= x + c
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAST_DRAW: i32 = (1 << DRAW_BITS) - 1;

    #[test]
    fn mix_is_splitmix64() {
        assert_eq!([mix(0, 0), mix(0, 1)], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn rounding_takes_ties_to_even() {
        for halves in -2000..2000 {
            let x = f64::from(halves) / 2.0;
            assert_eq!(round(x), x.round_ties_even() as i32);
        }
        assert_eq!(round(-f64::from(i32::MAX)), -i32::MAX);
    }

    #[test]
    fn extreme_draws_stay_in_range() {
        assert_eq!(
            [rnd(5, 1), rnd(5, LAST_DRAW), rnd(-5, 1), rnd(-5, LAST_DRAW), rnd(-1, 7)],
            [0, 5, -1, -4, 0]
        );
        for m in -CELL_LIMIT..=CELL_LIMIT {
            assert_eq!((rnd_store(m, 1), rnd_store(m, LAST_DRAW)), (0, m));
        }
    }

    #[test]
    fn rnd_is_uniform() {
        let mut counts = [0; 10];
        for key in 0..100_000 {
            counts[rnd(9, draw(key, 3)) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }

    #[test]
    fn a_position_that_is_not_finite_gives_results_in_range() {
        for x in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0] {
            for y in [f32::NAN, f32::INFINITY, 0.0] {
                let place = Place { position: [x, y], ..Place::ORIGIN };
                assert!((0..=1257).contains(&angle(3, 4, &place)));
                assert!((0..=GIGA).contains(&dist(3, 4, &place)));
            }
        }
    }
}
