//! Every world-wide key: its type, default, `f1` value, range and meaning. The manual's tables come from here.

use std::num::NonZeroI32;

use super::error::ScenarioError;
use super::key::{Bounds, Key, Section, Setting, Shape, UNLIMITED, section, words};
use super::table::Table;
use super::tree::Value;
use crate::math::{Axis, Vec2};

words!(Preset { Default "default", F1 "f1" });
words!(AgeGrowth { Constant "constant", Log "log", Linear "linear" });
words!(Exchange { Proportional "proportional", Fixed "fixed" });
words!(ThresholdMode { Override "override", Latch "latch", Restart "restart" });
words!(DecayShot { None "none", Waste "waste", Energy "energy" });
words!(Topology { Ring "ring", Grid "grid", All "all" });
words!(Oscillation { Off "off", Square "square", Sine "sine" });

section!(Top {
    seed: i64 = 1, in (0, UNLIMITED); "fixes every random draw; `--seed` overrides it"
    preset: Preset = Preset::Default; "`\"f1\"` is the rule set of the DarwinBots F1 league"
});

section!(Field {
    width: u32 = 32000, f1 9237, in (1000, 2_304_000); "size along `x`"
    height: u32 = 32000, f1 6928, in (1000, 2_304_000); "size along `y`"
    wrap_x: bool = false, f1 true; "the left and right edges are joined; otherwise they are walls"
    wrap_y: bool = false, f1 true; "the same for the top and bottom edges"
});

impl Field {
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width.into(), self.height.into())
    }

    #[inline]
    pub fn wraps(&self, axis: Axis) -> bool {
        if axis == Axis::X { self.wrap_x } else { self.wrap_y }
    }
}

section!(Physics {
    max_velocity: f64 = 40.0, f1 180.0, in (0, 1000); "speed limit of a bot, per cycle"
    thrust_efficiency: f64 = 0.66, in (0, 1); "share of a bot's push that becomes motion"
    brownian: f64 = 0.0, in (0, 100); "strength of random jostling"
    density: f64 = 0.0, in (0, 0.001); "density of the fluid; water is 1e-7"
    viscosity: f64 = 0.0, in (0, 0.1); "viscosity of the fluid; water is 0.0005"
    gravity_z: f64 = 0.0, f1 2.0, in (0, 100); "presses bots on the floor; friction needs it"
    static_friction: f64 = 0.0, f1 0.6, in (0, 2); "floor friction against starting to move"
    kinetic_friction: f64 = 0.0, f1 0.4, in (0, 2); "floor friction while moving"
    gravity_y: f64 = 0.0, in (0, 100); "pull towards the bottom edge"
    elasticity: f64 = 0.0, in (-1, 1); "bounce in collisions between bots"
    zero_momentum: bool = false; "a bot's velocity is dropped after each move"
    fixed_radius: bool = false; "every bot has radius 60"
    mutual_gravity: f64 = 0.0, in (0, 1e9); "constant of the attraction between bots; 0 is off. Its cost grows with the square of the population"
    tide_period: u32 = 0, in (0, 32000); "cycles in one tide; 0 is off. Tides take over `gravity_y` and `brownian`"
    tide_offset: u32 = 0, in (0, 32000); "cycles by which the tide starts ahead"
});

