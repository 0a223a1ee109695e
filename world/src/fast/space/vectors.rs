//! The choice of vector instructions, which is made when the program runs.

use std::fmt;

use fearless_simd::Level;

/// The vector instructions that searches may use. The choice never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum VectorWidth {
    /// None: every bot in the cells that a search covers gets the exact test.
    Scalar,
    /// Four lanes, as in SSE and Neon.
    Bits128,
    /// Eight lanes, as in AVX2.
    Bits256,
    /// Sixteen lanes, as in AVX-512.
    Bits512,
}

impl VectorWidth {
    /// The widths that this processor has, narrowest first.
    pub fn available() -> Vec<Self> {
        let all = [Self::Scalar, Self::Bits128, Self::Bits256, Self::Bits512];
        all.into_iter().filter(|width| *width == Self::Scalar || width.level().is_some()).collect()
    }

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    fn level(self) -> Option<Level> {
        let best = Level::new();
        match self {
            Self::Scalar => None,
            Self::Bits128 => best.as_sse4_2().map(Level::Sse4_2).or(Some(Level::baseline())),
            Self::Bits256 => best.as_avx2().map(Level::Avx2),
            Self::Bits512 => best.as_avx512().map(Level::Avx512),
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    fn level(self) -> Option<Level> {
        (self == Self::Bits128).then(Level::new)
    }
}

impl fmt::Display for VectorWidth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scalar => "scalar",
            Self::Bits128 => "128-bit",
            Self::Bits256 => "256-bit",
            Self::Bits512 => "512-bit",
        })
    }
}

/// The instructions that searches use, if any.
#[derive(Clone, Copy)]
pub(crate) struct Vectors(pub Option<Level>);

impl Vectors {
    /// What to compile for, also where the vectors filter nothing.
    #[inline(always)]
    pub fn level(self) -> Level {
        self.0.unwrap_or(Level::baseline())
    }

    /// Runs plain code that was compiled for 256-bit vectors, where there are any. It takes fewer
    /// instructions, for the same arithmetic. Only what is inlined into `work` gains.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(avx2) = self.level().as_avx2() {
            return fearless_simd::Simd::vectorize(avx2, work);
        }
        work()
    }

    /// The widest that this processor has, up to `most`.
    pub fn up_to(most: VectorWidth) -> Self {
        Self(VectorWidth::available().into_iter().rfind(|width| *width <= most).and_then(VectorWidth::level))
    }
}
