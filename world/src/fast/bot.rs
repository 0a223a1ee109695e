//! A bot as the fast stepper stores it: its logical parts, and what the stepper caches and defers for it.

use std::mem::offset_of;

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;
use smallvec::SmallVec;

use super::broad_phase::GridEntry;
use super::ordinary;
use super::parallel::{Blocks, PerShard, Slot};
use super::radius::RadiusCache;
use super::sight::{PendingLook, SenseState, SensesUsed};
use crate::cells::Cells;
use crate::rules::reproduction::Request;
use crate::rules::ties;
use crate::state::{
    self, Afflictions, Behaviour, BotHistory, BotId, BotRef, Fertility, Forces, Genotype, Heading, Heredity,
    Identity, Inheritance, Life, Motion, Remembered, Reserves, Shot, Substances, Ties, Virus,
};

/// The fields are in an order that lets each pass touch few cache lines, which lie side by side. What few cycles need comes
/// first, then what the actions need, and last what every pass needs. Another order would only cost time.
#[repr(C)]
pub(crate) struct Bot {
    pub fertility: Fertility,
    pub afflictions: Afflictions,

    /// The slot of the partner of each tie, in the order of the ties.
    pub partners: SmallVec<[Slot; 4]>,
    pub inheritance: Inheritance,
    pub parent_slot: Slot,
    /// Whether it has obeyed its tie commands in this cycle, or is listed to do so.
    pub has_obeyed: bool,
    pub _padding: [u8; PADDING],
    pub behaviour: Behaviour,
    pub history: BotHistory,

    pub virus: Virus,
    pub ties: Ties,
    pub heredity: Heredity,
    pub substances: Substances,
    /// What was pending of the look before the latest one. A spy reads eyes as they were before anyone looked.
    pub last_look: PendingLook,
    pub request: Option<Request>,
    /// The last bot that it collided with in this cycle.
    pub touched: Slot,
    /// The slot of the [attacker](Behaviour::attacker), if there is one.
    pub attacker: Slot,
    pub forces: Forces,
    pub heading: Heading,

    pub identity: Identity,
    pub slot: Slot,
    pub grid_entry: GridEntry,
    /// It is false once the bot has left the world. Its slot then stays empty until the next rebalancing.
    pub exists: bool,
    /// Whether the forces of this cycle have acted on it yet.
    pub is_pushed: bool,
    pub motion: Motion,

    pub reserves: Reserves,
    pub radius_cache: RadiusCache,
    pub life: Life,
    pub senses: SenseState,
    pub senses_used: SensesUsed,
    /// Whether it goes through the passes for tied bots in this cycle. A new tie sets this, and the actions pass clears it.
    pub is_tied: bool,
    /// Whether its genome lets it be [ordinary].
    pub may_be_ordinary: bool,
    pub genotype: Genotype,
    pub remembered: Remembered,

    /// The cells that a [pending look](super::sight) covers hold stale values.
    pub memory: Memory,
}

/// This makes the last fields of a bot's behaviour begin a cache line.
const PADDING: usize = {
    let before =
        size_of::<SmallVec<[Slot; 4]>>() + size_of::<Inheritance>() + size_of::<Slot>() + size_of::<bool>();
    let before = before + size_of::<Fertility>() + size_of::<Afflictions>();
    let before = before + offset_of!(Behaviour, recent.energy_from_light);
    before.next_multiple_of(64) - before
};

/// All bots, shard by shard. A [`Slot`] indexes one.
pub(crate) type Bots = PerShard<Blocks<Bot>>;

/// All shots, in as many shards as the bots.
pub(crate) type Shots = PerShard<Blocks<OwnedShot>>;

/// A shot, with the slot of its owner for as long as that exists.
pub(crate) struct OwnedShot {
    pub shot: Shot,
    pub owner: Slot,
}

impl Bot {
    /// The bot in its slot. The slots of its parent and its partners are the caller's to fill in.
    #[inline(always)]
    pub fn new(bot: state::Bot, slot: Slot) -> Self {
        Self {
            slot,
            grid_entry: GridEntry::NONE,
            exists: true,
            is_pushed: false,
            radius_cache: RadiusCache::default(),
            senses: SenseState::UNKNOWN,
            senses_used: SensesUsed::of(&bot.genotype.genome),
            may_be_ordinary: ordinary::allows(&bot.genotype.genome),
            is_tied: !bot.ties.ends.is_empty(),
            has_obeyed: false,
            request: None,
            last_look: PendingLook::DONE,
            touched: Slot::NONE,
            parent_slot: Slot::NONE,
            attacker: Slot::NONE,
            _padding: [0; _],
            partners: SmallVec::new(),

            identity: bot.identity,
            motion: bot.motion,
            heading: bot.heading,
            forces: bot.forces,
            reserves: bot.reserves,
            substances: bot.substances,
            remembered: bot.remembered,
            life: bot.life,
            afflictions: bot.afflictions,
            ties: bot.ties,
            genotype: bot.genotype,
            heredity: bot.heredity,
            inheritance: bot.inheritance,
            fertility: bot.fertility,
            virus: bot.virus,
            history: bot.history,
            behaviour: bot.behaviour,
            memory: bot.memory,
        }
    }

