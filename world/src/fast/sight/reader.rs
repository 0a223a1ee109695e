//! Works pending looks out from the snapshot, and writes them into memory.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

use super::one_eye::{SingleEye, SingleEyes};
use super::pending::{DESCRIPTION, EVERYTHING, PendingLook, SensesUsed, part_of};
use super::snapshot::{BotSnapshot, CLOCKS, Snapshot};
use super::spied_cells::MOST_SPIED;
use super::view::{Context, Method, Views};
use crate::cells::Cells;
use crate::fast::bot::Bot;
use crate::fast::parallel::Slot;
use crate::fast::space::BATCH;
use crate::rules::senses::sight::{ALL_EYES, READINGS, Sight, Target};
use crate::scenario::Settings;

/// A bot's place in its batch, and the parts of its look that are to be worked out.
type Job = (usize, PendingLook);

/// The scratch space for the looks of up to [`BATCH`] bots, and their results.
pub(crate) struct LookBatch<'a> {
    views: Views<'a>,
    view_jobs: [Job; BATCH],
    single_eyes: SingleEyes<'a>,
}

impl LookBatch<'_> {
    pub fn new() -> Self {
        Self { views: Views::new(), view_jobs: [(0, PendingLook::DONE); _], single_eyes: SingleEyes::new() }
    }
}

/// Some parts of a look, worked out and not yet written.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    parts: u16,
    sight: Sight<Slot>,
    /// `.memval`, if the bot looks early and spies on what it sees.
    pub spied: Option<i16>,
}

impl Sighting {
    pub fn target(&self) -> Target<Slot> {
        self.sight.target
    }
}

/// Reads the true value of any cell of a bot, whether or not it is pending.
#[derive(Clone, Copy)]
pub(crate) struct SenseReader<'a>(Context<'a>);

impl<'a> SenseReader<'a> {
    pub fn new(snapshot: &'a Snapshot, settings: &'a Settings) -> Self {
        Self::with_method(snapshot, settings, Method::Vectorised)
    }

    pub fn with_method(snapshot: &'a Snapshot, settings: &'a Settings, method: Method) -> Self {
        Self(Context { snapshot, settings, method })
    }

