//! A build without MPI, in which no wire can exist.

use crate::failure::{Failure, Outcome};

pub enum Wire {}

impl Wire {
    pub fn connect() -> Outcome<Option<(Self, ())>> {
        match super::launched() {
            Some(processes @ 2..) => Err(Failure::bad_input(format!(
                "this is one of {processes} processes, which would all do the same: build darwinjit with `--features mpi`"
            ))),
            _ => Ok(None),
        }
    }

    pub fn rank(&self) -> usize {
        match *self {}
    }

    pub fn size(&self) -> usize {
        match *self {}
    }

    pub fn neighbours(&self) -> usize {
        match *self {}
    }

    pub fn send(&self, _: usize, _: &[u8]) {
        match *self {}
    }

    pub fn receive(&self, _: usize) -> Vec<u8> {
        match *self {}
    }

    pub fn exchange(&self, _: &[Vec<u8>]) -> Vec<Vec<u8>> {
        match *self {}
    }

    pub fn abort(&self, _: u8) -> u8 {
        match *self {}
    }
}
