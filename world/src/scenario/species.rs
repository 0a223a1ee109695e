//! The `[[species]]` tables of a scenario.

use std::path::Path;
use std::sync::Arc;

use darwinjit_compiler::{BotFile, Dna};

use super::bots::{self, Owner};
use super::error::{Place, ScenarioError};
use super::key::{Bounds, Key, Section, Setting, section};
use super::settings::Preset;
use super::table::Table;
use super::tree::{Entries, Value};
use super::{PlacedBot, Rates, Switches, dna_text, files, rates, write};

/// The most bots that a world can hold.
pub(crate) const MAX_BOTS: u32 = 1_000_000_000;

section!(SpeciesKeys {
    name: Option<String> = None; "unique; the stem of `file` unless given, and required with `dna`"
    file: Option<String> = None; "path of a bot file or a `.dbo` organism, relative to the scenario"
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
    /// Each switch, with its key and whether it is on.
    fn switches(&self) -> [(Switches, &'static str, bool); 8] {
        [
            (Switches::PLANT, "plant", self.plant),
            (Switches::BLIND, "blind", self.blind),
            (Switches::INERT, "inert", self.inert),
            (Switches::IMMOBILE, "immobile", self.immobile),
            (Switches::STERILE, "sterile", self.sterile),
            (Switches::VIRUS_IMMUNE, "virus_immune", self.virus_immune),
            (Switches::NO_CHLOROPLASTS, "no_chloroplasts", self.no_chloroplasts),
            (Switches::MULTIBOT_ONLY, "multibot_only", self.multibot_only),
        ]
    }
}

/// One species of a scenario.
#[derive(Clone, Debug)]
pub(crate) struct Species {
    pub name: String,
    pub dna: Dna,
    /// They are only for showing the DNA.
    pub cell_names: Arc<dna_text::CellNames>,
    pub count: u32,
    /// Where `count` was set, for the message if the founders do not fit.
    pub count_place: Place,
    pub energy: f64,
    pub region: [f64; 4],
    pub color: [u8; 3],
    pub fixed: bool,
    pub switches: Switches,
    pub rates: Arc<Rates>,
    /// If its founders are whole organisms: the bots of one, and their tables as they were given.
    pub organism: Arc<[PlacedBot]>,
    pub organism_text: Arc<str>,
    /// False until an event has brought it in, and after one has removed it. Only a species that is present is replanted.
    pub is_present: bool,
    /// False for one that an event has made out of living bots. It has no DNA of its own.
    pub has_founders: bool,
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

/// The name itself, or else the first that is free of `name 2`, `name 3` and so on.
pub(crate) fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
    names.find(|name| !is_taken(name)).expect("the numbers do not end")
}

/// The index of the species that a key of this table names.
pub(super) fn find(
    all: &[Species],
    name: &str,
    table: &Table,
    place: &Place,
    key: &str,
) -> Result<usize, ScenarioError> {
    all.iter().position(|species| species.name == name).ok_or_else(|| unknown(table, place, key, name))
}

pub(super) fn unknown(table: &Table, place: &Place, key: &str, name: &str) -> ScenarioError {
    table.error(place, key, format!("must be the name of a [[species]], not \"{name:.60}\""))
}

/// Where a species' DNA is looked for, and where remarks on it go.
pub(crate) struct Sources<'a> {
    /// The folder that relative paths start from; `None` if the scenario may not name files.
    pub folder: Option<&'a Path>,
    pub scenario: &'a str,
    pub warnings: &'a mut Vec<String>,
}

impl Sources<'_> {
    /// The keys of a species that the file under a table's key `file` stands for, `dna` among them.
    pub fn load(&mut self, table: &Table, file: &str) -> Result<Entries, ScenarioError> {
        let refuse = |why: String| table.error(&table.place_of("file"), "file", why);
        if table.entries().contains_key("dna") {
            return Err(table.error(&table.place_of("dna"), "dna", "and `file` exclude each other"));
        }
        let no_folder = || refuse("cannot be used in a scenario with no folder; use `dna`".to_owned());
        let path = self.folder.ok_or_else(no_folder)?.join(file);
        let bytes = files::read(&path, files::MAX_BOT_BYTES)
            .map_err(|why| refuse(format!("names {}: {why}", path.display())))?;
        files::species_keys(&path, &bytes, self.warnings)
    }
}

