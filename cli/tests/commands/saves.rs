//! The worlds and organisms that DarwinBots saves.

use std::fs;
use std::path::PathBuf;

use darwinjit_fuzz::generators::save::{Save, Version};
use darwinjit_world::{BotFile, BotView, Cell, Options, Scenario, ScenarioBuilder, World, load_bot};
use serde_json::{Value, json};

use super::{SWIMMER, Sandbox};

#[test]
fn a_save_resumes_and_an_organism_goes_wherever_a_bot_does() {
    let dna = BotFile::parse(SWIMMER).unwrap().dna().clone();
    let save = Save { version: Version::Latest, species: "eel.txt".to_owned(), dna, bots: 3, cycle: 905 };
    let sandbox =
        Sandbox::with(&[("stone.txt", "stop"), ("a.toml", "[[species]]\nfile = 'snake.DBO'\ncount = 2")]);
    for (name, bytes) in [
        ("old.SIM", save.world()),
        ("snake.DBO", save.organism()),
        ("cut.sim", save.world()[..9999].to_vec()),
    ] {
        fs::write(sandbox.path(name), bytes).unwrap();
    }
    let summary =
        sandbox.summary("resume old.SIM --out a --cycles 920 --add snake.DBO --count 2 --stats-every 10");
    assert_eq!(summary["species"], json!({"eel": 3, "snake": 6}));
    assert_eq!(
        Vec::from_iter(sandbox.rows("a/stats.csv").iter().map(|row| row["cycle"].clone())),
        ["905", "910", "920"]
    );
    assert_eq!(sandbox.hash("resume a --cycles 950"), sandbox.hash("run a/scenario.toml --cycles 950"));
    assert_eq!(sandbox.summary("run a.toml --cycles 1")["species"], json!({"snake": 6}));
    assert_eq!(sandbox.summary("run snake.DBO --cycles 1")["species"]["snake"], 300);
    let fight: Value =
        serde_json::from_str(&sandbox.ok("fight snake.DBO stone.txt --cycle-cap 5 --json")).unwrap();
    assert_eq!(fight["rounds"][0]["bots"], json!({"snake": 15, "stone": 5}));
    sandbox.refuses("resume cut.sim", &["cut.sim", "cut short", "bot 2"]);
    sandbox.refuses("resume old.SIM --cycles 100", &["905"]);
}

fn shared(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("DARWINJIT_SHARED").expect("DARWINJIT_SHARED is not set"))
        .join("saves")
        .join(name)
}

/// Compares a bot with what DarwinBots has shown of it, apart from the figures that are `left_out`.
fn assert_shown(bot: BotView, shown: &Value, left_out: &[&str]) {
    let (memory, [vx, vy]) = (bot.memory(), bot.velocity());
    let cell = |name: &str| f64::from(memory.get(name.parse::<Cell>().unwrap()));
    let figures = [
        ("id", bot.id() as f64),
        ("parent", bot.parent().unwrap_or(0) as f64),
        ("age", bot.age() as f64),
        ("generation", bot.generation() as f64),
        ("offspring", bot.behaviour().children as f64),
        ("mutations", bot.mutations() as f64),
        ("dna_length", bot.dna_length() as f64),
        ("energy", bot.energy()),
        ("body", bot.body()),
        ("speed", vx.hypot(vy)),
        ("waste", bot.waste()),
        ("venom", bot.venom()),
        ("shell", bot.shell()),
        ("slime", bot.slime()),
        ("poison", bot.poison()),
        ("xpos", cell("xpos")),
        ("ypos", cell("ypos")),
        ("aim", cell("aim")),
        ("multi", cell("multi")),
        ("numties", bot.ties().count() as f64),
    ];
    let is_compared = |name: &str| {
        !left_out.contains(&name) && (!bot.is_corpse() || ["id", "energy", "body"].contains(&name))
    };
    let differs = |&(name, ours): &(&str, f64)| {
        is_compared(name) && shown[name].as_f64().is_some_and(|it| (it - ours).abs() > 0.011)
    };
    assert_eq!(Vec::from_iter(figures.into_iter().filter(differs)), [], "{shown}");
}

#[test]
#[ignore = "needs the saves in DARWINJIT_SHARED"]
fn community_saves_open_with_their_figures_and_live_on() {
    let shown = |name: &str| {
        serde_json::from_slice::<Value>(&fs::read(shared(&format!("{name}.json"))).unwrap()).unwrap()
    };
    for name in ["minimalis", "multibot"] {
        let world =
            World::new(Scenario::load(shared(&format!("{name}.sim"))).unwrap(), Options::default()).unwrap();
        let (shown, text) = (shown(name), world.scenario().to_toml());
        let counts = [
            world.cycle() as usize,
            world.bots().len(),
            text.matches("[[obstacle]]").count(),
            text.matches("[[teleporter]]").count(),
        ];
        assert_eq!(json!(counts), json!(["cycle", "total", "shapes", "teleporters"].map(|key| &shown[key])));
        assert_eq!(json!(world.field_size().map(|side| side as u64)), shown["field"]);
        world
            .species()
            .iter()
            .for_each(|(name, count)| assert_eq!(shown["species"][format!("{name}.txt")], *count));
        for bot in ["bots", "snapshot"].iter().flat_map(|list| shown[list].as_array().unwrap()) {
            assert_shown(world.bot(bot["id"].as_u64().unwrap()).unwrap(), bot, &[]);
        }
        for id in [86, 107].into_iter().filter(|_| name == "multibot") {
            assert_eq!(
                world.bot(id).unwrap().dna(),
                load_bot(shared(&format!("multibot-{id}.txt"))).unwrap().0.dna()
            );
        }
    }
    for name in ["single", "snake"] {
        let scenario = ScenarioBuilder::default()
            .add_animal(shared(&format!("{name}.dbo")), 1)
            .unwrap()
            .build()
            .unwrap();
        let (world, shown) = (World::new(scenario, Options::default()).unwrap(), shown(name));
        assert_eq!(shown["cells"], world.population());
        for bot in shown["bots"].as_array().unwrap() {
            let ours = world.bots().find(|it| (it.energy() - bot["energy"].as_f64().unwrap()).abs() < 0.011);
            assert_shown(ours.unwrap(), bot, &["id", "parent"]);
        }
    }
    for name in ["minimalis", "multibot", "costs"] {
        let (sandbox, file) = (Sandbox::with(&[]), shared(&format!("{name}.sim")));
        let last = Scenario::load(&file).unwrap().first_cycle() + 2000;
        fs::copy(file, sandbox.path("old.sim")).unwrap();
        let summary = sandbox.summary(&format!("resume old.sim --out a --cycles {last} --verify-world"));
        assert!(summary["population"].as_u64() > Some(10), "{summary}");
        assert_eq!(summary["state_hash"], sandbox.hash(&format!("run a/scenario.toml --cycles {last}")));
    }
}