section!(Costs {
    multiplier: f64 = 1.0, in (-1000, 1000); "the factor on every price; `[costs.dynamic]` moves it"
    number: f64 = 0.0, in (0, 1000); "price of a number in the DNA"
    read: f64 = 0.0, in (0, 1000); "price of a memory read such as `*.eye5`"
    basic: f64 = 0.0, in (0, 1000); "price of a basic operator such as `add`"
    advanced: f64 = 0.0, in (0, 1000); "price of an advanced operator such as `angle`"
    bitwise: f64 = 0.0, in (0, 1000); "price of a bitwise operator"
    condition: f64 = 0.0, f1 0.004, in (0, 1000); "price of a comparison"
    logic: f64 = 0.0, in (0, 1000); "price of a logic operator such as `and`"
    store: f64 = 0.0, f1 0.04, in (0, 1000); "price of `store`; the other writes pay a fraction of it"
    flow: f64 = 0.0, in (0, 1000); "price of `cond`, `start`, `else` and `stop`"
    r#move: f64 = 0.0, f1 0.05, in (0, 1000); "price of a unit of thrust"
    turn: f64 = 0.0, in (0, 1000); "price of a radian of turning"
    shot: f64 = 0.0, f1 2.0, in (0, 1000); "price of a shot"
    tie: f64 = 0.0, f1 2.0, in (0, 1000); "price of an attempt to make a tie, a birth tie included"
    shell: f64 = 0.0, f1 0.1, in (0, 1000); "fee on a unit of shell made"
    slime: f64 = 0.0, f1 0.1, in (0, 1000); "fee on a unit of slime made"
    venom: f64 = 0.0, f1 0.01, in (0, 1000); "fee on a unit of venom made"
    poison: f64 = 0.0, f1 0.01, in (0, 1000); "fee on a unit of poison made"
    chloroplast: f64 = 0.0, f1 0.2, in (0, 1000); "price of a chloroplast made"
    body_upkeep: f64 = 0.0, f1 0.00001, in (0, 1000); "price of a unit of body, every cycle"
    dna_upkeep: f64 = 0.0, in (0, 1000); "price of a token of DNA, every cycle"
    dna_copy: f64 = 0.0, in (0, 1000); "price of a token of DNA copied into a child or a virus"
    age: f64 = 0.0, f1 0.01, in (0, 1000); "price of being older than `age_start`, every cycle"
    age_start: u32 = 0, in (0, i32::MAX); "the last age that is free"
    age_growth: AgeGrowth = AgeGrowth::Constant; "how the price of age rises"
    age_slope: f64 = 0.0, in (0, 1000); "what each cycle of age adds to the price under `\"linear\"`"
});

section!(DynamicCosts {
    enabled: bool = false; "steer `costs.multiplier` to bring the population to `target`"
    target: i64 = 0, in (0, UNLIMITED); "the population aimed at"
    sensitivity: f64 = 50.0, in (0, 1e7); "size of a steering step"
    upper_margin: f64 = 0.0, in (0, 1000); "tolerated excess, in percent of `target`"
    lower_margin: f64 = 0.0, in (0, 1000); "tolerated shortfall, in percent of `target`"
    count_plants: bool = false; "plants count towards the population"
    allow_negative: bool = false; "steering may take the multiplier below 0"
    free_below: i64 = 0, in (0, UNLIMITED); "with fewer bots than this, everything is free; 0 is off. Works without `enabled`"
    restore_above: i64 = 0, in (0, UNLIMITED); "with more bots than this, prices come back"
});

section!(Shots {
    exchange: Exchange = Exchange::Proportional; "whether a feeding shot's power follows its strength or is a set amount"
    proportion: f64 = 1.0, in (0, 100); "factor on the power under `\"proportional\"`"
    fixed_amount: u32 = 200, in (0, 32000); "the power under `\"fixed\"`"
    energy_decay: bool = true; "false: energy shots neither weaken nor expire"
    waste_decay: bool = true; "false: waste shots neither weaken nor expire"
});

section!(Sun {
    energy: u32 = 10, f1 40, in (0, 100_000); "strength of the light that feeds chloroplasts"
    wander: bool = false, f1 true; "only a band of the field is lit, and it drifts and changes width"
    day_night: bool = false; "day and night alternate"
    day_length: u32 = 500, in (0, 32000); "a day, and a night, lasts this many cycles plus one"
    starts_up: bool = true; "the world begins in daylight"
    rise_below: u32 = 0, in (0, i32::MAX); "the sun shines when the world's total energy is below this; 0 is off"
    set_above: u32 = 0, in (0, i32::MAX); "the sun sets when the total is above this; 0 is off"
    threshold_mode: ThresholdMode = ThresholdMode::Override; "a crossed threshold rules that cycle only; or switches day and night for good; or switches them and restarts the day's clock"
    pond: bool = false; "light fades with depth, and `pond_light` replaces `energy`"
    pond_light: u32 = 0, in (0, 32000); "light at the top edge of a pond"
    pond_gradient: f64 = 1.02, in (0, 10); "exponent of the fading"
});

