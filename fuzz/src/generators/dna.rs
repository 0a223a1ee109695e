//! Genomes: well-formed genes, token soup, and mutants of real bots.
//!
//! A fault shows only if its value reaches a cell. So these use few cells, which makes stores and loads meet,
//! prefer the numbers at which words change behaviour, and often end by storing what is left on both stacks.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::unstable::words::{
    ALL_WORDS, Advanced, Basic, Bitwise, Comparison, Logic, Marker, StackEffect, Store, Word,
};
use darwinjit_compiler::{BotFile, Class, Dna, Token};

/// Free cells, sysvars, `.thisgene`, both ends of the tie cells, and the cell that address 0 reads.
pub const ADDRESSES: [i16; 14] = [50, 51, 52, 100, 1, 2, 310, 505, 341, 479, 480, 487, 488, 1000];

/// Numbers at or next to a change in some word's behaviour.
pub const EDGES: [i16; 18] = [
    3,
    5,
    10,
    11,
    100,
    628,
    629,
    999,
    1001,
    1050,
    1256,
    1480,
    4096,
    16_384,
    31_999,
    32_000,
    32_001,
    i16::MAX,
];

/// The project's own bots, each in a style that the community writes in, with their names.
pub static BOTS: LazyLock<[(&str, Dna); 3]> = LazyLock::new(|| {
    let files = [
        ("genes", include_str!("../../bots/genes.txt")),
        ("gates", include_str!("../../bots/gates.txt")),
        ("products", include_str!("../../bots/products.txt")),
    ];
    files.map(|(name, text)| (name, load(text)))
});

/// Phrases that leave a number beyond a literal's range.
const LARGE: &str = "4096 4096 mult, 4096 4096 mult ++, 4096 4096 mult --, 4096 -4096 mult --, 32000 2 mult, \
    32000 32000 mult, 32000 32000 mult 2 mult, 32000 -32000 mult 2 mult ++, 2 10 pow 3 pow, 2 10 pow 3 pow -, \
    2 10 pow 3 pow -- << ++, 2 10 pow 3 pow -- << ++ -, 2 10 pow 3 pow 64 sub <<";

/// Phrases of one operand that bots without conditions are made of, and that the compiler has rules for.
const IDIOMS: &str = "sgn, sgn abs, abs sgn, 0 floor, 0 floor sgn, sgn 0 floor, sgn 0 ceil, dup div, sqr dup div, \
    sgn abs -- -, sgn abs -1 mult 1 add, sgn 1 sub abs, sgn ++, 1 swap sub, dup mult, dup sub, -, 2 mod, 1 &, \
    30000 mult, 512 mult, 3 ceil 0 floor";

static PHRASES: LazyLock<[Vec<Dna>; 2]> =
    LazyLock::new(|| [LARGE, IDIOMS].map(|all| all.split(',').map(load).collect()));

/// The words of the compiler's table that are in this class and do this to the stacks.
fn words(class: Class, effect: StackEffect) -> impl Iterator<Item = Token> {
    ALL_WORDS
        .iter()
        .copied()
        .filter(move |&token| token.class() == class && Word::of(token).stack_effect() == effect)
}

fn load(text: &str) -> Dna {
    BotFile::parse(text).expect("the generators' own DNA loads").dna().clone()
}

/// A genome of any of the kinds below.
pub fn any(u: &mut Unstructured<'_>) -> Result<Dna> {
    match u.int_in_range(0..=9)? {
        0..=3 => genes(u),
        4..=6 => soup(u),
        7..=8 => {
            let parent = genes(u)?;
            mutant(u, &parent)
        }
        _ => {
            let (_, parent) = u.choose(&*BOTS)?;
            mutant(u, parent)
        }
    }
}

/// Genes as a person would write them, with every word given its operands.
pub fn genes(u: &mut Unstructured<'_>) -> Result<Dna> {
    let mut writer = Writer::new(u)?;
    writer.repeat(1, 4, Writer::gene)?;
    writer.finish()
}

/// Tokens in no order, some of which spell no word, with runs long enough to overflow either stack.
pub fn soup(u: &mut Unstructured<'_>) -> Result<Dna> {
    let mut writer = Writer::new(u)?;
    if !writer.one_in(8)? {
        writer.tokens.push(Marker::Start.token());
    }
    writer.repeat(1, 100, |writer| {
        if writer.one_in(64)? {
            return writer.flood();
        }
        let token = token(writer.u)?;
        writer.put([token])
    })?;
    writer.finish()
}

