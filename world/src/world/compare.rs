//! Compares a world with its twin on the other stepper, and names the first difference.

use std::fmt::{self, Debug};

use darwinjit_compiler::Cell;
use darwinjit_runtime::Engine;
use rayon::prelude::*;

use super::{Options, StoredIsland, World};
use crate::record::CheckpointError;
use crate::state::{Bot, BotId, Shot};

/// A difference between the worlds that the fast and the plain stepper have left after the same cycle. It is a fault in
/// darwinjit.
#[derive(Clone, Debug)]
pub struct Divergence {
    cycle: u64,
    bot: Option<u64>,
    field: String,
    /// The name of each stepper, and the value that it has.
    values: Box<[(&'static str, String); 2]>,
}

impl Divergence {
    /// The cycle after which they differ.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The lowest id of a bot that differs, or of the owner of a shot that does. `None` if the difference is elsewhere.
    pub fn bot(&self) -> Option<u64> {
        self.bot
    }

    /// What differs, such as `motion.position.x`, `memory.eye5` or `environment.climate.shade`. These are the names
    /// in darwinjit's source, and can change between releases.
    pub fn field(&self) -> &str {
        &self.field
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { cycle, bot, field, .. }, [(first, a), (second, b)]) = (self, &*self.values);
        write!(f, "after cycle {cycle}, the {first} stepper and the {second} stepper differ")?;
        bot.map_or(Ok(()), |bot| write!(f, " on bot {bot}"))?;
        write!(f, ": `{field}` is {a:.200} and {b:.200}")
    }
}

impl std::error::Error for Divergence {}

/// A field, and its two values.
type Difference = (String, [String; 2]);

impl World {
    /// The twin from the last step, or else a new one. That is made through a checkpoint, which tests those too.
    pub(super) fn take_twin(&mut self) -> Result<Box<World>, Divergence> {
        let copy = |world: &World| -> Result<World, CheckpointError> {
            let engine =
                if world.options.engine == Engine::Reference { Engine::Auto } else { Engine::Reference };
            let mut bytes = Vec::new();
            world.write_island(&mut bytes)?;
            StoredIsland::read(&bytes[..])?
                .restore(world.scenario().clone(), Options::default().engine(engine))
        };
        self.twin.take().map_or_else(|| copy(self).map(Box::new), Ok).map_err(|error| Divergence {
            cycle: self.cycle(),
            bot: None,
            field: "checkpoint".to_owned(),
            values: Box::new([
                (self.stepper.name(), "written".to_owned()),
                ("other", format!("refused, since {error}")),
            ]),
        })
    }

    /// Lets the twin do the cycle that this world has just done, and keeps it if the two still agree.
    pub(super) fn check_against(&mut self, mut twin: Box<World>) -> Result<(), Divergence> {
        twin.advance().expect("a twin verifies nothing itself");
        self.compare(&twin)?;
        self.twin = Some(twin);
        Ok(())
    }

    /// Compares all of the two worlds' states, their counts of births and deaths, and their bots' lineages and behaviour.
    #[doc(hidden)]
    pub fn compare(&self, other: &World) -> Result<(), Divergence> {
        let (ours, theirs) = (&self.history.accounts, &other.history.accounts);
        let found = (self.compare_bots(other).or_else(|| self.compare_shots(other)))
            .map(|(bot, difference)| (Some(bot.0), difference))
            .or_else(|| Some((None, difference("environment", &self.environment, &other.environment)?)))
            .or_else(|| {
                Some((None, difference("births and deaths", &ours.overall.total, &theirs.overall.total)?))
            })
            .or_else(|| {
                Some((None, difference("activity", &self.history.activity, &other.history.activity)?))
            })
            .or_else(|| Some((None, difference("counts", &self.stepper.counts(), &other.stepper.counts())?)));
        let Some((bot, (field, [a, b]))) = found else { return Ok(()) };
        let values = Box::new([(self.stepper.name(), a), (other.stepper.name(), b)]);
        Err(Divergence { cycle: self.cycle(), bot, field, values })
    }

    fn compare_bots(&self, other: &World) -> Option<(BotId, Difference)> {
        let (ours, theirs) = (self.index(), other.index());
        (0..ours.len().max(theirs.len())).into_par_iter().with_min_len(256).find_map_first(|place| {
            match [ours.get(place), theirs.get(place)] {
                [Some(a), Some(b)] if a.0 == b.0 => {
                    let bots =
                        [self.stepper.bot(a.1, self.settings()), other.stepper.bot(b.1, other.settings())];
                    Some((a.0, bot_difference(bots)?))
                }
                entries => {
                    let id = entries.iter().flatten().map(|(id, _)| *id).min()?;
                    Some((
                        id,
                        ("exists".to_owned(), entries.map(|it| it.is_some_and(|it| it.0 == id).to_string())),
                    ))
                }
            }
        })
    }

