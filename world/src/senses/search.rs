//! The fast search for bots: one beam through the grid, then each candidate against all eyes at once.
//!
//! The eyes' test is the double-precision arithmetic of [`Eye::covers`](super::eye::Eye::covers), operation for
//! operation, so it gives the same bits at any vector width. Looks go through each step in a batch, for the reason
//! that probes do.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::eye::{self, Prospect};
use super::optics::{Cabinet, Fan, LANES, Optics, Ticket};
use super::sight::{Stage, View, bits};
use crate::math::to_cell;
use crate::parallel::Slot;
use crate::space::{BATCH, Beam, Candidate};

/// In a crowd the first search reaches this many times the distance between neighbours, and each further one
/// this many times as far as the one before.
const FIRST_REACH: f64 = 3.0;
const REACH_GROWTH: f64 = 2.5;

/// One search of one look.
#[derive(Clone, Copy)]
struct Round {
    view: usize,
    /// The eyes that may yet see something nearer.
    eyes: u16,
    /// The greatest gap that it is sure to cover; infinite in the last.
    reach: f64,
    /// That of the search before, in which these eyes saw nothing so near; −∞ in the first.
    searched: f64,
    ticket: Ticket,
}

#[derive(Clone, Copy, Default)]
struct Rival {
    prospect: Prospect,
    /// As numbers that a vector of `f64` can carry.
    id: f64,
    slot: f64,
}

#[derive(Default)]
struct Room {
    cabinet: Cabinet,
    rounds: Vec<Round>,
    beams: Vec<(Beam, Slot)>,
    candidates: Vec<Candidate>,
    rivals: Vec<Rival>,
}

thread_local! {
    static ROOM: RefCell<Room> = RefCell::default();
}

/// Fills in what up to [`BATCH`] views have found. An eye that has seen a bot within the reach of one search can
/// see no nearer one beyond it.
pub(super) fn search(stage: &Stage, views: &mut [View]) {
    ROOM.with_borrow_mut(|room| {
        let grid = &stage.scene.grid;
        let first = |(view, View { viewer, eyes, .. }): (usize, &View)| Round {
            view,
            eyes: *eyes,
            ticket: Ticket::default(),
            reach: FIRST_REACH * grid.spacing(viewer.position),
            searched: f64::NEG_INFINITY,
        };
        room.rounds.extend(views.iter().enumerate().map(first));
        while !room.rounds.is_empty() {
            let level = grid.lanes.0.unwrap_or(Level::baseline());
            dispatch!(level, _simd => room.aim(views));
            grid.gather(&room.beams, &mut room.candidates);
            dispatch!(level, simd => room.judge(simd, stage, views));
        }
    });
}

impl Room {
    #[inline(always)]
    fn aim(&mut self, views: &[View]) {
        self.beams.clear();
        for round in &mut self.rounds {
            let &View { viewer, seat, eyes, light, .. } = &views[round.view];
            let (optics, ticket) = self.cabinet.get(&viewer.gaze.shapes, eyes);
            round.ticket = ticket;
            let Fan { axis, half, limit } =
                if round.eyes == eyes { optics.fan } else { optics.fan_over(round.eyes) };
            let is_last = round.reach * 1.5 > limit * light;
            let length = if is_last { limit * light } else { round.reach } + viewer.radius;
            round.reach = if is_last { f64::INFINITY } else { round.reach };
            let beam = Beam::new(viewer.position, axis.turned(viewer.forward), half, length);
            self.beams.push((beam.beyond(round.searched + viewer.radius), seat));
        }
    }