impl Species {
    /// `index` counts the species before this one. `loaded` holds the keys from a bot's file, if that has been read
    /// already. The table's own keys come before those.
    pub fn read(
        mut table: Table,
        index: usize,
        mut loaded: Option<Entries>,
        sources: &mut Sources<'_>,
    ) -> Result<Self, ScenarioError> {
        let [file_place, dna_place, count_place] = ["file", "dna", "count"].map(|key| table.place_of(key));
        // This reading finds a misspelt key before a missing file is reported.
        let mut trial = Table::under(table.path("").trim_end_matches('.'), table.entries().clone());
        let SpeciesKeys { name, file, dna, .. } = SpeciesKeys::read(&mut trial)?;
        _ = (trial.table("mutation")?, trial.tables("bot")?, trial.tables("tie")?);
        trial.finish()?;
        if let Some(file) = &file {
            loaded = Some(sources.load(&table, file)?);
        } else if dna.is_none() && loaded.is_none() {
            return Err(table.error(&file_place, "file", "or `dna` is required"));
        }
        let name = table.require("name", name.or_else(|| stem(file?)))?;
        let mut loaded = Table::under("species", loaded.unwrap_or_default());
        let mut species = Self { count_place, has_founders: true, ..Self::without_founders(name, index) };
        species.rates = Arc::new(rates::updated(Rates::default(), loaded.table("mutation")?)?);
        table.fill_in(loaded.drain());

        let (mut organism, mut text) = (table.entries().clone(), String::new());
        organism.retain(|key, _| key == "bot" || key == "tie");
        write::entries("", &organism, &mut text);
        let (bots, ties) = (table.tables("bot")?, table.tables("tie")?);
        let has_color = table.entries().contains_key("color");
        species.keys.count = SpeciesKeys::preset(Preset::Default).count;
        species.update(&mut table)?;
        let dna_source = species.keys.dna.take().unwrap_or_default();
        let bot = read_dna(&table, &dna_place, &dna_source)?;
        species.cell_names = dna_text::cell_names(&bot, &dna_source).into();
        if dna.is_some() {
            sources.warnings.extend(files::remark(
                &format!("{}: the DNA of \"{}\"", sources.scenario, species.name),
                &bot,
            ));
        }
        if !has_color {
            species.color = default_color(index, species.keys.plant);
        }
        species.keys.file = None;
        species.organism = bots::read(bots, ties, Owner::Species(&species.rates))?.into();
        Ok(Self { dna: bot.dna().clone(), organism_text: text.into(), is_present: true, ..species })
    }

    /// A species that is only a name, for bots that live already.
    pub fn without_founders(name: String, index: usize) -> Self {
        let keys = SpeciesKeys { count: 0, ..SpeciesKeys::preset(Preset::Default) };
        Self {
            name,
            dna: Dna::from_tokens(Vec::new()),
            cell_names: Arc::default(),
            count: 0,
            count_place: Place::Nowhere,
            energy: keys.energy.into(),
            region: keys.region,
            color: default_color(index, false),
            fixed: false,
            switches: Switches::empty(),
            rates: Arc::default(),
            organism: Arc::default(),
            organism_text: Arc::default(),
            is_present: false,
            has_founders: false,
            keys,
        }
    }

    /// Takes over the keys of a table, which must hold no others.
    pub fn update(&mut self, table: &mut Table) -> Result<(), ScenarioError> {
        let [region_place, color_place] = ["region", "color"].map(|key| table.place_of(key));
        self.keys.update(table)?;
        if let Some(mutation) = table.optional_table("mutation")? {
            self.rates = Arc::new(rates::updated(Rates::clone(&self.rates), mutation)?);
        }
        table.finish()?;
        if let Some(text) = self.keys.color.take() {
            self.color = read_color(table, &color_place, &text)?;
        }
        self.region = check_region(table, &region_place, self.keys.region)?;
        (self.count, self.energy, self.fixed) = (self.keys.count, self.keys.energy.into(), self.keys.fixed);
        self.switches = self
            .keys
            .switches()
            .into_iter()
            .filter_map(|(switch, _, is_on)| is_on.then_some(switch))
            .collect();
        Ok(())
    }

    /// The switches that a table of keys names.
    pub fn switches_in(&self, keys: &Entries) -> Switches {
        self.keys
            .switches()
            .into_iter()
            .filter_map(|(switch, key, _)| keys.contains_key(key).then_some(switch))
            .collect()
    }

    /// How many bots one founder is.
    pub fn founder_size(&self) -> usize {
        self.organism.len().max(1)
    }

    /// Writes its tables under this header, such as `[[species]]`.
    pub fn write(&self, header: &str, text: &mut String) {
        let [red, green, blue] = self.color;
        let color = Some(format!("#{red:02x}{green:02x}{blue:02x}"));
        *text += &format!("\n{header}\n");
        SpeciesKeys { name: Some(self.name.clone()), color, ..self.keys.clone() }.write(text);
        *text += &format!(
            "dna = '''\n{}'''\n{}",
            dna_text::write_named(&self.dna, &self.cell_names),
            self.organism_text
        );
        *text += &format!("\n[{}.mutation]\n", header.trim_matches(['[', ']']));
        rates::write(&self.rates, text);
    }

    pub fn keys() -> Vec<(&'static str, Vec<Key>)> {
        vec![("species", SpeciesKeys::keys()), ("species.mutation", rates::keys())]
    }
}

/// The DNA under a table's key `dna`.
pub(super) fn read_dna(table: &Table, place: &Place, text: &str) -> Result<BotFile, ScenarioError> {
    dna_text::parse(text).map_err(|error| {
        table.error(place, "dna", format!("does not load, in its line {}: {error}", error.line()))
    })
}

/// The colour under a table's key `color`.
pub(super) fn read_color(table: &Table, place: &Place, text: &str) -> Result<[u8; 3], ScenarioError> {
    let digits = text.trim().strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let refuse = || table.error(place, "color", format!("must be \"#rrggbb\", not \"{text:.60}\""));
    let [_, red, green, blue] =
        digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).ok_or_else(refuse)?.to_be_bytes();
    Ok([red, green, blue])
}

/// Checks the value of a table's key `region`.
pub(super) fn check_region(
    table: &Table,
    place: &Place,
    region: [f64; 4],
) -> Result<[f64; 4], ScenarioError> {
    let [left, top, right, bottom] = region;
    if left > right || top > bottom {
        return Err(table.error(
            place,
            "region",
            "must be [left, top, right, bottom], with left ≤ right and top ≤ bottom",
        ));
    }
    Ok(region)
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
