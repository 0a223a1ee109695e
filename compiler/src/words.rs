//! The one table of words. Their enums, values and spellings all derive from it.

use crate::{Class, Token};

macro_rules! words {
    ($($class:ident { $first:ident $first_text:literal $(, $word:ident $text:literal)* $(,)? })*) => {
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

words! {
    Basic {
        Add "add", Sub "sub", Mult "mult", Div "div", Rnd "rnd", Fetch "*", Mod "mod", Sgn "sgn", Abs "abs",
        Dup "dup", Drop "drop", Clear "clear", Swap "swap", Over "over",
    }
    Advanced {
        Angle "angle", Dist "dist", Ceil "ceil", Floor "floor", Sqr "sqr", Pow "pow", Pyth "pyth",
        AngleCmp "anglecmp", Root "root", Logx "logx", Sin "sin", Cos "cos", DebugInt "debugint",
        DebugBool "debugbool",
    }
    Bitwise {
        Complement "~", And "&", Or "|", Xor "^", Increment "++", Decrement "--", Negate "-",
        ShiftLeft "<<", ShiftRight ">>",
    }
    Comparison {
        Less "<", Greater ">", Equal "=", NotEqual "!=", Close "%=", NotClose "!%=", Near "~=", NotNear "!~=",
        GreaterEqual ">=", LessEqual "<=",
    }
    Logic {
        And "and", Or "or", Xor "xor", Not "not", True "true", False "false", Drop "dropbool",
        Clear "clearbool", Dup "dupbool", Swap "swapbool", Over "overbool",
    }
    Store {
        Store "store", Inc "inc", Dec "dec", Add "addstore", Sub "substore", Mult "multstore", Div "divstore",
        Ceil "ceilstore", Floor "floorstore", Rnd "rndstore", Sgn "sgnstore", Abs "absstore", Sqr "sqrstore",
        Neg "negstore",
    }
    Marker { Cond "cond", Start "start", Else "else", Stop "stop" }
}

/// The token for a word of the table, in any case.
pub(crate) fn spelt(text: &str) -> Option<Token> {
    const LONGEST: usize = "floorstore".len();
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
    fn all_77_words_load_as_they_are_spelt() {
        let pairs =
            Class::ALL.into_iter().flat_map(|class| (-1..20).map(move |value| Token::new(class, value)));
        let words: Vec<_> = pairs.filter_map(|token| Some((token, Word::of(token).spelling()?))).collect();
        assert_eq!(words.len(), 77);
        for (token, text) in words {
            assert_eq!(spelt(&text.to_uppercase()), Some(token));
        }
    }
}
