//! When species died out, and of what.

use super::food_web::FoodWeb;
use super::species::{Charted, Species};
use crate::text::{Table, grouped};

/// Each cause of death as the tables name it, and what it means.
pub const CAUSES: [(&str, &str); 8] = [
    ("starved", "its energy ran out"),
    ("wasted", "its body ran out"),
    ("shot", "another bot fed on it with shots"),
    ("drained", "another bot fed on it through a tie"),
    ("lonely", "it was too long outside a multibot"),
    ("stingy", "it gave a child too little"),
    ("giant", "its body grew beyond the limit"),
    ("removed", "an edit took it out of the world"),
];

pub fn cause_in_words(name: &str) -> &str {
    CAUSES.iter().find(|(cause, _)| *cause == name).map_or(name, |(_, words)| words)
}

/// The point from which a species only declined: the last at which it had half of its peak.
fn decline(species: &Charted, samples: &[f64]) -> usize {
    let means = Vec::from_iter(species.members.iter().zip(samples).map(|(sum, count)| sum / count));
    let peak = means.iter().copied().fold(0.0, f64::max);
    means.iter().rposition(|&mean| mean >= peak / 2.0).unwrap_or(0)
}

/// A row for each charted species that has died out. `samples` tells how many each point stands for.
pub fn extinctions(all: &Species, samples: &[f64], web: Option<&FoodWeb>) -> Table {
    let row = |species: &Charted| {
        let ((alive, gone), from) = (species.last_seen, decline(species, samples) + 1);
        let deaths = |cause: usize| species.deaths.iter().skip(from).map(|deaths| deaths[cause]).sum::<f64>();
        let mut causes = Vec::from_iter(
            (0..CAUSES.len()).map(|cause| (deaths(cause), CAUSES[cause].0)).filter(|it| it.0 > 0.0),
        );
        causes.sort_by(|a, b| b.0.total_cmp(&a.0));
        let total: f64 = causes.iter().map(|it| it.0).sum();
        let shares = Vec::from_iter(
            causes.iter().map(|(deaths, cause)| format!("{:.0}% {cause}", 100.0 * deaths / total)),
        );
        let of_what = if shares.is_empty() {
            "none died; they left or became other species".to_owned()
        } else {
            shares.join(", ")
        };
        let killer = web.and_then(|web| web.main_killer(&species.name, from)).unwrap_or("nobody");
        Some(vec![
            species.name.clone(),
            format!("{} to {}", grouped(alive), grouped(gone?)),
            of_what,
            killer.to_owned(),
        ])
    };
    let heading = ["species", "between cycles", "deaths in its last decline", "killed most by"]
        .map(String::from)
        .to_vec();
    Table { heading, rows: all.charted.iter().filter_map(row).collect() }
}
