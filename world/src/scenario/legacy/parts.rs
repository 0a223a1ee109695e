//! The values of a `.set` file in their order, and the key of each.

use super::sheet::{OPERATORS, Sheet, unless_zero};
use super::values::{Read, Values};

const MOST_SPECIES: f64 = 1000.0;
pub(super) struct Reader<'a> {
    pub values: Values<'a>,
    pub sheet: Sheet,
    pub bot_files: Vec<String>,
    field: [f64; 2],
    oscillates: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            values: Values::new(text),
            sheet: Sheet::new(),
            bot_files: Vec::new(),
            field: [0.0; 2],
            oscillates: false,
        }
    }

    pub fn read(&mut self) -> Read {
        self.species()?;
        self.world()?;
        self.values.may_end = true;
        self.light()?;
        self.mutation_and_physics()?;
        self.prices()?;
        self.thresholds()?;
        self.obstacles()?;
        self.late_additions()?;
        let more = std::iter::from_fn(|| self.values.word()).count();
        self.note(more > 0, || format!("its last {more} values, which a release after 2.48 must have added"));
        Ok(())
    }

    /// Reads a number for each of these keys.
    fn numbers(&mut self, paths: &[&str]) -> Read {
        paths.iter().try_for_each(|path| self.values.number().map(|number| self.sheet.number(path, number)))
    }

    /// Reads a switch for each of these keys. A key with `!` before it is the opposite of its switch.
    fn switches(&mut self, paths: &[&str]) -> Read {
        for path in paths {
            let is_on = self.values.switch()?.map(|is_on| is_on != path.starts_with('!'));
            self.sheet.set(path.trim_start_matches('!'), is_on);
        }
        Ok(())
    }

    /// Reads a number that stands for one of the `words`, or else for `other`.
    fn choice(&mut self, path: &str, words: [(f64, &str); 2], other: &str) -> Read {
        let word = |number| words.iter().find(|&&(code, _)| code == number).map_or(other, |&(_, word)| word);
        self.values.number().map(|number| self.sheet.set(path, number.map(word)))
    }

    fn each_species(&mut self, mut read: impl FnMut(&mut Self) -> Read) -> Read {
        (0..self.bot_files.len()).try_for_each(|species| {
            self.sheet.item = species;
            read(self)
        })
    }

    fn note(&mut self, applies: bool, what: impl FnOnce() -> String) {
        self.sheet.notes.extend(applies.then(|| format!("no counterpart: {}", what())));
    }

    fn species(&mut self) -> Read {
        if self.values.number()? != Some(-1.0) {
            return Err(self
                .values
                .error("a settings file of DarwinBots 2.42 or later begins with -1, and this does not"));
        }
        let count = self.values.number()?.unwrap_or_default() + 1.0;
        if !(0.0..=MOST_SPECIES).contains(&count) || count.fract() != 0.0 {
            return Err(self
                .values
                .error(format!("a file may have up to {MOST_SPECIES} species, not {count:?}")));
        }
        self.bot_files = vec![String::new(); count as usize];
        self.each_species(|reader| {
            reader.values.skip("nnnnns")?;
            reader.numbers(&["species.count"])?;
            reader.bot_files[reader.sheet.item] = reader.values.text()?.unwrap_or_default().trim().to_owned();
            reader.switches(&["species.plant", "species.fixed"])?;
            let [red, green, blue, ..] = (reader.values.number()?.unwrap_or_default() as i64).to_le_bytes();
            reader.sheet.set("species.color", Some(format!("#{red:02x}{green:02x}{blue:02x}")));
            reader.values.skip("n")?;
            reader.numbers(&["species.energy"])?;
            let rates = reader.values.numbers::<14>()?;
            let usual = rates
                .iter()
                .max_by_key(|&rate| rates[..OPERATORS.len()].iter().filter(|&its| its == rate).count());
            reader.sheet.number("species.mutation.rate", usual.copied().flatten());
            for (operator, rate) in OPERATORS.iter().zip(&rates).filter(|&(_, rate)| Some(rate) != usual) {
                reader.sheet.number(&format!("species.mutation.{}", operator.key()), *rate);
            }
            reader.values.skip(&"n".repeat(13))
        })
    }

    fn world(&mut self) -> Read {
        self.values.skip("snn")?;
        for (axis, (path, default)) in
            [("field.width", 16000.0), ("field.height", 12000.0)].into_iter().enumerate()
        {
            let side = unless_zero(self.values.number()?, default);
            self.sheet.number(path, side);
            self.field[axis] = side.unwrap_or(default);
        }
        self.numbers(&["plants.max_population"])?;
        self.values.skip("b")?;
        self.switches(&["!rules.ties"])?;
        self.values.skip("nb")?;
        self.numbers(&["sun.energy", "plants.repopulate_below"])?;
        self.values.skip("nnn")?;
        self.numbers(&["shots.proportion", "shots.fixed_amount"])?;
        let exchange = self.values.switch()?.map(|is_on| if is_on { "proportional" } else { "fixed" });
        self.sheet.set("shots.exchange", exchange);
        self.numbers(&[
            "physics.gravity_y",
            "physics.gravity_z",
            "physics.brownian",
            "physics.thrust_efficiency",
        ])?;
        self.values.skip("nsnsn")?;
        let multiplier = self.values.number()?.map(|multiplier| multiplier.max(0.0));
        self.sheet.number("mutation.multiplier", unless_zero(multiplier, 1.0));
        self.oscillates = self.values.switch()? == Some(true);
        self.sheet.set("mutation.oscillation", Some(if self.oscillates { "square" } else { "off" }));
        self.numbers(&["mutation.high_cycles", "mutation.low_cycles"])?;
        self.values.skip("sbb")
    }

    fn light(&mut self) -> Read {
        self.switches(&["sun.pond"])?;
        self.values.skip("b")?;
        self.numbers(&["sun.pond_light"])?;
        self.switches(&["corpses.enabled"])?;
        self.numbers(&["corpses.decay", "sun.pond_gradient"])?;
        self.switches(&["sun.day_night"])?;
        self.numbers(&["sun.day_length"])?;
        self.choice("corpses.decay_shot", [(2.0, "waste"), (3.0, "energy")], "none")?;
        self.sheet.number("corpses.decay_interval", unless_zero(self.values.number()?, 1.0));
        self.values.skip("n")?;
        for what in ["contest mode; `darwinjit fight` plays matches", "restarting when the animals die out"] {
            let is_on = self.values.switch()? == Some(true);
            self.note(is_on, || what.to_owned());
        }
        self.values.skip(&"ssns".repeat(9))?;
        self.switches(&["field.wrap_x", "field.wrap_y"])?;
        self.numbers(&["plants.repopulate_count", "plants.repopulate_interval"])?;
        self.switches(&["physics.zero_momentum"])?;
        self.values.skip("b")?;
        self.numbers(&["seed"])
    }

    fn mutation_and_physics(&mut self) -> Read {
        self.each_species(|reader| {
            reader.values.skip("nnnnnnn")?;
            reader.switches(&["species.mutation.enabled"])
        })?;
        self.values.skip("n")?;
        self.sheet.number("plants.body_share", self.values.number()?.or(Some(0.1)));
        self.numbers(&["physics.static_friction", "physics.kinetic_friction"])?;
        let attracts = self.values.switch()? == Some(true);
        self.sheet.number("physics.mutual_gravity", self.values.number()?.filter(|_| attracts));
        self.numbers(&["physics.viscosity", "physics.density"])?;
        self.each_species(|reader| {
            reader
                .numbers(&["species.mutation.copy_value_percent", "species.mutation.point_value_percent"])?;
            for (operator, length) in OPERATORS.iter().zip(reader.values.numbers::<42>()?.chunks(2)) {
                reader.sheet.numbers(&format!("species.mutation.{}", operator.length_key()), length);
            }
            Ok(())
        })
    }

    fn prices(&mut self) -> Read {
        self.values.numbers().map(|prices| self.sheet.prices(&prices))
    }

    fn thresholds(&mut self) -> Read {
        self.each_species(|reader| {
            let [mut left, mut right, mut top, mut bottom] = reader.values.numbers()?;
            for (low, high) in [(&mut left, &mut right), (&mut top, &mut bottom)] {
                if high.is_some() && low > high {
                    std::mem::swap(low, high);
                }
            }
            reader.sheet.numbers("species.region", &[left, top, right, bottom]);
            Ok(())
        })?;
        self.values.skip("n")?;
        let threshold =
            self.values.number()?.filter(|&waste| waste >= 0.0).map_or(-1.0, f64::round_ties_even);
        self.sheet.number("waste.threshold", unless_zero(Some(threshold), 400.0));
        self.values.skip("nnn")?;
        self.numbers(&["physics.elasticity"])?;
        self.sheet.number("physics.max_velocity", unless_zero(self.values.number()?, 60.0));
        self.switches(&["!shots.energy_decay"])?;
        for path in ["sun.rise_below", "sun.set_above"] {
            let (energy, is_on) = (self.values.number()?, self.values.switch()?);
            self.sheet.number(path, energy.filter(|_| is_on == Some(true)));
        }
        self.values.skip("bb")?;
        self.switches(&["physics.fixed_radius"])?;
        self.choice("sun.threshold_mode", [(1.0, "latch"), (2.0, "restart")], "override")?;
        self.switches(&["!rules.asexual_reproduction"])?;
        let switches =
            ["species.blind", "species.inert", "species.immobile", "species.sterile", "species.virus_immune"];
        self.each_species(|reader| reader.switches(&switches))?;
        self.switches(&["!shots.waste_decay"])
    }

    fn obstacles(&mut self) -> Read {
        self.values.skip("bb")?;
        self.numbers(&["obstacles.drift_rate"])?;
        self.switches(&["obstacles.drift_x", "obstacles.drift_y"])?;
        self.switches(&["obstacles.transparent", "obstacles.absorb_shots", "obstacles.visible"])?;
        let count = self.values.number()?.unwrap_or_default();
        if count < 0.0 || count.fract() != 0.0 {
            return Err(self.values.error(format!("the number of obstacles cannot be {count:?}")));
        }
        self.note(count > 0.0, || "the colours of the obstacles".to_owned());
        // A fraction has seven digits, and the product would show its rounding.
        let scaled = |fraction: f64, side: f64| (fraction * side * 1e4).round() / 1e4;
        self.sheet.item = 0;
        for number in 1..=count as u64 {
            let [_, Some(width), Some(height), vx, vy, Some(x), Some(y)] = self.values.numbers()? else {
                self.sheet.notes.push(format!("the file ends within obstacle {number}, which is left out"));
                break;
            };
            let [across, down] = self.field;
            let (width, height) = (scaled(width, across), scaled(height, down));
            if width <= 0.0 || height <= 0.0 {
                self.sheet.notes.push(format!("obstacle {number} has no area, and is left out"));
                continue;
            }
            let place =
                [("x", scaled(x, across)), ("y", scaled(y, down)), ("width", width), ("height", height)];
            for (key, value) in
                place.map(|(key, value)| (key, Some(value))).into_iter().chain([("vx", vx), ("vy", vy)])
            {
                self.sheet.number(&format!("obstacle.{key}"), value);
            }
            self.sheet.item += 1;
        }
        Ok(())
    }

    fn late_additions(&mut self) -> Read {
        if let [Some(rounds), Some(wins), Some(cycles), Some(bots)] = self.values.numbers()? {
            let flags = match [rounds, wins, cycles, bots] {
                [5.0, 1.0, 15000.0, 700.0] => String::new(),
                _ => format!(" --rounds {rounds} --wins {wins} --cycle-cap {cycles} --bot-cap {bots}"),
            };
            self.note(true, || {
                format!("the figures of a contest; `darwinjit fight --rules original{flags}` has them")
            });
        }
        self.each_species(|reader| reader.switches(&["species.no_chloroplasts"]))?;
        self.switches(&["sun.wander"])?;
        self.values.skip("bbbb")?;
        self.each_species(|reader| {
            reader.switches(&["species.multibot_only"])?;
            let (dies, species) = (reader.values.switch()? == Some(true), reader.sheet.item + 1);
            reader.note(dies, || {
                format!("species {species} dies for a forbidden act; see `darwinjit fight --class`")
            });
            Ok(())
        })?;
        self.switches(&["!rules.fixing"])?;
        self.numbers(&["physics.tide_period", "physics.tide_offset"])?;
        let is_sine = self.values.switch()? == Some(true) && self.oscillates;
        self.sheet.set("mutation.oscillation", is_sine.then_some("sine"));
        self.note(true, || "the display options, and the drawings on the bots' skins".to_owned());
        Ok(())
    }
}