section!(Plants {
    start_chloroplasts: u32 = 16000, in (0, 32000); "chloroplasts of a plant that is put into the world"
    body_share: f64 = 0.75, f1 0.5, in (0, 1); "share of the energy from light that becomes body"
    max_population: i64 = 100, f1 25, in (0, UNLIMITED); "above this stock, plants neither reproduce nor make chloroplasts"
    repopulate_below: i64 = 15, f1 10, in (0, UNLIMITED); "below this stock new plants are added; 0 is off"
    repopulate_count: u32 = 10, in (0, 32000); "plants added each time"
    repopulate_interval: u32 = 10, f1 25, in (0, 32000); "cycles of low stock between additions"
});

section!(Corpses {
    enabled: bool = true, f1 false; "a bot that runs out of energy stays as food"
    decay: f64 = 0.0, in (0, 32000); "a decay step takes a tenth of this from a corpse's body"
    decay_interval: u32 = 100, in (1, 32000); "cycles between decay steps"
    decay_shot: DecayShot = DecayShot::None; "the shot a corpse gives off at each step"
});

section!(Waste {
    threshold: NonZeroI32 = const { NonZeroI32::new(400).unwrap() }, f1 const { NonZeroI32::new(10000).unwrap() }, in (-1, i32::MAX); "waste above this scrambles a bot's memory; -1 is never"
});

section!(Rules {
    ties: bool = true; "false: `.tie` does nothing (birth ties still form)"
    asexual_reproduction: bool = true; "false: only plants may use `.repro` and `.mrepro`"
    fixing: bool = true; "false: `.fixpos` is ignored, and bots stay fixed or free as they began"
    max_body: u32 = 32100, in (0, 32100); "a bot with more body is removed, unless it has at least half as many chloroplasts as body and at most 5 kills; 32000 or more is never"
    kill_stingy_parents: bool = false; "a bot that offers its child less than 3 percent dies"
    full_price: bool = false; "a bot gets only as much thrust as it can pay for, and no shot that it cannot pay for"
});

section!(Mutation {
    enabled: bool = true, f1 false; "false: DNA never mutates"
    multiplier: f64 = 1.0, in (0, UNLIMITED); "factor on every mutation probability; at 0, DNA never mutates"
    extra_operators: bool = false; "turns on `sysvar_point`, `sysvar_copy_error`, `translocation` and `amplification`"
    oscillation: Oscillation = Oscillation::Off; "a wave replaces `multiplier`"
    high_cycles: u32 = 0, in (0, 1 << 30); "length of the wave's high part"
    low_cycles: u32 = 0, in (0, 1 << 30); "length of the wave's low part"
    speciation_percent: u32 = 0, in (0, 32000); "mutations, in percent of DNA length, that found a new species; 0 is off"
    max_species: u32 = 49, in (0, 10000); "no species is founded while the world has this many"
    drift: bool = false; "the rates themselves drift"
    drift_interval: u32 = 3000, in (0, 32000); "cycles of age between drifts during life; 0 is never"
    drift_rate_chance: u32 = 100, in (0, 100); "percent chance that a rate drifts"
    drift_rate_divisor: f64 = 1.0, in (0, UNLIMITED); "divisor in the exponent of a rate's drift factor; 0 is no factor"
    drift_rate_step: f64 = 0.0, in (0, UNLIMITED); "largest step that a drift adds to a rate"
    drift_length_chance: u32 = 30, in (0, 100); "percent chance that a run length drifts"
    drift_length_divisor: f64 = 7.0, in (0, UNLIMITED); "divisor in the exponent of a run length's drift factor; 0 is no factor"
    drift_length_step: f64 = 1.0, in (0, UNLIMITED); "largest step that a drift adds to a run length"
    drift_value_step: u32 = 15, in (0, 100); "largest step of the two value percentages"
    epigenetic_reset: bool = false; "a much-mutated line loses its inherited memory"
    epigenetic_exponent: f64 = 1.3, in (0, UNLIMITED); "weight of a burst of mutations towards that loss"
    epigenetic_limit: u32 = 17, in (0, 32000); "the total at which the memory is lost"
});

