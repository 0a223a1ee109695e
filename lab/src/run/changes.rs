//! Adds what a run is asked to change to its scenario, as events.

use darwinjit_world::{Edit, Engine, Options, Scenario, World};

use super::Run;
use crate::error::Result;
use crate::record::Checkpoint;

/// The changes happen once `cycle` is done: first the `assignments`, then the new founders, and then the edits. An edit that
/// names something that the world lacks is refused. The world is that of the `checkpoint`, or else the scenario's first.
pub fn schedule(
    run: &Run,
    assignments: &[String],
    scenario: &mut Scenario,
    cycle: u64,
    checkpoint: Option<&mut Checkpoint>,
) -> Result {
    let (old_warnings, mut waiting) = (scenario.warnings().count(), Vec::new());
    for &(ref file, count) in &run.newcomers {
        // An assignment may be meant for the new species, so its founders come after them.
        let name =
            scenario.append(Edit::add_file(file, if assignments.is_empty() { count } else { 0 }), cycle)?;
        waiting.extend(name.filter(|_| !assignments.is_empty()).map(|name| Edit::add(&name, count)));
    }
    scenario.schedule(cycle, assignments)?;
    let first = scenario.event_count() + waiting.len();
    for file in &run.event_files {
        waiting.extend(Edit::load(file)?);
    }
    for edit in waiting.into_iter().chain(run.edits.iter().cloned()) {
        scenario.append(edit, cycle)?;
    }
    run.monitor.warn_of_input(scenario.warnings().skip(old_warnings));
    if scenario.event_count() == first {
        return Ok(());
    }
    let options = Options::default().engine(Engine::Reference);
    let try_on = |mut world: World| Ok(world.try_events_from(first)?);
    match checkpoint {
        Some(checkpoint) => checkpoint.islands(scenario, options)?.try_for_each(|world| try_on(world?)),
        None => (0..scenario.islands())
            .try_for_each(|island| try_on(World::island(scenario.clone(), island, options)?)),
    }
}
