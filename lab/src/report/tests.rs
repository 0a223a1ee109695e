use std::fmt::Write;
use std::fs;

use darwinjit_compiler::BotFile;
use darwinjit_world::{Options, Scenario};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::ErrorKind;

const FIGURES: &str = "births,planted,deaths,deaths_starved,deaths_shot,energy_mean,age_mean,generation_mean,\
                       generation_max,mutations_mean,dna_length_mean,effective_share,genomes,diversity";

/// The rows of a run's three files.
#[derive(Default)]
struct Run {
    stats: String,
    species: String,
    lineages: String,
}

impl Run {
    /// Each species has a name, a population and a mean energy. The island has 10 births, and 6 and 4 deaths.
    fn sample(&mut self, cycle: u64, island: u64, species: &[(&str, u64, u64)]) {
        let figures = |population: u64, energy: u64| match population {
            0 => "10,0,10,6,4,,,,,,,,0,".to_owned(),
            _ => format!("10,0,10,6,4,{energy},5,2,3,1,40,0.5,7,1.5"),
        };
        let population = species.iter().map(|species| species.1).sum();
        let _ = writeln!(self.stats, "{cycle},{island},{population},0,{}", figures(population, species[0].2));
        for &(name, population, energy) in species {
            let _ = writeln!(
                self.species,
                "{cycle},{island},{name},#f05a50,{population},{}",
                figures(population, energy)
            );
        }
    }

    fn report(&self, report: &RunReport) -> Result<String> {
        let dir = TempDir::new().unwrap();
        let write = |name, text: String| fs::write(dir.path().join(name), text).unwrap();
        write("stats.csv", format!("cycle,island,population,plants,{FIGURES}\n{}", self.stats));
        write(
            "species.csv",
            format!("\u{feff}cycle,island,species,color,population,{FIGURES}\r\n{}", self.species),
        );
        write("lineages.csv", format!("cycle,island,lineage,parent,species,population\n{}", self.lineages));
        report.html(dir.path())
    }

    fn html(&self) -> String {
        self.report(&RunReport::default()).unwrap()
    }
}

/// The values that a chart shows under the pointer.
fn readout(html: &str, title: &str) -> Value {
    let (before, _) = html.split_once(&format!("'><figcaption>{title} ")).unwrap();
    serde_json::from_str(&html_escape::decode_html_entities(before.rsplit_once("data-readout='").unwrap().1))
        .unwrap()
}

fn series(html: &str, title: &str, key: &str) -> Value {
    readout(html, title)["series"].as_array().unwrap().iter().map(|series| series[key].clone()).collect()
}

#[test]
fn no_sample_one_sample_and_extinction_make_a_report() {
    let mut run = Run::default();
    assert!(run.html().contains("No sample has been taken yet."));
    run.sample(0, 0, &[("a", 5, 100)]);
    assert_eq!(series(&run.html(), "Population", "values"), json!([[5.0]]));
    run.sample(10, 0, &[("a", 0, 0)]);
    let html = run.html();
    assert!(html.contains("Every bot has died.") && !html.contains("NaN"));
    assert_eq!(series(&html, "Energy", "values"), json!([[100.0]]));
}

#[test]
fn islands_are_summed_or_weighted_and_events_become_rates() {
    let mut run = Run::default();
    for cycle in [0, 10, 30] {
        run.sample(cycle, 0, &[("'=a", 30, 100)]);
        run.sample(cycle, 1, &[("'=a", 10, 500)]);
    }
    let html = run.html();
    assert_eq!(series(&html, "Population", "name"), json!(["=a"]));
    assert_eq!(series(&html, "Population", "values"), json!([[40.0, 40.0, 40.0]]));
    assert_eq!(series(&html, "Energy", "values"), json!([[200.0, 200.0, 200.0]]));
    assert_eq!(series(&html, "Islands", "values"), json!([[30.0, 30.0, 30.0], [10.0, 10.0, 10.0]]));
    assert_eq!(series(&html, "Deaths by cause", "values"), json!([[1.2, 0.6], [0.8, 0.4]]));
}

