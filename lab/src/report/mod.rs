//! `report.html`: what happened in a run, from the tables in its folder. They are streamed, so a run of months takes
//! little more memory than one of minutes.

mod behaviour;
mod fates;
mod field;
mod food_web;
mod leader;
mod muller;
mod overall;
pub mod page;
mod rows;
mod species;
#[cfg(test)]
mod tests;
mod timeline;

use std::path::Path;

use darwinjit_world::World;

pub use self::fates::cause_in_words;
use self::field::Field;
use self::food_web::FoodWeb;
pub use self::leader::{Leader, changes};
use self::muller::Muller;
use self::overall::Overall;
use self::page::Page;
use self::rows::CsvTable;
use self::species::Species;
use self::timeline::Timeline;
use crate::error::Result;
use crate::record::{Log, tables};
use crate::text::{counted, grouped};

const MOST_FIELDS: usize = 4;

#[derive(Default)]
pub struct RunReport {
    fields: Vec<Field>,
    leader: Option<Leader>,
    /// The rows that a sample of the last cycle would add to `stats.csv` and `species.csv`. A run can end between two
    /// samples, and the files must not get these rows, or a resumed run's would differ from an unbroken one's.
    last_stats: Vec<u8>,
    last_species: Vec<u8>,
}

impl RunReport {
    /// To be called for each island in turn. Only the fields of the first few are drawn.
    pub fn add_island(&mut self, island: u32, world: &World) {
        let census = world.census_since_sample();
        self.last_stats.extend(tables::stats(island, &census, world));
        self.last_species.extend(tables::species(island, &census));
        if self.fields.len() < MOST_FIELDS {
            self.fields.push(Field::of(world));
        }
    }

    pub fn set_leader(&mut self, leader: Leader) {
        self.leader = Some(leader);
    }

    pub fn html(&self, dir: &Path) -> Result<String> {
        let table = |log: Log, rows: &[u8]| CsvTable {
            path: dir.join(log.name()),
            last_rows: [&log.header(), rows].concat(),
        };
        let stats = table(Log::Stats, &self.last_stats);
        let timeline = Timeline::read(&stats)?;
        let overall = Overall::read(&stats, &timeline)?;
        let species = Species::read(&table(Log::Species, &self.last_species), &timeline)?;
        let muller = Muller::read(&table(Log::Lineages, &[]))?;
        // A folder of the first release has these two only once it has been resumed.
        let optional = |log: Log| Some(table(log, &[])).filter(|table| table.path.exists());
        let web =
            optional(Log::FoodWeb).map(|table| FoodWeb::read(&table, &timeline, &species)).transpose()?;
        let behaviour = optional(Log::Behaviour)
            .map(|table| behaviour::charts(&table, &timeline, &species, &overall.samples));

        let name =
            dir.canonicalize().ok().and_then(|dir| Some(dir.file_name()?.to_string_lossy().into_owned()));
        let mut page = Page::new(name.as_deref().unwrap_or("A run"), &subtitle(&timeline, &overall));
        let count = |count: f64| if count.is_nan() { "–".to_owned() } else { grouped(count as u64) };
        page.figures(&[
            ("cycles", count(timeline.axis().last().copied().unwrap_or(f64::NAN))),
            ("living bots", count(overall.last("population"))),
            ("living species", count(species.living() as f64)),
            ("genomes", count(overall.last("genomes"))),
            ("highest generation", count(overall.last("generation_max"))),
            ("births", count(overall.total("births"))),
        ]);

        let is_thinned = timeline.samples > timeline.len() as u64;
        let thinning = " A point is the mean of several samples, and a band around a line spans their range.";
        page.heading(
            "Populations",
            &format!("Point at a chart for its values.{}", if is_thinned { thinning } else { "" }),
        );
        page.chart(&species.population_chart(&timeline, &overall), 260);
        overall.population_charts().iter().for_each(|chart| page.half_chart(chart));
        species.table().inspect(|table| {
            page.card(&format!("<h3>Species at the end <small>means of the living</small></h3>{table}"))
        });

        let extinctions = fates::extinctions(&species, &overall.samples, web.as_ref());
        if !extinctions.rows.is_empty() {
            page.table("Species that died out", "among those of the charts", &extinctions);
        }
        let causes = fates::CAUSES.iter().filter(|(cause, _)| species.has_died_of(cause));
        let causes = Vec::from_iter(causes.map(|(cause, words)| format!("<b>{cause}</b>: {words}")));
        if !causes.is_empty() {
            page.card(&format!("<small>The causes of a bot's death. {}.</small>", causes.join("; ")));
        }
        if let Some(web) = web.filter(|web| !web.is_empty()) {
            page.heading("Who ate whom", "An arrow leads from the eaten to the eater, and a ring marks a species that feeds on itself.");
            page.titled("Food web", "over the whole run", &web.svg());
            page.table("Meals", "by shots and through ties", &web.table());
        }
        if let Some(charts) = behaviour.transpose()?.filter(|charts| !charts.is_empty()) {
            page.heading("Behaviour", "What the mean bot of each species did.");
            charts.iter().for_each(|chart| page.half_chart(chart));
        }
        page.heading(
            "Evolution",
            "In the Muller plot a lineage gets a band of its own once it has become common, inside the band that it arose in.",
        );
        page.chart(&muller.chart, 400);
        page.half_chart(&species.dna_chart(&timeline));
        overall.evolution_charts().iter().for_each(|chart| page.half_chart(chart));

        self.show_fields(&mut page, &species, &muller, overall.island_count);
        if let Some(leader) = &self.leader {
            page.heading("What changed", "The leading genome, beside that of its founder.");
            page.card(&leader.html());
        }
        Ok(page.html())
    }

