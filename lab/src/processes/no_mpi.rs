//! Stands in for the MPI transport in a build without MPI. No value of it can exist.

use super::launcher::Launcher;
use crate::error::{Error, Result};
use crate::monitor::Monitor;

pub enum Transport {}

impl Transport {
    pub fn connect(launcher: Launcher, monitor: &Monitor) -> Result<Option<Self>> {
        match launcher {
            Launcher::Mpirun(count) => Err(Error::bad_input(format!(
                "this is one of {count} processes, which would all do the same: build darwinjit with `--features mpi`"
            ))),
            Launcher::Srun(count) => {
                monitor.warn_of_input([format!(
                    "each of these {count} processes runs by itself; to share one run among them, build darwinjit with `--features mpi`"
                )]);
                Ok(None)
            }
        }
    }

    pub fn rank(&self) -> usize {
        match *self {}
    }

    pub fn count(&self) -> usize {
        match *self {}
    }

    pub fn on_this_machine(&self) -> usize {
        match *self {}
    }

    pub fn cores(&self) -> usize {
        match *self {}
    }

    pub fn send(&self, _: usize, _: &[u8]) {
        match *self {}
    }

    pub fn receive(&self, _: usize) -> Vec<u8> {
        match *self {}
    }

    pub fn all_to_all(&self, _: &[Vec<u8>]) -> Vec<Vec<u8>> {
        match *self {}
    }

    pub fn abort(&self, _: u8) {
        match *self {}
    }
}
