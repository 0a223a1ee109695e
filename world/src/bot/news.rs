//! What has befallen a bot in this cycle. The chronicle collects it as the cycle ends, so none is left between cycles.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct News(u8);

impl News {
    pub const BORN: u8 = 1;
    /// Its genome has changed, or is not its parent's, in each of these ways.
    pub const MUTATED: u8 = 1 << 1;
    pub const SPLICED: u8 = 1 << 2;
    pub const INFECTED: u8 = 1 << 3;
    pub const MATED: u8 = 1 << 4;
    /// Another bot has fed on it, by a shot or through a tie.
    pub const BITTEN: u8 = 1 << 5;
    pub const ROBBED: u8 = 1 << 6;
    pub const DIED: u8 = 1 << 7;
    /// What the chronicle is told of.
    pub const TOLD: u8 = !(Self::BITTEN | Self::ROBBED);

    #[inline(always)]
    pub fn add(&mut self, news: u8) {
        self.0 |= news;
    }

    /// Whether it has any of these.
    #[inline(always)]
    pub fn has(self, news: u8) -> bool {
        self.0 & news != 0
    }
}

/// Why a bot died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Its energy ran out, with nobody feeding on it in that cycle.
    #[default]
    Starved,
    /// Its body ran out, likewise.
    Wasted,
    /// A feeding shot hit it in its last cycle.
    Shot,
    /// A partner fed on it through a tie in its last cycle.
    Drained,
    /// It was `multibot_only`, and alone for too long.
    Lonely,
    /// It offered a child too little, under `rules.kill_stingy_parents`.
    Stingy,
    /// It outgrew `rules.max_body`.
    Giant,
}

impl Cause {
    /// Every cause. A later release may add to the end.
    pub const ALL: &[Self] =
        &[Self::Starved, Self::Wasted, Self::Shot, Self::Drained, Self::Lonely, Self::Stingy, Self::Giant];

    /// One word in lower case.
    pub fn name(self) -> &'static str {
        ["starved", "wasted", "shot", "drained", "lonely", "stingy", "giant"][self as usize]
    }
}