    fn show_fields(&self, page: &mut Page, species: &Species, muller: &Muller, islands: u64) {
        let explanation = match self.fields.len() as u64 {
            0 => return,
            shown if shown < islands => {
                format!("The first {shown} of {islands} islands, in the colours of the charts.")
            }
            _ => "In the colours of the charts.".to_owned(),
        };
        page.heading("The field", &explanation);
        page.controls(
            "<label><input type=\"radio\" name=\"coloring\" checked> by species</label>\
             <label><input type=\"radio\" name=\"coloring\" id=\"by-lineage\"> by lineage</label>",
        );
        for (island, field) in self.fields.iter().enumerate() {
            let (caption, svg) =
                (&field.caption, field.svg(|name| species.color(name), |clade| muller.color(clade)));
            match self.fields.len() {
                1 => page.card(&format!("<h3>At the end <small>{caption}</small></h3>{svg}")),
                _ => page.half_card(&format!("<h3>Island {island} <small>{caption}</small></h3>{svg}")),
            }
        }
    }
}

/// A world's field and its species, as HTML that needs no style sheet.
pub fn picture(world: &World) -> String {
    let species = Vec::from_iter(darwinjit_world::unstable::Picture(world).species());
    let colors = std::collections::HashMap::<_, _>::from_iter(
        species.iter().map(|&(name, _)| name).zip(crate::palette::species(species.iter().copied())),
    );
    let (field, mut living) = (Field::of(world), world.species());
    living.retain(|&(_, count)| count > 0);
    living.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let legend = living.iter().take(12).map(|&(name, count)| {
        format!(
            "<span style=\"color:{}\">●</span> {} {} ",
            colors[name],
            crate::text::html(name),
            grouped(count as u64)
        )
    });
    format!(
        "<figure style=\"max-width:640px\">{}<figcaption>{}<br>{}</figcaption></figure>",
        field.svg(|name| colors[name], crate::palette::lineage),
        field.caption,
        String::from_iter(legend)
    )
}

fn subtitle(timeline: &Timeline, overall: &Overall) -> String {
    let (Some(&first), Some(&last)) = (timeline.cycles.first(), timeline.cycles.last()) else {
        return "No sample has been taken yet.".to_owned();
    };
    let islands = if overall.island_count > 1 {
        format!(" on {} islands", overall.island_count)
    } else {
        String::new()
    };
    let fate = if overall.last("population") == 0.0 { " Every bot has died." } else { "" };
    format!(
        "{} from cycle {} to {}{islands}.{fate}",
        counted(timeline.samples, "sample"),
        grouped(first),
        grouped(last)
    )
}