    fn compare_shots(&self, other: &World) -> Option<(BotId, Difference)> {
        let [ours, theirs] = [self, other].map(|world| {
            let mut shots: Vec<&Shot> = world.stepper.shots().collect();
            shots.sort_unstable_by_key(|shot| shot.serial);
            shots
        });
        (0..ours.len().max(theirs.len())).find_map(|place| match [ours.get(place), theirs.get(place)] {
            [Some(a), Some(b)] if a.serial == b.serial => Some((a.serial.owner, difference("shot", a, b)?)),
            shots => {
                let serial = shots.iter().flatten().map(|shot| shot.serial).min()?;
                let exists = shots.map(|shot| shot.is_some_and(|shot| shot.serial == serial).to_string());
                Some((serial.owner, ("shot.exists".to_owned(), exists)))
            }
        })
    }
}

/// Cells mostly follow from the other parts, so they are named only if nothing else differs.
fn bot_difference([mut a, mut b]: [Bot; 2]) -> Option<Difference> {
    if a == b {
        return None;
    }
    let memories = [&mut a, &mut b].map(|bot| std::mem::take(&mut bot.memory));
    difference("", &a, &b).or_else(|| {
        let cell = Cell::all().find(|&cell| memories[0].get(cell) != memories[1].get(cell))?;
        let name = cell.name().map_or_else(|| cell.address().to_string(), str::to_owned);
        Some((format!("memory.{name}"), memories.map(|memory| memory.get(cell).to_string())))
    })
}

/// The first field in which two values differ. It is read off their `{:#?}` forms, so a new field needs nothing here.
fn difference<T: Debug + PartialEq>(name: &str, a: &T, b: &T) -> Option<Difference> {
    if a == b {
        return None;
    }
    let (a, b, mut path) = (format!("{a:#?}"), format!("{b:#?}"), Vec::new());
    let value = |line: &str| {
        line.split_once(": ").map_or(line, |(_, value)| value).trim().trim_end_matches(',').to_owned()
    };
    for (ours, theirs) in a.lines().zip(b.lines()) {
        // Each level of nesting is indented by four blanks.
        path.truncate((ours.len() - ours.trim_start().len()) / 4);
        path.push(ours.trim_start().split_once(": ").map_or("", |(field, _)| field));
        if ours != theirs {
            let parts: Vec<&str> = [name].into_iter().chain(path).filter(|part| !part.is_empty()).collect();
            return Some((parts.join("."), [ours, theirs].map(value)));
        }
    }
    // They print alike, as two values that are not numbers do.
    Some((name.to_owned(), [a, b]))
}

#[cfg(test)]
mod tests {
    use super::super::Stepper;
    use super::*;
    use crate::math::Vec2;
    use crate::plain::Plain;
    use crate::{Scenario, StepError};

    /// What `verify_world` says once the plain twin has been changed behind its back.
    fn after_changing(change: impl FnOnce(&mut Plain)) -> Divergence {
        let text = "[[species]]\nname = 'a'\ncount = 3\ndna = 'start -1 .shoot store stop'";
        let mut world =
            World::new(Scenario::parse(text).unwrap(), Options::default().verify_world(true)).unwrap();
        world.step().unwrap();
        let Stepper::Plain(plain) = &mut world.twin.as_mut().unwrap().stepper else {
            panic!("it is not plain")
        };
        change(plain);
        let Err(StepError::Divergence(divergence)) = world.step() else { panic!("nothing was found") };
        world.step().expect("the next step starts from a new twin");
        divergence
    }

    #[test]
    fn a_difference_names_the_cycle_the_bot_and_the_field() {
        assert_eq!(
            after_changing(|plain| plain.bots[1].substances.shell = 2.5).to_string(),
            "after cycle 2, the fast stepper and the plain stepper differ on bot 2: `motion.mass` is 1.0 and 1.0125"
        );
        let cases: [(fn(&mut Plain), _, _); 6] = [
            (|plain| plain.bots[0].life.kills = 1, 1, "life.kills"),
            (|plain| plain.bots[2].memory.set(Cell::wrapping(50), 1), 3, "memory.50"),
            (|plain| plain.bots[2].memory.set(Cell::OUT1, 1), 3, "memory.out1"),
            (|plain| _ = plain.bots.remove(0), 1, "exists"),
            (|plain| plain.shots[1].position += Vec2::new(0.0, 1.0), 2, "shot.position.y"),
            (|plain| _ = plain.shots.pop(), 3, "shot.exists"),
        ];
        for (change, bot, field) in cases {
            let found = after_changing(change);
            assert_eq!((found.cycle(), found.bot(), found.field()), (2, Some(bot), field));
        }
    }
}
