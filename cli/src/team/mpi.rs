//! Bytes between processes, over MPI.

use mpi::datatype::{Partition, PartitionMut};
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpi::{Count, Threading};

use crate::failure::{Failure, Outcome};

/// MPI counts in 32 bits, so a message goes in pieces. A shorter one is the last.
const PIECE: usize = 1 << 28;

pub struct Wire {
    rank: usize,
    size: usize,
    neighbours: usize,
}

fn world() -> SimpleCommunicator {
    SimpleCommunicator::world()
}

fn starts(counts: &[Count]) -> Vec<Count> {
    let next = |total: &mut Count, &count: &Count| {
        let end = total.checked_add(count).expect("one exchange holds less than 2 GiB");
        Some(std::mem::replace(total, end))
    };
    counts.iter().scan(0, next).collect()
}

impl Wire {
    /// MPI ends when the universe is dropped. Without a launcher it is never started.
    pub fn connect() -> Outcome<Option<(Self, Universe)>> {
        if super::launched().is_none_or(|processes| processes < 2) {
            return Ok(None);
        }
        // One thread at a time calls MPI, and it is one of rayon's.
        let started = mpi::initialize_with_threading(Threading::Serialized);
        let (universe, _) =
            started.filter(|(_, threading)| *threading >= Threading::Serialized).ok_or_else(|| {
                Failure::Other("this MPI library does not offer MPI_THREAD_SERIALIZED".to_owned())
            })?;
        if world().size() < 2 {
            return Err(Failure::bad_input(
                "MPI sees no other process: start them with mpirun, or with `srun --mpi=pmix`",
            ));
        }
        let neighbours = world().split_shared(0).size() as usize;
        Ok(Some((
            Self { rank: world().rank() as usize, size: world().size() as usize, neighbours },
            universe,
        )))
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn neighbours(&self) -> usize {
        self.neighbours
    }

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

    pub fn exchange(&self, messages: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let count =
            |bytes: &Vec<u8>| Count::try_from(bytes.len()).expect("one exchange holds less than 2 GiB");
        let (sent, mut due): (Vec<Count>, _) = (messages.iter().map(count).collect(), vec![0; self.size]);
        world().all_to_all_into(&sent[..], &mut due[..]);
        let (outgoing, mut incoming) =
            (messages.concat(), vec![0_u8; due.iter().map(|&count| count as usize).sum()]);
        world().all_to_all_varcount_into(
            &Partition::new(&outgoing[..], &sent[..], starts(&sent)),
            &mut PartitionMut::new(&mut incoming[..], &due[..], starts(&due)),
        );
        let message =
            |(start, &count): (Count, &Count)| incoming[start as usize..][..count as usize].to_vec();
        starts(&due).into_iter().zip(&due).map(message).collect()
    }

    pub fn abort(&self, status: u8) -> u8 {
        world().abort(status.into())
    }
}
