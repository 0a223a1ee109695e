//! The checkpoint reader on damaged files.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use darwinjit_world::unstable::tamper;
use darwinjit_world::{Engine, Options, Scenario, World};

use super::world::POOLS;

/// A small world with ties, shots of most kinds, corpses, founded species, scenery and a phylogeny.
pub const BUSY_WORLD: &str = include_str!("../../worlds/busy.toml");

static CHECKPOINT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    POOLS[0].install(|| {
        let mut world = World::new(Scenario::parse(BUSY_WORLD).unwrap(), options()).unwrap();
        world.keep_lineages();
        (0..40).for_each(|_| world.step().unwrap());
        let mut checkpoint = Vec::new();
        world.save(&mut checkpoint).unwrap();
        checkpoint
    })
});

fn options() -> Options {
    Options::default().engine(Engine::Threaded)
}

/// The bytes themselves, and a checkpoint that is cut short or has a bit flipped, are refused. One whose content is changed
/// under right checksums is refused or gives a world that runs. Tells whether that one loaded.
pub fn any_damage_is_refused_or_harmless(u: &mut Unstructured<'_>) -> Result<bool> {
    let raw = u.peek_bytes(u.len().min(1000)).unwrap_or_default();
    let (place, bit) = (u.choose_index(CHECKPOINT.len())?, u.int_in_range(0..=7)?);
    let mut flipped = CHECKPOINT.clone();
    flipped[place] ^= 1 << bit;
    let mut frames = 0;
    tamper(&CHECKPOINT, |_| frames += 1).unwrap();
    let (victim, count) = (u.choose_index(frames)?, u.int_in_range(1..=4)?);
    let changes = (0..count).map(|_| u.arbitrary()).collect::<Result<Vec<(u32, u8, bool)>>>()?;
    let mut frame = 0;
    let tampered = tamper(&CHECKPOINT, |content| {
        for &(place, byte, flips) in changes.iter().filter(|_| frame == victim) {
            let place = place as usize % content.len();
            content[place] = if flips { content[place] ^ 1 << (byte % 8) } else { byte };
        }
        frame += 1;
    });

    POOLS[0].install(|| {
        for damaged in [raw, &CHECKPOINT[..place], &flipped, &[&CHECKPOINT[..20], raw].concat()] {
            let error = World::load(damaged, options()).expect_err("damage is noticed");
            assert!(error.to_string().contains("damaged"), "{error}");
        }
        let Ok(mut world) = World::load(&tampered.unwrap()[..], options()) else { return Ok(false) };
        (0..3).for_each(|_| world.step().unwrap());
        super::world::check(&world, "a tampered checkpoint");
        world.sample();
        world.save(std::io::sink()).unwrap();
        Ok(true)
    })
}
