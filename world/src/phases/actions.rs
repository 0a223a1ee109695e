//! Movement, the actions and the self senses in one pass, which ends by publishing the scene.

use darwinjit_compiler::Cell;

use super::forces::exert_late;
use super::{Closing, in_id_order};
use crate::bot::{Bot, Cause, Size, Switches, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, Start, fan_out_from};
use crate::plants::{self, Climate, Tally};
use crate::senses::{self, Look, Method, Portrait, Scene};
use crate::shots::{self, Shot};
use crate::space::Intake;
use crate::species::Register;
use crate::ties::{self, Gauge, TieSenses};
use crate::{body, cells, genetics, physics, reproduction};

#[derive(Default)]
pub(crate) struct Actions {
    /// The bots whose look cannot wait: they spy, or make a tie.
    pub onlookers: Sharded<Slot>,
    pub closings: PerShard<Closing>,
    diverged: Sharded<Slot>,
}

/// So many bots go through each step together. The steps of one bot wait for each other, and those of several overlap.
const SQUAD: usize = 8;

fn next_squad(bot: &Bot) -> *const Bot {
    std::ptr::from_ref(bot).wrapping_add(SQUAD)
}

/// The movement phase between the tie commands and the move.
#[inline(always)]
pub(super) fn steer(bot: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    reproduction::receive_legacy(bot);
    if bot.is_active() {
        physics::turn(bot, cycle);
        shots::tend_virus(bot, cycle, fired);
    }
    body::hold_limits(bot);
}

/// The forces, the tie senses and the movement phase of the bots that are not tethered.
#[inline(always)]
fn advance_loose(squad: &mut [Bot], cycle: &Cycle, fired: &mut Vec<Shot>) {
    let is_loose = |bot: &&mut Bot| bot.exists() & !bot.tethered;
    for bot in
        squad.iter_mut().inspect(|bot| lines::fetch::<{ lines::CORE }>(next_squad(bot))).filter(is_loose)
    {
        exert_late(bot, cycle);
    }
    for bot in squad
        .iter_mut()
        .inspect(|bot| lines::fetch::<{ lines::FORCES | lines::COMMANDS }>(next_squad(bot)))
        .filter(is_loose)
    {
        TieSenses::clear(bot);
        ties::command_alone(bot);
        steer(bot, cycle, fired);
    }
    for bot in squad.iter_mut().filter(is_loose) {
        physics::integrate(bot, &cycle.settings.physics);
        physics::report_motion(bot, &cycle.settings.physics);
        Gauge::default().write(bot);
        if body::is_giant(bot, cycle.settings) {
            bot.die(Cause::Giant);
            bot.leave();
        }
    }
}

/// Puts a bot into the scene, and leaves its look pending.
#[inline(always)]
fn publish(bot: &mut Bot, portrait: &mut Portrait, intake: &mut Intake) {
    if !bot.exists() {
        return portrait.vacate();
    }
    let looks = bot.is_active() && !bot.switches.has(Switches::BLIND);
    bot.last_look =
        std::mem::replace(&mut bot.look, if looks { Look::pending(bot.slot) } else { Look::DONE });
    *portrait = Portrait::of(bot);
    bot.enter(intake, shots::stride(bot.velocity, bot.position - bot.origin));
    bot.is_pushed = false;
}

#[inline(always)]
fn act(bot: &mut Bot, climate: &Climate, cycle: &Cycle, fired: &mut Vec<Shot>) {
    genetics::mutate_in_life(bot, cycle);
    body::make_substances(bot, cycle);
    body::handle_waste(bot, cycle, fired);
    shots::fire(bot, cycle, fired);
    plants::keep_chloroplasts(bot, cycle, climate);
    body::convert_body(bot);
    physics::set_buoyancy(bot);
    reproduction::ask(bot, cycle);
    body::shock(bot);
}

/// Lets the radii of the active bots follow their bodies. Working one out is a long chain of steps, and those of
/// several bots overlap only if no unforeseen branch comes between them.
#[inline(always)]
fn follow_bodies(squad: &mut [Bot]) {
    let (mut changed, mut count) = ([0; SQUAD], 0);
    for (index, bot) in squad.iter().enumerate() {
        changed[count % SQUAD] = index;
        count += usize::from(bot.is_active() & !bot.size.follows(bot.body));
    }
    for &index in &changed[..count] {
        squad[index].size = Size::of(squad[index].body);
    }
}

