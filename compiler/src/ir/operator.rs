//! The one table of pure operators, and what each computes.

use crate::arithmetic::{self as math, Environment};

macro_rules! operators {
    (
        $a:ident $b:ident $environment:ident;
        $($(#[$doc:meta])* $operator:ident $name:literal $arity:literal $result:expr;)*
    ) => {
        /// A pure function of one or two integers. No result is `i32::MIN`.
        ///
        /// Those called *exact* may be used only where the true result fits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator {
            $($(#[$doc])* $operator,)*
        }

        impl Operator {
            /// Every operator.
            pub const ALL: &[Operator] = &[$(Operator::$operator),*];

            /// The name in listings.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Operator::$operator => $name,)*
                }
            }

            /// Whether the second operand is ignored.
            #[inline]
            pub const fn is_unary(self) -> bool {
                match self {
                    $(Operator::$operator => $arity == 1,)*
                }
            }

            /// The result. With a constant `self`, this inlines to the one operator.
            #[inline(always)]
            pub fn apply(self, $a: i32, $b: i32, $environment: &Environment) -> i32 {
                match self {
                    $(Operator::$operator => i32::from($result),)*
                }
            }

            /// [`apply`](Operator::apply), as a function that machine code can call.
            pub(crate) fn helper(self) -> *const () {
                match self {
                    $(Operator::$operator => {
                        crate::extern_native!([] fn helper(a: i32, b: i32, environment: &Environment) -> i32 {
                            Operator::$operator.apply(a, b, environment)
                        });
                        helper as *const ()
                    })*
                }
            }
        }
    };
}

operators! {
    a b environment;
    /// The exact sum.
    Add "add" 2 a + b;
    /// The exact difference.
    Sub "sub" 2 a - b;
    /// The exact product.
    Mul "mul" 2 a * b;
    /// The word `add`, which rounds large operands to singles.
    LossyAdd "lossy_add" 2 math::add(a, b);
    /// The word `sub`, likewise.
    LossySub "lossy_sub" 2 math::sub(a, b);
    /// The word `mult`.
    SaturatingMul "saturating_mul" 2 math::mult(a, b);
    /// The sum in 32 bits, for `++`, `--` and `<<`.
    BitAdd "bit_add" 2 math::bits(a.wrapping_add(b));
    /// The exact sum, wrapped into a cell's range.
    WrapAdd "wrap_add" 2 math::wrap(i64::from(a) + i64::from(b));
    /// `div`
    Div "div" 2 math::div(a, b);
    /// `mod`
    Mod "mod" 2 math::modulo(a, b);
    /// The lesser.
    Min "min" 2 a.min(b);
    /// The greater.
    Max "max" 2 a.max(b);
    /// `&`
    BitAnd "bit_and" 2 math::bits(a & b);
    /// `|`
    BitOr "bit_or" 2 math::bits(a | b);
    /// `^`
    BitXor "bit_xor" 2 math::bits(a ^ b);
    /// `pow`
    Pow "pow" 2 math::pow(a, b);
    /// `pyth`
    Pyth "pyth" 2 math::pyth(a, b);
    /// `root`
    Root "root" 2 math::root(a, b);
    /// `logx`
    Logx "logx" 2 math::logx(a, b);
    /// `anglecmp`
    AngleCmp "anglecmp" 2 math::angle_cmp(a, b);
    /// `angle`
    Angle "angle" 2 math::angle(a, b, &environment.place);
    /// `dist`
    Dist "dist" 2 math::dist(a, b, &environment.place);
    /// `rnd`, with the token's position as the second operand.
    Rnd "rnd" 2 math::rnd(a, math::draw(environment.draws, b as u16));
    /// What `rndstore` makes of a cell's value, likewise.
    RndCell "rnd_cell" 2 math::rnd_store(a, math::draw(environment.draws, b as u16));
    /// `=`
    Eq "eq" 2 a == b;
    /// `!=`
    Ne "ne" 2 a != b;
    /// `<`
    Lt "lt" 2 a < b;
    /// `<=`
    Le "le" 2 a <= b;
    /// `>`
    Gt "gt" 2 a > b;
    /// `>=`
    Ge "ge" 2 a >= b;
    /// `%=`
    Close "close" 2 math::close(a, b);
    /// Both booleans.
    And "and" 2 a & b;
    /// Either boolean.
    Or "or" 2 a | b;
    /// Wraps into a cell's range.
    Wrap "wrap" 1 math::wrap(a.into());
    /// `sgn`
    Sign "sign" 1 a.signum();
    /// `abs`
    Abs "abs" 1 a.abs();
    /// `>>`
    Halve "halve" 1 a >> 1;
    /// Rounds to a single.
    Single "single" 1 math::single(a);
    /// `sqr`
    Sqr "sqr" 1 math::sqr(a);
    /// `sin`
    Sin "sin" 1 math::sin(a);
    /// `cos`
    Cos "cos" 1 math::cos(a);
    /// The number of a gene in the genome, from its number in the segment.
    Gene "gene" 1 environment.genes.wrapping_add(a).clamp(0, math::CELL_LIMIT);
}

impl Operator {
    /// Whether the result depends on the bot's place, its draws or the genes before, besides the operands.
    #[inline]
    pub const fn reads_environment(self) -> bool {
        matches!(self, Operator::Angle | Operator::Dist | Operator::Rnd | Operator::RndCell | Operator::Gene)
    }

    /// For one of the six exact comparisons, the one that holds when it does not.
    #[inline]
    pub const fn negated(self) -> Option<Operator> {
        use Operator::*;
        Some(match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
            _ => return None,
        })
    }

    /// Whether this is one of the six exact comparisons.
    #[inline]
    pub const fn is_comparison(self) -> bool {
        self.negated().is_some()
    }

    /// The operator that gives the same with the operands exchanged.
    #[inline]
    pub const fn mirrored(self) -> Option<Operator> {
        use Operator::*;
        Some(match self {
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            Add | Mul | SaturatingMul | BitAdd | WrapAdd | Min | Max | BitAnd | BitOr | BitXor | Pyth => self,
            Eq | Ne | And | Or => self,
            _ => return None,
        })
    }
}