/// The parent with a few tokens changed, inserted or deleted, or runs of them copied or reversed.
pub fn mutant(u: &mut Unstructured<'_>, parent: &Dna) -> Result<Dna> {
    let mut tokens = parent.tokens().to_vec();
    for _ in 0..u.int_in_range(1..=8)? {
        let start = u.int_in_range(0..=tokens.len())?;
        let run = start..tokens.len().min(start + u.int_in_range(1..=4)?);
        match u.int_in_range(0..=5)? {
            0 | 1 if !run.is_empty() => tokens[start] = token(u)?,
            2 => drop(tokens.drain(run)),
            3 => tokens[run].reverse(),
            4 => {
                let (copy, at) = (tokens[run].to_vec(), u.int_in_range(0..=tokens.len())?);
                tokens.splice(at..at, copy);
            }
            _ => tokens.insert(start, token(u)?),
        }
    }
    Ok(Dna::from_tokens(tokens))
}

/// Any token but `end`.
pub fn token(u: &mut Unstructured<'_>) -> Result<Token> {
    Ok(match u.int_in_range(0..=39)? {
        0..=4 => Token::number(number(u)?),
        5..=9 => Token::number(*u.choose(&ADDRESSES)?),
        10..=16 => Token::read(*u.choose(&ADDRESSES)?),
        17..=22 => u.choose(Basic::ALL)?.token(),
        23 => u.choose(Advanced::ALL)?.token(),
        24..=25 => u.choose(Bitwise::ALL)?.token(),
        26..=28 => u.choose(Comparison::ALL)?.token(),
        29..=31 => u.choose(Logic::ALL)?.token(),
        32..=33 => Token::STORE,
        34..=36 => u.choose(Store::ALL)?.token(),
        37..=38 => {
            u.choose(&[Marker::Cond, Marker::Start, Marker::Start, Marker::Else, Marker::Stop])?.token()
        }
        _ => Some(Token::new(*u.choose(&Class::ALL)?, number(u)?))
            .filter(|&odd| odd != Token::END)
            .unwrap_or(Token::STORE),
    })
}

/// A literal: most often a small one, an edge or an address.
pub fn number(u: &mut Unstructured<'_>) -> Result<i16> {
    Ok(match u.int_in_range(0..=7)? {
        0..=3 => u.int_in_range(-2..=2)?,
        4 => *u.choose(&EDGES)?,
        5 => -*u.choose(&EDGES)?,
        6 => *u.choose(&ADDRESSES)?,
        _ => u.arbitrary()?,
    })
}

struct Writer<'a, 'b> {
    u: &'a mut Unstructured<'b>,
    tokens: Vec<Token>,
    /// The cells that this genome uses most.
    favourites: [i16; 2],
    /// Whether this genome is mostly about large numbers.
    is_extreme: bool,
}

impl<'a, 'b> Writer<'a, 'b> {
    fn new(u: &'a mut Unstructured<'b>) -> Result<Self> {
        let favourites = [*u.choose(&ADDRESSES)?, *u.choose(&[50, 341, 1000])?];
        Ok(Writer { is_extreme: u.int_in_range(0..=3)? == 3, u, tokens: Vec::new(), favourites })
    }

    fn gene(&mut self) -> Result<()> {
        if !self.one_in(4)? {
            self.put([Marker::Cond.token()])?;
            self.repeat(0, 3, |writer| writer.condition(1))?;
        }
        let opener = if self.one_in(8)? { Marker::Else } else { Marker::Start };
        self.put([opener.token()])?;
        self.repeat(1, 4, Writer::statement)?;
        if self.one_in(4)? {
            self.put([Marker::Else.token()])?;
            self.repeat(0, 3, Writer::statement)?;
        }
        self.put([Marker::Stop.token()])
    }

    fn statement(&mut self) -> Result<()> {
        match self.u.int_in_range(0..=31)? {
            0..=5 => self.condition(2),
            6..=7 => self.word(Logic::ALL, Logic::token),
            8..=9 => self.word_that(Class::Basic, StackEffect::Other),
            10 => self.expression(1),
            11 => self.flood(),
            12..=18 => {
                self.expression(2)?;
                self.address(1)?;
                self.word(Store::ALL, Store::token)
            }
            _ => {
                self.expression(3)?;
                self.address(1)?;
                self.put([Token::STORE])
            }
        }
    }

    fn address(&mut self, depth: u8) -> Result<()> {
        let kind = self.u.int_in_range(0..=9)?;
        if kind == 9 {
            return self.expression(depth);
        }
        self.cell(Token::number)?;
        for _ in 6..kind {
            self.expression(depth)?;
            self.phrase(1)?;
            self.word(&[Basic::Mult, Basic::Mult, Basic::Mult, Basic::Add], Basic::token)?;
        }
        Ok(())
    }

    fn condition(&mut self, depth: u8) -> Result<()> {
        match self.u.int_in_range(0..=if depth == 0 { 4 } else { 7 })? {
            0..=4 => {
                let word = *self.u.choose(Comparison::ALL)?;
                self.expression(depth)?;
                if let StackEffect::Test(operands) = Word::Comparison(word).stack_effect() {
                    (1..operands).try_for_each(|_| self.expression(depth / 2))?;
                }
                self.put([word.token()])
            }
            5 => {
                self.condition(depth - 1)?;
                self.word_that(Class::Logic, StackEffect::Boolean(1))
            }
            _ => {
                self.repeat(2, 2, |writer| writer.condition(depth - 1))?;
                self.word_that(Class::Logic, StackEffect::Boolean(2))
            }
        }
    }

