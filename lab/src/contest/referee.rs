//! Enforces the bans and the caps in a round, and says when it is over.

use darwinjit_world::World;
use darwinjit_world::unstable::Strength;
use serde::{Deserialize, Serialize};

use super::rules::{Judge, MatchRules, Ruleset};

const CENSUS_INTERVAL: u64 = 10;
/// A round that no cap has ended by this cycle, or by four times the cycle cap if that is later, is void.
const LONGEST_ROUND: u64 = 100_000;
/// Under the original rules, the cycle cap is put off if the weaker side is catching up. That is checked once in this
/// many cycles, and only for a side with more than `HOPELESS` bots.
const REPRIEVE_INTERVAL: u64 = 1000;
const HOPELESS: u64 = 10;

/// How a round has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// At most one fighter had bots left.
    Extinction,
    /// At most one fighter had bots left, because another had just been disqualified.
    Foul,
    /// The cycle cap was passed.
    Cap,
    /// The longest that a round may last was reached.
    Stalemate,
}

impl Ending {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Extinction => "extinction",
            Self::Foul => "foul",
            Self::Cap => "cap",
            Self::Stalemate => "stalemate",
        }
    }
}

/// The result of a round. A fighter is given by its index in the match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// Who has won. A round without a winner is void.
    pub winner: Option<usize>,
    /// How it has ended.
    pub ending: Ending,
    /// How long it has lasted.
    pub cycles: u64,
    /// The bots that each fighter had at the end.
    pub bots: Vec<u64>,
    /// Who was disqualified, and for what.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fouls: Vec<(usize, String)>,
}

pub struct Referee<'a> {
    rules: &'a MatchRules,
    /// For each place in the pairing, the index of its species in the scenario. Species 0 is the plant.
    pub sides: Vec<usize>,
    /// The caps of the rules. The original rules have none for more than two fighters, and can put off the cycle cap.
    cycle_cap: u64,
    bot_cap: u64,
    /// The bots of a duel's two fighters when it was last checked whether to put off the cycle cap.
    earlier: [u64; 2],
    fouls: Vec<(usize, String)>,
    /// The bots that it has removed: after which cycle, of which place, and their ids.
    pub culls: Vec<(u64, usize, Vec<u64>)>,
}

impl<'a> Referee<'a> {
    pub fn new(rules: &'a MatchRules, seeding: &[usize]) -> Self {
        let mut sides = vec![0; seeding.len()];
        seeding.iter().zip(1..).for_each(|(&place, side)| sides[place] = side);
        let is_capped = rules.ruleset == Ruleset::Port || seeding.len() == 2;
        let [cycle_cap, bot_cap] =
            [rules.cycle_cap, rules.bot_cap].map(|cap| if is_capped && cap != 0 { cap } else { u64::MAX });
        Self {
            rules,
            sides,
            cycle_cap,
            bot_cap,
            earlier: [rules.founders.into(); 2],
            fouls: Vec::new(),
            culls: Vec::new(),
        }
    }

    /// To be called after every cycle.
    pub fn judge(&mut self, world: &mut World) -> Option<Round> {
        let (cycle, fouled) = (world.cycle(), self.disqualify(world));
        let is_census = cycle.is_multiple_of(CENSUS_INTERVAL);
        let is_port = self.rules.ruleset == Ruleset::Port;
        if is_port || is_census {
            self.cap_bots(world);
        }
        if !(is_census || fouled || (is_port && cycle > self.cycle_cap)) {
            return None;
        }
        let strengths = self.strengths(world);
        let bots: Vec<u64> = strengths.iter().map(|side| side.bots).collect();
        if let (false, true, &[a, b]) = (is_port, cycle.is_multiple_of(REPRIEVE_INTERVAL), &bots[..]) {
            let earlier = std::mem::replace(&mut self.earlier, [a, b]);
            self.cycle_cap = self.cycle_cap.saturating_add(reprieve(earlier, [a, b]));
        }
        let leader = self.leader(&strengths);
        let (winner, ending) = if bots.iter().filter(|&&bots| bots > 0).count() <= 1 {
            (bots.iter().position(|&bots| bots > 0), if fouled { Ending::Foul } else { Ending::Extinction })
        } else if cycle > self.cycle_cap && (is_port || leader.is_some()) {
            (leader, Ending::Cap)
        } else if cycle >= LONGEST_ROUND.max(self.rules.cycle_cap.saturating_mul(4)) {
            (None, Ending::Stalemate)
        } else {
            return None;
        };
        Some(Round { winner, ending, cycles: cycle, bots, fouls: std::mem::take(&mut self.fouls) })
    }

