//! Plays one round again, by itself.

use super::Means;
use super::ledger::{Match, Pairing};
use super::rounds::Arena;
use super::tables::Named;
use crate::failure::{Failure, Outcome};
use crate::run::interrupt;
use crate::{machine, terminal};

/// `number` counts from 1.
pub fn replay(arena: &Arena, pairing: Pairing, number: u32, means: &Means) -> Outcome {
    interrupt::listen();
    let mut viewer = means.watching.start()?;
    let (world, round) = machine::pool(Some(1))?.install(|| {
        arena.play(&pairing, number - 1, |world| {
            viewer.iter_mut().for_each(|viewer| viewer.attend(std::slice::from_ref(world)));
            !interrupt::has_come()
        })
    })?;
    viewer.into_iter().for_each(|viewer| viewer.finish(std::slice::from_ref(&world)));
    let played = Match { pairing, rounds: vec![round.ok_or(Failure::Interrupted)?], winner: None };
    let named = Named::new(&played, arena.fighters);
    if means.json {
        let mut round = named.json()["rounds"][0].take();
        round["round"] = number.into();
        terminal::print(format_args!("{round}\n"))
    } else {
        terminal::print(named.rounds_table(number))
    }
}