impl Mutation {
    /// Whether any DNA can mutate.
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        let has_wave =
            || self.oscillation != Oscillation::Off && (self.high_cycles, self.low_cycles) != (0, 0);
        self.enabled && (self.multiplier > 0.0 || has_wave())
    }
}

section!(Obstacles {
    visible: bool = false; "eyes see obstacles"
    transparent: bool = false; "eyes see bots behind obstacles"
    solid: bool = false; "no bot gets through an obstacle, however thin that is"
    absorb_shots: bool = false; "a shot ends at an obstacle; otherwise it bounces"
    drift_x: bool = false; "obstacles wander along `x`"
    drift_y: bool = false; "obstacles wander along `y`"
    drift_rate: u32 = 0, in (0, 32000); "strength of the wandering"
});

section!(Islands {
    count: u32 = 1, in (1, 4096); "worlds of this scenario, each with its own seed"
    interval: u32 = 200, in (1, i32::MAX); "cycles between migrations"
    migrants: u32 = 5, in (0, 1_000_000); "organisms that leave each island each time"
    topology: Topology = Topology::Ring; "a migrant goes to the next island; to one of four neighbours on a torus; or to any other"
});

section!(Start {
    cycle: i64 = 0, in (0, 1e15); "the cycles that count as done when the world is made"
    last_id: i64 = 0, in (0, 1e15); "new bots get higher ids than this, and than any `[[bot]]`"
    day_clock: u32 = 0, in (0, 32000); "the cycles since the last sunrise or sunset"
});

/// Defines [`Settings`] from its tables. A nested table follows the one that it lies in.
macro_rules! settings {
    ($($field:ident: $section:ident = $name:literal $(> $inner_field:ident: $inner:ident = $inner_name:literal)?,)*) => {
        /// The rules of a world, as a scenario resolves them.
        #[derive(Clone, Debug)]
        pub(crate) struct Settings {
            pub seed: u64,
            $(pub $field: $section, $(pub $inner_field: $inner,)?)*
        }

        impl Settings {
            pub fn read(root: &mut Table) -> Result<Self, ScenarioError> {
                let Top { seed, preset } = Top::read(root)?;
                let mut settings = Self {
                    seed: seed as u64,
                    $($field: $section::preset(preset), $($inner_field: $inner::preset(preset),)?)*
                };
                settings.update_tables(root).map(|()| settings)
            }

            fn update_tables(&mut self, root: &mut Table) -> Result<(), ScenarioError> {$(
                let mut table = root.table($name)?;
                $(
                    let mut inner = table.table($inner_name)?;
                    self.$inner_field.update(&mut inner)?;
                    inner.finish()?;
                )?
                self.$field.update(&mut table)?;
                table.finish()?;)*
                Ok(())
            }

            pub fn write(&self, text: &mut String) {
                *text += &format!("seed = {}\n", self.seed);
                $(
                    *text += concat!("\n[", $name, "]\n");
                    self.$field.write(text);
                    $(
                        *text += concat!("\n[", $name, ".", $inner_name, "]\n");
                        self.$inner_field.write(text);
                    )?
                )*
            }

            /// The keys of each table; the top level's name is empty.
            pub fn keys() -> Vec<(&'static str, Vec<Key>)> {
                vec![
                    ("", Top::keys()),
                    $(($name, $section::keys()), $((concat!($name, ".", $inner_name), $inner::keys()),)?)*
                ]
            }
        }
    };
}

settings! {
    field: Field = "field",
    physics: Physics = "physics",
    costs: Costs = "costs" > dynamic_costs: DynamicCosts = "dynamic",
    shots: Shots = "shots",
    sun: Sun = "sun",
    plants: Plants = "plants",
    corpses: Corpses = "corpses",
    waste: Waste = "waste",
    rules: Rules = "rules",
    mutation: Mutation = "mutation",
    obstacles: Obstacles = "obstacles",
}

impl Settings {
    /// Takes over the keys of a table that holds nothing else.
    pub fn update(&mut self, mut root: Table) -> Result<(), ScenarioError> {
        let seed: Option<i64> = root.get("seed", Bounds::new(0.0, UNLIMITED))?;
        self.seed = seed.map_or(self.seed, |seed| seed as u64);
        self.update_tables(&mut root)?;
        root.finish()
    }
}
