//! A seeded slice of the DNA fuzz targets.

use darwinjit_compiler::BotFile;
use darwinjit_fuzz::generators::dna;
use darwinjit_fuzz::{oracles, seeded};
use rayon::prelude::*;

#[test]
fn the_engines_agree_with_the_reference() {
    (0..6000).into_par_iter().for_each(|seed| seeded(seed, oracles::engines::any_genome_agrees));
}

#[test]
fn the_engines_agree_on_lines_of_mutants() {
    oracles::engines::families_agree(0..200, 8);
}

#[test]
fn text_round_trips() {
    (0..1000).for_each(|seed| seeded(seed, oracles::text::any_text_round_trips));
}

#[test]
fn the_oracles_make_do_with_few_bytes() {
    for bytes in [&[][..], &[0; 40], &[255; 40], &[255; 4000]] {
        oracles::engines::any_genome_agrees(&mut arbitrary::Unstructured::new(bytes)).unwrap();
        oracles::text::any_text_round_trips(&mut arbitrary::Unstructured::new(bytes)).unwrap();
    }
}

#[test]
#[ignore = "needs the community's bots, in the folder that DARWINJIT_SHARED names"]
fn the_engines_agree_on_mutants_of_the_communitys_bots() {
    darwinjit_fuzz::community_bots().par_iter().for_each(|bytes| {
        oracles::text::loads_or_is_refused(bytes);
        let parent = BotFile::from_bytes(bytes).unwrap();
        for seed in 0..4 {
            seeded(seed, |u| {
                dna::mutant(u, parent.dna()).and_then(|mutant| oracles::engines::agrees(u, &mutant))
            });
        }
    });
}
