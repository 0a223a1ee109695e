//! Sends bytes between processes over MPI.

use mpi::collective::SystemOperation;
use mpi::datatype::{Partition, PartitionMut};
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Count, Threading};

use super::launcher::Launcher;
use super::{decode, encode, sharing};
use crate::error::{Error, Result};
use crate::machine;
use crate::monitor::Monitor;

/// MPI counts bytes in 32 bits, so no call carries more than this.
const PIECE: usize = 1 << 28;
/// The exit status of a Rust program that panics.
const PANIC_STATUS: u8 = 101;

pub struct Transport {
    rank: usize,
    count: usize,
    on_this_machine: usize,
    cores: usize,
    /// Dropping it finalizes MPI.
    _universe: Universe,
}

fn world() -> SimpleCommunicator {
    SimpleCommunicator::world()
}

#[cfg(target_os = "linux")]
fn allowed_processors() -> Vec<usize> {
    use rustix::thread::{CpuSet, sched_getaffinity};
    match sched_getaffinity(None) {
        Ok(allowed) => (0..CpuSet::MAX_CPU).filter(|&processor| allowed.is_set(processor)).collect(),
        Err(_) => (0..machine::cores()).collect(),
    }
}

#[cfg(not(target_os = "linux"))]
fn allowed_processors() -> Vec<usize> {
    (0..machine::cores()).collect()
}

/// Sends `messages[rank]` to each process of the group, and returns what each has sent to this one.
fn all_to_all(group: &SimpleCommunicator, messages: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let (own_longest, mut longest) = (messages.iter().map(Vec::len).max().unwrap_or(0) as u64, 0_u64);
    group.all_reduce_into(&own_longest, &mut longest, SystemOperation::max());
    let starts = |counts: &[Count]| -> Vec<Count> {
        counts.iter().scan(0, |total, &count| Some(std::mem::replace(total, *total + count))).collect()
    };
    sharing::in_pieces(messages, longest as usize, PIECE / messages.len(), |pieces| {
        let sent: Vec<Count> = pieces.iter().map(|piece| piece.len() as Count).collect();
        let mut due = vec![0; pieces.len()];
        group.all_to_all_into(&sent[..], &mut due[..]);
        let (outgoing, mut incoming) = (pieces.concat(), vec![0_u8; due.iter().sum::<Count>() as usize]);
        group.all_to_all_varcount_into(
            &Partition::new(&outgoing[..], &sent[..], starts(&sent)),
            &mut PartitionMut::new(&mut incoming[..], &due[..], starts(&due)),
        );
        let piece = |(start, &count): (Count, &Count)| incoming[start as usize..][..count as usize].to_vec();
        starts(&due).into_iter().zip(&due).map(piece).collect()
    })
}

impl Transport {
    pub fn connect(_: Launcher, _: &Monitor) -> Result<Option<Self>> {
        // One thread at a time calls MPI, and it is one of rayon's.
        let started = mpi::initialize_with_threading(Threading::Serialized);
        let (universe, _) = started
            .filter(|(_, threading)| *threading >= Threading::Serialized)
            .ok_or_else(|| Error::other("this MPI library does not offer MPI_THREAD_SERIALIZED"))?;
        if world().size() < 2 {
            return Err(Error::bad_input(
                "MPI sees no other process: start them with mpirun, or with `srun --mpi=pmix`",
            ));
        }
        let (machine, own) = (world().split_shared(0), allowed_processors());
        let all = all_to_all(&machine, &vec![encode(&own); machine.size() as usize]);
        let all: Vec<Vec<usize>> = all.iter().map(|bytes| decode(bytes)).collect();
        Ok(Some(Self {
            rank: world().rank() as usize,
            count: world().size() as usize,
            on_this_machine: all.len(),
            cores: sharing::threads(&own, &all).min(machine::cores()),
            _universe: universe,
        }))
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn on_this_machine(&self) -> usize {
        self.on_this_machine
    }

    pub fn cores(&self) -> usize {
        self.cores
    }

    /// The message goes in pieces, of which the last is shorter than [`PIECE`] and may be empty.
    pub fn send(&self, to: usize, bytes: &[u8]) {
        for piece in bytes.chunks(PIECE).chain(bytes.len().is_multiple_of(PIECE).then_some(&[][..])) {
            world().process_at_rank(to as i32).send(piece);
        }
    }

    pub fn receive(&self, from: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        loop {
            let (piece, _) = world().process_at_rank(from as i32).receive_vec::<u8>();
            bytes.extend(&piece);
            if piece.len() < PIECE {
                return bytes;
            }
        }
    }

    pub fn all_to_all(&self, messages: &[Vec<u8>]) -> Vec<Vec<u8>> {
        all_to_all(&world(), messages)
    }

    pub fn abort(&self, status: u8) {
        world().abort(status.into())
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // Finalizing would wait for the other processes, which are waiting for a message from this one.
            self.abort(PANIC_STATUS);
        }
        // PMIx gives up on a process that finalizes minutes before the root has written its results. A barrier waits.
        world().barrier();
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::time::{Duration, Instant};

    use crate::{Monitor, Processes};

    /// Under `cargo test`, starts this test again as two MPI processes, and gives their exit status. In those, runs `job`.
    fn on_two_processes(job: impl FnOnce(Processes)) -> Option<i32> {
        if std::env::var_os("OMPI_COMM_WORLD_SIZE").is_some() {
            job(Processes::join(&Monitor::new()).unwrap());
            std::process::exit(0);
        }
        let mut mpirun = Command::new("mpirun");
        mpirun.args(
            "-n 2 --timeout 500 --allow-run-as-root --oversubscribe --bind-to none --mca btl self,tcp"
                .split(' '),
        );
        mpirun.args("--mca btl_tcp_if_include lo --mca oob_tcp_if_include lo".split(' '));
        mpirun.arg(std::env::current_exe().unwrap()).args([
            "--include-ignored",
            "--exact",
            std::thread::current().name().unwrap(),
        ]);
        mpirun.output().unwrap().status.code()
    }

    #[test]
    fn a_panic_in_one_process_ends_the_job() {
        let status = on_two_processes(|processes| {
            assert!(processes.is_root(), "this panic is the test");
            processes.all_gather(0);
        });
        assert_eq!(status, Some(101));
    }

    #[test]
    fn the_others_wait_for_a_slow_root() {
        let status = on_two_processes(|processes| {
            let pause = Duration::from_secs(
                std::env::var("ROOT_PAUSE").map_or(1, |seconds| seconds.parse().unwrap()),
            );
            let start = Instant::now();
            processes.all_gather(0);
            if processes.is_root() {
                std::thread::sleep(pause);
            }
            drop(processes);
            assert!(start.elapsed() >= pause);
        });
        assert_eq!(status, Some(0));
    }

    #[test]
    #[ignore = "it needs 8 GB of memory"]
    fn a_message_of_over_2_gib_arrives() {
        let status = on_two_processes(|processes| {
            const LENGTH: usize = (2 << 30) + 5;
            let mut messages = vec![Vec::new(), vec![7; if processes.is_root() { LENGTH } else { 3 }]];
            *messages[1].last_mut().unwrap() = 9;
            let received = processes.transport().all_to_all(&messages);
            if !processes.is_root() {
                assert_eq!(
                    (received[0].len(), &received[0][LENGTH - 2..], &received[1][..]),
                    (LENGTH, &[7, 9][..], &[7, 7, 9][..])
                );
            }
        });
        assert_eq!(status, Some(0));
    }
}
