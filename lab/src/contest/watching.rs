//! Plays matches one round at a time, before the viewer.

use std::slice::from_ref;
use std::time::Duration;

use darwinjit_world::World;

use super::arena::Arena;
use super::folder::LeagueFolder;
use super::formats::Schedule;
use super::scoreboard::{Pairing, PlayedMatch, Scoreboard};
use super::{MatchResult, Round, interrupted};
use crate::error::Result;
use crate::machine;
use crate::monitor::Monitor;
use crate::watch::Viewer;

/// How long the end of a round stays on the page.
const PAUSE: Duration = Duration::from_millis(1500);
/// A sample groups the bots into the clades that the page can colour them by.
const CLADE_INTERVAL: u64 = 100;

/// Shows one round, counted from 0, under a banner that begins with `title`.
pub fn round(
    arena: &Arena,
    pairing: &Pairing,
    index: u32,
    title: &str,
    viewer: &mut Viewer,
    monitor: &Monitor,
) -> Result<(World, Round)> {
    viewer.forget_after(None);
    viewer.set_banner(title.to_owned());
    let show = |world: &mut World| {
        world.keep_lineages();
        if world.cycle().is_multiple_of(CLADE_INTERVAL) {
            world.sample();
        }
        viewer.show(from_ref(world), "a contest cannot be changed");
        !monitor.is_stopped()
    };
    let (world, round) = machine::pool(1)?.install(|| arena.play(pairing, index, show))?;
    let round = round.ok_or_else(interrupted)?;
    let winner = round.winner.map_or("Nobody", |place| &arena.fighters[pairing.fighters[place]].name);
    viewer.set_banner(format!("{title} · {winner} wins the round by {}", round.ending.word()));
    viewer.linger(from_ref(&world), PAUSE);
    Ok((world, round))
}

/// Like `workers::play`.
pub fn play(
    arena: &Arena,
    schedule: &mut Schedule,
    mut scoreboard: Scoreboard,
    mut folder: Option<&mut LeagueFolder>,
    mut viewer: Viewer,
    monitor: &Monitor,
) -> Result {
    let mut last = None;
    loop {
        let Some(pairing) = schedule.upcoming().next().cloned() else { break };
        let number = schedule.played.len() + 1;
        let heading = match schedule.total() {
            Some(1) => String::new(),
            Some(total) => format!("Match {number} of {total} · "),
            None => format!("Match {number} · "),
        };
        loop {
            let Some((index, _)) = scoreboard.wanted(&pairing).next() else { break };
            let score = pairing.fighters.iter().zip(scoreboard.wins(&pairing));
            let score = Vec::from_iter(
                score.map(|(&fighter, wins)| format!("{} {wins}", arena.fighters[fighter].name)),
            )
            .join(" – ");
            let (world, round) = round(
                arena,
                &pairing,
                index,
                &format!("{heading}Round {} · {score}", index + 1),
                &mut viewer,
                monitor,
            )?;
            folder.as_mut().map_or(Ok(()), |folder| folder.append(&pairing, index, &round))?;
            scoreboard.enter(&pairing, index, round);
            last = Some(world);
        }
        let played: PlayedMatch = scoreboard.close(pairing).expect("a match that wants no round is over");
        viewer.set_banner(heading + &MatchResult::of(&played, arena).verdict());
        schedule.record(played);
        last.iter()
            .filter(|_| schedule.upcoming().next().is_some())
            .for_each(|world| viewer.linger(from_ref(world), PAUSE));
    }
    last.into_iter().zip([viewer]).for_each(|(world, viewer)| viewer.finish(from_ref(&world), None));
    Ok(())
}
