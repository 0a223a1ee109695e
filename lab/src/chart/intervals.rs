//! A table of estimates, each drawn as a dot with its error bar.

use crate::palette::{OTHERS, ROSE, TEAL};
use crate::statistics::Estimate;
use crate::text;

/// Each row has a label in plain text. All bars have one scale, on which a line marks 0.
pub fn intervals(heading: [&str; 2], rows: &[(String, Estimate)]) -> String {
    let ends = rows.iter().flat_map(|(_, it)| [it.low, it.high]);
    let [least, most] = ends.fold([0.0_f64, 1e-9], |[least, most], end| [least.min(end), most.max(end)]);
    let place = |value: f64| format!("{:.1}%", 3.0 + 94.0 * (value - least) / (most - least));
    let row = |(label, estimate): &(String, Estimate)| {
        let color = match estimate.excludes_zero() {
            false => OTHERS,
            true if estimate.value > 0.0 => TEAL,
            true => ROSE,
        };
        let [zero, low, value, high] = [0.0, estimate.low, estimate.value, estimate.high].map(place);
        format!(
            "<tr><td><bdi>{}</bdi></td><td>{}</td><td><svg height=\"18\" aria-hidden=\"true\" stroke=\"{color}\" fill=\"{color}\">\
             <line class=\"zero\" x1=\"{zero}\" x2=\"{zero}\" y2=\"18\"/><line x1=\"{low}\" x2=\"{high}\" y1=\"9\" y2=\"9\"/>\
             <circle cx=\"{value}\" cy=\"9\" r=\"3\"/></svg></td></tr>",
            text::html(label),
            estimate.signed()
        )
    };
    let [what, value] = heading.map(text::html);
    format!(
        "<table class=\"intervals\"><tr><th>{what}</th><th>{value}</th><th></th></tr>{}</table>",
        String::from_iter(rows.iter().map(row))
    )
}
