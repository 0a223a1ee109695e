//! Pending looks, and the one way to fill them in.
//!
//! A cell that a look covers is *pending* from the sensing step until it is filled in, written over or forgotten.
//! Memory holds nothing of use there meanwhile, so whatever reads such a cell asks an [`Observer`].

use darwinjit_compiler::{Cell, CellSet};
use darwinjit_runtime::{Genome, Memory};

use super::description::Description;
use super::eye::focus_eye;
use super::glance::Glances;
use super::scene::{CLOCKS, Portrait, Scene};
use super::sight::{Method, Sight, Stage, Target, Views};
use super::touch;
use crate::bot::Bot;
use crate::cells::EYE_READINGS;
use crate::math::bits;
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

/// The pending parts of a bot's look that its DNA can notice, and `also` those.
#[inline(always)]
fn wanted(bot: &Bot, also: u16) -> Look {
    Look { pending: bot.look.pending & (bot.interests.parts | also), ..bot.look }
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

/// A bot's place in its batch, and the parts of its look that are to be worked out.
type Ask = (usize, Look);

/// Room for the looks of up to [`BATCH`] bots.
pub(crate) struct Batch<'a> {
    views: Views<'a>,
    view_asks: [Ask; BATCH],
    glances: Glances<'a>,
    glance_asks: [Ask; BATCH],
    /// One bit for each glance that has not become a view.
    sure_glances: u32,
}

impl Batch<'_> {
    pub fn new() -> Self {
        let asks = [(0, Look::DONE); _];
        Self {
            views: Views::new(),
            view_asks: asks,
            glances: Glances::new(),
            glance_asks: asks,
            sure_glances: 0,
        }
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

    /// Who takes a look, and one bit for each eye that its pending parts need.
    #[inline(always)]
    fn viewer_and_eyes(&self, Look { pending, seat }: Look) -> ((&'a Portrait, Slot), u16) {
        let viewer = &self.0.scene.portraits[seat];
        ((viewer, seat), pending & NINE_EYES | u16::from(pending > NINE_EYES) << focus_eye(viewer.gaze.focus))
    }

    fn work_out(&self, look: Look, parts: u16) -> Option<Sighting> {
        let pending = Some(parts & look.pending).filter(|&parts| parts != 0)?;
        let (mut batch, mut found) = (Batch::new(), None);
        self.work_out_batch(std::iter::once(Look { pending, ..look }), &mut batch);
        self.each_sighting(&batch, |_, sighting| found = Some(sighting));
        found
    }

    #[inline(always)]
    fn add_view(&self, ask: Ask, Batch { views, view_asks, .. }: &mut Batch<'a>) {
        let (viewer, eyes) = self.viewer_and_eyes(ask.1);
        self.0.set_view(&mut views.all[views.count], viewer, eyes);
        view_asks[views.count] = ask;
        views.count += 1;
    }

    /// Works out what is pending of up to one batch of looks.
    #[inline(always)]
    fn work_out_batch(&self, looks: impl Iterator<Item = Look>, batch: &mut Batch<'a>) {
        let stage = &self.0;
        (batch.views.count, batch.sure_glances) = (0, 0);
        batch.glances.clear();
        let allows_glances = stage.allows_glances();
        for (place, look) in looks.enumerate().filter(|(_, look)| look.pending != 0) {
            match self.viewer_and_eyes(look) {
                (viewer, eyes) if allows_glances && eyes.is_power_of_two() => {
                    batch.glance_asks[batch.glances.push(stage, viewer, eyes.ilog2() as usize)] =
                        (place, look);
                }
                _ => self.add_view((place, look), batch),
            }
        }
        if batch.glances.len() > 0 {
            let doubts = batch.glances.take(stage);
            bits(doubts).for_each(|at| self.add_view(batch.glance_asks[at], batch));
            batch.sure_glances = u32::MAX >> (BATCH - batch.glances.len()) & !doubts;
        }
        let views = &mut batch.views;
        if views.count > 0 {
            stage.search(views);
        }
        for view in views.asked() {
            stage.scene.portraits.prefetch_seen(view.seen_by(view.focus.into()).unwrap_or(Slot::NONE));
        }
    }

    /// Gives each sighting of a batch, with its bot's place in that.
    #[inline(always)]
    pub fn each_sighting(&self, batch: &Batch, mut visit: impl FnMut(usize, Sighting)) {
        for at in bits(batch.sure_glances).map(|at| at % BATCH) {
            let (place, look) = batch.glance_asks[at];
            visit(place, Sighting { parts: look.pending, sight: batch.glances.sight(at), spied: None });
        }
        for (&(place, look), view) in batch.view_asks.iter().zip(batch.views.asked()) {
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
        self.work_out_batch(bots.map(|bot| wanted(bot, DESCRIPTION)), batch);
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
                self.work_out_batch(bots.iter().map(|bot| wanted(bot, 0)), batch);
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
