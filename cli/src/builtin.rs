//! The bots and scenarios in `cli/worlds`, which the binary carries with it.

macro_rules! bots {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../worlds/bots/", $name, ".txt")))),*] };
}

const BOTS: [(&str, &str); 7] = bots!("alga" "grazer" "hunter" "leech" "owl" "siphon" "viper");

pub const ECOSYSTEM: &str = include_str!("../worlds/ecosystem.toml");
pub const PASTURE: &str = include_str!("../worlds/pasture.toml");
pub const F1: &str = include_str!("../worlds/f1.toml");
pub const ZEROBOT: &str = include_str!("../worlds/zerobot.toml");

/// A `[[species]]` table for one of the bots, to which more keys can be added.
pub fn species(bot: &str, count: u64) -> String {
    format!("\n[[species]]\nname = \"{bot}\"\nfile = \"bots/{bot}.txt\"\ncount = {count}\n")
}

/// The scenario with the DNA of these bots in place of their files.
pub fn inline(scenario: &str) -> String {
    let replace = |text: String, (name, dna)| {
        text.replace(&format!("file = \"bots/{name}.txt\""), &format!("dna = '''\n{dna}'''"))
    };
    BOTS.into_iter().fold(scenario.to_owned(), replace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bot_loads_without_a_warning() {
        let text: String = BOTS.iter().map(|(name, _)| species(name, 1)).collect();
        assert_eq!(darwinjit_world::Scenario::parse(&inline(&text)).unwrap().warnings().count(), 0);
    }
}