    /// The bot that looks, and the eyes that the parts of its look need. `.eyef` and the description need the focus eye.
    #[inline(always)]
    fn viewer_and_eyes(&self, PendingLook { parts, slot }: PendingLook) -> ((&'a BotSnapshot, Slot), u16) {
        let viewer = &self.0.snapshot.bots[slot];
        ((viewer, slot), parts & ALL_EYES | u16::from(parts > ALL_EYES) << viewer.focus)
    }

    /// Works out one look by itself.
    fn work_out(&self, look: PendingLook) -> Option<Sighting> {
        if look.parts == 0 {
            return None;
        }
        let ((viewer, eyes), mut views) = (self.viewer_and_eyes(look), Views::new());
        self.0.add_view(viewer, eyes, &mut views);
        self.0.search(&mut views);
        Some(Sighting { parts: look.parts, sight: self.0.sight(&views[0]), spied: None })
    }

    #[inline(always)]
    fn add_view(&self, job: Job, views: &mut Views<'a>, view_jobs: &mut [Job; BATCH]) {
        let (viewer, eyes) = self.viewer_and_eyes(job.1);
        view_jobs[views.len()] = job;
        self.0.add_view(viewer, eyes, views);
    }

    /// Works out up to one batch of looks.
    #[inline(always)]
    fn work_out_batch(&self, looks: impl Iterator<Item = PendingLook>, batch: &mut LookBatch<'a>) {
        let (context, LookBatch { views, view_jobs, single_eyes }) = (&{ self.0 }, batch);
        views.clear();
        single_eyes.clear();
        let allows_single_eyes = context.allows_single_eyes();
        for (place, look) in looks.enumerate().filter(|(_, look)| look.parts != 0) {
            match self.viewer_and_eyes(look) {
                ((viewer, _), eyes) if allows_single_eyes && eyes & eyes.wrapping_sub(1) == 0 => {
                    single_eyes.push(
                        context,
                        (place, look),
                        viewer,
                        u32::from(eyes).trailing_zeros() as usize,
                    );
                }
                _ => self.add_view((place, look), views, view_jobs),
            }
        }
        single_eyes.take(context);
        single_eyes
            .doubtful()
            .for_each(|look| self.add_view((look.place.into(), look.pending), views, view_jobs));
        if !views.is_empty() {
            context.search(views);
        }
    }

    /// Visits each sighting of a batch, with its bot's place in the batch.
    #[inline(always)]
    pub fn each_sighting(&self, batch: &LookBatch, mut visit: impl FnMut(usize, Sighting)) {
        batch.single_eyes.each_sure(|look| {
            let target = look.seen_slot.some().map_or(Target::Nothing, Target::Bot);
            let sight = Sight { readings: [look.reading; _], target };
            visit(look.place.into(), Sighting { parts: look.pending.parts, sight, spied: None });
        });
        self.each_view(batch, visit);
    }

    /// The same without the looks of a single eye.
    #[inline(always)]
    fn each_view(&self, batch: &LookBatch, mut visit: impl FnMut(usize, Sighting)) {
        for (&(place, look), view) in batch.view_jobs.iter().zip(batch.views.iter()) {
            if self.0.settings.obstacles.visible {
                visit(place, Sighting { parts: look.parts, sight: self.0.sight(view), spied: None });
            } else {
                visit(place, Sighting { parts: look.parts, sight: view.sight_of_bots(), spied: None });
            }
        }
    }

    /// Writes a sighting into the memory of its viewer. Returns whether that included a description.
    #[inline(always)]
    fn write(&self, sighting: &Sighting, viewer: Slot, memory: &mut Memory) -> bool {
        let (Sighting { parts, ref sight, spied }, Context { snapshot, settings, .. }) = (*sighting, self.0);
        write_readings(parts, &sight.readings, memory);
        match sight.target {
            _ if parts & DESCRIPTION == 0 => return false,
            Target::Nothing => return false,
            Target::Bot(other) => describe(&snapshot.bots[viewer], &snapshot.bots[other], spied, memory),
            Target::Obstacle(index, point) => {
                let (onlooker, obstacle) = (snapshot.bots[viewer].onlooker(), &snapshot.obstacles.all[index]);
                onlooker.describe_obstacle(obstacle, point, settings.field.size()).write(memory);
            }
        }
        true
    }

    /// For up to one batch of bots, works out what the focus eye sees, and all else that their DNA will want.
    pub fn look_early<'b>(&self, bots: impl Iterator<Item = &'b Bot>, batch: &mut LookBatch<'a>) {
        let looks = bots.map(|bot| bot.senses.look.only(bot.senses_used.parts | DESCRIPTION));
        self.0.snapshot.grid.vectors.run(
            #[inline(always)]
            || self.work_out_batch(looks, batch),
        );
    }

    /// Writes a sighting into its bot's memory, after which those parts are no longer pending.
    #[inline(always)]
    pub fn store(&self, Bot { senses, memory, .. }: &mut Bot, sighting: &Sighting) {
        senses.has_description |= self.write(sighting, senses.look.slot, memory);
        senses.look.parts &= !sighting.parts;
    }

    /// Starts to fetch what a look needs of the bot itself.
    #[inline(always)]
    pub fn prefetch(&self, bot: &Bot) {
        self.0.snapshot.bots.prefetch(bot.senses.look.slot, !bot.senses.is_ordinary);
    }

    /// Fills in what the DNA of up to one batch of bots can notice.
    pub fn fill_for_dna(&self, bots: &mut [Bot], batch: &mut LookBatch<'a>) {
        self.0.snapshot.grid.vectors.run(
            #[inline(always)]
            || {
                self.work_out_batch(
                    bots.iter().map(|bot| bot.senses.look.only(bot.senses_used.parts)),
                    batch,
                );
                batch.single_eyes.each_sure(
                    #[inline(always)]
                    |look| store_single(&mut bots[usize::from(look.place)], look),
                );
                self.each_view(
                    batch,
                    #[inline(always)]
                    |place, sighting| self.store(&mut bots[place], &sighting),
                );
            },
        );
    }

