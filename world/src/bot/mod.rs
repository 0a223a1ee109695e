//! One bot: everything that it is and holds.

mod footprint;
pub(crate) mod lines;
mod news;
mod size;
mod switches;

use std::sync::Arc;

use darwinjit_compiler::{Cell, Token};
use darwinjit_runtime::{Genome, Memory};
use serde::{Deserialize, Serialize};

pub(crate) use self::footprint::Footprint;
pub use self::news::Cause;
pub(crate) use self::news::News;
pub(crate) use self::size::Size;
pub(crate) use self::switches::Switches;
use crate::body::Affliction;
use crate::cells::{self, Cells};
use crate::genetics::Heredity;
use crate::lineage::LineageId;
use crate::math::{Vec2, count_to_cell};
use crate::parallel::Slot;
use crate::reproduction::{Request, Sperm};
use crate::scenario::settings::Physics;
use crate::senses::{Interests, Look};
use crate::species::SpeciesId;
use crate::ties;
use crate::ties::Ties;

pub(crate) const FOUNDER_BODY: f64 = 1000.0;

/// A bot's number. Ids count from 1 in order of creation, and are never used twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct BotId(pub u64);

impl BotId {
    /// No bot. The world's own random streams are filed under it.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    /// Thinks and acts.
    Active,
    /// Lives, and neither thinks nor acts.
    Inert,
    Corpse,
    /// Has left the world. Its slot stays empty until the next regrouping.
    Gone,
}

/// The fields are in the order of the cache lines that the passes need, and the size is an odd number of lines,
/// so that a pass that takes one line from each bot uses every set of the cache.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Bot {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f64,
    pub id: BotId,
    pub mass: f64,
    pub slot: Slot,
    pub state: State,
    pub switches: Switches,
    pub anchored: bool,
    pub multibot: bool,

    pub energy: f64,
    pub body: f64,
    pub chloroplasts: f64,
    /// How far it moved in the last completed cycle, pushes included.
    pub drift: Vec2,
    /// Where it stood when this cycle began, or after its last jump.
    pub origin: Vec2,
    pub age: u32,
    pub species: SpeciesId,

    pub genome: Genome,
    /// The unit vector of `heading`.
    pub forward: Vec2,
    pub size: Size,
    pub look: Look,
    pub footprint: Footprint,
    pub interests: Interests,
    /// `.dnalen` and `.genes`, kept here to spare a visit to the genome.
    pub dna_length: i16,
    pub genes: i16,
    /// Whether it takes the slower path of tied bots in this cycle. A new tie sets it, and thinking clears it.
    pub tethered: bool,
    /// Whether the forces of this cycle have acted on it.
    pub is_pushed: bool,
    /// Whether a cell of the description, or of the tie senses, may be other than 0.
    pub described: bool,
    pub tie_sensed: bool,
    /// Which of `.tieang1` to `.tielen4` its DNA has stored into.
    pub tie_marks: u8,
    pub doomed: bool,
    pub news: News,

    pub impulse: Vec2,
    pub brake: Vec2,
    pub added_mass: f64,
    pub heading: f64,
    pub spin: f64,
    pub buoyancy: f64,

    pub shell: f64,
    pub slime: f64,
    pub venom: f64,
    pub poison: f64,
    pub waste: f64,
    pub permanent_waste: f64,
    pub remembered_energy: f64,
    pub remembered_body: f64,

    pub signature: [i16; 11],
    pub kills: i16,
    pub paralysis: Affliction,
    pub poisoning: Affliction,
    pub virus_timer: i16,
    /// Cycles for which the sperm lasts; −1 once there is none.
    pub fertility: i8,
    /// The clock of `multibot_only`.
    pub loneliness: u8,
    pub chloroplast_delay: u8,
    /// Why it has died.
    pub cause: Cause,
    pub request: Option<Request>,

    pub heredity: Heredity,
    pub last_look: Look,
    /// The last bot that it collided with in this cycle.
    pub touched: Slot,
    pub parent_slot: Slot,
    pub parent: BotId,

    pub ties: Ties,
    /// The bodies that count towards the range of its shots.
    pub organism_body: f64,
    /// Cells 976 to 990 of its parent, until all are handed over.
    pub legacy: Option<Box<[i16; 15]>>,
    pub virus: Option<Arc<Vec<Token>>>,
    pub sperm: Option<Sperm>,
    /// The last cycle in which it ignores sperm.
    pub shuns_until: u64,
    pub decay_clock: u32,
    /// What it was before it died.
    pub former_species: SpeciesId,
    pub lineage: LineageId,
    /// Of the sperm or the virus that has changed its genome in this cycle.
    pub donor: LineageId,

    pub memory: Memory,
}

