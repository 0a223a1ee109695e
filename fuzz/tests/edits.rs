//! A seeded slice of the fuzz targets for edits and for DarwinBots' saves. `DARWINJIT_WORLDS` sets the number of cases.

use darwinjit_fuzz::generators::save::{Save, Version};
use darwinjit_fuzz::oracles::{edits, saves};
use darwinjit_fuzz::seeded;
use darwinjit_world::{BotFile, Cell};

fn cases(usual: u64) -> u64 {
    std::env::var("DARWINJIT_WORLDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_edits_agree_on_both_steppers_and_repeat_from_the_scenario() {
    let counts = (0..cases(100)).map(|seed| seeded(seed, edits::any_edits_agree_and_repeat));
    let [made, refused] = counts.fold([0; 2], |sum, more| [sum[0] + more[0], sum[1] + more[1]]);
    assert!(made > 4 * refused && refused > 10, "{made} edits were made, and {refused} refused");
}

#[test]
fn damaged_saves_open_or_are_refused() {
    let opened = (0..cases(300)).filter(|&seed| seeded(seed, saves::any_save_opens)).count() as u64;
    assert!((cases(300) / 10..cases(300) * 9 / 10).contains(&opened), "{opened} damaged saves opened");
}

#[test]
fn every_layout_gives_its_bots() {
    for (version, chloroplasts, mutations) in
        [(Version::Oldest, 0.0, 3), (Version::Middle, 0.0, 3), (Version::Latest, 500.0, 8)]
    {
        let dna = BotFile::parse("cond start 5 .up store stop").unwrap().dna().clone();
        let save = Save { version, species: "Eel 1.0.txt".to_owned(), dna, bots: 3, cycle: 900 };
        let world = saves::opens_or_is_refused(&save.world()).unwrap();
        assert_eq!((world.cycle(), world.field_size(), world.shots()), (900, [16000.0, 12000.0], 1));
        assert_eq!(world.species(), [("Eel 1.0", 3)]);
        let bot = world.bot(20).unwrap();
        assert_eq!(
            (bot.energy(), bot.position(), bot.memory().get(Cell::wrapping(50))),
            (2000.0, [1600.0, 2000.0], 20)
        );
        assert_eq!(
            (Vec::from_iter(bot.ties()), bot.generation(), bot.behaviour().children),
            (vec![10, 30], 4, 2)
        );
        assert_eq!((bot.chloroplasts(), bot.mutations()), (chloroplasts, mutations));
    }
}
