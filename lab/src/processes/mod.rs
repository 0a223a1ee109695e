//! The processes of a job: a single one, or those that an MPI launcher has started.
//!
//! The process of rank 0 is the *root*. In a run it alone reads and writes files, so the others need no shared disk. A
//! *collective* call is one that every process must make, in the same order.

mod launcher;
#[cfg(any(feature = "mpi", test))]
mod sharing;
#[cfg(feature = "mpi")]
#[path = "mpi.rs"]
mod transport;
#[cfg(not(feature = "mpi"))]
#[path = "no_mpi.rs"]
mod transport;

use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::transport::Transport;
use crate::error::{Error, ErrorKind, Result};
use crate::machine;
use crate::monitor::Monitor;

const ROOT: usize = 0;

/// A value that can be sent to another process.
pub trait Portable: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Portable for T {}

fn encode(value: &impl Portable) -> Vec<u8> {
    postcard::to_stdvec(value).expect("messages hold nothing that cannot be written")
}

fn decode<T: Portable>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("all processes run the same release")
}

/// The processes that `mpirun` or `srun` has started, over which a run spreads its islands and a sweep its runs. MPI
/// needs this crate's feature `mpi`. A program that was started by itself is a job of one process.
///
/// Every process builds the same task and calls `play_on`. If one panics, the whole job ends with an error.
///
/// ```
/// use darwinjit_lab::{Monitor, Processes, Run, Source};
///
/// let processes = Processes::join(&Monitor::new())?;
/// match Run::new(Source::text("islands.count = 4")).cycles(10).play_on(&processes) {
///     Ok(summary) if processes.is_root() => println!("{} islands", summary.islands),
///     Ok(_) => {}
///     Err(error) if error.is_collective() => return Err(error),
///     Err(_) => processes.abort(1),
/// }
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
pub struct Processes(Option<Transport>);

impl Processes {
    /// Connects to the other processes of the job, if there are any. A program can do this only once.
    ///
    /// Processes whose command lines or current folders differ stay apart, as they are independent runs that one launcher
    /// has started.
    pub fn join(monitor: &Monitor) -> Result<Self> {
        let launcher = launcher::detect(|name| std::env::var(name).ok());
        let joined =
            Self(launcher.map(|launcher| Transport::connect(launcher, monitor)).transpose()?.flatten());
        let arguments: Vec<String> =
            std::env::args_os().skip(1).map(|word| word.display().to_string()).collect();
        let folder = std::env::current_dir().unwrap_or_default().display().to_string();
        let (roots_arguments, roots_folder) =
            joined.all_gather((arguments.clone(), folder)).swap_remove(ROOT);
        // A machine that lacks the root's folder has to start its processes in another.
        let is_in_roots_folder = same_file::is_same_file(roots_folder, ".").unwrap_or(true);
        let is_like_root = arguments == roots_arguments && is_in_roots_folder;
        let is_one_job = !joined.all_gather(is_like_root).contains(&false);
        Ok(if is_one_job { joined } else { Self(None) })
    }

    /// Whether this is the first process, which writes the files and should print the results.
    pub fn is_root(&self) -> bool {
        self.rank() == ROOT
    }

