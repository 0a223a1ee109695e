//! How much memory this process holds, and how much more the system lets it have.

use std::fs;
use std::path::Path;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// An allocator needs about this many bytes of address space for each byte in use, as vectors keep spare capacity.
const ADDRESS_SPACE_FACTOR: f64 = 1.5;
/// The address space that the program and its libraries take, and that each thread takes for its stack and its heap.
const FIXED_ADDRESS_SPACE: u64 = 64 << 20;
const ADDRESS_SPACE_PER_THREAD: u64 = 8 << 20;

/// The memory that this process may still take, in bytes, and the limit that decides it.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub bytes: u64,
    pub limit: &'static str,
}

/// The memory that this process holds, in bytes.
pub fn resident_memory() -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else { return 0 };
    let (mut system, only_memory) = (System::new(), ProcessRefreshKind::nothing().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_memory);
    system.process(pid).map_or(0, sysinfo::Process::memory)
}

/// The tightest limit on a process that holds `resident` bytes and runs `threads` threads. What a machine or a control
/// group has free is shared among `processes`.
pub fn room(resident: u64, threads: usize, processes: usize) -> Room {
    let mut system = System::new();
    system.refresh_memory();
    // A system that does not tell its memory reports none.
    let free = Some(system.available_memory() + system.free_swap()).filter(|_| system.total_memory() > 0);
    let share = |bytes: u64| bytes / processes as u64;
    // The address space in use tells little, as an allocator reserves it a gigabyte at a time.
    let usable = |limit: u64| {
        let heap = limit.saturating_sub(FIXED_ADDRESS_SPACE + threads as u64 * ADDRESS_SPACE_PER_THREAD);
        ((heap as f64 / ADDRESS_SPACE_FACTOR) as u64).saturating_sub(resident)
    };
    let limits = [
        (free.map(share), "the memory that the machine has free"),
        (control_group_room(Path::new("/")).map(share), "the memory limit of the job or container"),
        (address_space_limit().map(usable), "the limit of `ulimit -v` or `ulimit -d`"),
    ];
    let rooms = limits.into_iter().map(|(bytes, limit)| Room { bytes: bytes.unwrap_or(u64::MAX), limit });
    rooms.min_by_key(|room| room.bytes).expect("the list is not empty")
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

/// The least room in this process's Linux control group and in those around it. Slurm and systemd set their limit on an
/// outer group, which `sysinfo` does not read. `root` is the root of the file system.
fn control_group_room(root: &Path) -> Option<u64> {
    let room_in = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, usage, cache) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max", "memory.current", ["active_file", "inactive_file"]),
            _ if controllers.split(',').any(|controller| controller == "memory") => (
                "sys/fs/cgroup/memory",
                "memory.limit_in_bytes",
                "memory.usage_in_bytes",
                ["total_active_file", "total_inactive_file"],
            ),
            _ => return None,
        };
        let room_of = |group: &Path| {
            let read = |name: &str| fs::read_to_string(root.join(mount).join(group).join(name)).ok();
            let number = |name: &str| read(name)?.trim().parse::<u64>().ok();
            let (limit, usage, statistics) =
                (number(limit)?, number(usage)?, read("memory.stat").unwrap_or_default());
            // Cached files count as used, but the kernel drops them before it kills anything.
            let pairs = statistics.lines().filter_map(|line| line.split_once(' '));
            let cached = pairs
                .filter(|(key, _)| cache.contains(key))
                .filter_map(|(_, bytes)| bytes.parse::<u64>().ok());
            Some(limit.saturating_sub(usage.saturating_sub(cached.sum())))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room_of).min()
    };
    fs::read_to_string(root.join("proc/self/cgroup")).ok()?.lines().filter_map(room_in).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        control_group_room(root.path())
    }

    #[test]
    fn an_outer_control_group_limits_an_inner_one() {
        let room = room_with(&[
            ("proc/self/cgroup", "0::/slurm/job/step\n"),
            ("sys/fs/cgroup/slurm/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/slurm/job/step/memory.current", "100\n"),
            ("sys/fs/cgroup/slurm/job/memory.max", "1000\n"),
            ("sys/fs/cgroup/slurm/job/memory.current", "700\n"),
            (
                "sys/fs/cgroup/slurm/job/memory.stat",
                "anon 400\nfile 300\nactive_file 50\ninactive_file 200\n",
            ),
            ("sys/fs/cgroup/slurm/memory.max", "9000\n"),
            ("sys/fs/cgroup/slurm/memory.current", "700\n"),
        ]);
        assert_eq!(room, Some(550));
    }

    #[test]
    fn the_first_version_of_control_groups_is_read_too() {
        let room = room_with(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job/task\n0::/\n"),
            ("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "700\n"),
            ("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n"),
        ]);
        assert_eq!((room, room_with(&[("proc/self/cgroup", "0::/\n")])), (Some(400), None));
    }
}
