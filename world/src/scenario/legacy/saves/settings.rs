//! What follows the bots in a `.sim` file: the settings, the species, the scenery and the shots.

use darwinjit_compiler::Dna;

use super::bot::{self, SavedSwitches};
use super::stream::{Read, Stream};
use crate::scenario::Rates;
use crate::scenario::legacy::sheet::{Sheet, unless_zero};

#[derive(Default)]
pub(super) struct SavedSpecies {
    pub name: String,
    pub color: i32,
    pub energy: i16,
    pub is_fixed: bool,
    pub region: [f64; 4],
    pub switches: SavedSwitches,
    pub rates: Rates,
}

pub(super) struct SavedShot {
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    /// The slot of the bot that fired it.
    pub owner: i16,
    pub species: String,
    pub kind: i16,
    pub value: f64,
    pub age: i16,
    pub range: f64,
    pub toxin: [i16; 2],
    pub dna: Dna,
    /// Whether it is a virus that its bot has not launched yet.
    pub is_held: bool,
}

/// Reads the settings and the scenery into a sheet, and keeps the rest.
pub(super) struct Reader<'a> {
    pub stream: Stream<'a>,
    pub sheet: Sheet,
    pub species: Vec<SavedSpecies>,
    pub shots: Vec<SavedShot>,
    /// Up to 2.44.1, a vector has its length after its two parts.
    pub has_long_vectors: bool,
}

