//! Charts, for the viewer and the reports alike. A chart is a `<figure>` that needs only `theme.css`; `chart.js` adds the
//! values under the pointer.

mod intervals;
mod plot;

use serde::Serialize;

pub use self::intervals::intervals;
use crate::palette::Color;
use crate::text;

const MOST_IN_LEGEND: usize = 14;

pub struct Chart {
    title: String,
    note: String,
    /// The cycle of each value, rising.
    cycles: Vec<f64>,
    series: Vec<Series>,
    style: Style,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// A line for each series, over its band if it has one.
    Lines,
    /// The values as areas, one on another.
    Stack,
    /// Only the bands, each drawn over those before it. Bands and values are shares from 0 to 1.
    Shares,
}

/// One line or area of a chart. A value of NaN leaves a gap.
pub struct Series {
    name: String,
    color: Color,
    values: Vec<f64>,
    /// The low and the high edge at each cycle, or nothing.
    band: Vec<[f64; 2]>,
    in_legend: bool,
}

/// Width and height in CSS pixels. A chart is stretched to the width of its place.
#[derive(Clone, Copy)]
pub struct Size(pub u32, pub u32);

impl Series {
    pub fn new(name: impl Into<String>, color: Color, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            name: name.into(),
            color,
            values: values.into_iter().collect(),
            band: Vec::new(),
            in_legend: true,
        }
    }

    pub fn band(self, band: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { band: band.into_iter().collect(), ..self }
    }

    pub fn in_legend(self, in_legend: bool) -> Self {
        Self { in_legend, ..self }
    }
}

impl Chart {
    pub fn new(
        title: &str,
        style: Style,
        cycles: Vec<f64>,
        series: impl IntoIterator<Item = Series>,
    ) -> Self {
        let mut series: Vec<Series> = series.into_iter().collect();
        if style == Style::Stack {
            let mut tops = vec![0.0; cycles.len()];
            for series in &mut series {
                let pile =
                    |(top, value): (&mut f64, &f64)| [std::mem::replace(top, *top + value.max(0.0)), *top];
                series.band = tops.iter_mut().zip(&series.values).map(pile).collect();
            }
        }
        Self { title: title.to_owned(), note: String::new(), cycles, series, style }
    }

    /// A few words beside the title, such as the unit.
    pub fn note(self, note: &str) -> Self {
        Self { note: note.to_owned(), ..self }
    }

    pub fn html(&self, size: Size) -> String {
        self.html_in(&[(size, "plot")])
    }

    /// The figure with a second plot, which `report.css` shows on a phone in place of the first.
    pub fn html_for_any_screen(&self, size: Size) -> String {
        self.html_in(&[(size, "plot broad"), (Size(320, size.1.min(240)), "plot narrow")])
    }

    /// Each plot has its size and its classes.
    fn html_in(&self, plots: &[(Size, &str)]) -> String {
        let (title, note) = (text::html(&self.title), text::html(&self.note));
        let caption = format!("<figcaption>{title} <small>{note}</small></figcaption>");
        let Some(plots) = plots
            .iter()
            .map(|&(size, class)| Some((plot::draw(self, size)?, class)))
            .collect::<Option<Vec<_>>>()
        else {
            return format!(
                "<figure class=\"chart\">{caption}<p class=\"empty\">Nothing to show.</p></figure>"
            );
        };
        let readout = Readout {
            style: self.style,
            span: plots[0].0.span,
            cycles: &self.cycles,
            series: self.series.iter().map(|series| Values::of(series, self.style)).collect(),
        };
        let readout = serde_json::to_string(&readout).expect("it holds only text and numbers");
        let readout = html_escape::encode_single_quoted_attribute(&readout);
        let plots = plots.iter().map(|(plot::Plot { svg, area, .. }, class)| {
            format!("<div class=\"{class}\" data-area=\"{area:.4?}\" role=\"img\" aria-label=\"{title}\">{svg}</div>")
        });
        format!(
            "<figure class=\"chart\" data-readout='{readout}'>{caption}{}{}</figure>",
            String::from_iter(plots),
            legend(self.series.iter().filter(|it| it.in_legend)),
        )
    }
}

fn legend<'a>(series: impl Iterator<Item = &'a Series>) -> String {
    let entry =
        |series: &Series| format!("<li>{}<bdi>{}</bdi></li>", swatch(series.color), text::html(&series.name));
    format!("<ul class=\"legend\">{}</ul>", series.take(MOST_IN_LEGEND).map(entry).collect::<String>())
}

/// A coloured dot for a legend. An attribute gives its colour, since the viewer's page allows no inline style.
pub fn swatch(color: Color) -> String {
    format!("<svg class=\"swatch\" viewBox=\"-1 -1 2 2\"><circle r=\"1\" fill=\"{color}\"/></svg>")
}

/// What `chart.js` reads.
#[derive(Serialize)]
struct Readout<'a> {
    style: Style,
    span: [f64; 2],
    cycles: &'a [f64],
    series: Vec<Values<'a>>,
}

#[derive(Serialize)]
struct Values<'a> {
    name: &'a str,
    color: Color,
    /// The index of the cycle of the first value.
    from: usize,
    values: Vec<f64>,
    band: Vec<[f64; 2]>,
}

impl<'a> Values<'a> {
    fn of(series: &'a Series, style: Style) -> Self {
        let short = |value: f64| (value * 1e4).round() / 1e4;
        let from = series.values.iter().position(|value| value.is_finite()).unwrap_or(0);
        let to = series.values.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1);
        let band = if style == Style::Shares { &series.band[from..to] } else { &[] };
        Self {
            name: &series.name,
            color: series.color,
            from,
            values: series.values[from..to].iter().copied().map(short).collect(),
            band: band.iter().map(|edges| edges.map(short)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::palette::TEAL;

    fn html(style: Style, values: &[f64]) -> String {
        let series = Series::new("'><b>", TEAL, values.iter().copied());
        Chart::new("<i>", style, (0..values.len()).map(|x| x as f64).collect(), [series]).html(Size(400, 200))
    }

    #[test]
    fn names_stay_text() {
        let html = html(Style::Lines, &[1.0, 2.0]);
        assert!(
            !html.contains("<b>") && !html.contains("<i>") && html.contains("&#x27;&gt;&lt;b&gt;"),
            "{html}"
        );
    }

    #[test]
    fn any_values_can_be_drawn() {
        for style in [Style::Lines, Style::Stack] {
            assert!(html(style, &[]).contains("Nothing to show"));
            assert!(html(style, &[f64::NAN]).contains("Nothing to show"));
            for values in
                [&[0.0][..], &[5.0], &[1e-300, 0.0], &[1.0, f64::NAN, 1e300], &[-3.0, f64::INFINITY]]
            {
                assert!(html(style, values).contains("<svg"), "{values:?}");
            }
        }
    }
}