    fn strengths(&self, world: &World) -> Vec<Strength> {
        let all = world.strengths();
        self.sides.iter().map(|&side| all[side]).collect()
    }

    fn disqualify(&mut self, world: &mut World) -> bool {
        let before = self.fouls.len();
        for (side, act) in world.take_fouls() {
            if let Some(place) = self.sides.iter().position(|&its| its == side)
                && self.fouls.iter().all(|&(culprit, _)| culprit != place)
            {
                self.culls.push((world.cycle(), place, world.cull(side, u64::MAX)));
                self.fouls.push((place, act.words().to_owned()));
            }
        }
        self.fouls.len() > before
    }

    fn cap_bots(&mut self, world: &mut World) {
        if world.population() as u64 <= self.bot_cap {
            return;
        }
        let bots: Vec<u64> = self.strengths(world).iter().map(|side| side.bots).collect();
        let losses = match (self.rules.ruleset, &bots[..]) {
            (Ruleset::Original, &[a, b]) => shared_losses([a, b], self.bot_cap).to_vec(),
            _ => bots.iter().map(|bots| bots.saturating_sub(self.bot_cap)).collect(),
        };
        for (place, loss) in losses.into_iter().enumerate().filter(|&(_, loss)| loss > 0) {
            self.culls.push((world.cycle(), place, world.cull(self.sides[place], loss)));
        }
    }

    /// The fighter that is ahead of all others. The port's rules have no overtime, so there the other measure
    /// settles a tie.
    fn leader(&self, strengths: &[Strength]) -> Option<usize> {
        let score = |side: &Strength| {
            let [first, second] = match self.rules.judge {
                Judge::Bots => [side.bots as i64, side.worth],
                Judge::Worth => [side.worth, side.bots as i64],
            };
            (side.bots > 0, first, if self.rules.ruleset == Ruleset::Port { second } else { 0 })
        };
        let best = strengths.iter().map(score).max()?;
        let mut leaders = (0..strengths.len()).filter(|&place| score(&strengths[place]) == best);
        leaders.next().filter(|_| leaders.next().is_none())
    }
}

/// Under the original's cap on bots, both sides of a duel lose in proportion.
fn shared_losses(bots: [u64; 2], cap: u64) -> [u64; 2] {
    let larger = bots[0].max(bots[1]);
    let loss = |own: u64| (((larger - cap) * own) as f64 / larger as f64).round_ties_even() as u64 + 1;
    if larger > cap { bots.map(loss) } else { [0; 2] }
}

/// The cycles by which the original puts its cap off for a weaker side that is catching up.
fn reprieve(earlier: [u64; 2], now: [u64; 2]) -> u64 {
    let (strong, weak) = if now[0] > now[1] { (0, 1) } else { (1, 0) };
    let gain = |side: usize| now[side] as i64 - earlier[side] as i64;
    let is_earned = now[weak] > HOPELESS && gain(weak) > gain(strong);
    if is_earned { REPRIEVE_INTERVAL * (now[strong] - now[weak]) / now[strong] } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_original_culls_both_sides() {
        let losses = [[700, 700], [720, 180], [3, 701]].map(|bots| shared_losses(bots, 700));
        assert_eq!(losses, [[0, 0], [21, 6], [1, 2]]);
    }

    #[test]
    fn only_a_side_that_catches_up_is_reprieved() {
        let cycles = [[100, 40], [40, 100], [130, 40], [90, 10]].map(|now| reprieve([100, 5], now));
        assert_eq!(cycles, [600, 0, 692, 0]);
        assert_eq!(reprieve([5, 5], [100, 40]), 0);
    }
}
