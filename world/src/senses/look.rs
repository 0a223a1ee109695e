//! Pending looks, and the one way to fill them in.
//!
//! A cell that a look covers is *pending* from the sensing step until it is filled in, written over or forgotten.
//! Memory holds nothing of use there meanwhile, so whatever reads such a cell asks an [`Observer`].

use darwinjit_compiler::{Cell, CellSet};
use darwinjit_runtime::{Genome, Memory};

use super::description::Description;
use super::scene::{CLOCKS, Portrait, Scene};
use super::sight::{Method, Sight, Stage, Target, View, Views};
use super::touch;
use crate::bot::Bot;
use crate::cells::EYE_READINGS;
use crate::parallel::Slot;
use crate::scenario::Settings;
use crate::space::BATCH;
use crate::ties::TieSenses;

/// The parts of a look. The lowest nine bits are the eyes.
const NINE_EYES: u16 = (1 << 9) - 1;
const FOCUS_READING: u16 = 1 << 9;
const DESCRIPTION: u16 = 1 << 10;
const EVERYTHING: u16 = NINE_EYES | FOCUS_READING | DESCRIPTION;

const fn set_of(cells: &[Cell]) -> CellSet {
    let (mut set, mut index) = (CellSet::EMPTY, 0);
    while index < cells.len() {
        set = set.with(cells[index]);
        index += 1;
    }
    set
}

const DESCRIPTION_CELLS: CellSet = set_of(&Description::CELLS);
const TIE_SENSE_CELLS: CellSet = set_of(&TieSenses::CELLS);

/// The part of a look that writes a cell, or 0.
#[inline]
fn part_of(cell: Cell) -> u16 {
    match cell.address().wrapping_sub(Cell::EYE1.address()) {
        eye @ 0..=9 => 1 << eye,
        _ if DESCRIPTION_CELLS.contains(cell) => DESCRIPTION,
        _ => 0,
    }
}

/// What a genome's effects mean for the senses of its carriers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interests {
    /// The parts of a look that must be filled in before it runs. An eye that it may write is among them, since
    /// afterwards nothing tells whether it did.
    parts: u16,
    pub writes_description: bool,
    pub writes_tie_senses: bool,
}

impl Interests {
    pub fn of(genome: &Genome) -> Self {
        let Some(effects) = genome.effects() else {
            return Self { parts: EVERYTHING, writes_description: true, writes_tie_senses: true };
        };
        let (reads, writes) = (effects.reads(), effects.writes());
        let eyes = EYE_READINGS.0.into_iter().filter(|&cell| reads.contains(cell) || writes.contains(cell));
        Self {
            parts: eyes.map(part_of).sum::<u16>()
                | if reads.intersects(&DESCRIPTION_CELLS) { DESCRIPTION } else { 0 },
            writes_description: writes.intersects(&DESCRIPTION_CELLS),
            writes_tie_senses: writes.intersects(&TIE_SENSE_CELLS),
        }
    }
}

/// What remains to be filled in of a bot's look, and where in the scene the bot stands.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
pub(crate) struct Look {
    pending: u16,
    seat: Slot,
}

impl Look {
    pub const DONE: Self = Self { pending: 0, seat: Slot::NONE };

    pub fn pending(seat: Slot) -> Self {
        Self { pending: EVERYTHING, seat }
    }

    /// Notes that something else has written a cell. That never happens while a description is pending.
    #[inline]
    pub fn overwrite(&mut self, cell: Cell) {
        debug_assert!(self.pending & DESCRIPTION == 0);
        self.pending &= !part_of(cell);
    }
}

/// Clears what a bot senses for one run of its DNA only.
#[inline(always)]
pub(crate) fn forget(bot: &mut Bot) {
    touch::clear(&mut bot.memory);
    bot.look.pending &= !DESCRIPTION;
    bot.tie_sensed |= bot.interests.writes_tie_senses;
    if std::mem::take(&mut bot.described) | bot.interests.writes_description {
        Description::clear(&mut bot.memory);
    }
}

