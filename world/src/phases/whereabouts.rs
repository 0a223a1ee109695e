//! Where shots and collisions look for bots.
//!
//! Next to no bot moves between one cycle's look and the next one's collisions, so the grid of the scene serves
//! them too. The few that have moved, grown, been flung or only just come are *strays*, and get a small grid of their own.

use crate::bot::Bot;
use crate::math::Vec2;
use crate::parallel::{Sharded, Slot, fan_out_if};
use crate::senses::Scene;
use crate::shots;
use crate::space::{Grid, Lanes};

/// Fewer strays are gathered by one thread.
const WORTH_SHARING: usize = 128;

pub(crate) struct Whereabouts {
    /// Whether every bot is entered anew in this cycle, in `fresh`. That is needed once slots have changed, and
    /// pays where so many shots fly that searching a second grid would cost more.
    pub is_fresh: bool,
    pub fresh: Grid,
    pub strays: Sharded<Slot>,
    stray_grid: Grid,
    /// How many strays that holds.
    gathered: usize,
}

impl Whereabouts {
    pub fn new(lanes: Lanes) -> Self {
        let (fresh, stray_grid) = (Grid::new(lanes), Grid::new(lanes));
        Self { is_fresh: true, fresh, strays: Sharded::default(), stray_grid, gathered: 0 }
    }

    pub fn begin(&mut self, slots_have_changed: bool, bots: usize, shots: usize) {
        let was_fresh = self.is_fresh;
        (self.is_fresh, self.gathered) = (slots_have_changed || shots > bots, 0);
        if was_fresh && !self.is_fresh {
            self.fresh = Grid::new(self.fresh.lanes);
        }
    }

    /// Brings the grid of the strays up to date.
    pub fn gather_strays(&mut self, bots: &Sharded<Bot>, field: Vec2) {
        self.gathered = self.strays.total();
        if self.gathered == 0 {
            return;
        }
        let lists = (self.strays.all(), self.stray_grid.open(field, self.gathered, self.strays.count()));
        fan_out_if(self.gathered >= WORTH_SHARING, lists, |_, (strays, mut intake)| {
            for bot in strays.iter().map(|&slot| &bots[slot]) {
                intake.add(bot.position, bot.radius, shots::stride(bot.velocity, bot.drift), bot.slot);
            }
        });
        self.stray_grid.sort();
    }

    /// The grid of all bots but the strays. It may also show those where they were, and bots that have gone.
    pub fn settled<'a>(&'a self, scene: &'a Scene) -> &'a Grid {
        if self.is_fresh { &self.fresh } else { &scene.grid }
    }

    pub fn stray_grid(&self) -> Option<&Grid> {
        (self.gathered > 0).then_some(&self.stray_grid)
    }
}
