//! A set of eyes, laid out for vector instructions. Bots seldom change their eyes and share them with their kin,
//! so each thread keeps the sets that it has lately met.

use std::f64::consts::PI;
use std::ops::Index;

use super::eye::Eye;
use super::scene::Gaze;
use crate::math::{TURN, UNITS_PER_RADIAN, Vec2, bits, max, min, whole, wrap_angle};

/// Nine eyes, made up to whole vectors.
pub(super) const LANES: usize = 16;
/// A cabinet that holds more sets is emptied before the next batch.
const REMEMBERED: usize = 256;
const LABELS: usize = 4 * REMEMBERED;

/// One value for each eye.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct PerEye<T>(pub [T; LANES]);

/// A sector that covers some eyes, relative to the heading.
#[derive(Clone, Copy, Default)]
pub(super) struct Fan {
    pub axis: [f32; 2],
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

/// An eye that is not asked for has a limit of −∞.
#[derive(Default)]
#[repr(C)]
pub(super) struct Optics {
    key: Key,
    /// Covers all the eyes that are asked for.
    pub fan: Fan,
    pub axis_x: PerEye<f32>,
    pub axis_y: PerEye<f32>,
    pub cos: PerEye<f32>,
    pub sin: PerEye<f32>,
    pub limit: PerEye<f32>,
    pub reach: PerEye<f32>,
    edges: [[f64; 2]; 9],
}

impl Optics {
    fn new(shapes: &[i16; 18], eyes: u16) -> Self {
        let mut it =
            Self { key: Key::of(shapes, eyes), limit: PerEye([f32::NEG_INFINITY; _]), ..Self::default() };
        for (lane, eye) in bits(eyes).map(|index| (index, Eye::new(index, shapes))) {
            [it.axis_x.0[lane], it.axis_y.0[lane]] = single(eye.axis);
            (it.cos.0[lane], it.sin.0[lane]) = (eye.cos as f32, eye.sin as f32);
            (it.limit.0[lane], it.reach.0[lane]) = (eye.limit(shapes) as f32, eye.reach as f32);
            it.edges[lane] = eye.edges;
        }
        it.fan = it.fan_over(eyes);
        it
    }

    pub fn fan_over(&self, eyes: u16) -> Fan {
        let middle = |lane: usize| (self.edges[lane][0] + self.edges[lane][1]) / 2.0;
        let reference = middle(eyes.trailing_zeros() as usize);
        let (mut right, mut left, mut limit) = (0.0, 0.0, 0.0);
        for lane in bits(eyes) {
            let (centre, half) = (wrap_angle(middle(lane) - reference), self.edges[lane][1] - middle(lane));
            (right, left, limit) =
                (min(right, centre - half), max(left, centre + half), max(limit, self.limit.0[lane]));
        }
        // Both angles are rounded to whole units, which the half angle makes up for.
        let axis = whole(wrap_angle(reference + (left + right) / 2.0) * UNITS_PER_RADIAN) as i32;
        let half = whole(min((left - right) / 2.0, PI) * UNITS_PER_RADIAN) as i32 + 2;
        let edge = if half < TURN / 2 { Vec2::direction_in_units(-half) } else { Vec2::new(-1.0, 0.0) };
        Fan { axis: single(Vec2::direction_in_units(axis)), half: single(edge), limit }
    }
}

fn single(vector: Vec2) -> [f32; 2] {
    [vector.x as f32, vector.y as f32]
}

pub(super) struct Cabinet {
    /// The first asks for no eye, and so is never wanted.
    sets: Vec<Optics>,
    /// By hash, the latest set to have it.
    labels: [u16; LABELS],
}

impl Default for Cabinet {
    fn default() -> Self {
        Self { sets: vec![Optics::default()], labels: [0; _] }
    }
}

impl Cabinet {
    /// The numbers that [`find`](Self::find) has given hold until this is called.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.sets.len() > REMEMBERED {
            self.sets.truncate(1);
            self.labels.fill(0);
        }
    }

    /// Gives the number of a set. At least one eye must be asked for.
    #[inline(always)]
    pub fn find(&mut self, Gaze { shapes, .. }: &Gaze, eyes: u16) -> usize {
        const WEIGHTS: [i16; 16] = [
            31337, -7919, 15731, 2039, -28657, 9973, 21701, -12289, 6151, 27449, -3571, 19937, 11213, -23209,
            4423, 30011,
        ];
        let key = Key::of(shapes, eyes);
        let sum =
            (0..16).fold(0i16, |sum, cell| sum.wrapping_add(key.head[cell].wrapping_mul(WEIGHTS[cell])));
        let hash = (key.tail ^ u64::from(sum as u16) << 48).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let label = (hash >> (u64::BITS - LABELS.ilog2())) as usize;
        let number = usize::from(self.labels[label]);
        if self.sets[number].key == key { number } else { self.add(label, shapes, eyes) }
    }

    #[cold]
    fn add(&mut self, label: usize, shapes: &[i16; 18], eyes: u16) -> usize {
        self.labels[label] = self.sets.len() as u16;
        self.sets.push(Optics::new(shapes, eyes));
        self.sets.len() - 1
    }
}

impl Index<usize> for Cabinet {
    type Output = Optics;

    #[inline(always)]
    fn index(&self, number: usize) -> &Optics {
        &self.sets[number]
    }
}
