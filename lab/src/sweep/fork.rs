//! The checkpoint that all runs of a sweep are forked from. The sweep's folder keeps a copy of its own.

use std::path::Path;
use std::sync::Arc;

use darwinjit_world::{Options, Scenario};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::islands::Islands;
use crate::monitor::Monitor;
use crate::processes::Processes;
use crate::record::Checkpoint;
use crate::storage::{Folder, PartsReader};

pub const NAME: &str = "start.djc";

#[derive(Clone, Serialize, Deserialize)]
pub struct Fork {
    pub cycle: u64,
    pub state_hash: String,
    /// The checkpoint, so that a folder which loses it can get it back. Only the root process has this.
    #[serde(skip)]
    bytes: Arc<[u8]>,
}

impl Fork {
    /// Also gives the checkpoint's scenario. The phylogeny and the statistics of the forks begin here.
    pub fn of(from: &Path, monitor: &Monitor) -> Result<(Self, Scenario)> {
        let mut checkpoint = Checkpoint::choose(from, monitor)?;
        let (scenario, cycle, mut bytes) = (checkpoint.scenario.clone(), checkpoint.head.cycle, Vec::new());
        let worlds = checkpoint.islands(&scenario, Options::default())?.collect::<Result<_>>()?;
        let mut islands =
            Islands { processes: Processes::single(), worlds, count: scenario.islands(), cycle };
        for world in &mut islands.worlds {
            world.forget_lineages();
            world.sample();
        }
        islands.write(String::new(), &mut bytes).expect("a vector takes any bytes");
        Ok((Self { cycle, state_hash: islands.state_hash(), bytes: bytes.into() }, scenario))
    }

    /// Takes the checkpoint from the folder of a sweep that is resumed.
    pub fn reload(&mut self, folder: &Path) -> std::io::Result<()> {
        let mut bytes = Vec::new();
        std::io::copy(&mut PartsReader::open(&folder.join(NAME))?, &mut bytes)
            .map(|_| self.bytes = bytes.into())
    }

    pub fn write_if_missing(&self, folder: &Folder) -> Result {
        if self.bytes.is_empty() || folder.file(NAME)?.exists() {
            return Ok(());
        }
        folder.replace_in_parts(Path::new(NAME), |file| file.write_all(&self.bytes))
    }
}
