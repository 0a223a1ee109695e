//! How long the `zerobot` preset takes to give rise to replication, for seeds 1 to 5, on one thread.
//!
//! A birth counts only if the parent's own DNA asks for it. Shots and ties can write `.repro` too, so the parent's
//! DNA is run by itself on its memory, and must leave a request there. Replication has arisen with the first bot
//! that is the tenth in an unbroken line of such births. The run then goes on, to show whether it lasts.
//!
//! Arguments override keys, as in `mutation.extra_operators=false`.

use std::collections::HashMap;
use std::error::Error;

use darwinjit_compiler::Cell;
use darwinjit_runtime::{Surroundings, draws, run_reference};
use darwinjit_world::{BotView, Options, ScenarioBuilder, World};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const PRESET: &str = include_str!("../../lab/worlds/zerobot.toml");
const GENERATIONS: u32 = 10;
const MOST_CYCLES: u64 = 300_000;
const AFTERMATH: u64 = 5000;

fn cpu_seconds() -> f64 {
    let (mut system, pid) = (System::new(), sysinfo::get_current_pid().expect("a process has an id"));
    let only_cpu = ProcessRefreshKind::nothing().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_cpu);
    system.process(pid).map_or(0.0, |process| process.accumulated_cpu_time() as f64 / 1000.0)
}

fn asks_for_a_child(bot: BotView, world: &World) -> bool {
    let mut memory = bot.memory();
    memory.set(Cell::REPRO, 0);
    let surroundings = Surroundings::new(draws(world.scenario().seed(), world.cycle(), bot.id()));
    run_reference(bot.dna(), &mut memory, &surroundings);
    memory.get(Cell::REPRO) % 100 > 0
}

/// For each bot whose birth counts, the number of such births in a row that led to it.
#[derive(Default)]
struct Lines(HashMap<u64, u32>);

impl Lines {
    /// Runs a cycle, and gives the longest line that a newborn ends.
    fn step(&mut self, world: &mut World) -> Result<u32, Box<dyn Error>> {
        world.step()?;
        let (bots, mut longest) = (Vec::from_iter(world.bots()), 0);
        let find = |id: u64| bots.binary_search_by_key(&id, |bot| bot.id()).ok().map(|place| bots[place]);
        for child in bots.iter().filter(|bot| bot.age() == 0 && bot.generation() > 0) {
            // A newborn's only tie is the birth tie.
            if let Some(parent) = child.ties().next().and_then(find)
                && asks_for_a_child(parent, world)
            {
                let length = self.of(parent) + 1;
                self.0.insert(child.id(), length);
                longest = longest.max(length);
            }
        }
        if self.0.len() > 2 * bots.len() {
            self.0.retain(|&id, _| find(id).is_some());
        }
        Ok(longest)
    }

    fn of(&self, bot: BotView) -> u32 {
        self.0.get(&bot.id()).copied().unwrap_or(0)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    println!(
        "seed   cycles  CPU s | {AFTERMATH} cycles later: bots  in lines of {GENERATIONS} or more  longest line"
    );
    for seed in 1..=5 {
        let mut assignments = std::env::args().skip(1).chain([format!("seed={seed}")]);
        let builder =
            assignments.try_fold(ScenarioBuilder::from_text(PRESET)?, |builder, key| builder.set(&key))?;
        let (mut world, start) = (World::new(builder.build()?, Options::default())?, cpu_seconds());
        let mut lines = Lines::default();
        let mut has_arisen = false;
        while !has_arisen && world.cycle() < MOST_CYCLES {
            has_arisen = lines.step(&mut world)? >= GENERATIONS;
        }
        print!("{seed:4} {:8} {:6.1} | ", world.cycle(), cpu_seconds() - start);
        if !has_arisen {
            println!("no replication");
            continue;
        }
        for _ in 0..AFTERMATH {
            lines.step(&mut world)?;
        }
        let lengths = Vec::from_iter(world.bots().map(|bot| lines.of(bot)));
        let established = lengths.iter().filter(|&&length| length >= GENERATIONS).count();
        println!("{:24} {established:23} {:13}", lengths.len(), lengths.iter().max().unwrap_or(&0));
    }
    Ok(())
}
