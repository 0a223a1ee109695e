//! Compares the two steppers on a range of seeds, for 200 cycles each: `soak_worlds COUNT [FIRST]`.

use std::time::Instant;

use darwinjit_fuzz::oracles::steppers::{Coverage, any_world_steps_alike};
use darwinjit_fuzz::seeded;

fn main() -> Result<(), std::num::ParseIntError> {
    let argument =
        |index, default| std::env::args().nth(index).map_or(Ok(default), |text| text.parse::<u64>());
    let (count, first, start) = (argument(1, 1000)?, argument(2, 0)?, Instant::now());
    let mut coverage = Coverage::default();
    for done in 1..=count {
        coverage += seeded(first + done - 1, |bytes| any_world_steps_alike(bytes, 200));
        if done % 250 == 0 || done == count {
            println!("{done} worlds agree, after {:.0?}: {coverage:?}", start.elapsed());
        }
    }
    Ok(())
}
