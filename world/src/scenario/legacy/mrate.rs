//! `.mrate` files, which hold the mutation rates of the bot file beside them. Each line has one number: the two value
//! percentages come first, and then the rate, the mean and the deviation of each operator.

use super::sheet::{OPERATORS, Sheet};
use crate::scenario::error::{Place, ScenarioError};
use crate::scenario::{Rate, Rates};

const NUMBERS: usize = 2 + 3 * OPERATORS.len();

/// The keys of a table such as `species.mutation`, and notes on the values that had to be changed.
pub(crate) fn read(bytes: &[u8]) -> Result<(toml::Table, Vec<String>), ScenarioError> {
    let (text, mut numbers) = (darwinjit_compiler::decode(bytes).replace("\r\n", "\n"), Vec::new());
    for (line, words) in (1..).zip(text.split(['\n', '\r'])) {
        for word in words.split_whitespace() {
            let refuse = || ScenarioError::new(&Place::Line(line), format!("`{word:.30}` is no number"));
            numbers.push(word.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(refuse)?);
        }
    }
    if numbers.len() != NUMBERS {
        let complaint =
            format!("a list of mutation rates has {NUMBERS} numbers, and this has {}", numbers.len());
        return Err(ScenarioError::new(&Place::Nowhere, complaint));
    }
    let mut sheet = Sheet::new();
    sheet.number("species.mutation.point_value_percent", Some(numbers[0]));
    sheet.number("species.mutation.copy_value_percent", Some(numbers[1]));
    for (operator, numbers) in OPERATORS.iter().zip(numbers[2..].chunks(3)) {
        sheet.number(&format!("species.mutation.{}", operator.key()), Some(numbers[0]));
        sheet.numbers(
            &format!("species.mutation.{}", operator.length_key()),
            &[Some(numbers[1]), Some(numbers[2])],
        );
    }
    Ok((sheet.keys["species"][0]["mutation"].as_table().cloned().unwrap_or_default(), sheet.notes))
}

/// The text of the file for these rates. DarwinBots keeps them in single precision.
pub(crate) fn write(rates: &Rates) -> String {
    let of_operators = OPERATORS
        .iter()
        .map(|&operator| rates[operator])
        .flat_map(|Rate { one_in, mean, deviation }| [one_in, mean, deviation]);
    let numbers = [rates.point_value_percent, rates.copy_value_percent].into_iter().chain(of_operators);
    numbers.map(|number| format!("{}\r\n", number.min(f32::MAX.into()) as f32)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::table::Table;
    use crate::scenario::{Operator, rates, tree};

    #[test]
    fn rates_come_back_in_any_line_ends() {
        let mut given = Rates::uniform(250.0);
        (given[Operator::MinorDeletion].one_in, given[Operator::Reversal].mean, given.copy_value_percent) =
            (1e7, 0.5, 35.0);
        let text = write(&given);
        assert_eq!(
            Vec::from_iter(text.lines().take(9)),
            ["80", "35", "250", "3", "1", "10000000", "1", "0", "250"]
        );
        for text in [text.clone(), format!("\u{feff}{}\n", text.replace("\r\n", " \n").replace("0.5", ".5"))]
        {
            let keys = Table::root(tree::entries_of(read(text.as_bytes()).unwrap().0));
            assert_eq!(rates::updated(Rates::default(), keys).unwrap(), given);
        }
        assert_eq!(read(b"80\r\n80\r\n2,5").unwrap_err().line(), Some(3));
        assert!(read(b"80 80").unwrap_err().to_string().contains("35 numbers"));
    }
}
