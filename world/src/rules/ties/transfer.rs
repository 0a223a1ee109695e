//! Giving and taking through a tie.

use darwinjit_compiler::Cell;

use super::TiedBot;
use crate::cells::Cells;
use crate::math::{CAP, min};
use crate::rules::Cycle;
use crate::rules::body::{affliction, size, worth};
use crate::rules::fouls::Act;
use crate::rules::random::{Dice, Purpose};
use crate::rules::shots::hits::add_kill;
use crate::state::{LifeEvents, Reserves};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goods {
    Energy,
    Body,
    Waste,
    Venom,
}

impl Goods {
    fn held_by<'a, C>(self, bot: &'a mut TiedBot<C>) -> &'a mut f64 {
        match self {
            Self::Energy => &mut bot.reserves.energy,
            Self::Body => &mut bot.reserves.body,
            Self::Waste => &mut bot.substances.waste,
            Self::Venom => &mut bot.substances.venom,
        }
    }

    fn is_food(self) -> bool {
        matches!(self, Self::Energy | Self::Body)
    }
}

/// What a negative `.tieloc` orders, with the amount in `.tieval`.
pub(super) struct Order {
    goods: Goods,
    giving: bool,
    /// If one tie cannot carry all of it, the later ties with the same port carry no more than that one did.
    amount: f64,
    dice: Dice,
}

impl Order {
    pub fn of(bot: &TiedBot<impl Cells>, cycle: &Cycle) -> Option<Self> {
        let (goods, most_given, most_taken) = match bot.cells.get(Cell::TIELOC) {
            -1 => (Goods::Energy, 1000, 3000),
            -6 => (Goods::Body, 100, 300),
            -4 => (Goods::Waste, 1000, 1000),
            -3 => (Goods::Venom, 100, 100),
            _ => return None,
        };
        let value = bot.cells.get(Cell::TIEVAL).clamp(-most_taken, most_given);
        let Reserves { energy, body, .. } = *bot.reserves;
        let is_unfit = goods.is_food() && (bot.life.age == 0 || energy < 0.0 || body < 0.0);
        let dice = cycle.chance.dice(bot.identity.id, Purpose::Transfer);
        (!is_unfit).then(|| Self { goods, giving: value > 0, amount: value.abs().into(), dice })
    }

    pub fn carry_out<C: Cells>(&mut self, bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, cycle: &Cycle) {
        if self.amount <= 0.0 {
            return;
        }
        let (goods, is_stranger) = (self.goods, partner.identity.species != bot.identity.species);
        self.amount =
            min(self.amount, if self.giving { *goods.held_by(bot) } else { *goods.held_by(partner) });
        if goods.is_food() && is_stranger && partner.identity.is_alive() {
            cycle.fouls.note(*bot.identity, Act::TieFeeding);
        }
        // A stranger with enough poison gives a robber that in place of the food.
        let (is_robbing, dose) = (goods.is_food() && !self.giving, self.amount.abs() / 4.0);
        if is_robbing && is_stranger && partner.substances.poison > dose {
            partner.substances.poison -= dose;
            partner.cells.report(Cell::POISON, partner.substances.poison);
            let toxin = affliction::poison_of(partner.cells);
            bot.afflictions.poisoning =
                affliction::dosed(bot.afflictions.poisoning, dose, toxin, &mut self.dice);
            self.amount = 0.0;
        }

        if self.giving {
            self.deliver(bot, partner, cycle);
        } else {
            self.deliver(partner, bot, cycle);
        }
        if goods == Goods::Venom {
            bot.cells.report(Cell::VENOM, bot.substances.venom);
        }
        if is_robbing && self.amount > 0.0 {
            partner.history.events |= LifeEvents::ROBBED;
            // A shot comes first as the cause of a death.
            if !partner.history.events.contains(LifeEvents::BITTEN) {
                partner.behaviour.attacker = Some((*bot.identity).into());
            }
        }
        let can_die = !partner.life.doomed && (goods == Goods::Body || !partner.identity.is_corpse());
        if is_robbing && can_die && *goods.held_by(partner) <= 0.0 {
            bot.life.kills = add_kill(bot.life.kills, bot.cells);
        }
        bot.motion.radius = size::radius_of(*bot.reserves, &cycle.settings.physics);
        partner.motion.radius = size::radius_of(*partner.reserves, &cycle.settings.physics);
    }

    fn deliver<C: Cells>(&mut self, source: &mut TiedBot<C>, receiver: &mut TiedBot<C>, cycle: &Cycle) {
        let (amount, before) = (self.amount, worth(*receiver.reserves));
        *self.goods.held_by(source) -= amount;
        let mut nourish = |energy_share: f64, body_share: f64| {
            receiver.reserves.energy = min(receiver.reserves.energy + energy_share * amount, CAP);
            receiver.reserves.body = min(receiver.reserves.body + body_share * amount, CAP);
            receiver.substances.waste += 0.01 * amount;
        };
        match self.goods {
            Goods::Energy => nourish(0.7, 0.029),
            Goods::Body => nourish(0.03, 0.987),
            Goods::Waste => {
                receiver.substances.waste += 0.99 * amount;
                source.substances.permanent_waste += 0.01 * amount;
            }
            Goods::Venom if !self.giving => {
                receiver.substances.venom = min(receiver.substances.venom + amount, CAP)
            }
            Goods::Venom if amount > 0.0 => {
                let (paralysis, toxin) =
                    (&mut receiver.afflictions.paralysis, affliction::venom_of(source.cells));
                *paralysis = affliction::dosed(*paralysis, amount, toxin, &mut self.dice);
            }
            Goods::Venom => {}
        }
        receiver.note_gain(worth(*receiver.reserves) - before, source.identity, cycle);
    }
}
