//! Tells from the environment whether this process is one of an MPI job.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launcher {
    /// `mpirun` or `mpiexec` has started this many processes.
    Mpirun(usize),
    /// `srun` has started this many, with MPI switched on. Many clusters switch it on for every job.
    Srun(usize),
}

/// `None` for a process that is by itself, or one of several that `srun` has started without MPI.
pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Option<Launcher> {
    let count = |name: &str| variable(name)?.parse::<usize>().ok();
    let has_mpi = variable("PMIX_RANK").is_some() || variable("PMI_RANK").is_some();
    // MPICH's `mpiexec` sets `PMI_SIZE` and `MPI_LOCALNRANKS`. `srun --mpi=pmi2` sets only the first.
    let of_mpich = count("PMI_SIZE")
        .filter(|_| count("SLURM_STEP_NUM_TASKS").is_none() || count("MPI_LOCALNRANKS").is_some());
    let launcher = match (count("OMPI_COMM_WORLD_SIZE").or(of_mpich), count("SLURM_STEP_NUM_TASKS")) {
        (Some(count), _) => Launcher::Mpirun(count),
        (None, Some(count)) if has_mpi => Launcher::Srun(count),
        _ => return None,
    };
    matches!(launcher, Launcher::Mpirun(2..) | Launcher::Srun(2..)).then_some(launcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_launcher_with_mpi_makes_one_job_of_its_processes() {
        for (environment, launcher) in [
            ("", None),
            ("SLURM_STEP_NUM_TASKS=8", None),
            ("SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0", None),
            ("SLURM_STEP_NUM_TASKS=8 PMIX_RANK=3", Some(Launcher::Srun(8))),
            ("SLURM_STEP_NUM_TASKS=8 PMI_RANK=3 PMI_SIZE=8", Some(Launcher::Srun(8))),
            ("SLURM_STEP_NUM_TASKS=2 PMIX_RANK=3 OMPI_COMM_WORLD_SIZE=6", Some(Launcher::Mpirun(6))),
            ("SLURM_STEP_NUM_TASKS=2 PMI_RANK=3 PMI_SIZE=6 MPI_LOCALNRANKS=3", Some(Launcher::Mpirun(6))),
            ("PMI_SIZE=4", Some(Launcher::Mpirun(4))),
        ] {
            let pairs = || environment.split(' ').filter_map(|pair| pair.split_once('='));
            let variable = |name: &str| pairs().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
            assert_eq!(detect(variable), launcher, "{environment}");
        }
    }
}
