//! An index of obstacles, so that a field full of them costs a bot no more than those around it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::math::{Rect, Vec2, max};
use crate::rules::Obstacles;
use crate::scenario::Obstacle;

/// Up to so many obstacles are simply tried one after another.
const FEW: usize = 8;
/// An obstacle that covers more cells than this is not entered in them, and is tried for every query.
const MOST_CELLS: usize = 256;
const CELLS_PER_OBSTACLE: f64 = 16.0;

/// A uniform grid over the field, in which each cell lists the obstacles that touch it. The outermost cells reach out to
/// infinity.
#[derive(Default)]
pub(crate) struct ObstacleGrid {
    pub all: Vec<Obstacle>,
    field: Vec2,
    cells_per_unit: f64,
    /// The numbers of columns and of rows. They are 0 if there are too few obstacles for a grid.
    size: [usize; 2],
    /// Where each cell's obstacles start in `listed`, row by row, and where the last cell's end.
    starts: Vec<u32>,
    listed: Vec<u32>,
    /// The obstacles that are in no cell.
    unlisted: Vec<u32>,
}

impl ObstacleGrid {
    pub fn new(obstacles: &[Obstacle], field: Vec2) -> Self {
        let mut grid = Self { all: obstacles.to_vec(), field, ..Self::default() };
        if obstacles.len() <= FEW {
            return grid;
        }
        let side = max((field.x * field.y / (CELLS_PER_OBSTACLE * obstacles.len() as f64)).sqrt(), 256.0);
        (grid.cells_per_unit, grid.size) =
            (1.0 / side, [field.x, field.y].map(|length| (length / side).ceil() as usize));
        let mut entries = Vec::new();
        for (number, obstacle) in (0..).zip(obstacles) {
            let cells = grid.rows(obstacle.rect).flatten();
            if cells.clone().nth(MOST_CELLS).is_some() {
                grid.unlisted.push(number);
            } else {
                entries.extend(cells.map(|cell| (cell, number)));
            }
        }
        entries.sort_unstable();
        grid.starts = vec![0; grid.size[0] * grid.size[1] + 1];
        entries.iter().for_each(|&(cell, _)| grid.starts[cell + 1] += 1);
        (1..grid.starts.len()).for_each(|cell| grid.starts[cell] += grid.starts[cell - 1]);
        grid.listed = entries.into_iter().map(|(_, number)| number).collect();
        grid
    }

    /// Whether it is the index of just these obstacles.
    pub fn is_of(&self, obstacles: &[Obstacle], field: Vec2) -> bool {
        self.field == field && self.all == obstacles
    }

    fn any_listed_meets(&self, area: Rect) -> bool {
        let meets =
            |numbers: &[u32]| numbers.iter().any(|&number| self.all[number as usize].rect.meets(&area));
        meets(&self.unlisted) || self.rows(area).any(|row| meets(self.listed_in(row)))
    }

    #[inline]
    fn listed_in(&self, cells: Range<usize>) -> &[u32] {
        &self.listed[self.starts[cells.start] as usize..self.starts[cells.end] as usize]
    }

    /// The cells that a rectangle touches, row by row.
    #[inline]
    fn rows(&self, Rect { min, max }: Rect) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let [columns, rows] = self.size;
        let cell = |value: f64, count: usize| {
            ((value * self.cells_per_unit) as i32).clamp(0, count as i32 - 1) as usize
        };
        let (left, right) = (cell(min.x, columns), cell(max.x, columns));
        (cell(min.y, rows)..cell(max.y, rows) + 1)
            .map(move |row| row * columns + left..row * columns + right + 1)
    }

    fn search(&self, area: Rect) -> SmallVec<[u32; 16]> {
        let mut found = SmallVec::new();
        let mut try_all = |numbers: &[u32]| {
            for &number in numbers {
                if self.all[number as usize].rect.meets(&area) {
                    found.push(number);
                }
            }
        };
        try_all(&self.unlisted);
        self.rows(area).for_each(|row| try_all(self.listed_in(row)));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }
}

impl Obstacles for ObstacleGrid {
    #[inline(always)]
    fn any_meets(&self, area: Rect) -> bool {
        match self.all.len() {
            0 => false,
            1..=FEW => self.all.iter().any(|obstacle| obstacle.rect.meets(&area)),
            _ => self.any_listed_meets(area),
        }
    }

    #[inline(always)]
    fn near(&self, area: Rect) -> impl Iterator<Item = (usize, &Obstacle)> {
        let found = (self.all.len() > FEW).then(|| self.search(area));
        (0..found.as_ref().map_or(self.all.len(), SmallVec::len)).map(move |index| {
            let number = found.as_ref().map_or(index, |found| found[index] as usize);
            (number, &self.all[number])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::{Chance, Purpose};
    use crate::state::BotId;

    #[test]
    fn it_finds_what_a_scan_of_the_list_finds() {
        let (mut dice, mut found) = (Chance::new(1, 1).dice(BotId::NONE, Purpose::Scenery), 0);
        let mut rect = || {
            let min = Vec2::new(dice.between(-8, 48).into(), dice.between(-8, 48).into()) * 256.0;
            Rect {
                min,
                max: min
                    + Vec2::new(dice.pick(&[0.0, 256.0, 700.0, 1e7]), dice.pick(&[0.0, 90.0, 512.0, 9000.0])),
            }
        };
        for count in [0, 3, 9, 60, 900] {
            let all: Vec<_> = (0..count).map(|_| Obstacle { rect: rect(), velocity: Vec2::ZERO }).collect();
            let grid = ObstacleGrid::new(&all, Vec2::new(10240.0, 9000.0));
            for area in (0..300).map(|_| rect()) {
                let meets = |(_, obstacle): &(usize, &Obstacle)| obstacle.rect.meets(&area);
                assert!(grid.near(area).filter(meets).eq(all[..].near(area).filter(meets)), "{area:?}");
                assert_eq!(grid.any_meets(area), all[..].near(area).any(|it| meets(&it)), "{area:?}");
                found += grid.near(area).filter(meets).count();
            }
        }
        assert!(found > 1000);
    }
}
