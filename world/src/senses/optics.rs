//! A set of eyes, laid out for vector instructions. Bots seldom change their eyes and share them with their kin,
//! so each thread keeps the sets that it has last met.

use std::f64::consts::PI;

use super::eye::Eye;
use super::sight::bits;
use crate::math::{TURN, UNITS_PER_RADIAN, Vec2, max, min, whole, wrap_angle};

/// Nine eyes, made up to whole vectors.
pub(super) const LANES: usize = 16;
const REMEMBERED: usize = 64;

/// A sector that covers some eyes, relative to the heading.
#[derive(Clone, Copy, Default)]
pub(super) struct Fan {
    pub axis: Vec2,
    /// The cosine and sine of half its angle.
    pub half: Vec2,
    /// The greatest gap that one of the eyes sees across.
    pub limit: f64,
}

/// One lane for each eye that is asked for, in order.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Optics {
    pub axis_x: [f64; LANES],
    pub axis_y: [f64; LANES],
    pub cos: [f64; LANES],
    pub sin: [f64; LANES],
    pub limit: [f64; LANES],
    pub reach: [f64; LANES],
    shapes: [i16; 18],
    eyes: u16,
    pub count: usize,
    /// Covers all the eyes.
    pub fan: Fan,
    edges: [[f64; 2]; 9],
}

impl Optics {
    #[cold]
    fn set(&mut self, shapes: &[i16; 18], eyes: u16) {
        (self.shapes, self.eyes, self.count) = (*shapes, eyes, eyes.count_ones() as usize);
        for (lane, eye) in bits(eyes).map(|index| Eye::new(index, shapes)).enumerate() {
            (self.axis_x[lane], self.axis_y[lane], self.cos[lane], self.sin[lane]) =
                (eye.axis.x, eye.axis.y, eye.cos, eye.sin);
            (self.limit[lane], self.reach[lane], self.edges[lane]) =
                (eye.limit(shapes), eye.reach, eye.edges);
        }
        self.fan = self.fan_over(eyes);
    }

    #[inline(always)]
    pub fn lane(&self, eye: usize) -> usize {
        (self.eyes & ((1 << eye) - 1)).count_ones() as usize % LANES
    }

    pub fn fan_over(&self, eyes: u16) -> Fan {
        let middle = |lane: usize| (self.edges[lane][0] + self.edges[lane][1]) / 2.0;
        let reference = middle(self.lane(eyes.trailing_zeros() as usize));
        let (mut right, mut left, mut length) = (0.0, 0.0, 0.0);
        for lane in bits(eyes).map(|eye| self.lane(eye)) {
            let (centre, half) = (wrap_angle(middle(lane) - reference), self.edges[lane][1] - middle(lane));
            (right, left, length) =
                (min(right, centre - half), max(left, centre + half), max(length, self.limit[lane]));
        }
        // Both angles are rounded to whole units, which the half angle makes up for.
        let axis = Vec2::direction_in_units(whole(
            wrap_angle(reference + (left + right) / 2.0) * UNITS_PER_RADIAN,
        ) as i32);
        let half = whole(min((left - right) / 2.0, PI) * UNITS_PER_RADIAN) as i32 + 2;
        let edge = if half < TURN / 2 { Vec2::direction_in_units(-half) } else { Vec2::new(-1.0, 0.0) };
        Fan { axis, half: edge, limit: length }
    }
}

pub(super) struct Cabinet {
    drawers: Box<[Optics; REMEMBERED]>,
    /// How often a drawer has been given another set.
    changes: u64,
}

/// Where a set was last found.
#[derive(Clone, Copy, Default)]
pub(super) struct Ticket {
    drawer: usize,
    changes: u64,
}

impl Default for Cabinet {
    fn default() -> Self {
        Self { drawers: Box::new(std::array::from_fn(|_| Optics::default())), changes: 0 }
    }
}

impl Cabinet {
    /// At least one eye must be asked for.
    #[inline(always)]
    pub fn get(&mut self, shapes: &[i16; 18], eyes: u16) -> (&Optics, Ticket) {
        const WEIGHTS: [i16; 18] = [
            31337, -7919, 15731, 2039, -28657, 9973, 21701, -12289, 6151, 27449, -3571, 19937, 11213, -23209,
            4423, 30011, -17389, 8191,
        ];
        let mut hash = (eyes as i16).wrapping_mul(25033);
        for cell in 0..18 {
            hash = hash.wrapping_add(shapes[cell].wrapping_mul(WEIGHTS[cell]));
        }
        let drawer = usize::from(hash as u16 >> 10);
        let optics = &mut self.drawers[drawer];
        if (optics.eyes != eyes) | (optics.shapes != *shapes) {
            optics.set(shapes, eyes);
            self.changes += 1;
        }
        (optics, Ticket { drawer, changes: self.changes })
    }

    /// The set for which [`get`](Self::get) gave the ticket.
    #[inline(always)]
    pub fn get_again(&mut self, ticket: Ticket, shapes: &[i16; 18], eyes: u16) -> &Optics {
        if ticket.changes == self.changes {
            &self.drawers[ticket.drawer % REMEMBERED]
        } else {
            self.get(shapes, eyes).0
        }
    }
}
