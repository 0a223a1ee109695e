//! `darwinjit exec`: one bot's DNA, alone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use darwinjit_compiler::{Cell, Dna};
use darwinjit_lab::{Options, open_world};
use darwinjit_runtime::{Engine, Memory, Prices, Runtime, Surroundings, draws};
use darwinjit_world::World;
use darwinjit_world::unstable::Picture;
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::tools::Source;
use crate::tools::steps::Steps;
use crate::{flags, monitor, terminal};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The bot file; with --bot, a run's folder, a checkpoint, a scenario or a .sim file
    #[arg(value_name = "BOT.txt | RUN")]
    from: PathBuf,
    /// Take the DNA, the memory, the place, the prices and the draws of the bot with this id, as of its next cycle
    #[arg(long, value_name = "ID", conflicts_with_all = ["position", "field", "seed", "draws"])]
    bot: Option<u64>,
    /// The island of that bot, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0, requires = "bot")]
    island: u32,
    /// Set a cell first, by address, sysvar or `def` name. All others start at 0, or as --bot has them
    #[arg(long = "set", value_name = "CELL=VALUE", value_parser = cell_value)]
    cells: Vec<(String, i16)>,
    /// Where the bot stands, for `angle` and `dist`
    #[arg(long, value_name = "X,Y", value_parser = position, default_value = "0,0", allow_hyphen_values = true)]
    position: [f32; 2],
    /// The size of the field. DNA sees a side above 32000 scaled down
    #[arg(long, value_name = "WIDTH,HEIGHT", value_parser = pair::<u32>, default_value = "32000,32000")]
    field: [u32; 2],
    /// How often to run the DNA. No world step runs in between
    #[arg(long, value_name = "N", default_value_t = 1)]
    cycles: u64,
    /// The price of a class of words: number, read, basic, advanced, bitwise, condition, logic, store or flow
    #[arg(long = "cost", value_name = "CLASS=ENERGY", value_parser = class_price)]
    costs: Vec<(PriceOf, f64)>,
    /// Fixes the draws of `rnd` and `rndstore`
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Repeat the draws of one run in a world, by the key that `run --verify` gives
    #[arg(long, value_name = "KEY", conflicts_with = "seed")]
    draws: Option<u64>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Show both stacks and each write, token by token. The reference engine runs, whatever `--engine` says
    #[arg(long)]
    steps: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit exec hunter.txt --set eye5=60 --set refeye=3 --cost store=0.04
  darwinjit exec pond --bot 17 --steps";

pub type PriceOf = fn(&mut Prices) -> &mut f64;

fn assignment<'a>(text: &'a str, form: &str) -> Result<(&'a str, &'a str), String> {
    text.split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()))
        .ok_or_else(|| format!("write it as {form}"))
}

fn cell_value(text: &str) -> Result<(String, i16), String> {
    let (cell, value) = assignment(text, "CELL=VALUE, such as eye5=60")?;
    let value = value.parse().ok().filter(|value| (-32000..=32000).contains(value));
    Ok((cell.to_owned(), value.ok_or("a cell holds a whole number from -32000 to 32000")?))
}

pub fn class_price(text: &str) -> Result<(PriceOf, f64), String> {
    let (class, price) = assignment(text, "CLASS=ENERGY, such as store=0.04")?;
    let class: PriceOf =
        match class.to_ascii_lowercase().as_str() {
            "number" => |prices| &mut prices.number,
            "read" => |prices| &mut prices.read,
            "basic" => |prices| &mut prices.basic,
            "advanced" => |prices| &mut prices.advanced,
            "bitwise" => |prices| &mut prices.bitwise,
            "condition" => |prices| &mut prices.condition,
            "logic" => |prices| &mut prices.logic,
            "store" => |prices| &mut prices.store,
            "flow" => |prices| &mut prices.flow,
            _ => return Err(
                "the classes are number, read, basic, advanced, bitwise, condition, logic, store and flow"
                    .into(),
            ),
        };
    Ok((
        class,
        price
            .parse()
            .ok()
            .filter(|price: &f64| price.abs() <= 1e12)
            .ok_or("a price is a number within ±1e12")?,
    ))
}

fn pair<T: FromStr>(text: &str) -> Result<[T; 2], String> {
    let numbers =
        text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    numbers.ok_or_else(|| "write two numbers with a comma between them".to_owned())
}

fn position(text: &str) -> Result<[f32; 2], String> {
    let position =
        Some(pair::<f32>(text)?).filter(|numbers| numbers.iter().all(|number| number.abs() <= 1e9));
    position.ok_or_else(|| "a coordinate is a number within ±1e9".to_owned())
}

#[derive(Serialize)]
struct Report {
    memory: BTreeMap<u16, i16>,
    energy: f64,
    /// Which of `.tieang1` to `.tielen4` were stored into, from the lowest bit.
    tie_flags: u8,
}

