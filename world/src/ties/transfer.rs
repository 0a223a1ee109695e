//! Giving and taking through a tie.

use darwinjit_compiler::Cell;

use crate::body::Toxin;
use crate::bot::{Bot, News};
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::math::{CAP, min};
use crate::random::{Dice, Purpose};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goods {
    Energy,
    Body,
    Waste,
    Venom,
}

impl Goods {
    fn held_by(self, bot: &mut Bot) -> &mut f64 {
        match self {
            Self::Energy => &mut bot.energy,
            Self::Body => &mut bot.body,
            Self::Waste => &mut bot.waste,
            Self::Venom => &mut bot.venom,
        }
    }

    fn is_food(self) -> bool {
        matches!(self, Self::Energy | Self::Body)
    }
}

/// What `.tieloc` and `.tieval` order.
pub(super) struct Order {
    goods: Goods,
    giving: bool,
    /// What one tie reduces stays reduced for the later ones.
    amount: f64,
    dice: Dice,
}

impl Order {
    pub fn of(bot: &Bot, cycle: &Cycle) -> Option<Self> {
        let (goods, most_given, most_taken) = match bot.get(Cell::TIELOC) {
            -1 => (Goods::Energy, 1000, 3000),
            -6 => (Goods::Body, 100, 300),
            -4 => (Goods::Waste, 1000, 1000),
            -3 => (Goods::Venom, 100, 100),
            _ => return None,
        };
        let value = bot.get(Cell::TIEVAL).clamp(-most_taken, most_given);
        let unfit = goods.is_food() && (bot.age == 0 || bot.energy < 0.0 || bot.body < 0.0);
        let dice = cycle.chance.dice(bot.id, Purpose::Transfer);
        (!unfit).then(|| Self { goods, giving: value > 0, amount: value.abs().into(), dice })
    }

    pub fn carry_out(&mut self, bot: &mut Bot, partner: &mut Bot, cycle: &Cycle) {
        if self.amount <= 0.0 {
            return;
        }
        let goods = self.goods;
        self.amount = min(self.amount, *goods.held_by(if self.giving { bot } else { partner }));
        if goods.is_food() && partner.species != bot.species && partner.is_alive() {
            cycle.witness.note(bot, Act::TieFeeding);
        }
        let robbing = goods.is_food() && !self.giving;
        let dose = self.amount.abs() / 4.0;
        if robbing && partner.species != bot.species && partner.poison > dose {
            partner.poison -= dose;
            partner.report(Cell::POISON, partner.poison);
            bot.poisoning.add(dose, Toxin::poison_of(partner), &mut self.dice);
            self.amount = 0.0;
        }

        let (source, receiver) =
            if self.giving { (&mut *bot, &mut *partner) } else { (&mut *partner, &mut *bot) };
        self.deliver(source, receiver);
        if goods == Goods::Venom {
            bot.report(Cell::VENOM, bot.venom);
        }
        if robbing && self.amount > 0.0 {
            partner.news.add(News::ROBBED);
        }
        let can_die = !partner.doomed && (goods == Goods::Body || !partner.is_corpse());
        if robbing && can_die && *goods.held_by(partner) <= 0.0 {
            bot.add_kill();
        }
        bot.resize(&cycle.settings.physics);
        partner.resize(&cycle.settings.physics);
    }

    fn deliver(&mut self, source: &mut Bot, receiver: &mut Bot) {
        let amount = self.amount;
        *self.goods.held_by(source) -= amount;
        let mut nourish = |energy: f64, body: f64| {
            receiver.energy = min(receiver.energy + energy * amount, CAP);
            receiver.body = min(receiver.body + body * amount, CAP);
            receiver.waste += 0.01 * amount;
        };
        match self.goods {
            Goods::Energy => nourish(0.7, 0.029),
            Goods::Body => nourish(0.03, 0.987),
            Goods::Waste => {
                receiver.waste += 0.99 * amount;
                source.permanent_waste += 0.01 * amount;
            }
            Goods::Venom if !self.giving => receiver.venom = min(receiver.venom + amount, CAP),
            Goods::Venom if amount > 0.0 => {
                receiver.paralysis.add(amount, Toxin::venom_of(source), &mut self.dice)
            }
            Goods::Venom => {}
        }
    }
}
