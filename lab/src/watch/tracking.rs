//! What the viewer notes after every cycle: the marks of the timeline, the cells that are plotted, and the condition to pause on.

use std::collections::{HashSet, VecDeque};

use darwinjit_world::World;
use darwinjit_world::unstable::{Condition, Picture};
use serde::Serialize;

use super::actions::cell_of;
use crate::chart::{Chart, Series, Size, Style};
use crate::palette::DISTINCT;

const MOST_MARKS: usize = 300;
const PLOTTED_CYCLES: usize = 500;

#[derive(Clone, Serialize)]
pub struct Mark {
    cycle: u64,
    is_edit: bool,
    label: String,
}

/// Some cells of one bot, over its latest cycles.
#[derive(Clone)]
pub struct Plot {
    island: usize,
    id: u64,
    cells: Vec<String>,
    samples: VecDeque<(u64, Vec<f64>)>,
    /// Why a cell cannot be plotted.
    problem: Option<String>,
}

#[derive(Default)]
pub struct Tracker {
    pub marks: VecDeque<Mark>,
    pub plot: Option<Plot>,
    pub condition: Option<Condition>,
    /// The scenario's species that lived in the last cycle, and those that had died out by then.
    living: HashSet<String>,
    extinct: HashSet<String>,
}

impl Plot {
    pub fn new(island: usize, id: u64, cells: &[String]) -> Option<Self> {
        let cells = cells.iter().take(DISTINCT.len()).cloned().collect();
        Some(Self { island, id, cells, samples: VecDeque::new(), problem: None })
            .filter(|plot| !plot.cells.is_empty())
    }

    fn sample(&mut self, worlds: &[World]) -> Option<()> {
        let picture = Picture(worlds.get(self.island)?);
        let (bot, cycle) = (picture.find(self.id).filter(|bot| !bot.is_corpse())?, picture.0.cycle());
        let memory = bot.memory();
        let values =
            self.cells.iter().map(|name| cell_of(picture, bot, name).map(|cell| memory.get(cell).into()));
        let values = values.collect::<Result<_, _>>().map_err(|problem| self.problem = Some(problem)).ok()?;
        self.samples.retain(|&(then, _)| then < cycle && then + PLOTTED_CYCLES as u64 > cycle);
        self.samples.push_back((cycle, values));
        Some(())
    }

    pub fn html(&self) -> String {
        if let Some(problem) = &self.problem {
            return format!("<p class=\"problem\">{}</p>", crate::text::html(problem));
        }
        let line = |(place, name)| {
            Series::new(
                name,
                DISTINCT[place],
                self.samples.iter().map(|(_, values): &(u64, Vec<f64>)| values[place]),
            )
        };
        let cycles = self.samples.iter().map(|&(cycle, _)| cycle as f64).collect();
        Chart::new(
            &format!("Cells of bot {}", self.id),
            Style::Lines,
            cycles,
            self.cells.iter().enumerate().map(line),
        )
        .html(Size(300, 116))
    }
}

impl Tracker {
    fn mark(&mut self, mark: Mark) {
        if self.marks.len() == MOST_MARKS {
            self.marks.pop_front();
        }
        self.marks.push_back(mark);
    }

    pub fn mark_edit(&mut self, cycle: u64, label: &str) {
        self.mark(Mark { cycle, is_edit: true, label: label.to_owned() });
    }

    pub fn forget_after(&mut self, cycle: Option<u64>) {
        self.marks.retain(|mark| Some(mark.cycle) <= cycle);
        self.living.clear();
    }

    pub fn sample_plot(&mut self, worlds: &[World]) {
        self.plot.as_mut().and_then(|plot| plot.sample(worlds));
    }

    /// To be called after each cycle. Gives the island and the id of a bot that meets the condition, which is then dropped.
    pub fn after_cycle(&mut self, worlds: &[World]) -> Option<(usize, u64)> {
        let counts =
            || worlds.iter().flat_map(|world| Picture(world).head_counts()).filter(|&(_, count)| count > 0);
        let living: HashSet<&str> = counts().map(|(name, _)| name).collect();
        let label = |name: &str| format!("{name} died out");
        for name in Vec::from_iter(self.living.extract_if(|name| !living.contains(&**name))) {
            // A census comes early in a cycle, so this one shows what the cycle before has left.
            self.mark(Mark {
                cycle: worlds[0].cycle().saturating_sub(1),
                is_edit: false,
                label: label(&name),
            });
            self.extinct.insert(name);
        }
        for name in living
            .into_iter()
            .filter(|&name| !self.living.contains(name))
            .map(str::to_owned)
            .collect::<Vec<_>>()
        {
            // A plant that is replanted has not died out after all.
            if self.extinct.remove(&name) {
                self.marks.retain(|mark| mark.is_edit || mark.label != label(&name));
            }
            self.living.insert(name);
        }
        let condition = self.condition.as_ref()?;
        let met = worlds
            .iter()
            .enumerate()
            .find_map(|(island, world)| Some((island, world.first_where(condition)?)));
        met.inspect(|_| self.condition = None)
    }
}
