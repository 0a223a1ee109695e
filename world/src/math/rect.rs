//! Rectangles whose sides are parallel to the field's.

use serde::{Deserialize, Serialize};

use super::{Axis, Vec2, max, min, within};

/// An upright rectangle, sides included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    #[inline]
    pub fn around(centre: Vec2, half: f64) -> Self {
        Self { min: centre - Vec2::splat(half), max: centre + Vec2::splat(half) }
    }

    #[inline]
    pub fn spanning(a: Vec2, b: Vec2) -> Self {
        Self { min: Vec2::new(min(a.x, b.x), min(a.y, b.y)), max: Vec2::new(max(a.x, b.x), max(a.y, b.y)) }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn shift(&mut self, axis: Axis, by: f64) {
        self.min[axis] += by;
        self.max[axis] += by;
    }

    pub fn spans(&self, axis: Axis, value: f64) -> bool {
        self.min[axis] <= value && value <= self.max[axis]
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.meets(&Self { min: point, max: point })
    }

    pub fn contains_strictly(&self, point: Vec2) -> bool {
        self.overlaps(&Self { min: point, max: point })
    }

    /// Whether the two overlap or touch.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let meet = |axis| (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]);
        meet(Axis::X) & meet(Axis::Y)
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let overlap = |axis| (self.min[axis] < other.max[axis]) & (other.min[axis] < self.max[axis]);
        overlap(Axis::X) & overlap(Axis::Y)
    }

    pub fn nearest_point(&self, to: Vec2) -> Vec2 {
        Vec2::new(within(to.x, self.min.x, self.max.x), within(to.y, self.min.y, self.max.y))
    }

    /// The least `t` from 0 to 1 for which `from + t · step` lies in the rectangle.
    pub fn entry(&self, from: Vec2, step: Vec2) -> Option<f64> {
        let (mut enter, mut leave) = (0.0, 1.0);
        for axis in Axis::BOTH {
            if step[axis] != 0.0 {
                let [a, b] = [self.min, self.max].map(|side| (side[axis] - from[axis]) / step[axis]);
                (enter, leave) = (max(enter, min(a, b)), min(leave, max(a, b)));
            } else if !self.spans(axis, from[axis]) {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_enters_a_rectangle_at_its_near_side() {
        let rect = Rect { min: Vec2::new(2.0, -1.0), max: Vec2::new(3.0, 1.0) };
        assert_eq!(rect.entry(Vec2::ZERO, Vec2::new(8.0, 0.0)), Some(0.25));
        assert_eq!(rect.entry(Vec2::ZERO, Vec2::new(1.0, 0.0)), None);
        assert_eq!(rect.entry(Vec2::new(0.0, 2.0), Vec2::new(8.0, 0.0)), None);
    }
}
