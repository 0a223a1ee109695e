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
            Self::Bits512 => best.as_avx512().or_else(avx512_without_xsaves).map(Level::Avx512),
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    fn level(self) -> Option<Level> {
        (self == Self::Bits128).then(Level::new)
    }
}

/// `fearless_simd` also asks for `xsaves`, which many hypervisors hide.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[expect(unsafe_code, reason = "it vouches for the processor")]
fn avx512_without_xsaves() -> Option<fearless_simd::x86::Avx512> {
    macro_rules! has {
        ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    let has_the_rest = has!(
        "adx" "aes" "avx512bitalg" "avx512bw" "avx512cd" "avx512dq" "avx512f" "avx512ifma" "avx512vbmi" "avx512vbmi2"
        "avx512vl" "avx512vnni" "avx512vpopcntdq" "bmi1" "bmi2" "cmpxchg16b" "fma" "fxsr" "gfni" "lzcnt" "movbe"
        "pclmulqdq" "popcnt" "rdrand" "rdseed" "sha" "vaes" "vpclmulqdq" "xsave" "xsavec" "xsaveopt"
    );
    // SAFETY: these are all the features of the level but `xsaves`, whose instructions only a kernel can execute
    // and no compiler emits by itself.
    has_the_rest.then(|| unsafe { fearless_simd::x86::Avx512::assume_supported() })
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
pub(crate) struct Lanes(pub Option<Level>);

impl Lanes {
    /// What to compile for, also where the vectors sift nothing.
    #[inline(always)]
    pub fn level(self) -> Level {
        self.0.unwrap_or(Level::baseline())
    }

    /// Runs plain code that was compiled for 256-bit vectors, where there are any. It takes a sixth fewer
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
