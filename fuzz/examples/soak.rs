//! The engines' oracle on a range of seeds: `soak COUNT [FIRST]`.
//!
//! Without libFuzzer's instrumentation it judges many more genomes a second, and a release build of it runs
//! the threaded dispatch that users get.

use std::time::Instant;

use darwinjit_fuzz::{oracles, seeded};

fn main() -> Result<(), std::num::ParseIntError> {
    let argument =
        |index, default| std::env::args().nth(index).map_or(Ok(default), |text| text.parse::<u64>());
    let (count, first, start) = (argument(1, 100_000)?, argument(2, 0)?, Instant::now());
    for done in 1..=count {
        seeded(first + done - 1, oracles::engines::any_genome_agrees);
        if done % 50_000 == 0 || done == count {
            println!("{done} genomes agree, after {:.0?}", start.elapsed());
        }
    }
    Ok(())
}
