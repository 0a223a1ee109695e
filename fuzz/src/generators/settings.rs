//! The `.set` files of DarwinBots, with any value of the right type in every position.

use arbitrary::{Result, Unstructured};

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "0", "1", "1", "-1", "2", "3", "5", ".66", "-.0042217", ".4", "1E-08", "1.621622E-02", "100", "3000", "32001",
    "-32768", "2147483648", "1E+300", "-1E+300", "4.9E-324",
];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "", "Alga.txt", "alga.TXT", "Alga 2", "C:\\Robots\\", "&#\\a, b.txt", "é '''\u{1b}[2J\u{7f}", "a\u{a0}b", "a b", "a\u{200b} b",
];

/// A file's values, and how many of them it must have.
pub fn settings(u: &mut Unstructured<'_>) -> Result<(Vec<String>, usize)> {
    let (species, obstacles): (usize, usize) = (u.int_in_range(0..=3)?, u.int_in_range(0..=3)?);
    let (n, each) = (|count: usize| "n".repeat(count), |kinds: &str| kinds.repeat(species));
    // `K` is the number of obstacles.
    let required =
        [each(&format!("nnnnnsnsbbnnn{}", n(27))), "snnnnnbbnbnnnnnnnbnnnnnsnsnnbnnsbb".to_owned()].concat();
    let optional = [
        format!("bbnbnnbnnnnbb{}bbnnbbn", "ssns".repeat(9)),
        format!("{}nnnnbnnn{}{}", each("nnnnnnnb"), each(&n(44)), n(71)),
        format!("{}nnnnnnnbnbnbbbbnb{}b", each("nnnn"), each("bbbbb")),
        format!("bbnbbbbbK{}", n(7 * obstacles)),
        format!("nnnn{}bbbbb{}bnnb", each("b"), each("bb")),
    ];
    let mut values = vec!["-1".to_owned(), (species as i32 - 1).to_string()];
    for kind in required.chars().chain(optional.concat().chars()) {
        values.push(match kind {
            'n' => u.choose(NUMBERS)?.to_string(),
            'b' => u.choose(&["#FALSE#", "#TRUE#"])?.to_string(),
            's' => format!("\"{}\"", u.choose(TEXTS)?),
            _ => obstacles.to_string(),
        });
    }
    assert_eq!(values.len(), 211 + 104 * species + 7 * obstacles);
    Ok((values, 2 + required.len()))
}
