//! The bots and scenarios in `lab/worlds`, which are compiled into the library.

macro_rules! bots {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../worlds/bots/", $name, ".txt")))),*] };
}

/// Each with its name.
pub const BOTS: [(&str, &str); 7] = bots!("alga" "grazer" "hunter" "leech" "owl" "siphon" "viper");

/// Algae and four kinds of animal that evolve.
pub const ECOSYSTEM: &str = include_str!("../worlds/ecosystem.toml");
/// A roomy field without any species.
pub const PASTURE: &str = include_str!("../worlds/pasture.toml");
/// The world of the F1 league, with two fighters.
pub const F1: &str = include_str!("../worlds/f1.toml");
/// Bots whose DNA is all zeros.
pub const ZEROBOT: &str = include_str!("../worlds/zerobot.toml");

/// A `[[species]]` table for one of the bots, to which more keys can be added.
pub fn species(bot: &str, count: u64) -> String {
    format!("\n[[species]]\nname = \"{bot}\"\nfile = \"bots/{bot}.txt\"\ncount = {count}\n")
}

/// Replaces each `file` key that names a built-in bot by that bot's DNA.
pub fn inline(scenario: &str) -> String {
    let replace = |text: String, (name, dna): (&str, &str)| {
        let dna = dna.replace("\r\n", "\n");
        text.replace(&format!("file = \"bots/{name}.txt\""), &format!("dna = '''\n{dna}'''"))
    };
    BOTS.into_iter().fold(scenario.to_owned(), replace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bot_has_the_line_ends_that_darwinbots_needs() {
        for (name, text) in BOTS {
            assert_eq!(text.matches('\n').count(), text.matches("\r\n").count(), "{name}");
        }
    }

    #[test]
    fn every_bot_loads_without_a_warning() {
        let text: String = BOTS.iter().map(|(name, _)| species(name, 1)).collect();
        assert_eq!(darwinjit_world::Scenario::parse(&inline(&text)).unwrap().warnings().count(), 0);
    }
}
