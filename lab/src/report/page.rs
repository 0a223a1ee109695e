//! The layout of a report. It is one HTML file that holds all it needs, and its security policy lets it fetch nothing.

use std::fmt::Write;

use crate::chart::{Chart, Size};
use crate::text::{self, Table};

const STYLE: &str = concat!(include_str!("../../web/theme.css"), include_str!("../../web/report.css"));
const SCRIPT: &str = include_str!("../../web/chart.js");
const ICON: &str = include_str!("../../web/icon.svg");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Methods take plain text, unless an argument is called `html`.
pub struct Page {
    title: String,
    subtitle: String,
    body: String,
}

impl Page {
    pub fn new(title: &str, subtitle: &str) -> Self {
        Self { title: text::html(title), subtitle: text::html(subtitle), body: String::new() }
    }

    /// A row of headline figures, each a name and a value.
    pub fn figures(&mut self, figures: &[(&str, String)]) {
        let figure = |(name, value): &(&str, String)| {
            format!("<div><dt>{}</dt><dd>{}</dd></div>", text::html(name), text::html(value))
        };
        let _ = write!(
            self.body,
            "<dl class=\"figures\">{}</dl>",
            figures.iter().map(figure).collect::<String>()
        );
    }

    pub fn heading(&mut self, heading: &str, explanation: &str) {
        let _ = write!(self.body, "<h2>{}</h2><p>{}</p>", text::html(heading), text::html(explanation));
    }

    /// A table whose first column is aligned to the left.
    pub fn table(&mut self, title: &str, note: &str, Table { heading, rows }: &Table) {
        let row = |tag: &str, cells: &[String]| {
            let cells = cells.iter().map(|cell| format!("<{tag}><bdi>{}</bdi></{tag}>", text::html(cell)));
            format!("<tr>{}</tr>", String::from_iter(cells))
        };
        let rows = String::from_iter(rows.iter().map(|cells| row("td", cells)));
        self.titled(title, note, &format!("<table>{}{rows}</table>", row("th", heading)));
    }

    /// A card across the page, under a title and a few words beside that.
    pub fn titled(&mut self, title: &str, note: &str, html: &str) {
        self.card(&format!(
            "<h3><bdi>{}</bdi> <small>{}</small></h3>{html}",
            text::html(title),
            text::html(note)
        ));
    }

    pub fn controls(&mut self, html: &str) {
        let _ = write!(self.body, "<div class=\"controls\">{html}</div>");
    }

    /// A card across the page.
    pub fn card(&mut self, html: &str) {
        let _ = writeln!(self.body, "<section class=\"card wide\">{html}</section>");
    }

    pub fn half_card(&mut self, html: &str) {
        let _ = writeln!(self.body, "<section class=\"card\">{html}</section>");
    }

    pub fn chart(&mut self, chart: &Chart, height: u32) {
        self.card(&chart.html_for_any_screen(Size(1080, height)));
    }

    pub fn half_chart(&mut self, chart: &Chart) {
        self.half_card(&chart.html_for_any_screen(Size(514, 200)));
    }

    pub fn html(&self) -> String {
        let (Self { title, subtitle, body }, version) = (self, env!("CARGO_PKG_VERSION"));
        format!(
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
                 <meta http-equiv=\"content-security-policy\" content=\"{POLICY}\">\
                 <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
                 <title>{title} · darwinjit</title><link rel=\"icon\" href=\"data:,\"><style>{STYLE}</style></head>\n\
                 <body><header>{ICON}<h1><bdi>{title}</bdi></h1><p>{subtitle}</p></header>\n<main>{body}</main>\
                 <footer>Written by darwinjit {version}</footer>\n<script type=\"module\">{SCRIPT}</script></body></html>\n"
        )
    }
}
