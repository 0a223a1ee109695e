//! The switches of a species. Each bot carries a copy, which its children inherit.

/// The keys of `[[species]]` that are either on or off. Checkpoints store these bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Switches(u8);

bitflags::bitflags! {
    impl Switches: u8 {
        const PLANT = 1;
        const BLIND = 1 << 1;
        const INERT = 1 << 2;
        const IMMOBILE = 1 << 3;
        const STERILE = 1 << 4;
        const VIRUS_IMMUNE = 1 << 5;
        const NO_CHLOROPLASTS = 1 << 6;
        const MULTIBOT_ONLY = 1 << 7;
    }
}
