//! A genome's effects against what the reference really does.

use darwinjit_compiler::{Cell, Dna, Effects};
use darwinjit_runtime::{Memory, Surroundings, mix, run_reference};

/// No cell outside `writes` changes, and other values in all the cells outside `reads` make no difference.
pub fn cover(effects: &Effects, dna: &Dna, before: &Memory, surroundings: &Surroundings) {
    let mut scrambled = before.clone();
    for cell in Cell::all().filter(|&cell| !effects.reads().contains(cell)) {
        let noise = mix(cell.address().into(), before.get(Cell::UP) as u64);
        // Small values decide conditions, and large ones show in any sum.
        scrambled
            .set(cell, if noise.is_multiple_of(2) { (noise >> 8) as i16 % 3 } else { (noise >> 8) as i16 });
    }
    let (mut after, mut scrambled_after) = (before.clone(), scrambled.clone());
    let outcome = run_reference(dna, &mut after, surroundings);
    let case = || format!("{dna:?}\nfrom {before:?}\nwith {effects:?}");
    assert_eq!(
        run_reference(dna, &mut scrambled_after, surroundings),
        outcome,
        "an unlisted read: {}",
        case()
    );
    for cell in Cell::all() {
        let is_unchanged =
            after.get(cell) == before.get(cell) && scrambled_after.get(cell) == scrambled.get(cell);
        if !is_unchanged {
            assert!(effects.writes().contains(cell), "an unlisted write to {cell}: {}", case());
            assert_eq!(
                after.get(cell),
                scrambled_after.get(cell),
                "an unlisted read reaches {cell}: {}",
                case()
            );
        }
    }
}