/// What [`forget`] comes to, for memory with nothing pending.
pub(crate) fn forget_plainly(memory: &mut Memory) {
    touch::clear(memory);
    Description::clear(memory);
}

/// Room for the looks of up to [`BATCH`] bots.
pub(crate) struct Batch<'a> {
    asks: [(usize, Look); BATCH],
    views: Views<'a>,
}

impl Batch<'_> {
    pub fn new() -> Self {
        Self { asks: [(0, Look::DONE); _], views: Views::new() }
    }
}

/// Some parts of a look, worked out and not yet written.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    parts: u16,
    sight: Sight,
    /// `.memval`, if the bot spies on what it sees.
    pub spied: Option<i16>,
}

impl Sighting {
    pub fn target(&self) -> Target {
        self.sight.target
    }
}

/// Takes looks in one scene.
#[derive(Clone, Copy)]
pub(crate) struct Observer<'a>(Stage<'a>);

impl<'a> Observer<'a> {
    pub fn new(scene: &'a Scene, settings: &'a Settings, method: Method) -> Self {
        Self(Stage { scene, settings, method })
    }

    #[inline(always)]
    fn set_view(&self, view: &mut View<'a>, seat: Slot, parts: u16) {
        self.0.set_view(view, seat, parts & NINE_EYES, parts & !NINE_EYES != 0);
    }

    fn work_out(&self, look: Look, parts: u16) -> Option<Sighting> {
        let parts = Some(parts & look.pending).filter(|&parts| parts != 0)?;
        let mut views = Views { count: 1, ..Views::new() };
        self.set_view(&mut views.all[0], look.seat, parts);
        self.0.search(&mut views);
        Some(Sighting { parts, sight: self.0.sight(&views.all[0]), spied: None })
    }

