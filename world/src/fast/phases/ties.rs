//! The passes in which tied bots depend on their partners: springs, writes, tie senses, commands and measures.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

use super::per_bot;
use crate::fast::bot::{Bot, Bots, Shots, watched};
use crate::fast::parallel::{
    Components, FEW, Link, Mailboxes, Members, Rounds, Sharded, Slot, for_each_if, read_then_write,
};
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{SenseReader, Snapshot};
use crate::fast::space::ObstacleGrid;
use crate::rules::Cycle;
use crate::rules::ties::commands::{self, Commander};
use crate::rules::ties::senses::{self, Measures, TieSenses};
use crate::rules::ties::springs::{self, FarEnd};
use crate::rules::ties::{self, TiedBot, Write, tied_bot};
use crate::state::{Attacker, BotId, MOST_TIES};

#[derive(Default)]
pub(in crate::fast) struct Ties {
    /// One for each end of a tie, in the order of the list of tied bots.
    far_ends: Sharded<FarEnd>,
    /// Each with its writer and its target.
    writes: Mailboxes<(BotId, Slot, Write)>,
    senses: Sharded<(Slot, TieSenses)>,
    links: Sharded<Link>,
    components: Components,
    /// For a huge organism.
    rounds: Rounds,
    measures: Sharded<(Slot, Measures)>,
}

impl Ties {
    /// Springs and torque, and then the writes to partners' memory.
    pub fn pull(&mut self, bots: &mut Bots, tied: &Sharded<Slot>, cycle: &Cycle) {
        let (shards, all, is_many) = (bots.count(), &*bots, tied.total() > FEW);
        for_each_if(is_many, (tied.all(), self.far_ends.shards(shards)), |shard, (tied, far_ends)| {
            far_ends.clear();
            const READ: u32 = prefetch::MOTION | prefetch::HEADING | prefetch::PARTNERS;
            for (place, &slot) in tied.iter().enumerate() {
                prefetch::fetch_listed::<READ>(tied, place, &all.all()[shard]);
                let (own, partners) =
                    ((all[slot].identity.id, all[slot].motion.position), &all[slot].partners);
                let partners = partners.iter().map(|&partner| &all[partner]);
                far_ends.extend(
                    partners.map(|it| FarEnd::of(own, it.identity, &it.motion, &it.heading, &it.ties)),
                );
            }
        });
        let lists = (bots.all_mut(), tied.all(), self.far_ends.all(), self.writes.outboxes(shards));
        for_each_if(is_many, lists, |_, (bots, tied, far_ends, writes)| {
            let mut far_ends = far_ends.as_slice();
            writes.reset(shards);
            prefetch::each_listed::<{ prefetch::TIE_SENSES | prefetch::TIE_COMMANDS }>(tied, bots, |bot| {
                let own = far_ends.split_off(..bot.partners.len()).unwrap_or_default();
                let Bot { identity, motion, heading, forces, ties, memory, .. } = bot;
                for partner in springs::pull(*identity, motion, heading, forces, ties, own, memory) {
                    bot.untie(partner);
                }
                if let Some(write) = ties::take_write(bot.identity, &bot.ties, &mut bot.memory) {
                    let target = bot.partners[write.tie];
                    writes.send(target.shard(), (bot.identity.id, target, write));
                }
            });
        });
        if !self.writes.is_empty() {
            for_each_if(is_many, bots.all_mut(), |shard, bots| {
                let mut writes: Vec<_> = self.writes.inbox(shard).copied().collect();
                writes.sort_unstable_by_key(|&(writer, ..)| writer);
                for (_, target, write) in writes {
                    let bot = &mut bots[target.index()];
                    write.make(bot.identity, watched!(bot), cycle);
                }
            });
        }
    }

    pub fn sense(&mut self, bots: &mut Bots, tied: &Sharded<Slot>, snapshot: &Snapshot, cycle: &Cycle) {
        let reader = SenseReader::new(snapshot, cycle.settings);
        let read = |bot: &Bot, bots: &Bots| {
            let sense = |tie: usize| {
                let partner = &bots[bot.partners[tie]];
                let spied = senses::spied_cell(&bot.memory).map(|cell| reader.peek(partner, cell));
                TieSenses::of(
                    bot.heading.forward,
                    &bot.memory,
                    partner.parts().into(),
                    &partner.memory,
                    spied,
                )
            };
            senses::are_due(bot.identity, bot.life.age)
                .then(|| senses::sensed_tie(&bot.ties, &bot.memory).map_or(TieSenses::NOTHING, sense))
        };
        read_then_write(bots, tied, &mut self.senses, read, |bot, senses| {
            senses.write(&mut bot.memory);
            bot.senses.has_tie_senses = true;
        });
    }

