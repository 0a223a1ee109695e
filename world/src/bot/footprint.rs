//! Whether the grid that shots and collisions search still shows a bot where it is.

use super::Bot;
use crate::math::whole;
use crate::space::{Intake, LEEWAY};

/// The greatest radius that the bot's disc in the grid covers, or one of two marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Footprint(u16);

impl Footprint {
    /// It is in no grid, or has jumped, or strides far.
    pub const NONE: Self = Self(0);
    /// It is on this cycle's list of strays, and is searched for there.
    const STRAY: Self = Self(u16::MAX);
}

impl Bot {
    /// Adds its disc to a grid. The `stride` is for shots. One long stride would widen the search of every shot, so
    /// a bot with such a stride is left to become a stray.
    #[inline(always)]
    pub fn enter(&mut self, intake: &mut Intake, stride: f32) {
        const LONG_STRIDE: f32 = 512.0;
        let covered = whole(self.radius + f64::from(LEEWAY) - 0.5) as u16;
        let (stride, footprint) =
            if stride < LONG_STRIDE { (stride, Footprint(covered)) } else { (0.0, Footprint::NONE) };
        intake.add(self.position, self.radius, stride, self.slot);
        self.footprint = footprint;
    }

    #[inline(always)]
    pub fn is_stray(&self) -> bool {
        self.footprint == Footprint::STRAY
    }

    /// Makes it a stray if it has left its disc, and tells whether that is news.
    #[inline(always)]
    pub fn goes_astray(&mut self) -> bool {
        let has_left = (self.radius > f64::from(self.footprint.0)) | (self.position != self.origin);
        let is_news = has_left && !self.is_stray();
        if is_news {
            self.footprint = Footprint::STRAY;
        }
        is_news
    }

    /// Notes a jump, after which `origin` no longer tells that it has moved.
    pub fn lose_footprint(&mut self) {
        if !self.is_stray() {
            self.footprint = Footprint::NONE;
        }
    }
}