/// What is to be run, and on what.
struct Subject<'a> {
    dna: Dna,
    /// Each token as it is written.
    words: Vec<String>,
    /// The names that its author has defined for cells, the latest first.
    names: Vec<(String, Cell)>,
    memory: Memory,
    prices: Prices,
    /// For each cycle, counted from 1.
    surroundings: Box<dyn Fn(u64) -> Surroundings + 'a>,
}

fn from_file(args: &Args) -> Outcome<Subject<'_>> {
    if args.from.is_dir() || args.from.extension().is_some_and(|end| end == "djc") {
        return Err(Failure::bad_input(format!(
            "{}: it is no bot but a checkpoint or a folder; --bot ID picks one of a run's bots",
            args.from.display()
        )));
    }
    let source = Source::load(&args.from)?;
    let place =
        Surroundings::new(0).position(args.position[0], args.position[1]).field(args.field[0], args.field[1]);
    let key =
        |cycle| args.draws.map_or_else(|| draws(args.seed, cycle, 1), |key| key.wrapping_add(cycle - 1));
    Ok(Subject {
        dna: source.file.dna().clone(),
        words: source.words(),
        names: source.cell_names(),
        memory: Memory::default(),
        prices: Prices::default(),
        surroundings: Box::new(move |cycle| place.draws(key(cycle))),
    })
}

fn from_world(world: &World, id: u64) -> Outcome<Subject<'_>> {
    let refuse = |why| Failure::bad_input(format!("bot {id} is {why} at cycle {}", world.cycle()));
    let bot = world.bot(id).ok_or_else(|| refuse("not in the world"))?;
    if bot.is_corpse() {
        return Err(refuse("a corpse"));
    }
    Ok(Subject {
        dna: bot.dna().clone(),
        words: bot.dna().to_string().split_whitespace().map(str::to_owned).collect(),
        names: Cell::all()
            .filter_map(|cell| Some((Picture(world).cell_name(bot, cell.address())?.to_owned(), cell)))
            .collect(),
        memory: bot.memory(),
        prices: bot.prices(),
        surroundings: Box::new(move |cycle| bot.surroundings_in(cycle)),
    })
}

pub fn main(args: &Args) -> Outcome {
    let open = |_| open_world(&args.from, args.island, Options::default(), &monitor::messages_only(false));
    let mut world = args.bot.map(open).transpose()?;
    world.iter_mut().for_each(World::run_due_events);
    let Subject { dna, words, names, mut memory, mut prices, surroundings } =
        match world.as_ref().zip(args.bot) {
            Some((world, id)) => from_world(world, id)?,
            None => from_file(args)?,
        };
    args.costs.iter().for_each(|(class, price)| *class(&mut prices) = *price);
    for (name, value) in &args.cells {
        let defined =
            names.iter().find(|(own, _)| own == name.trim_start_matches('.')).map(|&(_, cell)| cell);
        let cell = defined.map_or_else(|| Cell::from_str(name), Ok);
        memory.set(
            cell.map_err(|error| Failure::bad_input(format_args!("--set {name}={value}: {error}")))?,
            *value,
        );
    }
    let runtime = Runtime::new(args.engine)?;
    let genome = runtime.intern(dna.clone());
    let (mut energy, mut tie_flags) = (0.0, 0);
    let mut steps = args.steps.then(|| Steps::begin(&dna, &words, args.json, args.cycles)).transpose()?;
    for cycle in 1..=args.cycles {
        runtime.maintain();
        let outcome = match &mut steps {
            Some(steps) => steps.run(cycle, &mut memory, &surroundings(cycle))?,
            None => runtime.runner().run(&genome, &mut memory, &surroundings(cycle)),
        };
        energy += outcome.energy(&prices);
        tie_flags |= outcome.tie_flags();
    }

    if args.json {
        let memory = memory.iter().map(|(cell, value)| (cell.address(), value)).collect();
        let report = serde_json::json!(Report { memory, energy, tie_flags }).to_string();
        return terminal::print(format_args!(
            "{}\n",
            if args.steps { Steps::end_json(&report) } else { report }
        ));
    }
    let row = |(cell, value): (Cell, i16)| {
        vec![
            cell.address().to_string(),
            names
                .iter()
                .find(|&&(_, own)| own == cell)
                .map(|(name, _)| &**name)
                .or(cell.name())
                .map_or_else(String::new, |name| format!(".{name}")),
            value.to_string(),
        ]
    };
    let table = terminal::table(&["cell", "name", "value"], &memory.iter().map(row).collect::<Vec<_>>(), 2);
    terminal::print(format_args!("{table}energy spent: {energy}\n"))
}
