//! A seeded slice of the settings fuzz target.

use darwinjit_fuzz::oracles::settings;
use darwinjit_fuzz::seeded;

#[test]
fn made_up_settings_convert() {
    (0..200).for_each(|seed| seeded(seed, settings::any_settings_convert));
}
