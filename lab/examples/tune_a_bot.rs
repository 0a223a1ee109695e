//! Tunes one number of a hunter, by a league between versions of it that are made in memory.
//!
//!     cargo run --release -p darwinjit-lab --example tune_a_bot

use darwinjit_lab::{BotFile, League, Rules};

fn hunter(energy_to_divide: u32) -> String {
    format!(
        "cond *.eye5 0 > *.refeye *.myeye != start *.refvelup 30 add .up store -1 .shoot store stop
         cond *.eye5 0 = *.refeye *.myeye = or start 314 rnd .aimdx store stop
         cond *.nrg {energy_to_divide} > start 50 .repro store stop"
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut league = League::new().rules(Rules::new().rounds(3).cycle_cap(1000));
    for energy in [4000, 8000, 16000, 30000] {
        league = league.bot(format!("divides at {energy}"), BotFile::parse(&hunter(energy))?.dna().clone());
    }
    for row in league.play()?.standings {
        println!("{}. {} with {} points", row.rank, row.bot, row.points);
    }
    Ok(())
}
