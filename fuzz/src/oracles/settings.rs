//! The reader of `.set` files: whatever it accepts is a scenario that loads.

use arbitrary::{Result, Unstructured};
use darwinjit_world::Scenario;
use darwinjit_world::unstable::LegacySettings;

use crate::generators::settings::settings;

/// Any bytes convert, or get an error on one of their lines. Gives the scenario's text.
pub fn converts_or_is_refused(bytes: &[u8]) -> Option<String> {
    let lines = 1 + bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
    let read = LegacySettings::read(bytes);
    let settings = read.inspect_err(|error| assert!((1..=lines).contains(&error.line), "{error:?}")).ok()?;
    let mut draft = settings.draft(&settings.bot_files);
    draft.heading = [settings.notes, settings.bot_files].concat();
    // There are no files here.
    for species in draft.keys["species"].as_array_mut().unwrap() {
        let species = species.as_table_mut().unwrap();
        species.remove("file").unwrap();
        species.insert("dna".to_owned(), "1".into());
    }
    let text = draft.to_string();
    if let Err(error) = Scenario::parse(&text) {
        // Each count is within its range, but a world has a limit on their sum too.
        assert!(error.to_string().contains("`species.count` is too high"), "{error}\n{text}");
    }
    Some(text)
}

/// A made-up file converts if it is cut anywhere after its required part, and alike however it is saved. With a
/// few bytes changed, it converts or is refused.
pub fn any_settings_convert(u: &mut Unstructured<'_>) -> Result<()> {
    let (cut, damage): (Option<u16>, [(u16, u8); 2]) = u.arbitrary()?;
    let (mut values, required) = settings(u)?;
    values.truncate(cut.map_or(usize::MAX, |cut| usize::from(cut) % values.len()));
    let clean = values.join("\n");
    let expected = converts_or_is_refused(clean.as_bytes());
    assert_eq!(expected.is_some(), values.len() >= required, "{clean}");

    let notepad = format!("\u{feff}{}\r\n", values.join("\r\n"));
    let wide: Vec<u8> = notepad.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pasted = values.join("\u{a0}\n\n\t\u{200b}").replace("#TRUE#", "#True#");
    for saved in [notepad.as_bytes(), &wide, pasted.as_bytes(), values.join(",").as_bytes()] {
        assert_eq!(converts_or_is_refused(saved), expected, "{clean}");
    }

    let mut bytes = (clean + "\n").into_bytes();
    for (place, byte) in damage {
        let place = usize::from(place) % bytes.len();
        bytes[place] = b"019-.E,\n\r\"#\xff"[usize::from(byte) % 12];
    }
    converts_or_is_refused(&bytes);
    Ok(())
}
