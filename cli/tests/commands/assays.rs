//! Assays, and the phylogeny for other tools.

use std::fs;

use darwinjit_lab::{Assay, BotFile, Source};
use serde_json::json;

use super::Sandbox;

/// Bots breed by chance, and age makes each die in the end.
const BREEDER: &str = "cond 39 rnd 0 = start 50 .repro store stop cond 0 1 = start 7 60 store stop start 300 rnd .aimdx store 9 61 store stop";

fn pond(dna: &str) -> String {
    format!(
        "costs.age = 6\n[[species]]\nname = 'alga'\ndna = 'stop'\nplant = true\n[[species]]\nname = 'breeder'\ndna = '{dna}'\ncount = 20\n"
    )
}

fn sandbox() -> Sandbox {
    Sandbox::with(&[
        ("pond.toml", &pond(BREEDER)),
        ("breeder.txt", BREEDER),
        ("slow.txt", &BREEDER.replace("39", "199")),
    ])
}

#[test]
fn a_genome_against_itself_covers_zero_in_about_95_of_100_assays() {
    let dna = BotFile::parse(BREEDER).unwrap().dna().clone();
    let misses = (1..=200).filter(|&seed| {
        let assay = Assay::against(dna.clone(), dna.clone(), Source::text(pond(BREEDER)))
            .seed(seed)
            .seeds(4)
            .cycles(30);
        assay.threads(1).play().unwrap().effects[0].advantage.excludes_zero()
    });
    let misses = misses.count();
    assert!((3..=19).contains(&misses), "{misses} of 200 intervals miss 0");
}

#[test]
fn a_planted_defect_is_found_from_either_side_on_any_threads() {
    let sandbox = sandbox();
    sandbox.ok("run pond.toml --cycles 30 --out run");
    for environment in ["pond.toml", "run"] {
        let line =
            |bot, other| format!("assay {bot}.txt --against {other}.txt --in {environment} --cycles 60");
        let (better, worse) =
            (sandbox.json(&line("breeder", "slow")), sandbox.json(&line("slow", "breeder")));
        assert!(better["low"].as_f64() > Some(0.0) && worse["high"].as_f64() < Some(0.0), "{better} {worse}");
        assert_eq!(sandbox.json(&(line("breeder", "slow") + " --threads 1 --engine reference")), better);
    }
}

#[test]
fn of_two_that_die_out_the_one_that_lasts_longer_is_fitter() {
    let sandbox = Sandbox::with(&[
        ("pond.toml", &pond("stop")),
        ("stone.txt", "stop"),
        ("spender.txt", "start 100 .strbody store stop"),
    ]);
    let result = sandbox.json("assay stone.txt --against spender.txt --in pond.toml --cycles 2000 --seeds 2");
    assert!(result["low"].as_f64() > Some(0.0) && result["reference_extinctions"] == 4, "{result}");
}

#[test]
fn knockouts_find_what_is_needed_and_prove_junk_neutral() {
    let sandbox = sandbox();
    let line = "assay breeder.txt --knockouts genes --in pond.toml --cycles 60 --out out";
    let result = sandbox.json(line);
    let genes = result["knockouts"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(genes.iter().map(|it| json!([it["gene"], it["proved_neutral"]]))),
        [json!([1, false]), json!([2, true]), json!([3, false])]
    );
    assert!(genes[0]["high"].as_f64() < Some(0.0), "{result}");
    assert_eq!(sandbox.rows("out/effects.csv").len(), 3);
    assert!(sandbox.read("out/report.html").contains("proved neutral"));

    // A kill can cut the journal anywhere. Only the worlds that it lacks are played again.
    let journal = sandbox.read("out/worlds.jsonl");
    fs::write(sandbox.path("out/worlds.jsonl"), &journal[..journal.len() / 2 + 3]).unwrap();
    assert_eq!((sandbox.json(line), sandbox.read("out/worlds.jsonl").len()), (result, journal.len()));

    let tokens = sandbox.json("assay breeder.txt --knockouts tokens --in pond.toml --cycles 60 --seeds 4")["knockouts"].take();
    let harmless = tokens.as_array().unwrap().iter().find(|it| it["change"] == "9").unwrap();
    assert_eq!(
        json!([harmless["proved_neutral"], harmless["low"], harmless["high"]]),
        json!([false, 0.0, 0.0])
    );
    assert!(tokens[6]["change"] == "50" && tokens[6]["high"].as_f64() < Some(0.0), "{tokens}");
    let mutants =
        sandbox.json("assay breeder.txt --mutants 30 --in pond.toml --cycles 30 --seeds 2")["mutants"].take();
    assert!(
        mutants.as_array().unwrap().len() == 30
            && mutants.as_array().unwrap().iter().any(|it| it["proved_neutral"] == true)
    );
}