    /// A copy of its logical state, given its memory with nothing pending.
    pub fn to_logical(&self, memory: Memory) -> state::Bot {
        let &Self {
            identity,
            motion,
            heading,
            forces,
            reserves,
            substances,
            remembered,
            life,
            afflictions,
            history,
            ..
        } = self;
        state::Bot {
            identity,
            motion,
            heading,
            forces,
            reserves,
            substances,
            remembered,
            life,
            afflictions,
            ties: self.ties.clone(),
            genotype: self.genotype.clone(),
            heredity: self.heredity.clone(),
            inheritance: self.inheritance.clone(),
            fertility: self.fertility.clone(),
            virus: self.virus.clone(),
            behaviour: self.behaviour.clone(),
            history,
            memory,
        }
    }

    #[inline(always)]
    pub fn parts(&self) -> BotRef<'_> {
        let &Self { identity, motion, heading, reserves, substances, life, .. } = self;
        let Self { ties, genotype, heredity, fertility, history, behaviour, .. } = self;
        BotRef {
            behaviour,
            identity,
            motion,
            heading,
            reserves,
            substances,
            life,
            ties,
            genotype,
            heredity,
            fertility,
            history,
        }
    }

    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.exists & self.identity.is_active()
    }

    #[inline(always)]
    pub fn is_alive(&self) -> bool {
        self.exists & self.identity.is_alive()
    }

    /// Must be called before a changed genome runs.
    pub fn note_genome(&mut self) {
        let genome = &self.genotype.genome;
        (self.senses_used, self.may_be_ordinary) = (SensesUsed::of(genome), ordinary::allows(genome));
        self.senses.is_ordinary = false;
    }

    /// Notes the slots of its parent and its partners.
    pub fn find_relations(&mut self, slot_of: impl Fn(BotId) -> Slot) {
        self.parent_slot = slot_of(self.identity.parent);
        self.partners = self.ties.ends.iter().map(|tie| slot_of(tie.partner)).collect();
    }

    /// Removes its end of a tie.
    pub fn untie(&mut self, partner: BotId) {
        if let Some(place) = self.ties.place_of(partner) {
            self.partners.remove(place);
            ties::untie(&mut self.ties, partner, &mut self.memory);
        }
    }

    /// Brings [`partners`](Self::partners) up to date after a rule that may have made or replaced its tie to one bot.
    /// `before` is the place that this tie had.
    pub fn note_tie(&mut self, (partner, slot): (BotId, Slot), before: Option<usize>) {
        self.senses.is_ordinary = false;
        before.inspect(|&place| _ = self.partners.remove(place));
        if let Some(place) = self.ties.place_of(partner) {
            self.partners.insert(place, slot);
            self.is_tied = true;
        }
    }

    /// Leaves its slot empty. Its ties are the caller's to cut.
    pub fn leave(&mut self) {
        (self.exists, self.senses.look) = (false, PendingLook::DONE);
    }
}

/// A bot's memory for the rules that can [poke](Cells::poke) any cell. It tells the deferred senses of such writes.
pub(crate) struct Watched<'a> {
    pub memory: &'a mut Memory,
    pub senses: &'a mut SenseState,
}

/// Borrows a bot's memory as [`Watched`], and leaves its other parts free.
macro_rules! watched {
    ($bot:ident) => {
        &mut $crate::fast::bot::Watched { memory: &mut $bot.memory, senses: &mut $bot.senses }
    };
}
pub(crate) use watched;

impl Cells for Watched<'_> {
    #[inline(always)]
    fn get(&self, cell: Cell) -> i16 {
        self.memory.get(cell)
    }

    #[inline(always)]
    fn set(&mut self, cell: Cell, value: i16) {
        Cells::set(self.memory, cell, value);
    }

    #[inline]
    fn poke(&mut self, cell: Cell, value: i16) {
        self.senses.note_write(cell);
        self.memory.set(cell, value);
    }

    #[inline(always)]
    fn report(&mut self, cell: Cell, amount: f64) {
        self.memory.report(cell, amount);
    }

    #[inline(always)]
    fn report_both_ways(&mut self, cells: [Cell; 2], amount: f64) {
        self.memory.report_both_ways(cells, amount);
    }
}
