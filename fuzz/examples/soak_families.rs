//! The engines' lighter oracle on a range of seeds: `soak_families GENOMES [FIRST_SEED] [CRANELIFT_ONE_IN]`.

use std::time::Instant;

use darwinjit_fuzz::oracles::engines::{FAMILY, families_agree};

/// The seeds that are judged together.
const BATCH: u64 = 50;

fn main() -> Result<(), std::num::ParseIntError> {
    let argument =
        |index, default| std::env::args().nth(index).map_or(Ok(default), |text| text.parse::<u64>());
    let (count, first, one_in) = (argument(1, 1_000_000)?, argument(2, 0)?, argument(3, 32)?.max(1));
    let (batches, start) = (count.div_ceil(BATCH * FAMILY as u64), Instant::now());
    for done in 1..=batches {
        families_agree(first + (done - 1) * BATCH..first + done * BATCH, one_in);
        if done % 1000 == 0 || done == batches {
            println!("{} genomes agree, after {:.0?}", done * BATCH * FAMILY as u64, start.elapsed());
        }
    }
    Ok(())
}
