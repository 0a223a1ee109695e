//! The steps in which tied bots depend on their partners: springs, writes, tie senses, commands and gauges.

use super::actions::steer;
use crate::bot::{Bot, Cause, lines};
use crate::cycle::Cycle;
use crate::parallel::{FEW, Groups, Link, Post, Sharded, Slot, consult, fan_out_if};
use crate::senses::{Observer, Scene};
use crate::shots::Shot;
use crate::ties::{self, Gauge, Partner, TieSenses, Write};
use crate::{body, physics};

#[derive(Default)]
pub(crate) struct Tethers {
    /// One for each end of a tie, in the order of the tethered bots.
    partners: Sharded<Partner>,
    writes: Post<Write>,
    senses: Sharded<(Slot, TieSenses)>,
    links: Sharded<Link>,
    groups: Groups,
    gauges: Sharded<(Slot, Gauge)>,
}

impl Tethers {
    /// Springs and torque, then the memory writes.
    pub fn pull(&mut self, bots: &mut Sharded<Bot>, tethered: &Sharded<Slot>) {
        let (shards, all) = (bots.count(), &*bots);
        fan_out_if(
            tethered.total() > FEW,
            (tethered.all(), self.partners.shards(shards)),
            |shard, (tethered, partners)| {
                partners.clear();
                for slot in lines::listed::<{ lines::PLACE | lines::TIES | lines::FORCES }>(
                    tethered,
                    all.all()[shard].as_ptr(),
                ) {
                    let bot = &all[slot];
                    partners.extend(bot.ties.iter().map(|tie| Partner::of(bot, &all[tie.partner])));
                }
            },
        );
        let lists = (bots.all_mut(), tethered.all(), self.partners.all(), self.writes.outboxes(shards));
        fan_out_if(tethered.total() > FEW, lists, |_, (bots, tethered, partners, writes)| {
            let mut partners = partners.as_slice();
            writes.reset(shards);
            for slot in lines::listed::<{ lines::TIE_SENSES | lines::EYES }>(tethered, bots.as_ptr()) {
                let bot = &mut bots[slot.index()];
                let (own, rest) = partners.split_at(bot.ties.len());
                ties::pull(bot, own);
                partners = rest;
                if bot.is_active()
                    && let Some(write) = ties::take_write(bot)
                {
                    writes.send(write.target.shard(), write);
                }
            }
        });
        if !self.writes.is_empty() {
            fan_out_if(tethered.total() > FEW, bots.all_mut(), |shard, bots| {
                let mut writes: Vec<Write> = self.writes.inbox(shard).copied().collect();
                writes.sort_unstable_by_key(|write| write.writer);
                writes.iter().for_each(|write| bots[write.target.index()].poke(write.cell, write.value));
            });
        }
    }

    pub fn sense(&mut self, bots: &mut Sharded<Bot>, tethered: &Sharded<Slot>, scene: &Scene, cycle: &Cycle) {
        let reader = || {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            move |bot: &Bot, bots: &Sharded<Bot>| {
                TieSenses::are_due(bot).then(|| TieSenses::read(bot, bots, &observer))
            }
        };
        consult(bots, tethered, &mut self.senses, reader, |bot, senses| senses.write(bot));
    }

    /// The tie commands: first of the bots that touch no other, then of the rest in order of their ids.
    pub fn command(&mut self, bots: &mut Sharded<Bot>, tethered: &Sharded<Slot>, cycle: &Cycle) {
        let shards = bots.count();
        fan_out_if(
            tethered.total() > FEW,
            (bots.all_mut(), tethered.all(), self.links.shards(shards)),
            |_, (bots, tethered, links)| {
                links.clear();
                for from in lines::listed::<{ lines::EYES | lines::TIES | lines::COMMANDS | lines::STATUS }>(
                    tethered,
                    bots.as_ptr(),
                ) {
                    match &mut bots[from.index()] {
                        bot if ties::needs_partners(bot) => {
                            let link = |(place, tie): (u64, &ties::Tie)| Link {
                                order: (bot.id.0, place),
                                from,
                                to: tie.partner,
                            };
                            links.extend((0..).zip(&bot.ties).map(link));
                        }
                        bot if bot.exists() => ties::command_alone(bot),
                        _ => {}
                    }
                }
            },
        );
        // A bot's first link stands for its turn; the others only bring its partners into the group.
        self.groups.run(bots, &self.links, |members| {
            for (place, link) in members.links().iter().enumerate() {
                members
                    .fetch_ahead(place, lines::fetch::<{ lines::ACTING | lines::EYES | lines::TIE_SENSES }>);
                if link.order.1 == 0 {
                    ties::command_together(members, link.from, cycle);
                }
            }
        });
    }

    /// The rest of the movement phase. Lists the giants.
    pub fn advance(
        &self,
        bots: &mut Sharded<Bot>,
        tethered: &Sharded<Slot>,
        shots: &mut Sharded<Shot>,
        giants: &mut Sharded<Slot>,
        cycle: &Cycle,
    ) {
        let lists = (bots.all_mut(), tethered.all(), shots.all_mut(), giants.shards(tethered.count()));
        fan_out_if(tethered.total() > FEW, lists, |_, (bots, tethered, shots, giants)| {
            for slot in lines::listed::<{ lines::ACTING }>(tethered, bots.as_ptr()) {
                let bot = &mut bots[slot.index()];
                if bot.exists() {
                    steer(bot, cycle, shots);
                    physics::integrate(bot, &cycle.settings.physics);
                    physics::report_motion(bot, &cycle.settings.physics);
                    if body::is_giant(bot, cycle.settings) {
                        bot.die(Cause::Giant);
                        giants.push(slot);
                    }
                }
            }
        });
    }

    pub fn gauge(&mut self, bots: &mut Sharded<Bot>, tethered: &Sharded<Slot>) {
        let reader = || |bot: &Bot, bots: &Sharded<Bot>| Some(Gauge::read(bot, bots));
        consult(bots, tethered, &mut self.gauges, reader, |bot, gauge| gauge.write(bot));
    }
}
