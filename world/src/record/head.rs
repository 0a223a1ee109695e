//! The start of a checkpoint. A file is a [`Head`], and then the islands that it counts.

use std::io::{self, Read, Write};

use darwinjit_runtime::RuntimeError;
use serde::{Deserialize, Serialize};

use super::frames::{self, Frame};
use crate::scenario::Scenario;

/// Why a checkpoint cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// The reader failed.
    #[error("cannot read it: {0}")]
    Io(io::Error),
    /// It is cut short or changed, or never was a checkpoint.
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    /// It has this version of the format, which only a later release reads.
    #[error("it has format {0}, which needs a later release of darwinjit")]
    TooNew(u32),
    /// The engine that was asked for is not to be had.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

impl CheckpointError {
    pub(super) const CUT_SHORT: Self = Self::Damaged("it ends too soon");
    pub(crate) const NONSENSE: Self = Self::Damaged("it holds what no world can");
}

impl From<io::Error> for CheckpointError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CUT_SHORT } else { Self::Io(error) }
    }
}

/// What a checkpoint begins with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    /// As [`Scenario::to_toml`] gives it.
    pub scenario: String,
    /// The cycles completed.
    pub cycle: u64,
    /// How many follow. With none, the run is yet to be founded from its scenario.
    pub islands: u32,
    /// Whatever the writer wants to read back when it resumes.
    pub notes: String,
}

impl Head {
    /// Begins a checkpoint.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        writer
            .write_all(&[&frames::MARK[..], &frames::version_bytes(), &frames::seal(self, u64::MAX)].concat())
    }

    /// Reads as far as the first island.
    pub fn read(mut reader: impl Read) -> Result<Self, CheckpointError> {
        if frames::read_array(&mut reader)? != *frames::MARK {
            return Err(CheckpointError::Damaged("it does not begin as a checkpoint does, and may be none"));
        }
        frames::read_version(&mut reader)?;
        Frame::read(&mut reader, u64::MAX)?.open()
    }

    /// The scenario, checked.
    pub fn scenario(&self) -> Result<Scenario, CheckpointError> {
        Scenario::parse(&self.scenario).map_err(|_| CheckpointError::Damaged("its scenario does not load"))
    }
}

/// The checkpoint of one world with the content of each frame passed through `change`, and every checksum right again.
pub fn tamper(
    mut checkpoint: &[u8],
    mut change: impl FnMut(&mut Vec<u8>),
) -> Result<Vec<u8>, CheckpointError> {
    let mut changed = Vec::new();
    Head::read(&mut checkpoint)?.write(&mut changed)?;
    for number in 0.. {
        if checkpoint.is_empty() {
            break;
        }
        let mut content = Frame::read(&mut checkpoint, number)?.content()?;
        change(&mut content);
        changed.extend(frames::seal_bytes(&content, number, true));
    }
    Ok(changed)
}
