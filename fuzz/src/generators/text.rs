//! Bot files, with the slips and oddities of real ones.

use arbitrary::{Result, Unstructured};

use super::dna::token;

const ODDITIES: [&str; 24] = [
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\u{a0}",
    "\u{feff}",
    "'",
    "\n/",
    "\ndef ",
    "\ndef a 5\n",
    "\ndefé x 1\n",
    " .a ",
    "*",
    ".",
    "-",
    "1e",
    "2.5",
    "99999",
    "é",
    " END ",
    "\n'#generation: ",
    "\n'#mutations: 3\n",
    "\n'#tag:",
    "\n'#hash: ",
];

/// Text made of words and oddities.
pub fn bot_text(u: &mut Unstructured<'_>) -> Result<String> {
    let piece = |u: &mut Unstructured<'_>| {
        Ok(if u.int_in_range(0..=3)? == 3 {
            (*u.choose(&ODDITIES)?).to_owned()
        } else {
            format!("{} ", token(u)?)
        })
    };
    (0..u.int_in_range(0..=60)?).map(|_| piece(u)).collect()
}
