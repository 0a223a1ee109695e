//! Tokens: the pairs of numbers that a genome is made of, and that mutation works on.

use std::fmt;

use crate::Cell;
use crate::words::{Store, Word};

/// The type of a token. The discriminants are DarwinBots' type numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u16)]
pub enum Class {
    /// Pushes its value.
    Number,
    /// Pushes the content of the cell at its value.
    Read,
    /// `add` to `over`.
    Basic,
    /// `angle` to `debugbool`.
    Advanced,
    /// `~` to `>>`.
    Bitwise,
    /// `<` to `<=`.
    Comparison,
    /// `and` to `overbool`.
    Logic,
    /// `store` to `negstore`.
    Store,
    /// Has no words.
    Reserved,
    /// `cond`, `start`, `else` and `stop`.
    Marker,
    /// `end`.
    End,
}

impl Class {
    /// Every class, by type number.
    pub const ALL: [Class; 11] = [
        Class::Number,
        Class::Read,
        Class::Basic,
        Class::Advanced,
        Class::Bitwise,
        Class::Comparison,
        Class::Logic,
        Class::Store,
        Class::Reserved,
        Class::Marker,
        Class::End,
    ];
}

/// One word of a genome. Within a class, the words have the values 1, 2, 3 and so on.
///
/// Every pair is a token. One that spells no word does nothing when it runs, and is written `VOID`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct Token {
    class: Class,
    value: i16,
}

impl Token {
    /// `store`.
    pub const STORE: Token = Store::Store.token();
    /// `end`.
    pub const END: Token = Token::new(Class::End, 1);

    /// The token with this class and value.
    #[inline]
    pub const fn new(class: Class, value: i16) -> Token {
        Token { class, value }
    }

    /// The token that pushes `value`.
    #[inline]
    pub const fn number(value: i16) -> Token {
        Token::new(Class::Number, value)
    }

    /// The token that pushes the content of the cell at `address`.
    #[inline]
    pub const fn read(address: i16) -> Token {
        Token::new(Class::Read, address)
    }

    /// The type.
    #[inline]
    pub const fn class(self) -> Class {
        self.class
    }

    /// The number, the address, or the word's place in its class.
    #[inline]
    pub const fn value(self) -> i16 {
        self.value
    }

    /// As it lies in memory, on most hosts, so that several are loaded at once.
    #[inline(always)]
    pub(crate) const fn bits(self) -> u32 {
        self.class as u32 | (self.value as u16 as u32) << 16
    }

    pub(crate) fn is_store(self) -> bool {
        matches!(Word::of(self), Word::Store(_))
    }

    /// The name of the sysvar whose address is exactly this token's value.
    pub(crate) fn sysvar_name(self) -> Option<&'static str> {
        Cell::new(u16::try_from(self.value).ok()?)?.name()
    }
}

impl std::hash::Hash for Token {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.bits());
    }

    fn hash_slice<H: std::hash::Hasher>(tokens: &[Token], state: &mut H) {
        for block in tokens.chunks(64) {
            let mut bytes = [[0; 4]; 64];
            bytes.iter_mut().zip(block).for_each(|(bytes, token)| *bytes = token.bits().to_le_bytes());
            state.write(bytes[..block.len()].as_flattened());
        }
    }
}

/// `a == b`, without the early exit that keeps vector instructions out. It is for lists that are likely equal.
#[inline]
pub fn are_same(a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).fold(0, |differences, (a, b)| differences | a.bits() ^ b.bits()) == 0
}

/// How many tokens two lists have in common at their start, and how many more at their end.
pub fn common_ends(a: &[Token], b: &[Token]) -> (usize, usize) {
    const BLOCK: usize = 32;
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| are_same(a, b)).count();
    let start = BLOCK * blocks + a.iter().zip(b).skip(BLOCK * blocks).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let blocks =
        a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| are_same(a, b)).count();
    let (a, b) = (&a[..a.len() - BLOCK * blocks], &b[..b.len() - BLOCK * blocks]);
    (start, BLOCK * blocks + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count())
}

/// The indices of the tokens that pass a test, which should have no branch. It tests 64 at a time.
#[inline(always)]
pub(crate) fn positions(tokens: &[Token], test: impl Fn(Token) -> bool) -> impl Iterator<Item = usize> {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut blocks, mut first, mut passed) = ((0..).step_by(64).zip(tokens.chunks(64)), 0, 0u64);
    std::iter::from_fn(move || {
        while passed == 0 {
            let (block, mut flags);
            ((first, block), flags) = (blocks.next()?, [[0; 8]; 8]);
            flags
                .as_flattened_mut()
                .iter_mut()
                .zip(block)
                .for_each(|(flag, &token)| *flag = test(token).into());
            passed = u64::from_le_bytes(
                flags.map(|flags| (u64::from_le_bytes(flags).wrapping_mul(GATHER) >> 56) as u8),
            );
        }
        let index = first + passed.trailing_zeros() as usize;
        passed &= passed - 1;
        Some(index)
    })
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.class {
            Class::Number => write!(f, "{}", self.value),
            Class::Read => match self.sysvar_name() {
                Some(name) => write!(f, "*.{name}"),
                None => write!(f, "*{}", self.value),
            },
            _ => f.write_str(Word::of(*self).spelling().unwrap_or("VOID")),
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Word::of(*self) {
            Word::Void => write!(f, "VOID({:?}, {})", self.class, self.value),
            _ => fmt::Display::fmt(self, f),
        }
    }
}
