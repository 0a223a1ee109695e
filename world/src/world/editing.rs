//! Carries out one event, between two cycles.

use std::collections::HashMap;
use std::sync::Arc;

use super::World;
use crate::history::Passage;
use crate::math::Vec2;
use crate::rules::editing;
use crate::rules::founding::{Founders, Stock};
use crate::rules::random::Chance;
use crate::scenario::changes::changed_rates;
use crate::scenario::key::Listed;
use crate::scenario::{Addition, BotChange, Event, Kin, MOST_ZONES, Rates};
use crate::state::{Cause, Handle, LineageId};

impl World {
    pub(super) fn carry_out(&mut self, event: &Event) {
        self.change_settings(event);
        event.changes.species.keys().for_each(|&index| self.change_members(index, event));
        event.removal.inspect(|&index| self.kill(self.members(&Kin::Origin(index))));
        event.kill.as_ref().inspect(|bots| self.kill(self.select(bots, event)));
        event.change.as_ref().inspect(|change| self.change_bots(change, event));
        self.change_scenery(event);
        event.addition.inspect(|&addition| self.add_founders(addition));
    }

    fn change_settings(&mut self, event: &Event) {
        let Self { setup, environment, stepper, .. } = self;
        if !event.changes.is_empty() {
            stepper.leave_settings(&setup.scenario.settings);
        }
        let had_nights = setup.scenario.settings.sun.day_night;
        setup.scenario.apply(event);
        let settings = &setup.scenario.settings;
        if event.changes.sets(&["costs", "multiplier"]) {
            environment.economy.restart_at(settings.costs.multiplier);
        }
        // Without a clock to end it, a night would last for ever.
        if event.changes.sets(&["sun", "starts_up"]) || (had_nights && !settings.sun.day_night) {
            environment.climate.day = settings.sun.starts_up;
        }
    }

    /// Passes on to a species' living members what an event has changed in it.
    fn change_members(&mut self, index: usize, event: &Event) {
        let members = self.members(&Kin::Origin(index));
        let Self { setup, environment, stepper, history, .. } = self;
        let (keys, species) = (&event.changes.species[&index], &setup.scenario.species[index]);
        let (switches, own_id) = (species.switches_in(keys), environment.species.id_of(index));
        if let Some(id) = own_id.filter(|_| keys.contains_key("color")) {
            environment.species.recolor(id, species.color);
            history.accounts.species.entry(id).and_modify(|(taxon, _)| taxon.color = species.color);
        }
        // Members that shared a table of rates go on sharing one. Holding the old table keeps its address from being reused.
        let mut tables = HashMap::<*const Rates, (Arc<Rates>, Option<Arc<Rates>>)>::new();
        for handle in members {
            stepper.change(handle, &setup.scenario.settings, |bot| {
                editing::switch(bot, switches, species.switches);
                if keys.contains_key("fixed") {
                    editing::anchor(bot, species.fixed);
                }
                if keys.contains_key("color") && Some(bot.identity.species) == own_id {
                    bot.heredity.color = species.color;
                }
                let own = bot.heredity.rates.clone();
                let change = || (own.clone(), changed_rates(keys, &own).map(Arc::new));
                if let (_, Some(rates)) = tables.entry(Arc::as_ptr(&own)).or_insert_with(change) {
                    (bot.heredity.rates, bot.heredity.clocks) = (rates.clone(), [0; 2]);
                }
            });
        }
    }

    fn kill(&mut self, bots: Vec<Handle>) {
        let Self { environment, stepper, history, .. } = self;
        for bot in bots.iter().map(|&handle| stepper.parts(handle)).filter(|bot| bot.identity.is_alive()) {
            history.note(Passage::Died(Cause::Removed), bot.into(), &environment.species, environment.cycles);
        }
        stepper.remove(bots);
    }

    fn change_bots(&mut self, change: &BotChange, event: &Event) {
        let bots = self.select(&change.bots, event);
        let Self { setup, environment, stepper, history, .. } = self;
        let Some(&first) = bots.first() else { return };
        let shift =
            change.position.map_or(Vec2::ZERO, |position| position - stepper.parts(first).motion.position);
        let genome = change.dna.as_ref().map(|dna| setup.runtime.intern(dna.clone()));
        let new_species = change.new_species.map(|index| {
            let color = setup.scenario.species[index].color;
            (environment.species.bring_in(index, color), color)
        });
        let (settings, mut lineages) = (&setup.scenario.settings, HashMap::<LineageId, LineageId>::new());
        for handle in bots {
            stepper.change(handle, settings, |bot| {
                let before = (bot.identity.species, bot.genotype.genome.clone());
                editing::change(bot, change, shift, genome.as_ref(), &settings.physics);
                if let Some((id, color)) = new_species.filter(|_| bot.identity.is_alive()) {
                    history.activity.add(bot.identity.species, &bot.behaviour.take_recent());
                    (bot.identity.species, bot.heredity.color, bot.heredity.mutations) = (id, color, 0);
                }
                let has_changed = (bot.identity.species, &bot.genotype.genome) != (before.0, &before.1);
                if let Some(tree) = history.phylogeny.as_mut().filter(|_| has_changed) {
                    let (old, taxon) =
                        (bot.history.lineage, environment.species.entry(bot.identity.species).taxon);
                    let add = || tree.add_edited(old, &bot.genotype.genome, taxon, environment.cycles);
                    bot.history.lineage = *lineages.entry(old).or_insert_with(add);
                    tree.transfer(old, bot.history.lineage, environment.cycles);
                }
            });
        }
    }

    fn change_scenery(&mut self, Event { keys, scenery: added, .. }: &Event) {
        fn change<T: Clone>(list: &mut Vec<T>, removed: &Option<Listed>, added: &[T]) {
            let mut places = 1..;
            list.retain(|_| {
                places.next().zip(removed.as_ref()).is_none_or(|(place, removed)| !removed.has(place))
            });
            list.extend_from_slice(added);
        }
        let scenery = &mut self.environment.scenery;
        change(&mut scenery.obstacles, &keys.remove_obstacles, &added.obstacles);
        change(&mut scenery.teleporters, &keys.remove_teleporters, &added.teleporters);
        change(&mut scenery.zones, &keys.remove_zones, &added.zones);
        scenery.zones.truncate(MOST_ZONES);
    }

    fn add_founders(&mut self, Addition { species: index, count, place }: Addition) {
        let Self { setup, environment, stepper, history, .. } = self;
        let (species, cycle) = (&setup.scenario.species[index], environment.cycles);
        let stock = Stock { index, id: environment.species.bring_in(index, species.color) };
        let chance = &Chance::new(setup.scenario.settings.seed, cycle);
        let founders =
            Founders { setup, chance, stock, first_id: environment.last_id.0 + 1, placement: place };
        let bots = u64::from(count) * species.founder_size() as u64;
        environment.last_id.0 += bots;
        let make = |number| {
            let mut bot = founders.make(number);
            if bot.identity.is_alive() {
                bot.history.lineage = history.note_planting(bot.parts().into(), &environment.species, cycle);
            }
            bot
        };
        stepper.add((0..bots).map(make), &setup.scenario.settings);
    }
}