    /// How many processes the job has.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, Transport::count)
    }

    /// Ends all processes of an MPI job with this status, after an error that only this one has. In a job of one
    /// process it does nothing.
    pub fn abort(&self, status: u8) {
        self.0.iter().for_each(|transport| transport.abort(status));
    }

    /// A collective call that gives every process the root's answer to a question.
    #[doc(hidden)]
    pub fn ask_root(&self, question: impl FnOnce() -> bool) -> bool {
        self.all_gather(self.is_root() && question())[ROOT]
    }

    pub(crate) fn single() -> &'static Self {
        static SINGLE: Processes = Processes(None);
        &SINGLE
    }

    pub(crate) fn rank(&self) -> usize {
        self.0.as_ref().map_or(ROOT, Transport::rank)
    }

    /// How many of the processes run on this machine.
    pub(crate) fn on_this_machine(&self) -> usize {
        self.0.as_ref().map_or(1, Transport::on_this_machine)
    }

    /// This process's share of the processors that it may run on.
    pub(crate) fn cores(&self) -> usize {
        self.0.as_ref().map_or_else(machine::cores, Transport::cores)
    }

    /// A collective call. The root runs `task`, which makes a value for all processes and one that stays with the
    /// root. If it fails, all get its error.
    pub(crate) fn on_root<S: Portable, K>(
        &self,
        task: impl FnOnce() -> Result<(S, K)>,
    ) -> Result<(S, Option<K>)> {
        if !self.is_root() {
            let shared: Result<S, (ErrorKind, String)> = self.receive(ROOT);
            return shared
                .map(|shared| (shared, None))
                .map_err(|(kind, text)| Error::new(kind, text).collective());
        }
        let result = task();
        if let Some(transport) = &self.0 {
            let shared =
                result.as_ref().map(|(shared, _)| shared).map_err(|error| (error.kind(), error.to_string()));
            let bytes = postcard::to_stdvec(&shared).expect("messages hold nothing that cannot be written");
            (1..self.count()).for_each(|rank| transport.send(rank, &bytes));
        }
        result.map(|(shared, kept)| (shared, Some(kept))).map_err(Error::collective)
    }

    /// A collective call that sends `values[rank]` to each process, and returns what each has sent to this one.
    pub(crate) fn all_to_all<T: Portable>(&self, values: Vec<T>) -> Vec<T> {
        let Some(transport) = &self.0 else { return values };
        transport
            .all_to_all(&Vec::from_iter(values.iter().map(encode)))
            .iter()
            .map(|bytes| decode(bytes))
            .collect()
    }

    /// A collective call that gives every process the values of all, by rank.
    pub(crate) fn all_gather<T: Portable + Clone>(&self, value: T) -> Vec<T> {
        self.all_to_all(vec![value; self.count()])
    }

    /// A collective call that gives the root the values of all, by rank, and the others none.
    pub(crate) fn gather<T: Portable>(&self, mut values: Vec<T>) -> Vec<T> {
        if !self.is_root() {
            self.send(ROOT, &std::mem::take(&mut values));
        } else {
            (1..self.count()).for_each(|rank| values.extend(self.receive::<Vec<T>>(rank)));
        }
        values
    }

    /// A collective call for a file that holds a part from each process. `write_part` writes this process's part.
    ///
    /// Only the root runs `write_file`. It gets a function that writes all parts in order of rank, and may call that
    /// again if a disk fails. The other processes send their part whenever they are asked, and return `None`.
    pub(crate) fn write_on_root<T>(
        &self,
        write_part: impl Fn(&mut dyn Write) -> io::Result<()>,
        write_file: impl FnOnce(&dyn Fn(&mut dyn Write) -> io::Result<()>) -> T,
    ) -> Option<T> {
        if !self.is_root() {
            while self.receive::<bool>(ROOT) {
                let mut part = Vec::new();
                write_part(&mut part).expect("a vector takes any bytes");
                self.transport().send(ROOT, &part);
            }
            return None;
        }
        let written = write_file(&|file| {
            write_part(file)?;
            (1..self.count()).try_for_each(|rank| {
                self.send(rank, &true);
                file.write_all(&self.transport().receive(rank))
            })
        });
        (1..self.count()).for_each(|rank| self.send(rank, &false));
        Some(written)
    }

    pub(crate) fn send(&self, to: usize, value: &impl Portable) {
        self.transport().send(to, &encode(value));
    }

    pub(crate) fn receive<T: Portable>(&self, from: usize) -> T {
        decode(&self.transport().receive(from))
    }

    fn transport(&self) -> &Transport {
        self.0.as_ref().expect("a single process sends no messages")
    }
}

impl fmt::Debug for Processes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Processes").field("rank", &self.rank()).field("count", &self.count()).finish()
    }
}
