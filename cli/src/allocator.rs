//! The allocator of the binary and of the Python package.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The C library reserves 64 MB of address space for each thread's heap, although we hardly use it. Sixteen threads would
/// take a gigabyte of what `ulimit -v` allows.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn share_one_c_heap() {
    // SAFETY: the call takes no pointers, and `main` makes it before any other thread exists.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}