    fn expression(&mut self, depth: u8) -> Result<()> {
        use {Basic as B, Bitwise as W};
        let kind = self.u.int_in_range(0..=if depth == 0 { 8 } else { 23 })?;
        let kind = match kind {
            4..=7 if self.is_extreme => 8,
            9..=11 if self.is_extreme => 15,
            20..=21 if self.is_extreme => 23,
            0 if depth > 0 => {
                self.address(depth - 1)?;
                return self.put([B::Fetch.token()]);
            }
            _ => kind,
        };
        let operands = match kind {
            0..=8 => 0,
            9..=15 => 1,
            _ => 2,
        };
        for operand in 0..operands {
            let depth = if operand == 0 { depth - 1 } else { self.u.int_in_range(0..=depth - 1)? };
            self.expression(depth)?;
        }
        match kind {
            0..=3 => self.cell(Token::read),
            4..=7 => {
                let number = number(self.u)?;
                self.put([Token::number(number)])
            }
            8 => {
                self.phrase(0)?;
                if self.one_in(3)? {
                    return Ok(());
                }
                // A cell keeps it from being folded away, and changes little but its sign.
                self.cell(Token::read)?;
                self.put([B::Sgn.token()])?;
                self.word(&[W::Or.token(), W::Xor.token(), B::Mult.token()], |token| token)
            }
            9..=12 => self.phrase(1),
            13 => self.word_that(Class::Basic, StackEffect::Integer(1)),
            14 => self.word_that(Class::Advanced, StackEffect::Integer(1)),
            15 => self.word_that(Class::Bitwise, StackEffect::Integer(1)),
            16..=20 => self.word_that(Class::Basic, StackEffect::Integer(2)),
            21..=22 => self.word_that(Class::Advanced, StackEffect::Integer(2)),
            _ => self.word_that(Class::Bitwise, StackEffect::Integer(2)),
        }
    }

    /// About a stack's capacity of values, all different or alternating, and then often as many pops.
    fn flood(&mut self) -> Result<()> {
        let (count, are_integers) = (self.u.int_in_range(97..=103)?, !self.one_in(3)?);
        let boolean = |index| if index % 3 == 0 { Logic::False } else { Logic::True }.token();
        self.put((1..=count).map(|index| if are_integers { Token::number(index) } else { boolean(index) }))?;
        if self.one_in(2)? {
            self.statement()?;
        }
        let pop = if are_integers { Basic::Drop.token() } else { Logic::Drop.token() };
        let pops = if self.one_in(4)? { 0 } else { self.u.int_in_range(95..=102)? };
        self.put(std::iter::repeat_n(pop, pops))
    }

    /// Perhaps adds genes that show the top of the boolean stack, and then that of the integer stack.
    fn finish(mut self) -> Result<Dna> {
        if self.one_in(3)? {
            self.put([Marker::Start.token()])?;
            self.put(
                (70..73).flat_map(|cell| [Token::number(cell), Store::Inc.token(), Logic::Drop.token()]),
            )?;
        }
        if self.one_in(2)? {
            self.put([Marker::Cond.token(), Marker::Start.token()])?;
            let shown = self.u.int_in_range(1..=6)?;
            self.put((80..80 + shown).flat_map(|cell| [Token::number(cell), Token::STORE]))?;
        }
        Ok(Dna::from_tokens(self.tokens))
    }

    fn cell(&mut self, token: fn(i16) -> Token) -> Result<()> {
        let favourites = self.favourites;
        let choices: &[i16] = if self.one_in(2)? { &favourites } else { &ADDRESSES };
        self.word(choices, token)
    }

    fn phrase(&mut self, operands: usize) -> Result<()> {
        let phrase = self.u.choose(&PHRASES[operands])?;
        self.put(phrase.tokens().iter().copied())
    }

    fn word<T: Copy>(&mut self, choices: &[T], token: fn(T) -> Token) -> Result<()> {
        let choice = *self.u.choose(choices)?;
        self.put([token(choice)])
    }

    fn word_that(&mut self, class: Class, effect: StackEffect) -> Result<()> {
        self.word(&words(class, effect).collect::<Vec<_>>(), |token| token)
    }

    fn put(&mut self, tokens: impl IntoIterator<Item = Token>) -> Result<()> {
        self.tokens.extend(tokens);
        Ok(())
    }

    fn repeat(&mut self, least: u8, most: u8, mut write: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        (0..self.u.int_in_range(least..=most)?).try_for_each(|_| write(self))
    }

    /// False once the bytes have run out.
    fn one_in(&mut self, count: u8) -> Result<bool> {
        Ok(self.u.int_in_range(1..=count)? == count)
    }
}
