//! The record of one bot, which `.sim` and `.dbo` files share.

use darwinjit_compiler::{Class, Dna, MAX_TOKENS, Token};

use super::stream::{Read, Stream};
use crate::scenario::legacy::sheet::OPERATORS;
use crate::scenario::{Rate, Rates};

/// A record has room for this many ties, of which the first is never used.
const TIE_SLOTS: usize = 11;
/// A table of rates has room for this many operators.
pub(super) const OPERATOR_SLOTS: usize = 21;

/// One end of a tie.
#[derive(Clone, Copy, Default)]
pub(super) struct SavedTie {
    pub port: i16,
    /// The partner's [slot](SavedBot::slot), or 0 after the last tie.
    pub partner: i16,
    /// In radians, if this end keeps an angle.
    pub angle: Option<f64>,
    /// A birth tie counts down from 100 to 1, and a soft tie up from −20 to −1.
    pub countdown: i16,
    pub is_maker: bool,
    /// The spring's constant and its length at rest, from 2.46 on.
    pub spring: Option<[f64; 2]>,
}

/// A species' switches, which each bot has too.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SavedSwitches {
    pub plant: bool,
    pub blind: bool,
    pub inert: bool,
    pub immobile: bool,
    pub sterile: bool,
    pub virus_immune: bool,
    pub no_chloroplasts: bool,
    pub multibot_only: bool,
}

