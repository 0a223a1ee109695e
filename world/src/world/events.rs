//! Carries out a scenario's events, between two cycles.

use super::World;
use crate::rules::founding;
use crate::rules::random::Chance;
use crate::scenario::{Event, ScenarioError};

impl World {
    /// Changes settings from the next cycle on. Each assignment is `KEY=VALUE`, as in `sun.energy=20` or `seed=7`.
    ///
    /// The change joins the [scenario](Self::scenario) as an event, so that still repeats the whole run.
    pub fn set<S: Into<String>>(
        &mut self,
        assignments: impl IntoIterator<Item = S>,
    ) -> Result<(), ScenarioError> {
        let assignments: Vec<String> = assignments.into_iter().map(Into::into).collect();
        self.note_change();
        self.setup.scenario.schedule(self.environment.cycles, &assignments)
    }

    /// The events that are due happen in the order of the scenario.
    pub(super) fn run_due_events(&mut self) {
        let now = self.environment.cycles;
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
        let Self { setup, environment, stepper, .. } = self;
        stepper.leave_settings(&setup.scenario.settings);
        let had_nights = setup.scenario.settings.sun.day_night;
        setup.scenario.apply(event);
        let settings = &setup.scenario.settings;
        if event.sets(&["costs", "multiplier"]) {
            environment.economy.restart_at(settings.costs.multiplier);
        }
        // Without a clock to end it, a night would last for ever.
        if event.sets(&["sun", "starts_up"]) || (had_nights && !settings.sun.day_night) {
            environment.climate.day = settings.sun.starts_up;
        }
    }

    fn add_founders(&mut self, species: usize, count: u32) {
        let Self { setup, environment, stepper, history, .. } = self;
        let chance = Chance::new(setup.scenario.settings.seed, environment.cycles);
        let founders = (0..count).map(|_| {
            let mut founder = founding::founder(setup, environment.last_id.advance(), species, &chance);
            founder.history.lineage =
                history.note_planting(founder.parts().into(), &environment.species, environment.cycles);
            founder
        });
        stepper.add(founders, &setup.scenario.settings);
    }
}
