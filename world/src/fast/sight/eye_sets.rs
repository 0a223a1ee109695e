//! A bot's set of eyes, laid out for vector instructions. Bots seldom change their eyes and share them with their kin,
//! so each thread caches the sets that it has lately met.

use std::cell::OnceCell;
use std::f64::consts::PI;
use std::ops::Index;

use crate::fast::space::{angle_steps, distance_steps};
use crate::math::{TURN, UNITS_PER_RADIAN, Vec2, bits, max, min, whole, wrap_angle};
use crate::rules::senses::eye::Eye;

/// Nine eyes, padded to a whole vector of 16-bit numbers.
pub(super) const LANES: usize = 16;
/// A cache that holds more sets is emptied before the next batch.
const CAPACITY: usize = 256;
const BUCKETS: usize = 4 * CAPACITY;

/// One value for each eye.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct PerEye<T>(pub [T; LANES]);

/// A sector that covers some eyes, relative to the heading.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub axis: [f32; 2],
    /// That of the axis, in [steps](angle_steps).
    pub angle: i16,
    /// The cosine and sine of half its angle.
    pub half: [f32; 2],
    /// The greatest gap that one of the eyes sees across.
    pub limit: f32,
}

/// The shapes of the eyes and those that are asked for, in two pieces that are each compared at once.
#[derive(Clone, Copy, Default, PartialEq)]
struct Key {
    head: [i16; 16],
    tail: u64,
}

impl Key {
    #[inline(always)]
    fn of(&[head @ .., a, b]: &[i16; 18], eyes: u16) -> Self {
        Self { head, tail: u64::from(a as u16) | u64::from(b as u16) << 16 | u64::from(eyes) << 32 }
    }
}

/// Only the lanes of the eyes that are asked for are filled in.
#[derive(Default)]
#[repr(C)]
pub(super) struct EyeSet {
    key: Key,
    /// Covers all the eyes that are asked for.
    pub span: Span,
    /// The angle of each eye and half its width, in [steps](angle_steps).
    pub axes: PerEye<i16>,
    pub halves: PerEye<i16>,
    /// Each eye's limit in full light, in [steps](distance_steps) and rounded up.
    pub limits: PerEye<u16>,
    /// Each eye's reach and limit in full light.
    pub reaches: [[f64; 2]; LANES],
    edges: [[f64; 2]; 9],
    /// For each first and last eye, the span of those and all between them, once it has been wanted.
    spans: OnceCell<Box<[[OnceCell<Span>; 9]; 9]>>,
}

impl EyeSet {
    fn new(shapes: &[i16; 18], eyes: u16) -> Self {
        let mut it = Self { key: Key::of(shapes, eyes), ..Self::default() };
        for (lane, eye) in bits(eyes).map(|index| (index, Eye::new(index, shapes))) {
            let ([right, left], limit) = (eye.edges, eye.limit(shapes));
            it.axes.0[lane] = angle_steps((left + right) / 2.0);
            // The narrowest eye has 7 steps. With none, half a turn less this would not fit into 16 bits.
            it.halves.0[lane] = angle_steps((left - right) / 2.0);
            it.limits.0[lane] = distance_steps(limit as f32) + 2;
            (it.reaches[lane], it.edges[lane]) = ([eye.reach, limit], eye.edges);
        }
        it.span = it.span_over(eyes);
        it
    }

    /// Covers these eyes, and any others that are asked for and whose numbers lie between theirs.
    #[inline(always)]
    pub fn span_of(&self, eyes: u16) -> &Span {
        let (first, last) = (eyes.trailing_zeros() as usize, eyes.ilog2() as usize);
        let all = (self.key.tail >> 32) as u16 & ((2 << last) - (1 << first));
        self.spans.get_or_init(Box::default)[first][last].get_or_init(|| self.span_over(all))
    }

    fn span_over(&self, eyes: u16) -> Span {
        let middle = |lane: usize| (self.edges[lane][0] + self.edges[lane][1]) / 2.0;
        let reference = middle(eyes.trailing_zeros() as usize);
        let (mut right, mut left, mut limit) = (0.0, 0.0, 0.0);
        for lane in bits(eyes) {
            let (centre, half) = (wrap_angle(middle(lane) - reference), self.edges[lane][1] - middle(lane));
            (right, left, limit) = (
                min(right, centre - half),
                max(left, centre + half),
                max(limit, self.reaches[lane][1] as f32),
            );
        }
        // Both angles are rounded to whole units, which the half angle makes up for.
        let axis = whole(wrap_angle(reference + (left + right) / 2.0) * UNITS_PER_RADIAN) as i32;
        let half = whole(min((left - right) / 2.0, PI) * UNITS_PER_RADIAN) as i32 + 2;
        let edge = if half < TURN / 2 { Vec2::direction_in_units(-half) } else { Vec2::new(-1.0, 0.0) };
        let angle = angle_steps(f64::from(axis) / UNITS_PER_RADIAN);
        Span { axis: single(Vec2::direction_in_units(axis)), angle, half: single(edge), limit }
    }
}

fn single(vector: Vec2) -> [f32; 2] {
    [vector.x as f32, vector.y as f32]
}

pub(super) struct EyeSetCache {
    /// The first asks for no eye, and so is never wanted.
    sets: Vec<EyeSet>,
    /// For each hash, the number of the latest set that has it.
    buckets: [u16; BUCKETS],
}

impl Default for EyeSetCache {
    fn default() -> Self {
        Self { sets: vec![EyeSet::default()], buckets: [0; _] }
    }
}

impl EyeSetCache {
    /// The numbers that [`find`](Self::find) has given hold until this is called.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.sets.len() > CAPACITY {
            self.sets.truncate(1);
            self.buckets.fill(0);
        }
    }

    /// Gives the number of a set. At least one eye must be asked for.
    #[inline(always)]
    pub fn find(&mut self, shapes: &[i16; 18], eyes: u16) -> usize {
        const WEIGHTS: [i16; 16] = [
            31337, -7919, 15731, 2039, -28657, 9973, 21701, -12289, 6151, 27449, -3571, 19937, 11213, -23209,
            4423, 30011,
        ];
        let key = Key::of(shapes, eyes);
        let sum =
            (0..16).fold(0i16, |sum, cell| sum.wrapping_add(key.head[cell].wrapping_mul(WEIGHTS[cell])));
        let hash = (key.tail ^ u64::from(sum as u16) << 48).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bucket = (hash >> (u64::BITS - BUCKETS.ilog2())) as usize;
        let number = usize::from(self.buckets[bucket]);
        if self.sets[number].key == key { number } else { self.add(bucket, shapes, eyes) }
    }

    #[cold]
    fn add(&mut self, bucket: usize, shapes: &[i16; 18], eyes: u16) -> usize {
        self.buckets[bucket] = self.sets.len() as u16;
        self.sets.push(EyeSet::new(shapes, eyes));
        self.sets.len() - 1
    }
}

impl Index<usize> for EyeSetCache {
    type Output = EyeSet;

    #[inline(always)]
    fn index(&self, number: usize) -> &EyeSet {
        &self.sets[number]
    }
}
