//! Finds the bots that an event chooses.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::World;
use super::migration::organism;
use crate::math::{Rect, Vec2, round};
use crate::rules::random::{Chance, Purpose};
use crate::scenario::key::Listed;
use crate::scenario::{Event, Kin, Selection};
use crate::state::{BotId, BotRef, Handle};

impl World {
    /// The living members of a species, in order of their ids.
    pub(super) fn members(&self, kin: &Kin) -> Vec<Handle> {
        let handles = self.stepper.index().into_iter().map(|(_, handle)| handle);
        handles.filter(|&handle| self.belongs(self.stepper.parts(handle), kin)).collect()
    }

    fn belongs(&self, bot: BotRef, kin: &Kin) -> bool {
        let entry = bot.identity.is_alive().then(|| self.environment.species.entry(bot.identity.species));
        entry.is_some_and(|entry| match kin {
            Kin::Origin(index) => entry.taxon.origin as usize == *index,
            Kin::SplitOff(name) => entry.name == *name,
        })
    }

    /// In order of their ids.
    pub(super) fn select(&self, Selection { keys, kin }: &Selection, event: &Event) -> Vec<Handle> {
        let (stepper, field) = (&self.stepper, self.settings().field.size());
        let corner = |x: f64, y: f64| Vec2::new(x * field.x, y * field.y);
        let region = keys
            .region
            .map(|[left, top, right, bottom]| Rect { min: corner(left, top), max: corner(right, bottom) });
        // A bot can stand a little outside the field for a cycle.
        let inside = |point| Rect { min: Vec2::ZERO, max: field }.nearest_point(point);
        let is_chosen = |bot: BotRef| {
            let is_listed = match &keys.ids {
                Some(ids @ Listed::Numbers(_)) => ids.has(bot.identity.id.0),
                _ => bot.identity.is_alive(),
            };
            is_listed
                && kin.as_ref().is_none_or(|kin| self.belongs(bot, kin))
                && region.is_none_or(|region| region.contains(inside(bot.motion.position)))
        };
        let mut chosen =
            Vec::from_iter(stepper.bots().filter(|&(_, bot)| is_chosen(bot)).map(|(handle, _)| handle));
        let id = |handle: &Handle| stepper.parts(*handle).identity.id;
        if keys.share < 1.0 {
            // Two events of one cycle draw different lots.
            let chance = Chance::new(self.settings().seed ^ xxh3_64(event.text.as_bytes()), self.cycle());
            chosen.sort_by_cached_key(|handle| {
                (chance.once(id(handle), Purpose::Selection).to_bits(), id(handle))
            });
            chosen.truncate(round(keys.share * chosen.len() as f64) as usize);
        }
        if keys.descendants {
            self.add_descendants(&mut chosen);
        }
        if keys.organisms {
            let mut taken = HashSet::new();
            chosen = chosen.into_iter().flat_map(|handle| organism(handle, stepper, &mut taken)).collect();
        }
        chosen.sort_unstable_by_key(id);
        chosen
    }

    fn add_descendants(&self, chosen: &mut Vec<Handle>) {
        let (mut children, known) =
            (HashMap::<BotId, Vec<Handle>>::new(), HashSet::<Handle>::from_iter(chosen.iter().copied()));
        for (handle, bot) in
            self.stepper.bots().filter(|(handle, bot)| bot.identity.is_alive() && !known.contains(handle))
        {
            children.entry(bot.identity.parent).or_default().push(handle);
        }
        let mut next = 0;
        while let Some(&parent) = chosen.get(next) {
            chosen.extend(children.remove(&self.stepper.parts(parent).identity.id).unwrap_or_default());
            next += 1;
        }
    }
}
