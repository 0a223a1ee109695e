//! What each eye sees: the nearest bot in it, or a brighter obstacle.

use super::eye::{self, Eye};
use super::scene::{Portrait, Scene};
use super::{plain, search};
use crate::math::{CAP, Rect, Vec2, to_cell};
use crate::parallel::Slot;
use crate::scenario::Settings;

/// No eye reaches further, from a bot's centre to that of another.
const HORIZON: f64 = 3600.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Tests every bot in a square around the viewer, eye by eye.
    Plain,
    /// Sifts out the bots in the eyes' sector, nearest first, and tests all eyes at once.
    Sifted,
    /// Tests every bot in the world.
    #[cfg(test)]
    Exhaustive,
}

/// What the focus eye sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Nothing,
    Bot(Slot),
    /// Its place in the list, and the point seen.
    Obstacle(usize, Vec2),
}

pub(super) struct Sight {
    /// Of the eyes that were asked for.
    pub readings: [i16; 9],
    pub focus_reading: i16,
    pub target: Target,
}

/// What a search for bots is given.
pub(super) struct View<'a> {
    pub scene: &'a Scene,
    pub viewer: &'a Portrait,
    /// One bit for each eye that is asked for.
    pub eyes: u16,
    pub light: f64,
    /// The obstacles that can hide a bot.
    screens: &'a [usize],
}

impl View<'_> {
    /// Whether the segment between the viewer's centre and a point meets a side of an obstacle.
    #[inline(always)]
    pub fn is_hidden(&self, point: Vec2) -> bool {
        let from = self.viewer.position;
        let hides = |rect: &Rect| {
            rect.entry(from, point - from).is_some()
                && !(rect.contains_strictly(from) && rect.contains_strictly(point))
        };
        !self.screens.is_empty() && self.screens.iter().any(|&index| hides(&self.scene.obstacles[index].rect))
    }
}

/// The nearest bot in an eye, and of two at the same gap the one with the lower id.
#[derive(Clone, Copy, Default)]
pub(super) struct Nearest {
    /// [`Slot::NONE`] if it sees none; then the brightness is 0.
    pub slot: Slot,
    pub gap: f64,
    pub brightness: f64,
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(super) fn bits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Looks with the eyes whose bits are set.
#[inline]
pub(super) fn look(
    scene: &Scene,
    viewer: &Portrait,
    eyes: u16,
    settings: &Settings,
    method: Method,
) -> Sight {
    let mut obstacles = Vec::new();
    if !scene.obstacles.is_empty() {
        let around = Rect::around(viewer.position, HORIZON);
        obstacles
            .extend((0..scene.obstacles.len()).filter(|&index| scene.obstacles[index].rect.meets(&around)));
    }
    let (light, focus) =
        (eye::light(viewer.position.y, scene.day, settings), eye::focus_eye(viewer.gaze.focus));
    let view = View {
        scene,
        viewer,
        eyes,
        light,
        screens: if settings.obstacles.transparent { &[] } else { &obstacles },
    };
    let mut found = [Nearest::default(); 9];
    match method {
        Method::Plain => plain::search(
            &view,
            &scene.grid.meeting(Rect::around(viewer.position, plain::reach(&view))),
            &mut found,
        ),
        Method::Sifted => search::search(&view, &mut found),
        #[cfg(test)]
        Method::Exhaustive => plain::search(&view, &scene.everyone(), &mut found),
    }

    let target = found[focus].slot.some().map_or(Target::Nothing, Target::Bot);
    let mut sight = Sight { readings: [0; 9], focus_reading: 0, target };
    for index in bits(eyes) {
        let mut brightness = found[index].brightness;
        if settings.obstacles.visible
            && let Some((brighter, obstacle)) = outshining(&view, index, found[index], &obstacles)
        {
            brightness = brighter;
            sight.target = if index == focus { obstacle } else { sight.target };
        }
        sight.readings[index] = to_cell(brightness);
    }
    sight.focus_reading = sight.readings[focus];
    sight
}

/// The obstacle that an eye sees in place of a bot: the brightest, then the nearest, then the first.
fn outshining(view: &View, index: usize, bot: Nearest, obstacles: &[usize]) -> Option<(f64, Target)> {
    let &Portrait { position, radius, forward, .. } = view.viewer;
    let eye = Eye::new(index, &view.viewer.gaze.shapes).in_field(forward, view.light);
    let (mut best, mut target) =
        ((bot.brightness, bot.slot.some().map_or(f64::NEG_INFINITY, |_| -bot.gap)), None);
    for &index in obstacles {
        let rect = &view.scene.obstacles[index].rect;
        if rect.contains_strictly(position) {
            return Some((CAP, Target::Obstacle(index, position)));
        }
        let Some(point) = eye.point_seen(position, rect) else { continue };
        let gap = (point - position).length() - radius;
        let merit = (eye::brightness(eye.reach, gap), -gap);
        if merit > best {
            (best, target) = (merit, Some(Target::Obstacle(index, point)));
        }
    }
    Some((best.0, target?))
}
