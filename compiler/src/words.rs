//! The one table of words. Their enums, values and spellings derive from it, and so does what mutation, the
//! authors' tools and the fuzzer know of them. `docs/architecture.md` tells how to add a word.

use std::sync::LazyLock;

use crate::{Class, Token};

/// What a word does to the stacks, whatever the values on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackEffect {
    /// Pops this many integers and pushes an integer, as `add` does with two.
    Integer(u8),
    /// Pops this many integers and pushes a boolean, as `<` does with two.
    Test(u8),
    /// Pops this many booleans and pushes a boolean, as `and` does with two.
    Boolean(u8),
    /// Computes nothing: it rearranges a stack, stores or marks a gene.
    Other,
}

macro_rules! words {
    ($($class:ident {
        $first:ident $first_text:literal $first_effect:expr $(, $word:ident $text:literal $effect:expr)* $(,)?
    })*) => {
        $(
            #[doc = concat!("The words of [`Class::", stringify!($class), "`], with their token values.")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $class {
                #[doc = concat!("`", $first_text, "`")]
                $first = 1,
                $(#[doc = concat!("`", $text, "`")] $word,)*
            }

            impl $class {
                /// Every word of the class, by value.
                pub const ALL: &[$class] = &[$class::$first, $($class::$word),*];

                /// The token that spells this word.
                pub const fn token(self) -> Token {
                    Token::new(Class::$class, self as i16)
                }

                #[inline]
                const fn with_value(value: i16) -> Option<$class> {
                    match value {
                        1 => Some($class::$first),
                        $(_ if value == $class::$word as i16 => Some($class::$word),)*
                        _ => None,
                    }
                }
            }
        )*

        /// Every word of the table.
        pub const ALL_WORDS: &[Token] = &[$($class::$first.token(), $($class::$word.token(),)*)*];

        /// What a token means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Word {
            /// A literal.
            Number(i16),
            /// A read of the cell at this address.
            Read(i16),
            $(#[doc = concat!("A word of [`Class::", stringify!($class), "`].")] $class($class),)*
            /// `end`
            End,
            /// A pair that spells no word.
            Void,
        }

        impl Word {
            /// Decodes a token.
            #[inline(always)]
            pub fn of(token: Token) -> Word {
                match token.class() {
                    Class::Number => Word::Number(token.value()),
                    Class::Read => Word::Read(token.value()),
                    $(Class::$class => $class::with_value(token.value()).map_or(Word::Void, Word::$class),)*
                    Class::End if token == Token::END => Word::End,
                    Class::End | Class::Reserved => Word::Void,
                }
            }

            /// What the word does to the stacks.
            pub const fn stack_effect(self) -> StackEffect {
                use StackEffect::*;
                match self {
                    $(
                        Word::$class($class::$first) => $first_effect,
                        $(Word::$class($class::$word) => $effect,)*
                    )*
                    Word::Number(_) | Word::Read(_) => Integer(0),
                    Word::End | Word::Void => Other,
                }
            }

            /// How export writes the word, unless it is a number, a read or void.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(
                        Word::$class($class::$first) => Some($first_text),
                        $(Word::$class($class::$word) => Some($text),)*
                    )*
                    Word::End => Some("end"),
                    Word::Number(_) | Word::Read(_) | Word::Void => None,
                }
            }
        }

        /// The length of the longest spelling.
        const LONGEST: usize = {
            let mut longest = 0;
            $(
                if $first_text.len() > longest { longest = $first_text.len() }
                $(if $text.len() > longest { longest = $text.len() })*
            )*
            longest
        };

        fn spelt_in_lower_case(text: &str) -> Option<Token> {
            Some(match text {
                $(
                    $first_text => $class::$first.token(),
                    $($text => $class::$word.token(),)*
                )*
                "end" => Token::END,
                "dupint" => Basic::Dup.token(),
                "dropint" => Basic::Drop.token(),
                "clearint" => Basic::Clear.token(),
                "swapint" => Basic::Swap.token(),
                "overint" => Basic::Over.token(),
                _ => return None,
            })
        }
    };
}

