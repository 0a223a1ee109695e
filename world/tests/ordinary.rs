//! The fast stepper skips some rules for an ordinary bot. Whatever makes such a bot need them must bring them back.

use darwinjit_world::{Cell, Options, Scenario, World};

/// Runs a crowd of bots that only wander, among others with this DNA, on both steppers. Returns whether any of the first
/// has ever had something other than 0 in the cell.
fn reaches(dna: &str, cell: Cell) -> bool {
    let text = format!(
        "field = {{ width = 3000, height = 3000 }}\n\
         [[species]]\nname = 'ordinary'\ncount = 30\ndna = 'start 40 rnd .aimdx store 3 .up store -1 .shoot store stop'\n\
         [[species]]\nname = 'other'\ncount = 30\ndna = 'cond *.robage 3 > start 99 rnd .aimdx store {dna} stop'\n"
    );
    let mut world =
        World::new(Scenario::parse(&text).unwrap(), Options::default().verify_world(true)).unwrap();
    let mut is_reached = false;
    for _ in 0..90 {
        world.step().unwrap();
        is_reached |= world.bots().any(|bot| bot.id() <= 30 && bot.memory().get(cell) != 0);
    }
    is_reached
}

#[test]
fn ordinary_bots_can_be_reached_in_every_way() {
    for (dna, cell) in [
        ("99 .mkvenom store -3 .shoot store", Cell::PARALYZED),
        ("99 .mkpoison store", Cell::POISONED),
        ("-8 .shoot store", Cell::FERTILIZED),
        ("1 .tie store", Cell::NUMTIES),
        (".mkslime .shoot store 50 .shootval store", Cell::SLIME),
        (".out3 .shoot store 50 .shootval store", Cell::OUT3),
        (".mkvirus .shoot store 1 .shootval store", Cell::VTIMER),
        ("7 .eye5width store 1 .mkvirus store 30 .vshoot store", Cell::EYE5WIDTH),
    ] {
        assert!(reaches(dna, cell), "{dna}");
        assert!(!reaches("", cell), "{cell:?}");
    }
}
