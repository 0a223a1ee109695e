//! The switches of a species, which children inherit.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Switches(u8);

impl Switches {
    pub const PLANT: u8 = 1;
    pub const BLIND: u8 = 1 << 1;
    pub const INERT: u8 = 1 << 2;
    pub const IMMOBILE: u8 = 1 << 3;
    pub const STERILE: u8 = 1 << 4;
    pub const VIRUS_IMMUNE: u8 = 1 << 5;
    pub const NO_CHLOROPLASTS: u8 = 1 << 6;
    pub const MULTIBOT_ONLY: u8 = 1 << 7;

    pub const fn new() -> Self {
        Self(0)
    }

    #[must_use]
    pub fn with(self, switch: u8, on: bool) -> Self {
        Self(if on { self.0 | switch } else { self.0 & !switch })
    }

    #[inline]
    pub fn has(self, switch: u8) -> bool {
        self.0 & switch != 0
    }
}