#[test]
fn a_long_run_of_many_species_and_lineages_is_thinned() {
    let mut run = Run::default();
    for cycle in 0..20_000 {
        run.sample(
            cycle,
            0,
            &[("old", 90, 1), (&format!("s{cycle}"), if cycle == 12_345 { 80 } else { 10 }, 1)],
        );
        let parent = if cycle == 0 { 1 } else { cycle + 1 };
        let _ = writeln!(run.lineages, "{cycle},0,1,,old,90\n{cycle},0,{},{parent},new,10", cycle + 2);
    }
    let html = run.html();
    assert!(html.len() < 1 << 20, "{}", html.len());
    let cycles = readout(&html, "Population")["cycles"].as_array().unwrap().clone();
    assert!((200..=401).contains(&cycles.len()) && cycles[0] == 0.0 && cycles[cycles.len() - 1] == 19_999.0);
    let names = series(&html, "Population", "name");
    assert_eq!([&names[0], &names[11], &names[12]], ["old", "s12345", "others"]);
    // The last lineage lies in the middle of the first, through all the ancestors that were thinned away.
    let bands = series(&html, "Lineages", "band");
    assert_eq!(bands.as_array().unwrap().last().unwrap()[1], json!([0.45, 0.55]));
}

#[test]
fn bands_nest_inside_their_parents() {
    let mut run = Run::default();
    [0, 10].into_iter().for_each(|cycle| run.sample(cycle, 0, &[("a", 100, 1)]));
    run.lineages =
        "0,0,1,,a,50\n0,0,2,,b,50\n10,0,1,,a,20\n10,0,2,,b,40\n10,0,3,1,a,20\n10,0,4,3,a,20\n".to_owned();
    let expected = json!([
        [[0.0, 0.5], [0.0, 0.6]],
        [[0.5, 1.0], [0.6, 1.0]],
        [[0.25, 0.25], [0.1, 0.5]],
        [[0.25, 0.25], [0.2, 0.4]]
    ]);
    assert_eq!(series(&run.html(), "Lineages", "band"), expected);
    run.lineages = "0,0,1,,a,50\n5,0,2,3,a,1\n5,0,3,2,a,1\n10,0,4,4,a,50\n10,0,5,2,a,50\n".to_owned();
    assert_eq!(series(&run.html(), "Lineages", "name")[0], "a · lineage 1");
}

#[test]
fn a_torn_last_row_is_left_out_and_other_damage_is_named() {
    let mut run = Run::default();
    run.sample(0, 0, &[("a", 5, 1)]);
    let (whole, mut complaint) = (run.stats.clone(), |stats: String| {
        run.stats = stats;
        run.report(&RunReport::default()).err().map(|error| {
            assert_eq!(error.kind(), ErrorKind::BadInput);
            error.to_string()
        })
    });
    assert_eq!(complaint(format!("{whole}10,0,")), None);
    assert!(complaint(format!("10,0,\n{whole}")).unwrap().contains("line: 2"));
    let message = complaint(whole.replacen(",5,", ",five,", 1)).unwrap();
    assert!(message.ends_with("stats.csv: line 2: population must be a number, not \"five\""), "{message}");
    assert!(complaint(format!("1{whole}{whole}")).unwrap().contains("line 3: cycle must be at least 10"));
}

#[test]
fn the_field_and_the_leader_are_shown_and_names_stay_text() {
    let (name, mut run, mut report) = ("<img src=x>", Run::default(), RunReport::default());
    run.sample(0, 0, &[(name, 30, 1)]);
    run.lineages = format!("0,0,1,,{name},30\n");
    let scenario = Scenario::parse(&format!("[[species]]\nname = '{name}'\ndna = 'start stop'\ncount = 30"));
    report.add_island(0, &World::new(scenario.unwrap(), Options::default()).unwrap());
    let [founder, dna] =
        ["start 10 .up store 1 .dn store stop", "start 25 .up store 1 .dn store 50 inc stop"]
            .map(|text| BotFile::parse(text).unwrap().dna().clone());
    report.set_leader(Leader { species: name.to_owned(), lineage: 9, carriers: 12, steps: 1, dna, founder });

    let html = run.report(&report).unwrap();
    assert!(
        !html.contains("<img")
            && html.contains("12 carriers · 1 step from its founder · 3 tokens gained, 1 lost")
    );
    assert_eq!(html.matches("h0").count(), 30);
    let marked =
        html.split("</mark>").filter_map(|before| Some(before.rsplit_once("<mark")?.1.split_once('>')?.1));
    assert_eq!(marked.collect::<Vec<_>>(), ["10", "25", "50", "inc"]);
}
