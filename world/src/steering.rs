//! Carries out a scenario's events, between two cycles.

use crate::World;
use crate::bot::lines;
use crate::founding::Nursery;
use crate::parallel::fan_out;
use crate::random::Chance;
use crate::scenario::{Event, ScenarioError};
use crate::senses::Observer;

impl World {
    /// Changes settings from the next cycle on. Each assignment is `KEY=VALUE`, as in `sun.energy=20` or `seed=7`.
    ///
    /// The change joins the [scenario](Self::scenario) as an event, so that still repeats the whole run.
    pub fn set<S: Into<String>>(
        &mut self,
        assignments: impl IntoIterator<Item = S>,
    ) -> Result<(), ScenarioError> {
        let assignments: Vec<String> = assignments.into_iter().map(Into::into).collect();
        self.setup.scenario.schedule(self.state.cycles, &assignments)
    }

    /// The events that are due happen in the order of the scenario.
    pub(crate) fn steer(&mut self) {
        let now = self.state.cycles;
        for index in 0..self.setup.scenario.events.len() {
            if self.setup.scenario.events[index].latest(now) == Some(now) {
                let event = self.setup.scenario.events[index].clone();
                if event.changes_settings() {
                    self.change_settings(&event);
                }
                event.addition.inspect(|&(species, count)| self.add_founders(species, count));
            }
        }
    }

    fn change_settings(&mut self, event: &Event) {
        let Self { setup, state, workshop, .. } = self;
        // A pending look was taken under the old rules.
        fan_out(state.population.bots.all_mut(), |_, bots| {
            let observer = Observer::new(&workshop.scene, &setup.scenario.settings, setup.method);
            lines::stream::<{ lines::CORE }>(bots).for_each(|bot| observer.fill_all(bot));
        });
        let had_nights = setup.scenario.settings.sun.day_night;
        setup.scenario.undergo(event);
        let settings = &setup.scenario.settings;
        if event.sets(&["costs", "multiplier"]) {
            state.economy.restart_at(settings.costs.multiplier);
        }
        // Without a clock to end it, a night would last for ever.
        if event.sets(&["sun", "starts_up"]) || (had_nights && !settings.sun.day_night) {
            state.climate.day = settings.sun.starts_up;
        }
    }

    fn add_founders(&mut self, species: usize, count: u32) {
        let Self { setup, state, .. } = self;
        let (nursery, settings) = (Nursery::of(setup), &setup.scenario.settings);
        let (chance, field) = (Chance::new(settings.seed, state.cycles), settings.field.size());
        for _ in 0..count {
            let founder = nursery.founder(state.population.next_id(), species, &chance);
            state.chronicle.note_planting(
                &mut state.population,
                founder,
                field,
                &state.register,
                state.cycles,
            );
        }
        state.population.tidy(&mut state.shots, field);
    }
}
