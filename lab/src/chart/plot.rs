//! A chart's axes and curves, as SVG. No user's text enters it.

use std::error::Error;

use plotters::prelude::*;

use super::{Chart, Series, Size, Style};
use crate::palette;

/// Plotters places everything on whole pixels, so it draws this many times too large.
const FINE: u32 = 6;
/// The limits on the range of an axis. Plotters cannot place ticks on one that is much longer or shorter.
const LARGEST: f64 = 1e18;
const SHORTEST: f64 = 1e-3;

pub struct Plot {
    pub svg: String,
    /// The left, top, right and bottom of the curves' area, as shares of the whole.
    pub area: [f64; 4],
    /// The cycles at its left and its right.
    pub span: [f64; 2],
}

/// Draws the chart, unless it has no value at all.
pub fn draw(chart: &Chart, Size(width, height): Size) -> Option<Plot> {
    let values = chart.series.iter().flat_map(|series| &series.values);
    let highest = values.copied().filter(|value| value.is_finite()).reduce(f64::max)?;
    let edges = chart.series.iter().flat_map(|series| &series.band);
    let highest = edges.map(|&[_, high]| high).filter(|high| high.is_finite()).fold(highest, f64::max);
    let lows = chart.series.iter().flat_map(|it| it.values.iter().chain(it.band.iter().map(|[low, _]| low)));
    let bottom =
        lows.copied().filter(|low| low.is_finite() && *low < -SHORTEST).fold(0.0, f64::min).max(-LARGEST)
            * 1.06;
    let top = match chart.style {
        Style::Shares => 1.0,
        _ if highest < SHORTEST && bottom < 0.0 => -0.06 * bottom,
        _ if highest < SHORTEST => 1.0,
        _ => highest.min(LARGEST) * 1.06,
    };
    let (&first, &last) = (chart.cycles.first()?, chart.cycles.last()?);
    let span = [first, last.max(first * (1.0 + 1e-9) + 1.0)];
    let mut svg = String::new();
    let area = paint(chart, &mut svg, (width * FINE, height * FINE), span, [bottom, top]).ok()?;
    Some(Plot { svg, area, span })
}

fn paint(
    chart: &Chart,
    svg: &mut String,
    size: (u32, u32),
    [left, right]: [f64; 2],
    [bottom, top]: [f64; 2],
) -> Result<[f64; 4], Box<dyn Error>> {
    let canvas = SVGBackend::with_string(svg, size).into_drawing_area();
    let mut frame = ChartBuilder::on(&canvas)
        .margin_top(6 * FINE)
        .margin_right(14 * FINE)
        .x_label_area_size(20 * FINE)
        .y_label_area_size(42 * FINE)
        .build_cartesian_2d(left..right, bottom..top)?;
    let share = |value: &f64| format!("{:.0}%", value * 100.0);
    let amount = |value: &f64| tick(*value);
    frame
        .configure_mesh()
        .disable_x_mesh()
        .x_labels(((size.0 / (80 * FINE)) as usize + 2).min((right - left) as usize + 1))
        .y_labels((size.1 / (45 * FINE)) as usize + 2)
        .x_label_formatter(&amount)
        .y_label_formatter(if chart.style == Style::Shares { &share } else { &amount })
        .max_light_lines(0)
        .bold_line_style(WHITE.mix(0.07).stroke_width(FINE))
        .axis_style(WHITE.mix(0.16).stroke_width(FINE))
        .set_all_tick_mark_size(3 * FINE)
        .label_style(("sans-serif", 13 * FINE).into_font().color(&ink(palette::OTHERS)))
        .draw()?;

    // A lone sample is drawn across the whole chart.
    let places =
        |index: usize| if chart.cycles.len() == 1 { vec![left, right] } else { vec![chart.cycles[index]] };
    let points = |run: &[usize], value: &dyn Fn(usize) -> f64| -> Vec<(f64, f64)> {
        run.iter()
            .flat_map(|&at| places(at).into_iter().map(move |x| (x, value(at).clamp(bottom, top))))
            .collect()
    };
    for series in chart.series.iter().filter(|series| !series.band.is_empty()) {
        let opacity = match chart.style {
            Style::Lines => 0.2,
            Style::Stack => 0.88,
            Style::Shares => 1.0,
        };
        for run in runs(series, |at| series.band[at].iter().all(|edge| edge.is_finite())) {
            let [mut outline, upper] = [0, 1].map(|edge| points(&run, &|at| series.band[at][edge]));
            outline.extend(upper.into_iter().rev());
            frame.draw_series([Polygon::new(outline, ink(series.color).mix(opacity))])?;
        }
    }
    for series in chart.series.iter().filter(|_| chart.style == Style::Lines) {
        for run in runs(series, |at| series.values[at].is_finite()) {
            let (line, ink) = (points(&run, &|at| series.values[at]), ink(series.color));
            match line[..] {
                [point] => frame.draw_series([Circle::new(point, 2 * FINE, ink.filled())])?,
                _ => frame.draw_series([PathElement::new(line, ink.stroke_width(3 * FINE / 2))])?,
            };
        }
    }
    canvas.present()?;
    let (across, down) = frame.plotting_area().get_pixel_range();
    let part = |pixel: i32, whole: u32| f64::from(pixel) / f64::from(whole);
    Ok([
        part(across.start, size.0),
        part(down.start, size.1),
        part(across.end, size.0),
        part(down.end, size.1),
    ])
}

/// The stretches of a series that have no gap.
fn runs(series: &Series, is_there: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let indices: Vec<usize> = (0..series.values.len()).collect();
    indices.split(|&at| !is_there(at)).filter(|run| !run.is_empty()).map(<[usize]>::to_vec).collect()
}

fn ink(palette::Color([red, green, blue]): palette::Color) -> RGBColor {
    RGBColor(red, green, blue)
}

/// A round number, in few characters.
fn tick(value: f64) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let is_whole = |digits: f64| (digits - digits.round()).abs() < 1e-6;
    let fits = |&(scale, _): &(f64, &str)| value.abs() >= scale && is_whole(value / scale * 100.0);
    let (scale, suffix) = scales.into_iter().find(fits).unwrap_or((1.0, ""));
    format!("{}{suffix}", (value / scale * 1e6).round() / 1e6 + 0.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_short_and_exact() {
        let ticks = [0.0, 0.1 + 0.2, 950.0, 2500.0, 3e6, 1_000_500.0, 1002.0].map(super::tick);
        assert_eq!(ticks, ["0", "0.3", "950", "2.5k", "3M", "1000.5k", "1002"]);
    }
}
