//! The built-in benchmark scenarios. Within a family the density is the same at every size.

use darwinjit_lab::unstable::{BOTS, ECOSYSTEM, species};
use darwinjit_lab::{BotFile, League};

const BEASTS: [&str; 6] = ["hunter", "grazer", "viper", "leech", "owl", "siphon"];

/// A population such as `2500`, `10k` or `1m`.
pub fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, unit) = [("k", 1000), ("m", 1_000_000), ("", 1)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)))
        .unwrap_or_default();
    let size = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    size.filter(|size| (10..=5_000_000).contains(size))
        .ok_or_else(|| "a size is from 10 to 5m, such as 2500 or 10k".to_owned())
}

fn label(size: u64) -> String {
    match size {
        _ if size.is_multiple_of(1_000_000) => format!("{}m", size / 1_000_000),
        _ if size.is_multiple_of(1000) => format!("{}k", size / 1000),
        _ => size.to_string(),
    }
}

/// The names and texts of the scenarios that `name` stands for.
pub fn named(name: &str, sizes: &[u64]) -> Option<Vec<(String, String)>> {
    let (family, sizes) = match name.split_once('-') {
        Some((family, text)) => (family, vec![size(text).ok()?]),
        None => (name, sizes.to_vec()),
    };
    let text: fn(u64) -> String = match family {
        "arena" if family == name => {
            let text =
                format!("preset = \"f1\"\n{}plant = true\n{}", species("alga", 15), species("hunter", 80));
            return Some(vec![(name.to_owned(), text)]);
        }
        "ecosystem" if family == name => return Some(vec![(name.to_owned(), ECOSYSTEM.to_owned())]),
        "meadow" => |size| pasture(size, 200_000.0, size / 5) + &species("hunter", size - size / 5),
        "bestiary" => |size| bestiary(size, ""),
        "churn" => |size| bestiary(size, "mutation = { point = 20 }\n"),
        _ => return None,
    };
    Some(sizes.into_iter().map(|size| (format!("{family}-{}", label(size)), text(size))).collect())
}

/// A round robin of the bots of the bestiary.
pub fn league() -> League {
    let beasts = BOTS.into_iter().filter(|(name, _)| BEASTS.contains(name));
    beasts.fold(League::new(), |league, (name, text)| {
        league.bot(name, BotFile::parse(text).expect("a built-in bot loads").dna().clone())
    })
}

fn pasture(size: u64, area_per_bot: f64, algae: u64) -> String {
    let side = (size as f64 * area_per_bot).sqrt().round();
    let (most, least, batch) = (algae * 5 / 4, algae / 2, (algae / 10).min(32000));
    format!(
        "preset = \"f1\"\nfield = {{ width = {side}, height = {side} }}\nsun.wander = false\nmutation.enabled = true\n\
         plants = {{ max_population = {most}, repopulate_below = {least}, repopulate_count = {batch} }}\n\
         {}plant = true\n",
        species("alga", algae),
    )
}

fn bestiary(size: u64, rates: &str) -> String {
    let beasts = BEASTS.map(|name| species(name, size / 6) + rates);
    pasture(size, 1_000_000.0, size / 2) + &beasts.concat()
}