#[test]
fn a_line_of_descent_shows_the_mutation_that_mattered() {
    let (slow, junk) = (BREEDER.replace("39", "199"), BREEDER.replace("7 60", "8 60"));
    let events = format!(
        "[[event]]\nat = 5\nchange = {{ species = 'breeder', dna = '{BREEDER}' }}\n[[event]]\nat = 9\nchange = {{ species = 'breeder', dna = '{junk}' }}"
    );
    let sandbox =
        Sandbox::with(&[("pond.toml", &format!("mutation.enabled = false\n{}{events}", pond(&slow)))]);
    sandbox.ok("run pond.toml --cycles 20 --out run");
    let line = sandbox.json("assay --line --in run --cycles 60 --out line");
    let (ancestors, reversions) = (&line["ancestors"], &line["reversions"]);
    assert!(
        ancestors[1]["cycle"] == 5 && ancestors[1]["low"].as_f64() > Some(0.0) && ancestors[2].is_null(),
        "{line}"
    );
    assert!(reversions[0]["high"].as_f64() < Some(0.0) && reversions[1]["proved_neutral"] == true, "{line}");
    assert_eq!(
        line["tokens"][1],
        json!({"token": 2, "word": "39", "lineage": 3, "cycle": 5, "operator": "edit"})
    );
    assert!(sandbox.read("line/report.html").contains("<del>    if rnd(199) == 0: repro = 50</del>"));
    assert_eq!(sandbox.json("assay --line 4 --in run --cycles 60 --out line"), line);
}

#[test]
fn an_assay_names_what_is_wrong() {
    let sandbox = sandbox();
    fs::write(sandbox.path("two.toml"), pond(BREEDER).replace("plant = true", "")).unwrap();
    let line = "assay breeder.txt --against slow.txt --in";
    sandbox.refuses(&format!("{line} two.toml"), &["--species", "alga, breeder"]);
    sandbox.refuses(&format!("{line} pond.toml --species wolf"), &["wolf", "alga, breeder"]);
    sandbox.refuses(&format!("{line} pond.toml --seeds 1"), &["--seeds"]);
    sandbox.refuses(&format!("{line} slow.txt"), &["--in", "slow.txt"]);
    sandbox.refuses(&format!("{line} pond.toml --out ."), &["not empty"]);
    sandbox.refuses("assay --line 1 --in pond.toml", &["run's folder"]);
}

#[test]
fn the_phylogeny_of_one_species_is_closed_and_names_its_operators() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 150 --out all --keep-extinct --stats-every 10");
    sandbox.ok("run busy.toml --cycles 150 --out living --stats-every 10");
    let [all, living] = ["all", "living"].map(|run| sandbox.rows(&format!("{run}/phylogeny.csv")));
    assert!(all.len() > living.len() && living.iter().all(|row| all.contains(row)));
    assert_eq!(all.last().unwrap()["id"], all.len().to_string());
    assert!(all.iter().all(|row| (row["origin"] == "mutation") != row["operators"].is_empty()));

    let species = &all
        .iter()
        .find(|row| row["origin"] == "infection" && !row["species"].starts_with('('))
        .unwrap()["species"];
    fs::write(sandbox.path("one.csv"), sandbox.ok(&format!("phylogeny all --species {species}"))).unwrap();
    let rows = sandbox.rows("one.csv");
    let is_listed = |id: &str| id == "NONE" || rows.iter().any(|row| row["id"] == id);
    assert!(rows.iter().all(|row| row["species"].ends_with(species)
        && row["ancestor_list"].trim_matches(['[', ']']).split(',').all(is_listed)));
    assert_eq!(
        sandbox.ok(&format!("phylogeny all --species {species} --format newick")).matches(':').count(),
        rows.len()
    );
    sandbox.refuses("phylogeny all --species wolf", &["wolf", species]);
}
