//! The processes of a job: one, or those that an MPI launcher has started.
//!
//! The first is the *chief*. It alone reads and writes files, so the others need no shared disk. Every process must make
//! the same collective calls in the same order.

#[cfg(feature = "mpi")]
#[path = "mpi.rs"]
mod wire;
#[cfg(not(feature = "mpi"))]
#[path = "alone.rs"]
mod wire;

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::wire::Wire;
use crate::failure::{Failure, Outcome};

const CHIEF: usize = 0;

/// What can go from one process to another.
pub trait Message: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Message for T {}

fn encode(value: &impl Message) -> Vec<u8> {
    postcard::to_stdvec(value).expect("messages hold nothing that cannot be written")
}

fn decode<T: Message>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all processes run the same release")
}

/// `None` for a process that is by itself.
#[derive(Clone, Copy)]
pub struct Team<'a>(Option<&'a Wire>);

/// Runs `job` in every process. A failure in one is reported there and ends them all, unless it came through
/// [`Team::agree`], in which case only the chief reports it.
pub fn work(job: impl FnOnce(Team) -> Outcome) -> ExitCode {
    let conclude = |outcome: Outcome| outcome.map_or_else(Failure::report, |()| 0);
    let status = match Wire::connect() {
        Err(failure) => failure.report(),
        Ok(None) => conclude(job(Team::ALONE)),
        Ok(Some((wire, _session))) => match job(Team(Some(&wire))) {
            outcome @ (Ok(()) | Err(Failure::Interrupted | Failure::OutputClosed | Failure::Told(_))) => {
                conclude(outcome)
            }
            Err(failure) => wire.abort(failure.report()),
        },
    };
    ExitCode::from(status)
}

impl Team<'_> {
    pub const ALONE: Self = Self(None);

    pub fn rank(self) -> usize {
        self.0.map_or(CHIEF, Wire::rank)
    }

    pub fn size(self) -> usize {
        self.0.map_or(1, Wire::size)
    }

    pub fn is_chief(self) -> bool {
        self.rank() == CHIEF
    }

    /// How many processes run on this machine.
    pub fn neighbours(self) -> usize {
        self.0.map_or(1, Wire::neighbours)
    }

    /// The chief prepares something, and all get its plan or stop with it. What else it made stays with it.
    pub fn agree<P: Message, K>(self, prepare: impl FnOnce() -> Outcome<(P, K)>) -> Outcome<(P, Option<K>)> {
        let Some(wire) = self.0 else { return prepare().map(|(plan, kept)| (plan, Some(kept))) };
        let (plan, kept) = match self.is_chief().then(prepare) {
            Some(Ok((plan, kept))) => (Ok(plan), Some(kept)),
            Some(Err(failure)) => (Err(failure.report()), None),
            None => (decode(&wire.receive(CHIEF)), None),
        };
        if self.is_chief() {
            let bytes = encode(&plan);
            (1..self.size()).for_each(|rank| wire.send(rank, &bytes));
        }
        plan.map(|plan| (plan, kept)).map_err(Failure::Told)
    }

    /// Gives each process its value of `values`, and returns those meant for this one, by sender.
    pub fn exchange<T: Message>(self, values: Vec<T>) -> Vec<T> {
        let Some(wire) = self.0 else { return values };
        wire.exchange(&values.iter().map(encode).collect::<Vec<_>>())
            .iter()
            .map(|bytes| decode(bytes))
            .collect()
    }

    /// Everyone's value, by rank.
    pub fn share<T: Message + Clone>(self, value: T) -> Vec<T> {
        self.exchange(vec![value; self.size()])
    }

    /// Gives the chief everyone's values, by rank, and the others none.
    pub fn gather<T: Message>(self, mut values: Vec<T>) -> Vec<T> {
        if !self.is_chief() {
            self.send(CHIEF, &std::mem::take(&mut values));
        } else {
            (1..self.size()).for_each(|rank| values.extend(self.receive::<Vec<T>>(rank)));
        }
        values
    }

    /// Lets each process write in turn to the chief's `sink`, which only the chief has.
    pub fn pour(
        self,
        sink: Option<&mut dyn Write>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(sink) = sink else {
            let mut bytes = Vec::new();
            write(&mut bytes)?;
            self.wire().send(CHIEF, &bytes);
            return Ok(());
        };
        write(sink)?;
        (1..self.size()).try_for_each(|rank| sink.write_all(&self.wire().receive(rank)))
    }

    pub fn send(self, to: usize, value: &impl Message) {
        self.wire().send(to, &encode(value));
    }

    pub fn receive<T: Message>(self, from: usize) -> T {
        decode(&self.wire().receive(from))
    }

    fn wire(&self) -> &Wire {
        self.0.expect("a process that is by itself has nobody to talk to")
    }
}

/// How many processes the launcher that started this one has started, if one did.
fn launched() -> Option<usize> {
    let sizes = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];
    sizes.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
