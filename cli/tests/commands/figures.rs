//! A page, the terminal and the CSV files give the same figures for the same cycle.

use serde_json::{Value, json};

use super::Sandbox;

/// Its animals die in cycle 31, and its plants are replanted.
const DOOMED: &str = "costs.age = 100\nplants.repopulate_below = 5\n[[species]]\nname = 'a'\ndna = '1 2 3 4 5 6 7 8 stop'\n\
    [[species]]\nname = 'b'\nplant = true\ndna = 'stop'";

/// One of the figures at the top of a report.
fn headline(page: &str, name: &str) -> String {
    page.split_once(&format!("<dt>{name}</dt><dd>")).unwrap().1.split_once('<').unwrap().0.replace(',', "")
}

/// The last cycle of a chart, and the value of its first series there.
fn last_point(page: &str, title: &str) -> [f64; 2] {
    let (before, _) = page.split_once(&format!("'><figcaption>{title} <")).unwrap();
    let chart: Value = serde_json::from_str(before.rsplit_once("data-readout='").unwrap().1).unwrap();
    [&chart["cycles"], &chart["series"][0]["values"]]
        .map(|list| list.as_array().unwrap().last().unwrap().as_f64().unwrap())
}

#[test]
fn a_report_ends_where_its_run_does_even_between_two_samples() {
    for islands in [1, 3] {
        let (sandbox, run) =
            (Sandbox::busy(), format!("run busy.toml --set islands.count={islands} --cycles 65"));
        let summary = sandbox.summary(&format!("{run} --stats-every 20 --out run"));
        sandbox.ok(&format!("{run} --stats-every 65 --out sampled"));
        let page = sandbox.read("run/report.html");
        assert_eq!(
            [headline(&page, "cycles"), headline(&page, "living bots")],
            ["65".to_owned(), summary["population"].to_string()]
        );
        for name in ["living species", "genomes", "highest generation", "births"] {
            assert_eq!(headline(&page, name), headline(&sandbox.read("sampled/report.html"), name), "{name}");
        }
        assert_eq!(sandbox.rows("run/stats.csv").last().unwrap()["cycle"], "60");
        sandbox.ok("report run");
        assert!(sandbox.read("run/report.html") == page);
    }
}

#[test]
fn the_report_of_a_dead_world_has_no_living_bots() {
    let sandbox = Sandbox::with(&[("doomed.toml", "costs.age = 100\n[[species]]\nname = 'a'\ndna = 'stop'")]);
    sandbox.ok("run doomed.toml --stop-on-extinction --out run");
    let page = sandbox.read("run/report.html");
    assert_eq!([headline(&page, "cycles"), headline(&page, "living bots")], ["31", "0"]);
    assert!(page.contains("Every bot has died"));
}

#[test]
fn a_genome_has_one_length() {
    let sandbox = Sandbox::with(&[("doomed.toml", DOOMED)]);
    let output = sandbox.ok("run doomed.toml --cycles 5 --out run");
    assert!(output.lines().any(|line| line.starts_with("a ") && line.contains(" 10.0 ")), "{output}");
    let page = sandbox.read("run/report.html");
    assert!(last_point(&page, "DNA length") == [5.0, 10.0] && page.contains("10 tokens"));
}

#[test]
fn a_sweep_counts_animals_apart_from_plants_up_to_its_last_cycle() {
    let sandbox = Sandbox::with(&[("doomed.toml", DOOMED)]);
    let output = sandbox
        .ok("sweep doomed.toml --vary costs.age=0,100 --seeds 2 --cycles 45 --stats-every 20 --out all");
    let ending = |label: &str| {
        Vec::from_iter(
            output.lines().find(|line| line.starts_with(label)).unwrap().split_whitespace().skip(5),
        )
    };
    assert_eq!(
        [ending("costs.age=0 "), ending("costs.age=100 ")],
        [["5", "0", "0.0", "10.0"], ["0", "2", "-", "-"]]
    );
    let (runs, page) = (sandbox.rows("all/runs.csv"), sandbox.read("all/report.html"));
    assert!(runs[3]["died_out"] == "true" && runs[3]["population"] != "0");
    assert_eq!(last_point(&page, "Living bots"), [45.0, runs[0]["population"].parse().unwrap()]);
    assert_eq!(last_point(&page, "Mean DNA length of a"), [45.0, 10.0]);
}

#[test]
fn a_sweep_takes_the_stop_conditions_of_a_run() {
    let (sandbox, sweep) = (
        Sandbox::with(&[("doomed.toml", DOOMED)]),
        "sweep doomed.toml --vary costs.age=0,100 --seeds 1 --cycles 45",
    );
    let column =
        |name: &str| Vec::from_iter(sandbox.rows("out/runs.csv").iter().map(|row| row[name].clone()));
    for limit in ["--max-memory 1MB", "--max-time 0s"] {
        sandbox.ok(&format!("{sweep} --out out --stop-on-extinction {limit}"));
        assert!(!sandbox.path("out/runs.csv").exists());
    }
    assert!(sandbox.ok("resume out").contains("a stop condition ended 1 of the runs"));
    assert_eq!([column("cycles"), column("stopped_by")], [["45", "31"], ["", "extinction"]]);
    assert_eq!(
        sandbox.summary("run doomed.toml --stop-on-extinction")["state_hash"],
        column("state_hash")[1]
    );

    // Without the condition, the run that it had ended goes on.
    sandbox.ok(&format!("{sweep} --out out"));
    sandbox.ok(&format!("{sweep} --out plain"));
    assert!(
        sandbox.read("out/sweep.csv") == sandbox.read("plain/sweep.csv") && column("cycles") == ["45", "45"]
    );
    sandbox.ok("resume out --cycles 50 --max-population 9");
    assert_eq!(column("stopped_by")[0], "population");
}

#[test]
fn the_summary_names_the_seed_that_the_run_draws_from() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 5 --out trunk --set islands.count=2");
    assert!(sandbox.ok("resume trunk --out fork --seed 2 --cycles 6").contains("with seed 2."));
    let seeds = ["resume fork --cycles 9", "run fork/scenario.toml --cycles 9", "resume trunk --cycles 9"];
    assert_eq!(seeds.map(|line| sandbox.summary(line)["seed"].clone()), [json!(2), json!(2), json!(1)]);
}

#[test]
fn an_ancestor_claims_no_generation() {
    let sandbox = Sandbox::busy();
    sandbox.ok("run busy.toml --cycles 60 --out run");
    let text =
        sandbox.ok(&format!("ancestor run {}", sandbox.rows("run/phylogeny.csv").last().unwrap()["id"]));
    assert!(
        text.contains("'#tag:lineage") && !text.contains("#generation") && !text.contains("#mutations"),
        "{text}"
    );
}
