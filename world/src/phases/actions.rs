//! Movement, the actions and the self senses in one pass, which ends by publishing the scene.

use darwinjit_compiler::Cell;

use super::in_id_order;
use crate::bot::{Bot, State, Switches, lines};
use crate::cycle::Cycle;
use crate::parallel::{Sharded, Slot, fan_out};
use crate::plants::{self, Climate};
use crate::senses::{self, Look, Method, Portrait, Scene};
use crate::shots::{self, Shot};
use crate::species::Register;
use crate::ties::{self, Gauge, TieSenses};
use crate::{body, cells, genetics, physics, reproduction};

#[derive(Default)]
pub(crate) struct Actions {
    /// The bots whose look cannot wait: they spy, or make a tie.
    pub onlookers: Sharded<Slot>,
    diverged: Sharded<Slot>,
}

/// The movement phase after the tie commands.
#[inline(always)]
pub(super) fn advance(bot: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    reproduction::receive_legacy(bot);
    if bot.is_active() {
        physics::turn(bot, cycle);
        shots::tend_virus(bot, cycle, fired);
    }
    physics::integrate(bot, &cycle.settings.physics);
    body::hold_limits(bot);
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
        let published = (scene.portraits.shards(shards), scene.grid.open(cycle.field, bots.total(), shards));
        let lists = (
            bots.all_mut(),
            shots.all_mut(),
            published,
            self.onlookers.shards(shards),
            self.diverged.shards(shards),
        );
        fan_out(lists, |_, (bots, fired, (portraits, mut intake), onlookers, diverged)| {
            portraits.resize(bots.len(), Portrait::default());
            onlookers.clear();
            for (bot, portrait) in bots.iter_mut().zip(portraits.iter_mut()) {
                lines::fetch_after::<{ lines::ACTING }>(bot);
                portrait.prefetch_after();
                if bot.exists() && !bot.tethered {
                    TieSenses::clear(bot);
                    ties::command_alone(bot);
                    advance(bot, cycle, fired);
                    Gauge::default().write(bot);
                    if body::is_giant(bot, cycle.settings) {
                        bot.state = State::Gone;
                    }
                }
                if !bot.exists() {
                    portrait.vacate();
                    continue;
                }
                let mut look = Look::DONE;
                if bot.is_active() {
                    act(bot, climate, cycle, fired);
                    senses::sense_self(bot, cycle.field, register);
                    if !bot.switches.has(Switches::BLIND) {
                        look = Look::pending(bot.slot);
                    }
                    let spies = cells::named_by(bot.get(Cell::MEMLOC)).is_some();
                    if spies || bot.get(Cell::TIE) != 0 || cycle.method == Method::Plain {
                        onlookers.push(bot.slot);
                    }
                    if speciates
                        && bot.heredity.rates.enabled
                        && bot.heredity.has_diverged(bot.dna_length, rules)
                    {
                        diverged.push(bot.slot);
                    }
                }
                bot.last_look = std::mem::replace(&mut bot.look, look);
                *portrait = Portrait::of(bot);
                intake.add(bot.position, bot.radius, bot.slot);
            }
        });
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
