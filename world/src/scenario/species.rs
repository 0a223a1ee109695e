//! The `[[species]]` tables of a scenario.

use std::path::Path;
use std::sync::Arc;

use darwinjit_compiler::{BotFile, Dna};

use super::error::{Place, ScenarioError};
use super::files;
use super::key::{Bounds, Key, Section, Setting, Shape, section};
use super::settings::Preset;
use super::table::Table;
use super::tree::{Entries, Value};
use super::{Operator, Rates, Switches};

/// The most bots that a world can hold.
pub(crate) const MAX_BOTS: u32 = 1_000_000_000;

section!(SpeciesKeys {
    name: Option<String> = None; "unique; the stem of `file` unless given, and required with `dna`"
    file: Option<String> = None; "path of a bot file, relative to the scenario"
    dna: Option<String> = None; "the DNA itself, in place of `file`"
    count: u32 = 5, in (0, MAX_BOTS); "founders put at random places"
    energy: u32 = 3000, in (1, 32000); "energy of a founder"
    region: [f64; 4] = [0.0, 0.0, 1.0, 1.0], in (0, 1); "left, top, right and bottom of the area for founders and repopulated plants, as fractions of the field"
    color: Option<String> = None; "`\"#rrggbb\"`, for display only; chosen by the program unless given"
    plant: bool = false; "starts with chloroplasts and falls under `[plants]`"
    fixed: bool = false; "starts anchored"
    blind: bool = false; "its eyes see nothing"
    inert: bool = false; "its DNA does not run and it takes no actions"
    immobile: bool = false; "`.up`, `.dn`, `.sx` and `.dx` have no effect"
    sterile: bool = false; "cannot reproduce"
    virus_immune: bool = false; "viruses cannot infect it"
    no_chloroplasts: bool = false; "cannot make, shed or share chloroplasts"
    multibot_only: bool = false; "dies after about 200 cycles outside a multibot of its own species"
});

impl SpeciesKeys {
    fn switches(&self) -> Switches {
        let switches = [
            (Switches::PLANT, self.plant),
            (Switches::BLIND, self.blind),
            (Switches::INERT, self.inert),
            (Switches::IMMOBILE, self.immobile),
            (Switches::STERILE, self.sterile),
            (Switches::VIRUS_IMMUNE, self.virus_immune),
            (Switches::NO_CHLOROPLASTS, self.no_chloroplasts),
            (Switches::MULTIBOT_ONLY, self.multibot_only),
        ];
        switches.into_iter().filter_map(|(switch, is_on)| is_on.then_some(switch)).collect()
    }
}

const RATE: Bounds = Bounds::new(0.0, 2e9);
const LENGTH: Bounds = Bounds::new(0.0, super::key::UNLIMITED);

section!(RateKeys {
    enabled: bool = true; "false: the species mutates only through `.mrepro`"
    rate: f64 = 5000.0, in (RATE.min, RATE.max); "rate of every operator that the table does not name"
    point_value_percent: u32 = 80, in (0, 100); "how often `point` changes a token's value and not its class"
    copy_value_percent: u32 = 80, in (0, 100); "the same for `copy_error`"
});

/// One species of a scenario.
#[derive(Clone, Debug)]
pub(crate) struct Species {
    pub name: String,
    pub dna: Dna,
    pub count: u32,
    /// Where `count` was set, for the message if the founders do not fit.
    pub count_place: Place,
    pub energy: f64,
    pub region: [f64; 4],
    pub color: [u8; 3],
    pub fixed: bool,
    pub switches: Switches,
    pub rates: Arc<Rates>,
    /// As they were given, without the DNA.
    keys: SpeciesKeys,
}

/// The name that a `[[species]]` table gives its species.
pub(crate) fn name_of(entries: &Entries) -> Option<String> {
    let text = |key: &str| match &entries.get(key)?.value {
        Value::Text(text) => Some(text),
        _ => None,
    };
    text("name").cloned().or_else(|| stem(text("file")?))
}

pub(crate) fn stem(file: impl AsRef<Path>) -> Option<String> {
    Some(file.as_ref().file_stem()?.to_string_lossy().into_owned())
}

/// Where a species' DNA is looked for, and where remarks on it go.
pub(crate) struct Sources<'a> {
    /// The folder that relative paths start from; `None` if the scenario may not name files.
    pub folder: Option<&'a Path>,
    pub scenario: &'a str,
    pub warnings: &'a mut Vec<String>,
}