    /// Fills in all that is pending.
    pub fn fill_all(&self, bot: &mut Bot) {
        if let Some(sighting) = self.work_out(bot.senses.look.only(EVERYTHING)) {
            self.store(bot, &sighting);
        }
    }

    /// A copy of the bot's memory with nothing pending.
    pub fn whole_memory(&self, bot: &Bot) -> Memory {
        self.memory_with(EVERYTHING, bot)
    }

    /// A copy of the bot's memory in which these senses are not pending.
    pub fn memory_for(&self, used: SensesUsed, bot: &Bot) -> Memory {
        self.memory_with(used.parts, bot)
    }

    fn memory_with(&self, parts: u16, bot: &Bot) -> Memory {
        let mut memory = bot.memory.clone();
        if let Some(sighting) = self.work_out(bot.senses.look.only(parts)) {
            self.write(&sighting, bot.senses.look.slot, &mut memory);
        }
        memory
    }

    /// The true value of any cell.
    #[inline]
    pub fn peek(&self, bot: &Bot, cell: Cell) -> i16 {
        self.peek_under(bot.senses.look, bot, cell)
    }

    /// The value that one of the [`CLOCKS`] had when the snapshot was taken, or `None` for any other cell.
    #[inline]
    pub fn peek_at_clock(&self, bot: &Bot, cell: Cell) -> Option<i16> {
        CLOCKS
            .cells
            .iter()
            .position(|&clock| clock == cell)
            .map(|place| self.0.snapshot.bots[bot.slot].clocks[place])
    }

    /// The value that a cell had before the bot's latest look. This reader must be of the snapshot before the latest.
    pub fn peek_before_look(&self, bot: &Bot, cell: Cell) -> i16 {
        self.peek_under(bot.last_look, bot, cell)
    }

    #[inline]
    fn peek_under(&self, look: PendingLook, bot: &Bot, cell: Cell) -> i16 {
        let look = look.only(part_of(cell));
        if look.parts == 0 {
            bot.memory.get(cell)
        } else {
            self.peek_pending(look, bot.memory.get(cell), cell)
        }
    }

    #[inline(never)]
    fn peek_pending(&self, look: PendingLook, stale: i16, cell: Cell) -> i16 {
        let mut memory = Memory::from_iter([(cell, stale)]);
        self.work_out(look).inspect(|sighting| _ = self.write(sighting, look.slot, &mut memory));
        memory.get(cell)
    }
}

/// Writes those of the readings that belong to these parts of a look.
#[inline(always)]
fn write_readings(parts: u16, new: &[i16; 10], memory: &mut Memory) {
    let mut readings = memory.get_group(&READINGS);
    for (eye, reading) in readings.iter_mut().enumerate() {
        let taken = -i16::from(parts & 1 << eye != 0);
        *reading = new[eye] & taken | *reading & !taken;
    }
    memory.set_group(&READINGS, readings);
}

/// `spied` is given for a spy that looks early. For any other, the snapshot has the value.
#[inline(always)]
fn describe(viewer: &BotSnapshot, seen: &BotSnapshot, spied: Option<i16>, memory: &mut Memory) {
    let spied = spied.or(viewer.spies_on.map(|place| seen.extras().spied[usize::from(place) % MOST_SPIED]));
    viewer.onlooker().describe_bot(seen.appearance(), seen.velocity, spied).write(memory);
}

/// What [`SenseReader::store`] does, for a look that has both bots at hand.
#[inline(always)]
fn store_single(Bot { senses, memory, .. }: &mut Bot, look: &SingleEye) {
    let parts = look.pending.parts;
    write_readings(parts, &[look.reading; _], memory);
    if let Some(seen) = look.seen.filter(|_| parts & DESCRIPTION != 0) {
        describe(look.viewer, seen, None, memory);
        senses.has_description = true;
    }
    senses.look.parts &= !parts;
}