    #[inline(always)]
    fn judge<S: Simd>(&mut self, simd: S, stage: &Stage, views: &mut [View]) {
        let Self { cabinet, rounds, candidates, rivals, .. } = self;
        let portraits = &stage.scene.portraits;
        let mut viewers = [views[0].viewer; BATCH];
        viewers.iter_mut().zip(rounds.iter()).for_each(|(viewer, round)| *viewer = views[round.view].viewer);
        if stage.has_screens() {
            candidates
                .retain(|found| !stage.hides(viewers[found.probe as usize], portraits[found.slot].position));
        }
        let mut counts = [0; BATCH];
        for found in candidates.iter() {
            counts[found.probe as usize % BATCH] += 1;
        }
        rivals.resize(rivals.len().max(candidates.len()), Rival::default());
        for (rival, &Candidate { probe, slot }) in rivals.iter_mut().zip(candidates.iter()) {
            let (viewer, other) = (viewers[probe as usize % BATCH], &portraits[slot]);
            let prospect =
                Prospect::new(other.position - viewer.position, other.radius, viewer.radius, viewer.forward);
            *rival = Rival { prospect, id: other.id.0 as i64 as f64, slot: slot.to_bits().into() };
        }

        let (mut rest, mut kept) = (rivals.as_slice(), 0);
        let mut best = Best { gap: [0.0; _], slot: [0.0; _] };
        for number in 0..rounds.len() {
            let (round, own) = (rounds[number], rest.split_off(..counts[number]).unwrap_or_default());
            let view = &mut views[round.view];
            let optics = cabinet.get_again(round.ticket, &view.viewer.gaze.shapes, view.eyes);
            if optics.is_wide {
                find_nearest::<S, true>(simd, optics, view.light, own, &mut best);
            } else {
                find_nearest::<S, false>(simd, optics, view.light, own, &mut best);
            }
            let mut open = 0;
            for index in bits(round.eyes) {
                let lane = optics.lane(index);
                let (slot, gap) = (Slot::from_bits(best.slot[lane] as i64 as u32), best.gap[lane]);
                let reading = to_cell(eye::bot_brightness(optics.reach[lane] * view.light, gap));
                view.note(index, slot, gap, reading * i16::from(slot != Slot::NONE));
                if index == view.focus && slot != Slot::NONE {
                    portraits[slot].prefetch_likeness();
                }
                open |= u16::from(gap > round.reach) << index;
            }
            rounds[kept] =
                Round { eyes: open, reach: round.reach * REACH_GROWTH, searched: round.reach, ..round };
            kept += usize::from(open != 0);
        }
        rounds.truncate(kept);
    }
}

/// The nearest bot in each lane. Where there is none, the gap is the eye's limit.
#[repr(align(64))]
struct Best {
    gap: [f64; LANES],
    slot: [f64; LANES],
}

/// Only a `WIDE` eye can have a bot all round it.
#[inline(always)]
fn find_nearest<S: Simd, const WIDE: bool>(
    simd: S,
    optics: &Optics,
    light: f64,
    rivals: &[Rival],
    best: &mut Best,
) {
    let width = S::f64s::LEN;
    for first in (0..optics.count.min(9)).step_by(width) {
        let lanes = first..first + width;
        let x = S::f64s::from_slice(simd, &optics.axis_x[lanes.clone()]);
        let y = S::f64s::from_slice(simd, &optics.axis_y[lanes.clone()]);
        let cos = S::f64s::from_slice(simd, &optics.cos[lanes.clone()]);
        let sin = S::f64s::from_slice(simd, &optics.sin[lanes.clone()]);
        let mut gap = S::f64s::from_slice(simd, &optics.limit[lanes.clone()]) * light;
        let mut id = S::f64s::splat(simd, f64::INFINITY);
        let mut slot = S::f64s::splat(simd, Slot::NONE.to_bits().into());
        for rival in rivals {
            let bot = &rival.prospect;
            let mut covers =
                (x * bot.bearing.x + y * bot.bearing.y).simd_ge(cos * bot.distance - sin * bot.radius);
            if WIDE {
                covers |= (sin * bot.distance + cos * bot.radius).simd_lt(0.0);
            }
            let nearer = covers & (gap.simd_gt(bot.gap) | (gap.simd_eq(bot.gap) & id.simd_gt(rival.id)));
            gap = nearer.select(S::f64s::splat(simd, bot.gap), gap);
            id = nearer.select(S::f64s::splat(simd, rival.id), id);
            slot = nearer.select(S::f64s::splat(simd, rival.slot), slot);
        }
        gap.store_slice(&mut best.gap[lanes.clone()]);
        slot.store_slice(&mut best.slot[lanes]);
    }
}
