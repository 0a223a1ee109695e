//! What a bot senses of itself.

use darwinjit_compiler::Cell;

use crate::cells::{Cells, consecutive};
use crate::math::{CAP, Vec2, capped, count_to_cell, max, whole};
use crate::state::{Genotype, Heading, Motion, Remembered, Reserves, SpeciesId, SpeciesTable};

/// A bot faces the sun if its heading lies between these, in radians.
const UPWARDS: (f64, f64) = (1.39, 1.75);
/// The cells that [`sense_census`] writes.
pub(crate) const CENSUS: [Cell; 2] = [Cell::TOTALBOTS, Cell::TOTALMYSPECIES];
const SIGNATURE: [Cell; 11] = consecutive(Cell::MYUP);

/// A point as `.xpos` and `.ypos` show it. In a field that a cell cannot span, it is scaled down.
#[inline(always)]
pub(super) fn position_cells(point: Vec2, field: Vec2) -> [i16; 2] {
    let scale = field.map(|side| max(side / CAP, 1.0));
    let cells = [whole(point.x / scale.x), whole(point.y / scale.y)];
    if cells.iter().all(|cell| (0..32000).contains(cell)) {
        return cells.map(|cell| cell as i16);
    }
    std::hint::cold_path();
    cells.map(|cell| cell.rem_euclid(32000) as i16)
}

/// Cancels a bot's debt, and shows it its energy and how that and its body have changed.
#[inline(always)]
pub(crate) fn sense_reserves(reserves: &mut Reserves, remembered: &mut Remembered, cells: &mut impl Cells) {
    reserves.energy = capped(reserves.energy);
    cells.report(Cell::NRG, reserves.energy);
    cells.report_both_ways([Cell::PLEAS, Cell::PAIN], reserves.energy - remembered.energy);
    cells.report_both_ways([Cell::BODGAIN, Cell::BODLOSS], reserves.body - remembered.body);
    *remembered = Remembered { energy: reserves.energy, body: reserves.body };
}

/// Shows a bot where it is. One that has passed the left or the top edge is first put back on it.
#[inline(always)]
pub(crate) fn sense_place(motion: &mut Motion, heading: &Heading, cells: &mut impl Cells, field: Vec2) {
    if !((motion.position.x > 0.0) & (motion.position.y > 0.0)) {
        std::hint::cold_path();
        motion.position = motion.position.map(|value| max(value, 0.0));
    }
    cells.set_all(&[Cell::XPOS, Cell::YPOS], position_cells(motion.position, field));
    cells.set(Cell::FIXED, motion.anchored.into());
    cells.set(Cell::SUN, ((UPWARDS.0 < heading.angle) & (heading.angle < UPWARDS.1)).into());
}

/// Shows a bot the counts of the census.
#[inline(always)]
pub(crate) fn sense_census(own: SpeciesId, species: &SpeciesTable, cells: &mut impl Cells) {
    cells.set_all(&CENSUS, [count_to_cell(species.everyone), count_to_cell(species.members(own))]);
}

/// Shows a bot the length, the genes and the signature of its DNA. This happens whenever the DNA has been changed.
pub(crate) fn show_genotype(genotype: &Genotype, cells: &mut impl Cells) {
    cells.set(Cell::DNALEN, genotype.length);
    cells.set(Cell::GENES, genotype.genes);
    cells.set_all(&SIGNATURE, genotype.signature);
}
