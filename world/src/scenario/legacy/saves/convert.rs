//! Turns saved bots into the keys of `[[species]]`, `[[bot]]` and `[[tie]]`.

use std::collections::{HashMap, VecDeque};
use std::f64::consts::TAU;

use darwinjit_compiler::{Cell, Dna};

use super::bot::{SavedBot, SavedSwitches, SavedTie};
use crate::math::{CAP, UNITS_PER_RADIAN, capped};
use crate::scenario::bots::MOST_TIES;
use crate::scenario::legacy::sheet::{OPERATORS, Sheet};
use crate::scenario::{Rates, dna_text};

/// The name of a species, which DarwinBots gives as that of its bot file.
pub(super) fn species_name(file: &str) -> &str {
    file.rsplit_once('.')
        .filter(|(_, ending)| ending.eq_ignore_ascii_case("txt"))
        .map_or(file, |(stem, _)| stem)
}

/// Visual Basic keeps red in the lowest byte.
pub(super) fn color(color: i32) -> String {
    let [red, green, blue, _] = color.to_le_bytes();
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Sheet {
    /// Sets the keys of the table `mutation` within `table` in which `rates` differ from the `usual` ones.
    pub(super) fn rates(&mut self, table: &str, rates: &Rates, usual: &Rates) {
        let key = |name: &str| format!("{table}.mutation.{name}");
        let differing = |own: f64, usual: f64| (own != usual).then_some(own);
        self.set(&key("enabled"), (rates.enabled != usual.enabled).then_some(rates.enabled));
        self.number(
            &key("point_value_percent"),
            differing(rates.point_value_percent, usual.point_value_percent),
        );
        self.number(
            &key("copy_value_percent"),
            differing(rates.copy_value_percent, usual.copy_value_percent),
        );
        for operator in OPERATORS {
            let (own, usual) = (rates[operator], usual[operator]);
            self.number(&key(operator.key()), differing(own.one_in, usual.one_in));
            if (own.mean, own.deviation) != (usual.mean, usual.deviation) {
                self.numbers(&key(operator.length_key()), &[Some(own.mean), Some(own.deviation)]);
            }
        }
    }

    pub(super) fn switches(&mut self, switches: SavedSwitches) {
        let SavedSwitches {
            plant,
            blind,
            inert,
            immobile,
            sterile,
            virus_immune,
            no_chloroplasts,
            multibot_only,
        } = switches;
        let keys = "plant blind inert immobile sterile virus_immune no_chloroplasts multibot_only".split(' ');
        for (key, is_on) in
            keys.zip([plant, blind, inert, immobile, sterile, virus_immune, no_chloroplasts, multibot_only])
        {
            self.set(&format!("species.{key}"), is_on.then_some(true));
        }
    }

    /// Sets the keys of one `[[bot]]` but for its species, given the DNA and the rates of that.
    pub(super) fn bot(&mut self, bot: &SavedBot, (dna, rates): (&Dna, &Rates)) {
        let counts = [
            ("id", bot.id),
            ("parent", bot.parent),
            ("age", bot.age),
            ("generation", bot.generation.into()),
            ("mutations", bot.mutations),
            ("children", bot.children.into()),
            ("kills", bot.memory[usize::from(Cell::KILLS.address()) - 1].into()),
        ];
        let ([x, y], [vx, vy]) = (bot.position, bot.velocity);
        let [aim, spin] = [bot.aim.rem_euclid(TAU), bot.spin % TAU].map(|radians| UNITS_PER_RADIAN * radians);
        // DarwinBots lets an amount stray out of its range for a cycle, which is not worth a note.
        let amounts = bot.amounts.iter().map(|&(key, amount)| (key, capped(amount)));
        let others = counts.map(|(key, count)| (key, f64::from(count.max(0)))).into_iter().chain(amounts);
        for (key, value) in others.chain([("vx", vx), ("vy", vy), ("aim", aim), ("spin", spin)]) {
            self.number(&format!("bot.{key}"), (value != 0.0 || key == "body").then_some(value));
        }
        self.number("bot.x", Some(x));
        self.number("bot.y", Some(y));
        self.number("bot.energy", Some(capped(bot.energy)));
        // DarwinBots 2.48 gives a plant from before chloroplasts none.
        self.number("bot.chloroplasts", bot.chloroplasts.map(capped).or(bot.switches.plant.then_some(0.0)));
        self.set("bot.continues", Some(true));
        self.set("bot.corpse", bot.is_corpse.then_some(true));
        self.set("bot.fixed", Some(bot.is_fixed));
        self.set("bot.color", Some(color(bot.color)));
        self.set("bot.dna", (bot.dna != *dna).then(|| dna_text::write(&bot.dna)));
        if !bot.is_corpse {
            self.rates("bot", &bot.rates, rates);
        }
        let cells = Cell::all().zip(&bot.memory).filter(|&(cell, &value)| value != 0 || cell == Cell::SETAIM);
        let cell = |(cell, &value): (Cell, &i16)| {
            (cell.address().to_string(), i64::from(value).clamp(-CAP as i64, CAP as i64).into())
        };
        self.set("bot.memory", Some(toml::Table::from_iter(cells.map(cell))));
    }

    /// Adds the ties that have both their ends among these bots, and returns how many ends are left over.
    pub(super) fn ties(&mut self, bots: &[SavedBot]) -> usize {
        let ties = in_order_of_making(bots);
        for (item, &[(maker, own), (target, far)]) in ties.iter().enumerate() {
            self.item = item;
            let (kind, age) = match own.countdown {
                countdown @ 2.. => ("birth", (100 - countdown).max(0)),
                countdown @ ..-1 => ("soft", (20 + countdown).max(0)),
                _ => ("hard", 0),
            };
            let numbers = [("from", bots[maker].id), ("to", bots[target].id), ("age", age.into())];
            let ports = [("from_port", own.port.into()), ("to_port", far.port.into())];
            numbers
                .into_iter()
                .chain(ports)
                .for_each(|(key, value)| self.number(&format!("tie.{key}"), Some(value.into())));
            self.set("tie.kind", Some(kind));
            // A file that has been loaded from an older one and saved again has no spring either.
            if let Some([constant, length]) = own.spring.filter(|&[constant, _]| constant > 0.0) {
                self.number("tie.stiffness", Some((constant / 0.0025).round().clamp(1.0, 100.0)));
                self.number("tie.length", Some(length));
            }
            for (key, end) in [("tie.from_angle", own), ("tie.to_angle", far)] {
                self.number(
                    key,
                    end.angle.filter(|_| kind == "hard").map(|radians| UNITS_PER_RADIAN * radians),
                );
            }
        }
        bots.iter().map(|bot| bot.ties.len()).sum::<usize>() - 2 * ties.len()
    }
}

/// Both ends of each tie, the maker's first, each with the place of its bot. A bot lists its ties in the order of their
/// making, and the result keeps all those orders if they agree.
fn in_order_of_making(bots: &[SavedBot]) -> Vec<[(usize, SavedTie); 2]> {
    let places: HashMap<i16, usize> = bots.iter().map(|bot| bot.slot).zip(0..).collect();
    let end_at = |place: usize, partner: usize| {
        bots[place]
            .ties
            .iter()
            .take(MOST_TIES)
            .copied()
            .find(|tie| places.get(&tie.partner) == Some(&partner))
    };
    let partners_of = |place: usize| {
        let mut partners = VecDeque::new();
        for &partner in bots[place].ties.iter().filter_map(|tie| places.get(&tie.partner)) {
            if partner != place
                && end_at(place, partner).and(end_at(partner, place)).is_some()
                && !partners.contains(&partner)
            {
                partners.push_back(partner);
            }
        }
        partners
    };
    let (mut waiting, mut ties) = (Vec::from_iter((0..bots.len()).map(partners_of)), Vec::new());
    for insists in [false, true] {
        let mut open = Vec::from_iter((0..bots.len()).rev());
        while let Some(place) = open.pop() {
            let Some(&partner) = waiting[place].front() else { continue };
            if insists || waiting[partner].front() == Some(&place) {
                waiting[place].pop_front();
                waiting[partner].retain(|&other| other != place);
                let mut ends = [(place, partner), (partner, place)]
                    .map(|(at, to)| (at, end_at(at, to).unwrap_or_default()));
                ends.sort_by_key(|(_, end)| !end.is_maker);
                ties.push(ends);
                open.extend([partner, place]);
            }
        }
    }
    ties
}
