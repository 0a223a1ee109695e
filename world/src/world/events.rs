//! When a scenario's events happen, and how a program adds to them.

use super::World;
use crate::scenario::key::Listed;
use crate::scenario::{Edit, Event, MOST_ZONES, Moment, Scenario, ScenarioError};

impl World {
    /// Changes settings from the next cycle on. Each assignment is `KEY=VALUE`, as in `sun.energy=20`, `seed=7` or
    /// `species.alga.sterile=true`.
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

    /// Changes the world now, unless the edit names a later cycle. Any events that are due before the next cycle happen first.
    ///
    /// The edit joins the [scenario](Self::scenario) as an event, so that still repeats the whole run. An edit that is wrong,
    /// or names a bot or an obstacle that the world does not have, is refused and changes nothing.
    pub fn edit(&mut self, edit: Edit) -> Result<(), ScenarioError> {
        self.scenario_with(edit).map(|scenario| self.follow(scenario))
    }

    /// The first half of an edit, which may fail and changes nothing.
    #[doc(hidden)]
    pub fn scenario_with(&self, edit: Edit) -> Result<Scenario, ScenarioError> {
        let mut scenario = self.setup.scenario.clone();
        scenario.append_if(edit.with("at_once=true"), self.cycle(), |event| self.check(event))?;
        Ok(scenario)
    }

    /// The second half, which takes what [`scenario_with`](Self::scenario_with) has just given.
    #[doc(hidden)]
    pub fn follow(&mut self, scenario: Scenario) {
        self.setup.scenario = scenario;
        self.setup.intern_new_species();
        self.environment.species.learn_names(&self.setup.scenario.species);
        self.note_change();
        self.settle();
    }

    /// Lets the events happen that are due, and checks those from this index on as [`edit`](Self::edit) would.
    #[doc(hidden)]
    pub fn try_events_from(&mut self, first: usize) -> Result<(), ScenarioError> {
        for index in first.max(self.events_done)..self.scenario().events.len() {
            self.run_events_up_to(index);
            self.note_change();
            self.check(&self.scenario().events[index])?;
        }
        Ok(())
    }

    /// Fails if an event that is due names something that the world does not have.
    fn check(&self, event: &Event) -> Result<(), ScenarioError> {
        if !event.is_due(self.cycle()) || !event.happens_on(self.scenario().island) {
            return Ok(());
        }
        if let Some(id) = event.ids().find(|&id| self.bot(id).is_none()) {
            let key = if event.kill.is_some() { "kill.ids" } else { "change.ids" };
            return Err(ScenarioError::of_edit(
                key,
                format!("names bot {id}, which is not in the world at cycle {}", self.cycle()),
            ));
        }
        let (keys, scenery) = (&event.keys, &self.environment.scenery);
        for (key, listed, count) in [
            ("remove_obstacles", &keys.remove_obstacles, scenery.obstacles.len()),
            ("remove_teleporters", &keys.remove_teleporters, scenery.teleporters.len()),
            ("remove_zones", &keys.remove_zones, scenery.zones.len()),
        ] {
            if let Some(number) = listed.iter().flat_map(Listed::named).find(|&&number| number > count as u64)
            {
                return Err(ScenarioError::of_edit(
                    key,
                    format!("names number {number}, and the world has {count}"),
                ));
            }
        }
        if keys.remove_zones.is_none() && scenery.zones.len() + event.scenery.zones.len() > MOST_ZONES {
            return Err(ScenarioError::of_edit(
                "zone",
                format!("cannot be added, as a world has at most {MOST_ZONES}"),
            ));
        }
        Ok(())
    }

    pub(super) fn now(&self) -> Moment {
        Moment { cycles: self.environment.cycles, events_done: self.events_done }
    }

    /// Lets the events happen that are due `at_once`, and those before them.
    #[doc(hidden)]
    pub fn settle(&mut self) {
        let is_urgent =
            |event: &std::sync::Arc<Event>| event.keys.at_once == Some(true) && event.is_due(self.cycle());
        if let Some(last) =
            self.scenario().events.iter().rposition(is_urgent).filter(|&last| last >= self.events_done)
        {
            self.note_change();
            self.run_events_up_to(last + 1);
        }
    }

    /// The events that are due happen in the order of the scenario.
    pub(super) fn run_events_up_to(&mut self, end: usize) {
        for index in self.events_done..end {
            let event = &self.setup.scenario.events[index];
            if event.is_due(self.cycle()) && event.happens_on(self.scenario().island) {
                self.carry_out(&event.clone());
            }
        }
        self.events_done = end;
    }
}
