//! One face for both steppers. Nothing else in this folder knows which of them holds the bots.

use darwinjit_runtime::{Engine, Genome, Memory};
use rayon::prelude::*;

use super::Options;
use crate::fast::{Disagreement, Fast, Stopwatch};
use crate::plain::Plain;
use crate::record::frames;
use crate::rules::Setup;
use crate::scenario::Settings;
use crate::state::{Behaviour, Bot, BotId, BotRef, BotSource, Environment, Handle, LineageId, Report, Shot};

pub(crate) enum Stepper {
    Plain(Plain),
    Fast(Box<Fast>),
}

/// Some of a world's bots and shots: few enough for one frame of a checkpoint, and for one task of a parallel loop.
#[derive(Clone, Copy)]
pub(crate) struct Chunk {
    shard: usize,
    /// Where in the shard its bots start and end, and where its shots do.
    bots: [usize; 2],
    shots: [usize; 2],
}

impl Stepper {
    pub fn new(source: &impl BotSource, shots: Vec<Shot>, settings: &Settings, options: Options) -> Self {
        let Options { engine, vector_width, verify_one_in, .. } = options;
        match engine {
            Engine::Reference => Self::Plain(Plain::new(source, shots)),
            _ => Self::Fast(Box::new(Fast::new(
                source,
                shots,
                settings.field.size(),
                vector_width,
                verify_one_in,
            ))),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Plain(_) => "plain",
            Self::Fast(_) => "fast",
        }
    }

    /// Runs one cycle. Returns what there is to tell of it, and any run of DNA that has failed its check.
    pub fn step(
        &mut self,
        environment: &mut Environment,
        setup: &Setup,
        watch: &mut Stopwatch,
    ) -> (Vec<Report>, Option<Disagreement>) {
        match self {
            Self::Plain(plain) => (watch.time("plain stepper", || plain.step(environment, setup)), None),
            Self::Fast(fast) => (fast.step(environment, setup, watch), fast.take_disagreement()),
        }
    }

    /// The number of bots with the corpses, and without.
    pub fn counts(&self) -> (usize, usize) {
        match self {
            Self::Plain(plain) => {
                (plain.bots.len(), plain.bots.iter().filter(|bot| bot.identity.is_alive()).count())
            }
            Self::Fast(fast) => fast.counts(),
        }
    }

    /// Between them, the chunks hold every bot and every shot once.
    pub fn chunks(&self) -> Vec<Chunk> {
        let sizes: Vec<(usize, usize)> = match self {
            Self::Plain(plain) => vec![(plain.bots.len(), plain.shots.len())],
            Self::Fast(fast) => fast.shard_sizes().collect(),
        };
        let split = |(shard, (bots, shots)): (usize, (usize, usize))| {
            let count = bots.div_ceil(frames::BOTS).max(shots.div_ceil(frames::SHOTS));
            let part = move |total: usize, part: usize| [part * total / count, (part + 1) * total / count];
            (0..count).map(move |number| Chunk {
                shard,
                bots: part(bots, number),
                shots: part(shots, number),
            })
        };
        sizes.into_iter().enumerate().flat_map(split).collect()
    }