impl Reader<'_> {
    pub fn read(&mut self) -> Read<()> {
        self.stream.part = "its settings".to_owned();
        let oscillates = self.world()?;
        self.species_and_physics()?;
        self.thresholds()?;
        self.teleporters()?;
        self.obstacles()?;
        self.shots()?;
        self.stream.part = "its last settings".to_owned();
        self.speciation()?;
        self.late_additions(oscillates)
    }

    /// Reads values of the types that these letters stand for, `i`nteger, `l`ong, `s`ingle, `d`ouble or `b`oolean, into the
    /// keys after them. A switch with `!` is the opposite of its key, and a value without a key is passed over.
    fn values(&mut self, list: &str) -> Read<()> {
        for entry in list.split_whitespace() {
            let (kind, key) = entry.split_once(':').unwrap_or((entry, ""));
            let number = match kind {
                "i" => self.stream.integer()?.into(),
                "l" => self.stream.long()?.into(),
                "s" => self.stream.single()?,
                "d" => self.stream.double()?,
                _ => self.stream.boolean().map(|is_on| f64::from(is_on != key.starts_with('!')))?,
            };
            match (kind, key) {
                (_, "") => {}
                ("b", _) => self.sheet.set(key.trim_start_matches('!'), Some(number != 0.0)),
                _ => self.sheet.number(key, Some(number)),
            }
        }
        Ok(())
    }

    fn skip_text(&mut self) -> Read<()> {
        self.stream.long_count().and_then(|length| self.stream.skip(length))
    }

    fn note(&mut self, applies: bool, what: &str) {
        self.sheet.notes.extend(applies.then(|| format!("not carried over: {what}")));
    }

    fn each_species(&mut self, read: impl Fn(&mut Stream, &mut SavedSpecies) -> Read<()>) -> Read<()> {
        self.species.iter_mut().try_for_each(|species| read(&mut self.stream, species))
    }

    fn vector(&mut self) -> Read<[f64; 2]> {
        let vector = self.stream.several(Stream::single)?;
        self.stream.skip(if self.has_long_vectors { 4 } else { 0 }).map(|()| vector)
    }

    /// Returns whether the rate of mutation follows a wave.
    fn world(&mut self) -> Read<bool> {
        for values in ["i", "i b s s s b b", "b b:!rules.ties"] {
            self.skip_text()?;
            self.values(values)?;
        }
        let exchange = if self.stream.boolean()? { "proportional" } else { "fixed" };
        self.sheet.set("shots.exchange", Some(exchange));
        self.values("i:shots.fixed_amount s:shots.proportion l:field.height i l:field.width b l:sun.energy")?;
        self.values("i:plants.max_population i:plants.repopulate_below")?;
        let multiplier = self.stream.single()?.max(0.0);
        self.sheet.number("mutation.multiplier", unless_zero(Some(multiplier), 1.0));
        self.values("l:mutation.high_cycles l:mutation.low_cycles")?;
        let oscillates = self.stream.boolean()?;
        self.sheet.set("mutation.oscillation", oscillates.then_some("square"));
        self.values(
            "s:physics.brownian s:physics.gravity_y s:physics.gravity_z s:physics.thrust_efficiency s i",
        )?;
        self.skip_text()?;
        self.values("i b l")?;
        // A world that has not begun is at cycle −1.
        self.sheet.number("start.cycle", Some(self.stream.long()?.max(0).into()));
        self.values("l b:sun.pond b i:sun.pond_light b:corpses.enabled s:corpses.decay s:sun.pond_gradient")?;
        self.values("b:sun.day_night i:sun.day_length")?;
        let [interval, shot] = self.stream.several(Stream::integer)?;
        self.sheet.number("corpses.decay_interval", Some(interval.max(1).into()));
        self.sheet.set(
            "corpses.decay_shot",
            [(2, "waste"), (3, "energy")].iter().find(|it| it.0 == shot).map(|it| it.1),
        );
        self.values("s")?;
        let [is_contest, restarts] = self.stream.several(Stream::boolean)?;
        self.note(is_contest, "contest mode; `darwinjit fight` plays matches");
        self.note(restarts, "restarting when the animals die out");
        self.values("b:field.wrap_x b:field.wrap_y i:plants.repopulate_count i:plants.repopulate_interval b:physics.zero_momentum")?;
        self.sheet.number("seed", Some(self.stream.long()?.unsigned_abs().into()));
        self.values("b").map(|()| oscillates)
    }

    fn species_and_physics(&mut self) -> Read<()> {
        for number in 1..=self.stream.count()? {
            let stream = &mut self.stream;
            stream.part = format!("species {number}");
            let (_, color, is_fixed) = (stream.integer()?, stream.long()?, stream.boolean()?);
            let mut rates = bot::read_rates(stream)?;
            rates.enabled = stream.boolean()?;
            let (name, _, _path) =
                (stream.text(Stream::long_count)?, stream.boolean()?, stream.text(Stream::long_count)?);
            // An old copy of its region, its number of founders, and the drawing on its skin.
            stream.skip(16 + 2 + 28)?;
            let (energy, switches) =
                (stream.integer()?, SavedSwitches { plant: stream.boolean()?, ..SavedSwitches::default() });
            self.species.push(SavedSpecies {
                name,
                color,
                energy,
                is_fixed,
                region: [0.0; 4],
                switches,
                rates,
            });
        }
        self.stream.part = "its physics and prices".to_owned();
        self.values("i s:plants.body_share s:physics.static_friction s:physics.kinetic_friction")?;
        let (attracts, constant) = (self.stream.boolean()?, self.stream.single()?);
        self.sheet.number("physics.mutual_gravity", attracts.then_some(constant));
        self.values("d:physics.viscosity d:physics.density")?;
        self.each_species(|stream, species| {
            bot::read_percentages(stream, &mut species.rates)?;
            bot::read_lengths(stream, &mut species.rates)
        })?;
        let mut prices = self.stream.several(Stream::single)?.map(Some);
        // The loader of saved worlds has another default for the sensitivity than that of settings.
        prices[55] = unless_zero(prices[55], 500.0);
        self.sheet.prices(&prices);
        self.each_species(|stream, species| {
            let [left, right, top, bottom] =
                stream.several(Stream::single)?.map(|side| if side > 0.0 { side.min(1.0) } else { 0.0 });
            species.region = [left.min(right), top.min(bottom), left.max(right), top.max(bottom)];
            Ok(())
        })
    }

    fn thresholds(&mut self) -> Read<()> {
        let waste = self.stream.integer()?.max(-1);
        self.sheet.number("waste.threshold", unless_zero(Some(waste.into()), 400.0));
        self.values("i s:physics.elasticity i i")?;
        self.sheet.number(
            "physics.max_velocity",
            Some(self.stream.single()?).filter(|&speed| speed > 0.0 && speed <= 200.0),
        );
        self.values("b:!shots.energy_decay")?;
        for key in ["sun.rise_below", "sun.set_above"] {
            let (energy, is_on) = (self.stream.long()?, self.stream.boolean()?);
            self.sheet.number(key, is_on.then_some(energy.into()));
        }
        self.values("b b b:physics.fixed_radius l:start.day_clock b:sun.starts_up")?;
        let mode = self.stream.integer()?;
        self.sheet.set(
            "sun.threshold_mode",
            [(1, "latch"), (2, "restart")].iter().find(|it| it.0 == mode).map(|it| it.1),
        );
        Ok(())
    }

    /// Reads what teleporters and obstacles begin with. Returns their left and top sides, width and height, and velocity.
    fn moving_box(&mut self) -> Read<([f64; 4], [f64; 2])> {
        let ([x, y], [width, height], _color) =
            (self.vector()?, self.stream.several(Stream::single)?, self.stream.long()?);
        Ok(([x, y, width, height], self.vector()?))
    }

    fn add_box(&mut self, list: &str, sides: [f64; 4]) {
        self.sheet.item = self.sheet.keys[list].as_array().map_or(0, Vec::len);
        for (key, side) in ["x", "y", "width", "height"].into_iter().zip(sides) {
            self.sheet.number(&format!("{list}.{key}"), Some(side));
        }
    }

    fn teleporters(&mut self) -> Read<()> {
        for number in 1..=self.stream.count()? {
            self.stream.part = format!("teleporter {number}");
            let ((sides, _), _path) = (self.moving_box()?, self.stream.text(Stream::count)?);
            let [_, _, is_local, drift_x, drift_y, _, plants, corpses, _] =
                self.stream.several(Stream::boolean)?;
            let (_count, animals) = (self.stream.long()?, self.stream.boolean()?);
            self.stream.skip(8)?;
            self.stream.end_record()?;
            self.note(
                !is_local,
                &format!("teleporter {number}, which led to another simulation; islands exchange bots"),
            );
            if is_local {
                self.add_box("teleporter", sides);
                let keys = ["drift_x", "drift_y", "plants", "animals", "corpses"];
                for (key, is_on) in keys.into_iter().zip([drift_x, drift_y, plants, animals, corpses]) {
                    self.sheet.set(&format!("teleporter.{key}"), Some(is_on));
                }
            }
        }
        Ok(())
    }

    fn obstacles(&mut self) -> Read<()> {
        for number in 1..=self.stream.count()? {
            self.stream.part = format!("shape {number}");
            let (exists, (sides, [vx, vy])) = (self.stream.boolean()?, self.moving_box()?);
            self.stream.end_record()?;
            if exists && sides[2] > 0.0 && sides[3] > 0.0 {
                self.add_box("obstacle", sides);
                self.sheet.number("obstacle.vx", Some(vx));
                self.sheet.number("obstacle.vy", Some(vy));
            }
        }
        self.stream.part = "the settings of its shapes".to_owned();
        self.values("b")?;
        self.each_species(|stream, SavedSpecies { switches, .. }| {
            stream
                .several(Stream::boolean)
                .map(|read| [switches.blind, switches.inert, switches.immobile] = read)
        })?;
        self.values("b:obstacles.visible b:obstacles.drift_y b:obstacles.drift_x b:obstacles.transparent")?;
        self.values("b:obstacles.absorb_shots i:obstacles.drift_rate b b")?;
        self.each_species(|stream, species| stream.boolean().map(|read| species.switches.sterile = read))
    }

    fn shots(&mut self) -> Read<()> {
        for number in 1..=self.stream.long_count()? {
            self.stream.part = format!("shot {number}");
            let (exists, position, _previous, velocity) =
                (self.stream.boolean()?, self.vector()?, self.vector()?, self.vector()?);
            let stream = &mut self.stream;
            let ([owner, age], [energy, range]) =
                (stream.several(Stream::integer)?, stream.several(Stream::single)?);
            let (value, _color, [kind, _]) =
                (stream.integer()?, stream.long()?, stream.several(Stream::integer)?);
            let (species, toxin, length) =
                (stream.text(Stream::count)?, stream.several(Stream::integer)?, stream.count()?);
            let (dna, [_, is_held]) = (bot::read_dna(stream, length)?, stream.several(Stream::boolean)?);
            stream.end_record()?;
            let value = if kind == -2 { energy } else { value.into() };
            self.shots.extend(exists.then_some(SavedShot {
                position,
                velocity,
                owner,
                species,
                kind,
                value,
                age,
                range,
                toxin,
                dna,
                is_held,
            }));
        }
        Ok(())
    }

    fn speciation(&mut self) -> Read<()> {
        /// The bytes from here to the end of a file that lacks two settings of a feature that was never finished.
        const SHORTEST_END: usize = 22;
        self.sheet.number("start.last_id", Some(self.stream.long()?.max(0).into()));
        self.each_species(|stream, species| {
            stream.boolean().map(|read| species.switches.virus_immune = read)
        })?;
        self.stream.skip(6 * self.species.len())?;
        self.values(if self.stream.left() == SHORTEST_END { "s" } else { "i b s" })?;
        self.values("b:!mutation.enabled l i")?;
        let (percent, is_on) = (self.stream.integer()?, self.stream.boolean()?);
        self.sheet.number("mutation.speciation_percent", is_on.then_some(percent.into()));
        self.values("i l")
    }

    /// What the releases after 2.45 have added. The file can end after any of these.
    fn late_additions(&mut self, oscillates: bool) -> Read<()> {
        for field in 0.. {
            if self.stream.left() == 0 {
                break;
            }
            match field {
                0 => self.values("b:!rules.asexual_reproduction")?,
                // Three queries and a date, and the windows of the charts, of which later releases have more.
                1..=4 => self.skip_text()?,
                5 => self.stream.skip(self.stream.left().min(18 * 16))?,
                6 => self.values("b:!shots.waste_decay")?,
                7 => self.values("d d d l i b")?,
                8 => self.values("d d d")?,
                9 => self.values("b:sun.wander")?,
                10 => self.values("b:!rules.fixing")?,
                11 => self.stream.skip(17)?,
                12 => self.values("i:physics.tide_period i:physics.tide_offset")?,
                13 => self
                    .sheet
                    .set("mutation.oscillation", (self.stream.boolean()? && oscillates).then_some("sine")),
                14 => self.values("b")?,
                _ => {
                    return Err(self
                        .stream
                        .error("the file goes on after the last value that 2.48.32 writes"));
                }
            }
        }
        Ok(())
    }
}