// A word's place in its class is its value in saved genomes, so a new word goes at the end of its class.
words! {
    Basic {
        Add "add" Integer(2), Sub "sub" Integer(2), Mult "mult" Integer(2), Div "div" Integer(2),
        Rnd "rnd" Integer(1), Fetch "*" Integer(1), Mod "mod" Integer(2), Sgn "sgn" Integer(1),
        Abs "abs" Integer(1), Dup "dup" Other, Drop "drop" Other, Clear "clear" Other, Swap "swap" Other,
        Over "over" Other,
    }
    Advanced {
        Angle "angle" Integer(2), Dist "dist" Integer(2), Ceil "ceil" Integer(2), Floor "floor" Integer(2),
        Sqr "sqr" Integer(1), Pow "pow" Integer(2), Pyth "pyth" Integer(2), AngleCmp "anglecmp" Integer(2),
        Root "root" Integer(2), Logx "logx" Integer(2), Sin "sin" Integer(1), Cos "cos" Integer(1),
        DebugInt "debugint" Integer(1), DebugBool "debugbool" Boolean(1),
    }
    Bitwise {
        Complement "~" Integer(1), And "&" Integer(2), Or "|" Integer(2), Xor "^" Integer(2),
        Increment "++" Integer(1), Decrement "--" Integer(1), Negate "-" Integer(1),
        ShiftLeft "<<" Integer(1), ShiftRight ">>" Integer(1),
    }
    Comparison {
        Less "<" Test(2), Greater ">" Test(2), Equal "=" Test(2), NotEqual "!=" Test(2), Close "%=" Test(2),
        NotClose "!%=" Test(2), Near "~=" Test(3), NotNear "!~=" Test(3), GreaterEqual ">=" Test(2),
        LessEqual "<=" Test(2),
    }
    Logic {
        And "and" Boolean(2), Or "or" Boolean(2), Xor "xor" Boolean(2), Not "not" Boolean(1),
        True "true" Boolean(0), False "false" Boolean(0), Drop "dropbool" Other, Clear "clearbool" Other,
        Dup "dupbool" Other, Swap "swapbool" Other, Over "overbool" Other,
    }
    Store {
        Store "store" Other, Inc "inc" Other, Dec "dec" Other, Add "addstore" Other, Sub "substore" Other,
        Mult "multstore" Other, Div "divstore" Other, Ceil "ceilstore" Other, Floor "floorstore" Other,
        Rnd "rndstore" Other, Sgn "sgnstore" Other, Abs "absstore" Other, Sqr "sqrstore" Other,
        Neg "negstore" Other,
    }
    Marker {
        Cond "cond" Other, Start "start" Other, Else "else" Other, Stop "stop" Other,
    }
}

impl Word {
    /// Whether this is `debugint` or `debugbool`. They cost no energy, and mutation never makes them.
    #[inline]
    pub const fn is_for_debugging(self) -> bool {
        matches!(self, Word::Advanced(Advanced::DebugInt | Advanced::DebugBool))
    }
}

impl Class {
    /// The words of this class that mutation can make, by value. Numbers and reads are not words.
    #[doc(hidden)]
    pub fn mutation_words(self) -> &'static [Token] {
        static WORDS: LazyLock<[Vec<Token>; Class::ALL.len()]> = LazyLock::new(|| {
            let words = || ALL_WORDS.iter().copied().filter(|&token| !Word::of(token).is_for_debugging());
            Class::ALL.map(|class| words().filter(|token| token.class() == class).collect())
        });
        &WORDS[self as usize]
    }
}

/// The token for a word of the table, in any case.
pub fn spelt(text: &str) -> Option<Token> {
    let mut buffer = [0; LONGEST];
    let folded = buffer.get_mut(..text.len())?;
    folded.copy_from_slice(text.as_bytes());
    folded.make_ascii_lowercase();
    spelt_in_lower_case(str::from_utf8(folded).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_loads_as_it_is_spelt() {
        for &token in ALL_WORDS.iter().chain([&Token::END]) {
            assert_eq!(spelt(&Word::of(token).spelling().unwrap().to_uppercase()), Some(token));
        }
    }

    /// Saved genomes hold these values, so a word must never be put in before another.
    #[test]
    fn the_last_words_of_darwinbots_keep_their_values() {
        let last = ["over", "debugbool", ">>", "<=", "overbool", "negstore", "stop"];
        assert_eq!(last.map(|text| spelt(text).unwrap().value()), [14, 14, 9, 10, 11, 14, 4]);
    }

    #[test]
    fn mutation_makes_every_word_but_those_for_debugging() {
        let is_made = |token: &&Token| token.class().mutation_words().contains(token);
        let left_out: Vec<_> =
            ALL_WORDS.iter().filter(|token| !is_made(token)).map(Token::to_string).collect();
        assert_eq!(left_out, ["debugint", "debugbool"]);
    }
}