    /// Obeys the tie commands that reach partners, in order of ids. The commands of any other bot touch only itself, so
    /// they wait until it moves, unless a partner with a higher id is about to act on it.
    pub fn obey_commands(&mut self, bots: &mut Bots, tied: &Sharded<Slot>, cycle: &Cycle) {
        let shards = bots.count();
        for_each_if(
            tied.total() > FEW,
            (bots.all_mut(), tied.all(), self.links.shards(shards)),
            |_, (bots, tied, links)| {
                links.clear();
                prefetch::each_listed::<{ prefetch::PARTNERS | prefetch::TIE_COMMANDS }>(tied, bots, |bot| {
                    let from = bot.slot;
                    bot.has_obeyed = commands::reach_partners(&bot.ties, &bot.memory);
                    if bot.has_obeyed {
                        let link =
                            |(place, &to): (u64, &Slot)| Link { order: (bot.identity.id.0, place), from, to };
                        links.extend((0..).zip(&bot.partners).map(link));
                    }
                });
            },
        );
        let take_turns = |members: &mut Members<Bot>| {
            let mut first = 0;
            for links in members.links().chunk_by(|a, b| a.from == b.from) {
                const LINES: u32 = prefetch::ACTING | prefetch::TIE_COMMANDS | prefetch::TIE_SENSES;
                members.fetch_ahead(first + links.len() - 1, fetch::<LINES>);
                let may_rob = members.linked(first).0.memory.get(Cell::TIELOC) < 0;
                commands::obey(&mut Turn { members, first, links }, cycle);
                for place in (first..first + links.len()).filter(|_| may_rob) {
                    let (bot, partner) = members.linked(place);
                    if partner.behaviour.attacker.is_some_and(|Attacker { id, .. }| id == bot.identity.id) {
                        partner.attacker = bot.slot;
                    }
                }
                first += links.len();
            }
        };
        match Rounds::needed(&self.links, bots.total(), MOST_TIES / 2) {
            Some(rounds) => self.rounds.run(bots, &self.links, rounds, take_turns),
            None => self.components.run(bots, &self.links, take_turns),
        }
    }

    /// The rest of the movement phase. Lists the giants.
    pub fn move_bots(
        &self,
        bots: &mut Bots,
        tied: &Sharded<Slot>,
        shots: &mut Shots,
        giants: &mut Sharded<Slot>,
        obstacles: &ObstacleGrid,
        cycle: &Cycle,
    ) {
        let lists = (bots.all_mut(), tied.all(), shots.all_mut(), giants.shards(tied.count()));
        for_each_if(tied.total() > FEW, lists, |_, (bots, tied, shots, giants)| {
            prefetch::each_listed::<{ prefetch::ACTING }>(tied, bots, |bot| {
                if bot.exists {
                    obey_alone_if_due(bot);
                    per_bot::steer(bot, shots, cycle);
                }
            });
            // In a loop of their own, the moves of several bots overlap.
            prefetch::each_listed::<{ prefetch::MOTION }>(tied, bots, |bot| {
                if bot.exists {
                    giants.extend(per_bot::advance(bot, obstacles, cycle).then_some(bot.slot));
                }
            });
        });
    }

    pub fn measure(&mut self, bots: &mut Bots, tied: &Sharded<Slot>) {
        let read = |bot: &Bot, bots: &Bots| {
            let partner =
                |tie: usize| (&bots[bot.partners[tie]].motion, bots[bot.partners[tie]].reserves.body);
            Some(Measures::take(&bot.motion, &bot.heading, &bot.ties, &bot.memory, partner))
        };
        read_then_write(bots, tied, &mut self.measures, read, |bot, measures| {
            measures.write(bot.reserves.body, &mut bot.ties, &mut bot.memory);
        });
    }
}

#[inline(always)]
fn obey_alone_if_due(bot: &mut Bot) {
    if !std::mem::replace(&mut bot.has_obeyed, true) {
        commands::obey_alone(bot.identity, &mut bot.life, &mut bot.ties, &mut bot.memory);
    }
}

/// The bots of a component, while one of them obeys its tie commands.
struct Turn<'a, 'b> {
    members: &'a mut Members<'b, Bot>,
    /// Its links, one for each tie that it had when this pass began, and the place of the first among the members'.
    links: &'b [Link],
    first: usize,
}

impl Turn<'_, '_> {
    /// A partner with a lower id has had its turn, so if its commands have waited they are obeyed first.
    #[inline]
    fn pair(&mut self, tie: usize) -> (&mut Bot, &mut Bot) {
        let partner = self.members.linked(self.first).0.partners[tie];
        let place =
            self.links.iter().position(|link| link.to == partner).expect("no tie is made in this pass");
        let (bot, partner) = self.members.linked(self.first + place);
        if partner.identity.id < bot.identity.id {
            obey_alone_if_due(partner);
        }
        (bot, partner)
    }
}

impl Commander for Turn<'_, '_> {
    type Cells = Memory;

    #[inline]
    fn own(&mut self) -> TiedBot<'_, Memory> {
        let (bot, _) = self.members.linked(self.first);
        tied_bot!(bot, &mut bot.memory)
    }

    #[inline]
    fn with_partner(&mut self, tie: usize) -> (TiedBot<'_, Memory>, TiedBot<'_, Memory>) {
        let (bot, partner) = self.pair(tie);
        (tied_bot!(bot, &mut bot.memory), tied_bot!(partner, &mut partner.memory))
    }

    fn cut(&mut self, tie: usize) {
        let (bot, partner) = self.pair(tie);
        bot.untie(partner.identity.id);
        partner.untie(bot.identity.id);
    }
}
