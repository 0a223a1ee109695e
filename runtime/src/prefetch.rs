//! Hints that bring memory into the cache ahead of its use.

pub(crate) const LINE_BYTES: usize = 64;

/// Starts to fetch the items, or so many cache lines of them.
#[inline]
pub(crate) fn prefetch_lines<T>(items: &[T], most: usize) {
    for offset in (0..size_of_val(items).min(most * LINE_BYTES)).step_by(LINE_BYTES) {
        prefetch(items.as_ptr().wrapping_byte_add(offset));
    }
}

/// Starts to fetch a whole item, whose address need not be valid.
#[inline(always)]
pub fn prefetch_whole<T>(item: *const T) {
    (0..size_of::<T>().div_ceil(LINE_BYTES))
        .for_each(|line| prefetch(item.wrapping_byte_add(line * LINE_BYTES)));
}

/// Starts to fetch the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(line: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, and a prefetch is a hint that accesses nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch(line.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is a hint that accesses nothing.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) line, options(nostack, readonly, preserves_flags));
    }
    let _ = line;
}