impl Species {
    /// `index` counts the species before this one.
    pub fn read(mut table: Table, index: usize, sources: &mut Sources<'_>) -> Result<Self, ScenarioError> {
        let [file_place, dna_place, count_place, region_place, color_place] =
            ["file", "dna", "count", "region", "color"].map(|key| table.place_of(key));
        let keys = SpeciesKeys::read(&mut table)?;
        let rates = read_rates(table.table("mutation")?)?;
        table.finish()?;

        let (bot, source) = match (&keys.file, &keys.dna, sources.folder) {
            (Some(file), None, Some(folder)) => {
                let path = folder.join(file);
                let unreadable =
                    |why| table.error(&file_place, "file", format!("names {}: {why}", path.display()));
                let bytes = files::read(&path, files::MAX_BOT_BYTES).map_err(unreadable)?;
                (files::parse_bot(&path, &bytes)?, path.display().to_string())
            }
            (Some(_), None, None) => {
                return Err(table.error(
                    &file_place,
                    "file",
                    "cannot be used in a scenario with no folder; use `dna`",
                ));
            }
            (None, Some(text), _) => {
                let name = table.require("name", keys.name.as_ref())?;
                let bot = BotFile::parse(text).map_err(|error| {
                    table.error(
                        &dna_place,
                        "dna",
                        format!("does not load, in its line {}: {error}", error.line()),
                    )
                })?;
                (bot, format!("{}: the DNA of \"{name}\"", sources.scenario))
            }
            (Some(_), Some(_), _) => {
                return Err(table.error(&dna_place, "dna", "and `file` exclude each other"));
            }
            (None, None, _) => return Err(table.error(&file_place, "file", "or `dna` is required")),
        };
        sources.warnings.extend(files::remark(&source, &bot));

        let [left, top, right, bottom] = keys.region;
        if left > right || top > bottom {
            let complaint = "must be [left, top, right, bottom], with left ≤ right and top ≤ bottom";
            return Err(table.error(&region_place, "region", complaint));
        }
        let color = match &keys.color {
            Some(text) => parse_color(text).ok_or_else(|| {
                table.error(&color_place, "color", format!("must be \"#rrggbb\", not \"{text:.60}\""))
            })?,
            None => default_color(index, keys.plant),
        };
        Ok(Self {
            name: table.require("name", keys.name.clone().or_else(|| stem(keys.file.as_ref()?)))?,
            dna: bot.dna().clone(),
            count: keys.count,
            count_place,
            energy: keys.energy.into(),
            region: keys.region,
            color,
            fixed: keys.fixed,
            switches: keys.switches(),
            rates: Arc::new(rates),
            keys: SpeciesKeys { file: None, dna: None, ..keys },
        })
    }

    pub fn write(&self, text: &mut String) {
        let [red, green, blue] = self.color;
        let keys = SpeciesKeys {
            name: Some(self.name.clone()),
            color: Some(format!("#{red:02x}{green:02x}{blue:02x}")),
            ..self.keys.clone()
        };
        *text += "\n[[species]]\n";
        keys.write(text);
        *text += &format!("dna = '''\n{}'''\n\n[species.mutation]\n", self.dna);
        let rates = &*self.rates;
        *text += &format!(
            "enabled = {}\npoint_value_percent = {}\ncopy_value_percent = {}\n",
            rates.enabled, rates.point_value_percent, rates.copy_value_percent
        );
        for operator in Operator::ALL {
            let (rate, length) = (rates[operator].one_in, [rates[operator].mean, rates[operator].deviation]);
            *text += &format!(
                "{} = {}\n{} = {}\n",
                operator.key(),
                rate.show(),
                operator.length_key(),
                length.show()
            );
        }
    }

    pub fn keys() -> Vec<(&'static str, Vec<Key>)> {
        let mut rates = RateKeys::keys();
        for operator in Operator::ALL {
            rates.push(Key {
                name: operator.key(),
                shape: Shape::Number,
                bounds: RATE,
                kind: f64::kind(RATE),
                default: "rate".to_owned(),
                f1: None,
                meaning: "one in this many; 0 is off",
            });
            rates.push(Key {
                name: operator.length_key(),
                shape: Shape::Numbers(2),
                bounds: LENGTH,
                kind: <[f64; 2]>::kind(LENGTH),
                default: operator.default_length().show(),
                f1: None,
                meaning: "mean and standard deviation of its run length",
            });
        }
        vec![("species", SpeciesKeys::keys()), ("species.mutation", rates)]
    }
}

fn read_rates(mut table: Table) -> Result<Rates, ScenarioError> {
    let keys = RateKeys::read(&mut table)?;
    let mut rates = Rates::uniform(keys.rate);
    rates.enabled = keys.enabled;
    rates.point_value_percent = keys.point_value_percent.into();
    rates.copy_value_percent = keys.copy_value_percent.into();
    for operator in Operator::ALL {
        let rate = &mut rates[operator];
        rate.one_in = table.get(operator.key(), RATE)?.unwrap_or(rate.one_in);
        [rate.mean, rate.deviation] =
            table.get(operator.length_key(), LENGTH)?.unwrap_or(operator.default_length());
    }
    table.finish()?;
    Ok(rates)
}

fn parse_color(text: &str) -> Option<[u8; 3]> {
    let digits =
        text.trim().strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'))?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

fn default_color(index: usize, plant: bool) -> [u8; 3] {
    const PLANTS: [[u8; 3]; 3] = [[70, 190, 90], [150, 205, 70], [40, 160, 130]];
    const ANIMALS: [[u8; 3]; 7] = [
        [170, 120, 240],
        [240, 90, 80],
        [70, 150, 250],
        [250, 180, 50],
        [240, 120, 200],
        [80, 215, 225],
        [200, 150, 110],
    ];
    if plant { PLANTS[index % PLANTS.len()] } else { ANIMALS[index % ANIMALS.len()] }
}
