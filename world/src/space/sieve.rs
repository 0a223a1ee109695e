//! Sifts the runs of a grid with vector instructions, whose width is chosen when the program runs.
//!
//! The arithmetic is single precision, on discs that were enlarged to cover its rounding. So any width keeps
//! every true candidate, and since the rules test each one exactly, the width never changes a result.

use std::fmt;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::grid::{Band, Disc, Grid};
use crate::math::{Vec2, max, min};
use crate::parallel::Slot;

/// The most lanes that a vector has.
pub(super) const WIDEST: usize = 16;

/// The vector instructions that searches may use. The choice never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum VectorWidth {
    /// None: every bot in the cells that a search covers gets the exact test.
    Scalar,
    /// Four lanes, as in SSE and Neon.
    Bits128,
    /// Eight lanes, as in AVX2.
    Bits256,
    /// Sixteen lanes, as in AVX-512.
    Bits512,
}

impl VectorWidth {
    /// The widths that this processor has, narrowest first.
    pub fn available() -> Vec<Self> {
        let all = [Self::Scalar, Self::Bits128, Self::Bits256, Self::Bits512];
        all.into_iter().filter(|width| *width == Self::Scalar || width.level().is_some()).collect()
    }

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    fn level(self) -> Option<Level> {
        let best = Level::new();
        match self {
            Self::Scalar => None,
            Self::Bits128 => best.as_sse4_2().map(Level::Sse4_2).or(Some(Level::baseline())),
            Self::Bits256 => best.as_avx2().map(Level::Avx2),
            Self::Bits512 => best.as_avx512().map(Level::Avx512),
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    fn level(self) -> Option<Level> {
        (self == Self::Bits128).then(Level::new)
    }
}

impl fmt::Display for VectorWidth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Bits128 => "128-bit",
            Self::Bits256 => "256-bit",
            Self::Bits512 => "512-bit",
        })
    }
}

/// The instructions that a grid sifts with, if any.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(Option<Level>);

impl Lanes {
    /// The widest that this processor has, up to `most`.
    pub fn up_to(most: VectorWidth) -> Self {
        Self(VectorWidth::available().into_iter().rfind(|width| *width <= most).and_then(VectorWidth::level))
    }
}

/// A sector of the plane, whose apex the search gives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Beam {
    pub axis: Vec2,
    /// The direction of half the sector's angle, which lies from 0 to π.
    pub cos: f64,
    pub sin: f64,
    pub length: f64,
}

impl Beam {
    /// How far from the apex the centre of a disc that meets the beam can lie: left, up, right and down.
    #[inline(always)]
    fn extent(&self, largest: f64) -> [f64; 4] {
        let Vec2 { x, y } = self.axis;
        let length = self.length + largest;
        let furthest = |along: f64, across: f64| {
            let edge = along * self.cos + across.abs() * self.sin;
            if along >= self.cos { length } else { min(max(edge, 0.0) * length + largest, length) }
        };
        [furthest(-x, y), furthest(-y, x), furthest(x, y), furthest(y, x)]
    }
}

/// One vector of discs, placed relative to the point that a search starts from.
#[derive(Clone, Copy)]
struct Discs<S: Simd> {
    x: S::f32s,
    y: S::f32s,
    radius: S::f32s,
}

impl<S: Simd> Discs<S> {
    #[inline(always)]
    fn within(self, distance: f32) -> S::mask32s {
        let reach = self.radius + distance;
        (self.x * self.x + self.y * self.y).simd_le(reach * reach)
    }
}

/// Calls `keep` with the index of each disc of a run that passes `test`.
#[inline(always)]
fn sift<S: Simd>(
    simd: S,
    (band, run): (&Band, Range<usize>),
    from: Disc,
    test: impl Fn(Discs<S>) -> u64,
    mut keep: impl FnMut(usize),
) {
    let lanes = S::f32s::LEN;
    let mut at = run.start;
    while at < run.end {
        let x = S::f32s::from_slice(simd, &band.x[at..at + lanes]) - from.x;
        let y = S::f32s::from_slice(simd, &band.y[at..at + lanes]) - from.y;
        let radius = S::f32s::from_slice(simd, &band.radius[at..at + lanes]);
        let mut kept = test(Discs { x, y, radius }) & ((1 << (run.end - at).min(lanes)) - 1);
        while kept != 0 {
            keep(at + kept.trailing_zeros() as usize);
            kept &= kept - 1;
        }
        at += lanes;
    }
}

impl Grid {
    fn all_in(&self, window: [f32; 4], found: &mut Vec<Slot>) {
        self.runs(window, |band, run| found.extend(&band.slots[run]));
    }

