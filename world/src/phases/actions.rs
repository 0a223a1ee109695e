//! Movement, the actions and the self senses in one pass, which ends by publishing the scene.

use darwinjit_compiler::Cell;

use super::forces::exert_late;
use super::{ageing, in_id_order};
use crate::bot::{Bot, Cause, Switches, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out_from};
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
    /// The bots whose ageing cannot wait, and the sums over all others.
    pub eventful: Sharded<Slot>,
    pub tallies: PerShard<Tally>,
    diverged: Sharded<Slot>,
}

/// So many bots go through each step together. The steps of one bot wait for each other, and those of several overlap.
const BATCH: usize = 16;

fn next_batch(bot: &Bot) -> *const Bot {
    std::ptr::from_ref(bot).wrapping_add(BATCH)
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
fn advance_loose(batch: &mut [Bot], cycle: &Cycle, fired: &mut Vec<Shot>) {
    let is_loose = |bot: &&mut Bot| bot.exists() & !bot.tethered;
    for bot in
        batch.iter_mut().inspect(|bot| lines::fetch::<{ lines::CORE }>(next_batch(bot))).filter(is_loose)
    {
        exert_late(bot, cycle);
    }
    for bot in batch
        .iter_mut()
        .inspect(|bot| lines::fetch::<{ lines::FORCES | lines::COMMANDS }>(next_batch(bot)))
        .filter(is_loose)
    {
        TieSenses::clear(bot);
        ties::command_alone(bot);
        steer(bot, cycle, fired);
    }
    for bot in batch.iter_mut().filter(is_loose) {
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
    bot.resize(&cycle.settings.physics);
}

impl Actions {
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        shots: &mut Sharded<Shot>,
        scene: &mut Scene,
        (register, climate): (&Register, &Climate),
        cycle: &Cycle,
    ) {
        let (shards, rules) = (bots.count(), &cycle.settings.mutation);
        let speciates = rules.speciation_percent > 0 && register.has_room(rules.max_species);
        let lanes = scene.grid.lanes;
        let mut portraits = scene.portraits.open(bots);
        let published = (&mut portraits[..], scene.grid.open(cycle.field, bots.total(), shards));
        let lists = (
            bots.all_mut(),
            shots.all_mut(),
            published,
            (self.onlookers.shards(shards), self.diverged.shards(shards), self.eventful.shards(shards)),
            self.tallies.shards(shards),
        );
        fan_out_from(
            cycle.start.other(),
            lists,
            |_, (bots, fired, (portraits, mut intake), (onlookers, diverged, eventful), sum)| {
                lanes.run(
                    #[inline(always)]
                    || {
                        let mut tally = Tally::default();

                        onlookers.clear();
                        eventful.clear();
                        for (batch, portraits) in bots.chunks_mut(BATCH).zip(portraits.chunks_mut(BATCH)) {
                            advance_loose(batch, cycle, fired);
                            for bot in batch.iter_mut() {
                                lines::fetch::<
                                    { lines::SUBSTANCES | lines::TRAITS | lines::HEREDITY | lines::TIES },
                                >(next_batch(bot));
                                if bot.is_active() {
                                    act(bot, climate, cycle, fired);
                                }
                            }
                            for bot in batch.iter_mut().filter(|bot| bot.is_active()) {
                                senses::sense_self(bot, cycle.field, register);
                                let spies = cells::named_by(bot.get(Cell::MEMLOC)).is_some();
                                if spies | (bot.get(Cell::TIE) != 0) | (cycle.method == Method::Plain) {
                                    onlookers.push(bot.slot);
                                }
                                if speciates
                                    && bot.heredity.rates.enabled
                                    && bot.heredity.has_diverged(bot.dna_length, rules)
                                {
                                    diverged.push(bot.slot);
                                }
                            }
                            for (bot, portrait) in batch.iter_mut().zip(portraits) {
                                lines::fetch::<{ lines::STATUS | lines::TOUCH | lines::GAZE }>(next_batch(
                                    bot,
                                ));
                                portrait.prefetch_after(BATCH);
                                publish(bot, portrait, &mut intake);
                                if bot.exists() && ageing::is_eventful(bot, cycle) {
                                    eventful.push(bot.slot);
                                } else if bot.exists() {
                                    bot.ages_late = bot.is_alive();
                                    tally += Tally::of(bot);
                                }
                            }
                        }
                        sum.0 = tally;
                    },
                )
            },
        );
        scene.grid.sort();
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
