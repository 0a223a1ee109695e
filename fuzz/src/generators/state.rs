//! What a run starts from.

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::{Cell, Class, Dna};
use darwinjit_runtime::{Memory, Surroundings};

use super::dna::number;

/// A memory with values in most of the cells that the genome names. Some have no free cell set, and so no
/// free bank.
pub fn memory(u: &mut Unstructured<'_>, dna: &Dna) -> Result<Memory> {
    let mut memory = Memory::default();
    let uses_free_cells = u.int_in_range(0..=7)? != 7;
    let named = dna.tokens().iter().filter(|token| token.class() == Class::Read);
    let mut cells: Vec<_> = named.map(|token| Cell::wrapping(token.value().into())).collect();
    cells.extend(super::dna::ADDRESSES.map(|address| Cell::wrapping(address.into())));
    cells.sort();
    cells.dedup();
    for cell in cells.into_iter().filter(|cell| uses_free_cells || cell.name().is_some()) {
        memory.set(cell, number(u)?);
    }
    Ok(memory)
}

/// Any draws, and a place in a small or a scaled field.
pub fn surroundings(u: &mut Unstructured<'_>) -> Result<Surroundings> {
    let [width, height] = *u.choose(&[[9237, 6928], [32_000, 32_000], [2_304_000, 48_000]])?;
    let (x, y) = (u.int_in_range(0..=4 * width)?, u.int_in_range(0..=4 * height)?);
    Ok(Surroundings::new(u.arbitrary()?).field(width, height).position(x as f32 / 4.0, y as f32 / 4.0))
}