pub(super) struct SavedBot {
    /// Its place in DarwinBots' list of bots, by which ties and shots name it.
    pub slot: i16,
    pub id: i32,
    pub parent: i32,
    pub species: String,
    pub exists: bool,
    pub is_corpse: bool,
    pub is_fixed: bool,
    pub switches: SavedSwitches,
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    /// In radians, and in radians a cycle.
    pub aim: f64,
    pub spin: f64,
    pub energy: f64,
    /// The other amounts, each with its key in `[[bot]]`.
    pub amounts: Vec<(&'static str, f64)>,
    /// `None` in a file from before there were chloroplasts.
    pub chloroplasts: Option<f64>,
    pub age: i32,
    pub generation: i16,
    pub mutations: i32,
    pub children: i16,
    pub color: i32,
    pub ties: Vec<SavedTie>,
    /// From address 1 on.
    pub memory: Vec<i16>,
    pub dna: Dna,
    pub rates: Rates,
    /// Whether the four operators of `mutation.extra_operators` were on.
    pub has_extra_operators: bool,
    pub is_fertilised: bool,
}

/// So many tokens. A genome ends at its first `end`.
pub(super) fn read_dna(stream: &mut Stream, count: usize) -> Read<Dna> {
    let token = |stream: &mut Stream| {
        let [class, value] = stream.several(Stream::integer)?;
        let class = usize::try_from(class).ok().and_then(|class| Class::ALL.get(class));
        // DarwinBots passes over a token of a class that it does not know, as it does over one of this class.
        Ok(Token::new(class.copied().unwrap_or(Class::Reserved), value))
    };
    let mut tokens = (0..count).map(|_| token(stream)).collect::<Read<Vec<_>>>()?;
    tokens.truncate(MAX_TOKENS - 1);
    Ok(Dna::from_tokens(tokens))
}

/// Reads the run lengths of a table of rates.
pub(super) fn read_lengths(stream: &mut Stream, rates: &mut Rates) -> Read<()> {
    let lengths: [f64; 2 * OPERATOR_SLOTS] = stream.several(Stream::single)?;
    for (&operator, length) in OPERATORS.iter().zip(lengths.chunks(2)) {
        rates[operator] = Rate { mean: length[0], deviation: length[1], ..rates[operator] };
    }
    Ok(())
}

/// Reads the start of a table of rates.
pub(super) fn read_rates(stream: &mut Stream) -> Read<Rates> {
    let (mut rates, one_in): (_, [f64; OPERATOR_SLOTS]) = (Rates::default(), stream.several(Stream::single)?);
    OPERATORS.iter().zip(one_in).for_each(|(&operator, one_in)| rates[operator].one_in = one_in);
    Ok(rates)
}

pub(super) fn read_percentages(stream: &mut Stream, rates: &mut Rates) -> Read<()> {
    [rates.copy_value_percent, rates.point_value_percent] = stream.several(Stream::integer)?.map(f64::from);
    Ok(())
}

fn read_tie(stream: &mut Stream) -> Read<SavedTie> {
    let [port, partner, _] = stream.several(Stream::integer)?;
    let ([angle, _], keeps_angle) = (stream.several(Stream::single)?, stream.boolean()?);
    stream.skip(10)?;
    let [countdown, _, is_target, ..]: [i16; 6] = stream.several(Stream::integer)?;
    Ok(SavedTie {
        port,
        partner,
        angle: keeps_angle.then_some(angle),
        countdown,
        is_maker: is_target == 0,
        spring: None,
    })
}

impl SavedBot {
    pub fn read(stream: &mut Stream) -> Read<Self> {
        let [plant, _, is_fixed] = stream.several(Stream::boolean)?;
        let [x, y, vx, vy, aim, spin, _] = stream.several(Stream::single)?;
        let mut ties: [SavedTie; TIE_SLOTS] = stream.several(read_tie)?;
        let energy = stream.single()?;
        // The names of its `def`s.
        (0..50).try_for_each(|_| stream.count().and_then(|length| stream.skip(length + 2)))?;
        let [_, _, memory @ ..]: [i16; 1002] = stream.several(Stream::integer)?;
        let length = stream.count()?;
        // Whatever the last token is, DarwinBots takes it for `end`.
        let dna = read_dna(stream, length.saturating_sub(1))?;
        stream.skip(4 * length.min(1))?;
        let mut rates = read_rates(stream)?;
        let [children, mutations, _] = stream.several(Stream::integer)?;
        let [parent, age, _] = stream.several(Stream::long)?;
        let [_, generation, ..]: [i16; 17] = stream.several(Stream::integer)?;
        let (color, [body, buoyancy], is_corpse) =
            (stream.long()?, stream.several(Stream::single)?, stream.boolean()?);
        let [permanent_waste, waste, poison, venom] = stream.several(Stream::single)?;
        let [_, exists, _] = stream.several(Stream::boolean)?;
        let (species, _owner) = (stream.text(Stream::count)?, stream.text(Stream::count)?);
        // The log of its mutations. A length of 1 says that the true length follows.
        let log =
            stream.count().and_then(|length| if length == 1 { stream.long_count() } else { Ok(length) })?;
        stream.skip(log)?;
        rates.enabled = stream.boolean()?;
        read_lengths(stream, &mut rates)?;
        read_percentages(stream, &mut rates)?;
        let [_, _, slot] = stream.several(Stream::integer)?;
        let [blind, inert, immobile, sterile] = stream.several(Stream::boolean)?;
        let ([shell, slime], [virus_immune, _]) =
            (stream.several(Stream::single)?, stream.several(Stream::boolean)?);
        let sperm = stream.count()?;
        stream.skip(4 * sperm)?;
        let is_fertilised = stream.integer()? >= 0 && sperm > 0;
        // A list of 501 ancestors, and the number of its simulation.
        stream.skip(2 + 501 * 12 + 4)?;
        let id = stream.long()?;

        let mut bot = Self {
            slot,
            id,
            parent,
            species,
            exists,
            is_corpse,
            is_fixed,
            switches: SavedSwitches {
                plant,
                blind,
                inert,
                immobile,
                sterile,
                virus_immune,
                ..SavedSwitches::default()
            },
            position: [x, y],
            velocity: [vx, vy],
            aim,
            spin,
            energy,
            amounts: vec![
                ("body", body),
                ("shell", shell),
                ("slime", slime),
                ("venom", venom),
                ("poison", poison),
                ("waste", waste),
                ("permanent_waste", permanent_waste),
                ("buoyancy", buoyancy),
            ],
            chloroplasts: None,
            age,
            generation,
            mutations: mutations.into(),
            children,
            color,
            ties: Vec::new(),
            memory: memory.to_vec(),
            dna,
            rates,
            has_extra_operators: false,
            is_fertilised,
        };
        bot.read_later_fields(stream, &mut ties)?;
        bot.ties = ties[1..].iter().copied().take_while(|tie| tie.partner > 0).collect();
        stream.end_record().map(|()| bot)
    }

    /// What the releases after 2.45 have added. The record can end after any of these.
    fn read_later_fields(&mut self, stream: &mut Stream, ties: &mut [SavedTie]) -> Read<()> {
        for field in 0.. {
            if !stream.has_more_fields() {
                break;
            }
            match field {
                0 => stream.skip(2)?,
                1 => ties.iter_mut().try_for_each(|tie| {
                    stream.skip(5)?;
                    stream.several(Stream::single).map(|spring| tie.spring = Some(spring))
                })?,
                2 => stream.skip(4)?,
                3 => self.chloroplasts = Some(stream.single()?),
                // The memory that it is still to inherit, and its tag.
                4 => stream.skip(30)?,
                5 => stream.skip(50)?,
                6 => self.has_extra_operators = stream.boolean()?,
                7 => self.switches.no_chloroplasts = stream.boolean()?,
                8 => self.switches.multibot_only = stream.bytes(1)? != [0],
                9 | 10 => stream.skip(1)?,
                // The mutations that its bot file had brought along.
                11 => self.mutations = self.mutations.saturating_add(stream.long()?),
                12 => stream.skip(8)?,
                _ => break,
            }
        }
        Ok(())
    }
}