impl Bot {
    /// A bot at rest, with no energy and no body, whose memory holds only what its genome puts there.
    pub fn new(
        id: BotId,
        species: SpeciesId,
        switches: Switches,
        genome: Genome,
        heredity: Heredity,
    ) -> Self {
        let mut bot = Self {
            position: Vec2::ZERO,
            velocity: Vec2::ZERO,
            radius: 1.0,
            id,
            mass: 1.0,
            slot: Slot::NONE,
            state: if switches.has(Switches::INERT) { State::Inert } else { State::Active },
            switches,
            anchored: false,
            multibot: false,
            energy: 0.0,
            body: 0.0,
            chloroplasts: 0.0,
            drift: Vec2::ZERO,
            origin: Vec2::ZERO,
            age: 0,
            species,
            genome,
            forward: Vec2::new(1.0, 0.0),
            look: Look::DONE,
            size: Size::NOTHING,
            interests: Interests::default(),
            dna_length: 0,
            genes: 0,
            tethered: false,
            is_pushed: false,
            footprint: Footprint::NONE,
            described: false,
            tie_sensed: false,
            tie_marks: 0,
            doomed: false,
            news: News::default(),
            chloroplast_delay: 0,
            cause: Cause::default(),
            impulse: Vec2::ZERO,
            brake: Vec2::ZERO,
            added_mass: 0.0,
            heading: 0.0,
            spin: 0.0,
            buoyancy: 0.0,
            shell: 0.0,
            slime: 0.0,
            venom: 0.0,
            poison: 0.0,
            waste: 0.0,
            permanent_waste: 0.0,
            remembered_energy: 0.0,
            remembered_body: 0.0,
            signature: [0; 11],
            kills: 0,
            paralysis: Affliction::default(),
            poisoning: Affliction::default(),
            virus_timer: 0,
            fertility: 0,
            loneliness: ties::FULL_PATIENCE,
            request: None,
            heredity,
            last_look: Look::DONE,
            touched: Slot::NONE,
            parent_slot: Slot::NONE,
            parent: BotId::NONE,
            ties: Ties::new(),
            organism_body: 0.0,
            legacy: None,
            virus: None,
            sperm: None,
            shuns_until: 0,
            decay_clock: 0,
            former_species: species,
            lineage: LineageId::NONE,
            donor: LineageId::NONE,
            memory: Memory::default(),
        };
        bot.express_genome();
        bot
    }

    #[inline]
    pub fn exists(&self) -> bool {
        self.state != State::Gone
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.state == State::Active
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        matches!(self.state, State::Active | State::Inert)
    }

    #[inline]
    pub fn is_corpse(&self) -> bool {
        self.state == State::Corpse
    }

    #[inline]
    pub fn is_plant(&self) -> bool {
        self.switches.has(Switches::PLANT)
    }

    /// A cell that no pending look covers.
    #[inline(always)]
    pub fn get(&self, cell: Cell) -> i16 {
        self.memory.get(cell)
    }

