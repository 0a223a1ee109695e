//! Finds how long a species lasts as ageing gets dearer, with a sweep whose runs stop when it has died out.
//!
//!     cargo run --release -p darwinjit-lab --example extinction_times -- FOLDER

use darwinjit_lab::{Source, StopConditions, Sweep};

const SCENARIO: &str = "
[[species]]
name = 'wanderer'
count = 50
dna = 'start 20 rnd .up store 100 rnd .aimdx store stop'
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder for the sweep")?;
    let sweep =
        Sweep::new(Source::text(SCENARIO), folder).vary("costs.age", [1, 3, 10]).seeds(4).cycles(2000);
    for run in sweep.stop(StopConditions::new().on_extinction(true)).play()?.runs {
        let fate = if run.died_out { "died out at" } else { "still lives at" };
        println!("costs.age={}, seed {}: {fate} cycle {}", run.values[0], run.seed, run.cycles);
    }
    Ok(())
}