    #[inline]
    pub fn handles_in(&self, chunk: &Chunk) -> impl Iterator<Item = Handle> + use<'_> {
        let shard = chunk.shard;
        (chunk.bots[0]..chunk.bots[1]).filter_map(move |index| match self {
            Self::Plain(_) => Some(Handle(index as u32)),
            Self::Fast(fast) => fast.handle_at(shard, index),
        })
    }

    #[inline]
    pub fn shots_in<'a>(&'a self, chunk: &Chunk) -> impl ExactSizeIterator<Item = &'a Shot> + use<'a> {
        let shard = chunk.shard;
        (chunk.shots[0]..chunk.shots[1]).map(move |index| match self {
            Self::Plain(plain) => &plain.shots[index],
            Self::Fast(fast) => fast.shot_at(shard, index),
        })
    }

    /// Every bot and corpse, in no fixed order.
    pub fn bots(&self) -> impl Iterator<Item = (Handle, BotRef<'_>)> {
        self.chunks().into_iter().flat_map(|chunk| self.handles_in(&chunk)).map(
            #[inline(always)]
            |handle| (handle, self.parts(handle)),
        )
    }

    /// The same, on all threads.
    pub fn par_bots(&self) -> impl ParallelIterator<Item = (Handle, BotRef<'_>)> {
        let handles = self.chunks().into_par_iter().flat_map_iter(|chunk| self.handles_in(&chunk));
        handles.map(|handle| (handle, self.parts(handle)))
    }

    /// Every shot, in no fixed order.
    pub fn shots(&self) -> impl Iterator<Item = &Shot> {
        self.chunks().into_iter().flat_map(|chunk| self.shots_in(&chunk))
    }

    /// Every bot and corpse, in order of their ids.
    pub fn index(&self) -> Vec<(BotId, Handle)> {
        let mut index: Vec<_> = self.bots().map(|(handle, bot)| (bot.identity.id, handle)).collect();
        index.par_sort_unstable();
        index
    }

    #[inline(always)]
    pub fn parts(&self, handle: Handle) -> BotRef<'_> {
        match self {
            Self::Plain(plain) => plain.bots[handle.0 as usize].parts(),
            Self::Fast(fast) => fast.parts(handle),
        }
    }

    /// The bots at the other ends of a bot's ties, in the order of the ties.
    pub fn partners(&self, handle: Handle) -> impl Iterator<Item = Handle> {
        (0..self.parts(handle).ties.ends.len()).map(move |tie| match self {
            Self::Plain(plain) => Handle(plain.partner(handle.0 as usize, tie) as u32),
            Self::Fast(fast) => fast.partner(handle, tie),
        })
    }

    pub fn memory(&self, handle: Handle, settings: &Settings) -> Memory {
        match self {
            Self::Plain(plain) => plain.bots[handle.0 as usize].memory.clone(),
            Self::Fast(fast) => fast.memory(handle, settings),
        }
    }

    /// A copy of its memory in which at least the cells that this genome reads are right.
    pub fn memory_for(&self, genome: &Genome, handle: Handle, settings: &Settings) -> Memory {
        match self {
            Self::Plain(_) => self.memory(handle, settings),
            Self::Fast(fast) => fast.memory_for(genome, handle, settings),
        }
    }

    /// Changes a bot in any way that leaves its id and its ties alone, and does not kill or revive it.
    pub fn change(&mut self, handle: Handle, settings: &Settings, change: impl FnOnce(&mut Bot)) {
        match self {
            Self::Plain(plain) => change(&mut plain.bots[handle.0 as usize]),
            Self::Fast(fast) => fast.change(handle, settings, change),
        }
    }

    pub fn behaviour_mut(&mut self, handle: Handle) -> &mut Behaviour {
        match self {
            Self::Plain(plain) => &mut plain.bots[handle.0 as usize].behaviour,
            Self::Fast(fast) => fast.behaviour_mut(handle),
        }
    }

    /// A copy of a whole bot.
    pub fn bot(&self, handle: Handle, settings: &Settings) -> Bot {
        match self {
            Self::Plain(plain) => plain.bots[handle.0 as usize].clone(),
            Self::Fast(fast) => fast.logical_bot(handle, settings),
        }
    }

    /// A bot's own lineage, and that of the sperm that it holds.
    pub fn lineages_mut(&mut self, handle: Handle) -> (&mut LineageId, Option<&mut LineageId>) {
        match self {
            Self::Plain(plain) => {
                let Bot { history, fertility, .. } = &mut plain.bots[handle.0 as usize];
                (&mut history.lineage, fertility.sperm.as_mut().map(|sperm| &mut sperm.donor))
            }
            Self::Fast(fast) => fast.lineages_mut(handle),
        }
    }

    /// Must be called with the old settings before they change.
    pub fn leave_settings(&mut self, settings: &Settings) {
        if let Self::Fast(fast) = self {
            fast.finish_looks(settings);
        }
    }

    /// Adds bots with new ids, in order of those. Any partners that they have must be among them.
    pub fn add(&mut self, bots: impl Iterator<Item = Bot>, settings: &Settings) {
        match self {
            Self::Plain(plain) => plain.bots.extend(bots),
            Self::Fast(fast) => fast.add(bots, settings),
        }
    }

    /// Takes bots out of the world in order of their ids, and cuts their ties.
    pub fn remove(&mut self, handles: impl IntoIterator<Item = Handle>) {
        let mut bots: Vec<_> =
            handles.into_iter().map(|handle| (self.parts(handle).identity.id, handle)).collect();
        bots.sort_unstable();
        match self {
            Self::Plain(plain) => plain.remove(&bots.into_iter().map(|(id, _)| id).collect::<Vec<_>>()),
            Self::Fast(fast) => bots.into_iter().for_each(|(_, handle)| fast.remove(handle)),
        }
    }
}