    /// Writes a cell that a rule names. For one that a bot or chance names, see [`poke`](Self::poke).
    #[inline(always)]
    pub fn set(&mut self, cell: Cell, value: i16) {
        self.memory.set(cell, value);
    }

    /// Reads a command and clears it.
    #[inline(always)]
    pub fn take(&mut self, cell: Cell) -> i16 {
        let value = self.get(cell);
        self.set(cell, 0);
        value
    }

    /// Shows an amount in a cell, rounded.
    #[inline(always)]
    pub fn report(&mut self, cell: Cell, amount: f64) {
        self.memory.set_rounded(cell, amount);
    }

    /// Shows an amount in one cell and its negative in another.
    #[inline(always)]
    pub fn report_both_ways(&mut self, cells: [Cell; 2], amount: f64) {
        self.memory.set_rounded_both_ways(cells, amount);
    }

    /// Writes any cell, senses included.
    pub fn poke(&mut self, cell: Cell, value: i16) {
        self.look.overwrite(cell);
        (self.described, self.tie_sensed) = (true, true);
        self.set(cell, value);
    }

    /// Lets the radius follow body and chloroplasts.
    #[inline]
    pub fn resize(&mut self, physics: &Physics) {
        self.size.follow(self.body);
        self.radius = self.size.radius(self.chloroplasts, physics);
    }

    /// Whether [`resize`](Self::resize) would change nothing.
    #[inline(always)]
    pub fn is_sized(&self, physics: &Physics) -> bool {
        self.size.follows(self.body) & (self.radius == self.size.radius(self.chloroplasts, physics))
    }

    /// Tells the chronicle of its death, if it lives. Making a corpse of it, or removing it, is the caller's to do.
    #[cold]
    pub fn die(&mut self, cause: Cause) {
        if self.is_alive() {
            self.news.add(News::DIED);
            (self.cause, self.former_species) = (cause, self.species);
        }
    }

    /// Its species, or the one that it had until it died in this cycle.
    pub fn last_species(&self) -> SpeciesId {
        if self.species == SpeciesId::NONE { self.former_species } else { self.species }
    }

    /// Notes the slots of its parent and its partners.
    pub fn find_relations(&mut self, slot_of: impl Fn(BotId) -> Slot) {
        self.parent_slot = slot_of(self.parent);
        self.ties.iter_mut().for_each(|tie| tie.partner = slot_of(tie.partner_id));
    }

    /// Leaves its slot empty. Its ties are the caller's to cut.
    pub fn leave(&mut self) {
        (self.state, self.look) = (State::Gone, Look::DONE);
    }

    pub fn face(&mut self, heading: f64) {
        (self.heading, self.forward) = (heading, Vec2::direction(heading));
    }

    /// The ties, plus one: what a multibot divides some prices by.
    #[inline]
    pub fn sharers(&self) -> f64 {
        (self.ties.len() + 1) as u32 as f64
    }

    pub fn add_kill(&mut self) {
        self.kills = count_to_cell(self.kills as u16 + 1);
        self.set(Cell::KILLS, self.kills);
    }

    /// `news` says how that came about.
    pub fn change_genome(&mut self, genome: Genome, news: u8) {
        self.genome = genome;
        self.news.add(news);
        self.express_genome();
    }

    /// Refreshes all that follows from the DNA.
    pub fn express_genome(&mut self) {
        let dna = self.genome.dna();
        self.dna_length = count_to_cell(dna.length() as u64);
        self.genes = count_to_cell(dna.gene_count() as u64);
        self.signature = dna.signature();
        self.interests = Interests::of(&self.genome);
        self.set(Cell::DNALEN, self.dna_length);
        self.set(Cell::GENES, self.genes);
        self.memory.set_all(&cells::SIGNATURE, self.signature);
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    #[test]
    fn a_bot_is_an_odd_number_of_cache_lines() {
        assert_eq!(size_of::<super::Bot>(), 17 * 64);
    }
}