    /// Every disc that may meet the given one.
    pub fn near(&self, centre: Vec2, radius: f64, found: &mut Vec<Slot>) {
        let from = Disc::covering(centre, radius);
        found.clear();
        match self.lanes.0 {
            Some(level) => dispatch!(level, simd => self.sift_near(simd, from, found)),
            None => self.all_in(from.window(self.largest), found),
        }
    }

    #[inline(always)]
    fn sift_near<S: Simd>(&self, simd: S, from: Disc, found: &mut Vec<Slot>) {
        self.runs(
            from.window(self.largest),
            #[inline(always)]
            |band, run| {
                sift(
                    simd,
                    (band, run),
                    from,
                    #[inline(always)]
                    |discs| discs.within(from.radius).to_bitmask(),
                    |at| found.push(band.slots[at]),
                );
            },
        );
    }

    /// Every disc whose bounding square may meet the square that reaches `half` from `centre`.
    pub fn in_square(&self, centre: Vec2, half: f64, found: &mut Vec<Slot>) {
        let from = Disc::covering(centre, half);
        found.clear();
        self.runs(from.window(self.largest), |band, run| {
            let meets = |&at: &usize| {
                (band.x[at] - from.x).abs().max((band.y[at] - from.y).abs()) <= from.radius + band.radius[at]
            };
            found.extend(run.filter(meets).map(|at| band.slots[at]));
        });
    }

    /// Every disc that may meet one of the beams from `apex`.
    pub fn in_beams(&self, apex: Vec2, beams: &[Beam], found: &mut Vec<Slot>) {
        let from = Disc::covering(apex, 0.0);
        found.clear();
        match self.lanes.0 {
            Some(level) => dispatch!(level, simd => self.sift_beams(simd, from, beams, found)),
            None => {
                let longest = beams.iter().map(|beam| beam.length).fold(0.0, max);
                self.all_in(from.window(longest as f32 + self.largest), found);
            }
        }
    }

    #[inline(always)]
    fn sift_beams<S: Simd>(&self, simd: S, from: Disc, beams: &[Beam], found: &mut Vec<Slot>) {
        let mut extent = [0.0; 4];
        for beam in beams {
            let more = beam.extent(f64::from(self.largest + from.radius));
            extent = std::array::from_fn(|side| max(extent[side], more[side]));
        }
        let [left, up, right, down] = extent.map(|side| side as f32);
        self.runs(
            [from.x - left, from.y - up, from.x + right, from.y + down],
            #[inline(always)]
            |band, run| {
                sift(
                    simd,
                    (band, run),
                    from,
                    #[inline(always)]
                    |discs| {
                        let mut kept = 0;
                        for beam in beams {
                            let (x, y) = (beam.axis.x as f32, beam.axis.y as f32);
                            let (along, across) =
                                (discs.x * x + discs.y * y, (discs.x * y - discs.y * x).abs());
                            // How far the centre lies outside the line of the beam's nearer edge.
                            let outside = across * beam.cos as f32 - along * beam.sin as f32;
                            let meets = outside.simd_le(discs.radius + from.radius);
                            kept |= (meets & discs.within(beam.length as f32 + from.radius)).to_bitmask();
                        }
                        kept
                    },
                    |at| found.push(band.slots[at]),
                );
            },
        );
    }

    /// Every pair of discs that may overlap, once over all [`parts`](Self::parts).
    pub fn pairs(&self, part: usize, visit: impl FnMut(Slot, Slot)) {
        match self.lanes.0 {
            Some(level) => dispatch!(level, simd => self.find_pairs(Some(simd), part, visit)),
            None => {
                dispatch!(Level::baseline(), simd => self.find_pairs(Some(simd).filter(|_| false), part, visit))
            }
        }
    }

    /// The larger disc of a pair finds it, so no window need be wider than twice its own disc.
    #[inline(always)]
    fn find_pairs<S: Simd>(&self, simd: Option<S>, part: usize, mut visit: impl FnMut(Slot, Slot)) {
        let own = self.band(part);
        for (at, &slot) in own.slots.iter().enumerate() {
            let from = Disc { x: own.x[at], y: own.y[at], radius: own.radius[at] };
            self.runs(
                from.window(from.radius),
                #[inline(always)]
                |band, run| {
                    let keep = |other: usize| {
                        if (band.radius[other], band.slots[other]) < (from.radius, slot) {
                            visit(slot, band.slots[other]);
                        }
                    };
                    let Some(simd) = simd else { return run.for_each(keep) };
                    sift(
                        simd,
                        (band, run),
                        from,
                        #[inline(always)]
                        |discs| (discs.within(from.radius) & discs.radius.simd_le(from.radius)).to_bitmask(),
                        keep,
                    );
                },
            );
        }
    }
}