/// What one task works with.
struct Actor<'a> {
    cycle: &'a Cycle<'a>,
    register: &'a Register,
    climate: &'a Climate,
    is_lit: bool,
    speciates: bool,
    fired: &'a mut Vec<Shot>,
    intake: Intake<'a>,
    onlookers: &'a mut Vec<Slot>,
    diverged: &'a mut Vec<Slot>,
    closing: &'a mut Closing,
}

impl Actor<'_> {
    #[inline(always)]
    fn run(&mut self, squad: &mut [Bot], portraits: &mut [Portrait]) {
        let cycle = self.cycle;
        advance_loose(squad, cycle, self.fired);
        for bot in squad.iter_mut() {
            lines::fetch::<{ lines::SUBSTANCES | lines::TRAITS | lines::HEREDITY | lines::TIES }>(
                next_squad(bot),
            );
            if bot.is_active() {
                act(bot, self.climate, cycle, self.fired);
            }
        }
        follow_bodies(squad);
        for bot in squad.iter_mut() {
            lines::fetch::<{ lines::STATUS | lines::TOUCH | lines::GAZE }>(next_squad(bot));
            if bot.is_active() {
                self.sense(bot);
            }
        }
        for (bot, portrait) in squad.iter_mut().zip(portraits) {
            portrait.prefetch_after(SQUAD);
            publish(bot, portrait, &mut self.intake);
            self.closing.take(bot, self.is_lit, cycle);
        }
    }

    #[inline(always)]
    fn sense(&mut self, bot: &mut Bot) {
        let Cycle { settings, field, method, .. } = *self.cycle;
        bot.resize(&settings.physics);
        senses::sense_self(bot, field, self.register);
        let spies = cells::named_by(bot.get(Cell::MEMLOC)).is_some();
        if spies | (bot.get(Cell::TIE) != 0) | (method == Method::Plain) {
            self.onlookers.push(bot.slot);
        }
        if self.speciates
            && bot.heredity.rates.enabled
            && bot.heredity.has_diverged(bot.dna_length, &settings.mutation)
        {
            self.diverged.push(bot.slot);
        }
    }
}

impl Actions {
    /// Gives the sums over all bots but the eventful.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        shots: &mut Sharded<Shot>,
        scene: &mut Scene,
        (register, climate): (&Register, &Climate),
        cycle: &Cycle,
    ) -> Tally {
        let (shards, lanes, rules) = (bots.count(), scene.grid.lanes, &cycle.settings.mutation);
        let speciates = rules.speciation_percent > 0 && register.has_room(rules.max_species);
        let is_lit = climate.will_be_lit(&cycle.settings.sun);
        let mut portraits = scene.portraits.open(bots);
        let published = (&mut portraits[..], scene.grid.open(cycle.field, bots.total(), shards));
        let listed =
            (self.onlookers.shards(shards), self.diverged.shards(shards), self.closings.shards(shards));
        fan_out_from(Start::Back, (bots.all_mut(), shots.all_mut(), published, listed), |_, lists| {
            let (bots, fired, (portraits, intake), (onlookers, diverged, closing)) = lists;
            onlookers.clear();
            closing.begin(bots.len());
            let mut actor = Actor {
                cycle,
                register,
                climate,
                is_lit,
                speciates,
                fired,
                intake,
                onlookers,
                diverged,
                closing,
            };
            lanes.run(
                #[inline(always)]
                || {
                    for (squad, portraits) in bots.chunks_mut(SQUAD).zip(portraits.chunks_mut(SQUAD)) {
                        actor.run(squad, portraits);
                    }
                },
            );
        });
        scene.grid.sort();
        self.closings.iter().map(|closing| closing.tally).sum()
    }

    /// Grants the requests for new species, whose founders then sense that they are alone.
    pub fn found_species(&mut self, bots: &mut Sharded<Bot>, register: &mut Register, cycle: &Cycle) {
        for slot in in_id_order(&mut self.diverged, bots) {
            if register.found(&mut bots[slot], cycle.settings.mutation.max_species) {
                bots[slot].set(Cell::TOTALMYSPECIES, 1);
            }
        }
    }
}