    /// Works out, for up to one batch of bots, the parts of their looks that they want and `also` those.
    #[inline(always)]
    fn work_out_batch<'b>(&self, bots: impl Iterator<Item = &'b Bot>, also: u16, batch: &mut Batch<'a>) {
        let mut count = 0;
        for (place, bot) in bots.enumerate() {
            let pending = bot.look.pending & (bot.interests.parts | also);
            batch.asks[count % BATCH] = (place, Look { pending, ..bot.look });
            count += usize::from(pending != 0);
        }
        batch.views.count = count;
        for (view, (_, look)) in batch.views.asked_mut().iter_mut().zip(&batch.asks) {
            self.set_view(view, look.seat, look.pending);
        }
        if count > 0 {
            self.0.search(&mut batch.views);
        }
        for view in batch.views.asked() {
            self.0.scene.portraits.prefetch_likeness(view.seen_by(view.focus.into()).unwrap_or(Slot::NONE));
        }
    }

    /// Gives each sighting of a batch, with its bot's place in that.
    #[inline(always)]
    pub fn each_sighting(&self, batch: &Batch, mut visit: impl FnMut(usize, Sighting)) {
        for (&(place, look), view) in batch.asks.iter().zip(batch.views.asked()) {
            visit(place, Sighting { parts: look.pending, sight: self.0.sight(view), spied: None });
        }
    }

    /// Tells whether a description was written.
    #[inline(always)]
    fn write(&self, sighting: &Sighting, viewer: &Portrait, memory: &mut Memory) -> bool {
        let (Sighting { parts, ref sight, spied }, Stage { scene, settings, .. }) = (*sighting, self.0);
        let mut readings = EYE_READINGS.get(memory);
        for (eye, reading) in readings.iter_mut().enumerate() {
            let taken = -i16::from(parts & 1 << eye != 0);
            *reading = sight.readings[eye] & taken | *reading & !taken;
        }
        EYE_READINGS.set(memory, readings);

        match sight.target {
            _ if parts & DESCRIPTION == 0 => return false,
            Target::Nothing => return false,
            Target::Bot(other) => {
                let mut description = Description::by_sight(viewer, &scene.portraits[other]);
                description.spied = spied;
                description.write(memory);
            }
            Target::Obstacle(index, point) => {
                let (obstacle, field) = (&scene.obstacles[index], settings.field.size());
                Description::of_obstacle(viewer, obstacle, point, field).write(memory);
            }
        }
        true
    }

    /// For up to one batch of bots: the focus target with its description, and all else that the DNA will want.
    pub fn look_early<'b>(&self, bots: impl Iterator<Item = &'b Bot>, batch: &mut Batch<'a>) {
        self.work_out_batch(bots, DESCRIPTION, batch);
    }

    #[inline(always)]
    pub fn store(&self, bot: &mut Bot, sighting: &Sighting) {
        bot.described |= self.write(sighting, &self.0.scene.portraits[bot.look.seat], &mut bot.memory);
        bot.look.pending &= !sighting.parts;
    }

    /// Starts to fetch what a look needs of the bot itself.
    #[inline(always)]
    pub fn prepare(&self, bot: &Bot) {
        self.0.scene.portraits.prefetch_viewer(bot.look.seat);
    }

    /// Fills in what the DNA of up to one batch of bots can notice.
    pub fn fill_for_dna(&self, bots: &mut [Bot], batch: &mut Batch<'a>) {
        self.0.scene.grid.lanes.run(
            #[inline(always)]
            || {
                self.work_out_batch(bots.iter(), 0, batch);
                self.each_sighting(
                    batch,
                    #[inline(always)]
                    |place, sighting| self.store(&mut bots[place], &sighting),
                );
            },
        );
    }

    pub fn fill_all(&self, bot: &mut Bot) {
        if let Some(sighting) = self.work_out(bot.look, EVERYTHING) {
            self.store(bot, &sighting);
        }
    }

    /// A copy of the bot's memory with nothing pending.
    pub fn whole_memory(&self, bot: &Bot) -> Memory {
        let mut memory = bot.memory.clone();
        if let Some(sighting) = self.work_out(bot.look, EVERYTHING) {
            self.write(&sighting, &self.0.scene.portraits[bot.look.seat], &mut memory);
        }
        memory
    }

    /// The true value of any cell.
    #[inline]
    pub fn peek(&self, bot: &Bot, cell: Cell) -> i16 {
        self.peek_under(bot.look, bot, cell)
    }

    /// The value that a cell had when the scene was published, if it is one that the bot's closing changes.
    #[inline]
    pub fn peek_at_clock(&self, bot: &Bot, cell: Cell) -> Option<i16> {
        CLOCKS.0.iter().position(|&clock| clock == cell).map(|place| self.portrait(bot).clocks[place])
    }

    #[inline]
    pub fn portrait(&self, bot: &Bot) -> &Portrait {
        &self.0.scene.portraits[bot.slot]
    }

    /// The value that a cell had before the bot's latest look, in the scene before.
    pub fn peek_before_look(&self, bot: &Bot, cell: Cell) -> i16 {
        self.peek_under(bot.last_look, bot, cell)
    }

    #[inline]
    fn peek_under(&self, look: Look, bot: &Bot, cell: Cell) -> i16 {
        if look.pending & part_of(cell) == 0 { bot.get(cell) } else { self.peek_pending(look, bot, cell) }
    }

    #[inline(never)]
    fn peek_pending(&self, look: Look, bot: &Bot, cell: Cell) -> i16 {
        let Some(sighting) = self.work_out(look, part_of(cell)) else { return bot.get(cell) };
        let mut memory = Memory::from_iter([(cell, bot.get(cell))]);
        self.write(&sighting, &self.0.scene.portraits[look.seat], &mut memory);
        memory.get(cell)
    }
}
