//! Runs the binary as an ordinary user with a home of its own, for the tests that take away its disk or its memory.

use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Nothing is read-only for root, so under root the binary runs as this user.
const NOBODY: u32 = 65534;

pub struct User {
    /// The current folder of the binary.
    work: TempDir,
    /// Its home and temporary folder, which also holds the binary.
    pub home: TempDir,
}

/// A process that is killed if its test fails.
pub struct Running(Child);

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn chmod(mode: &str, path: &Path) {
    assert!(Command::new("chmod").args(mode.split(' ')).arg(path).status().unwrap().success());
}

impl User {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::working_in(&std::env::temp_dir(), files)
    }

    pub fn working_in(disk: &Path, files: &[(&str, &str)]) -> Self {
        let user = Self { work: TempDir::new_in(disk).unwrap(), home: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| fs::write(user.path(name), text).unwrap());
        [user.work.path(), user.home.path()].into_iter().for_each(|folder| chmod("-R a+rwX", folder));
        // The build folder may be closed to other users.
        let (built, own) = (env!("CARGO_BIN_EXE_darwinjit"), user.home.path().join("darwinjit"));
        fs::hard_link(built, &own).or_else(|_| fs::copy(built, &own).map(drop)).unwrap();
        user
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.work.path().join(name)
    }

    /// Starts a line of shell, in which `darwinjit` takes the shell's place, as in `ulimit -f 9; darwinjit run`.
    pub fn start(&self, line: &str) -> Running {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &line.replacen("darwinjit ", "exec \"$HOME/darwinjit\" ", 1)])
            .current_dir(self.path(""));
        shell.env("HOME", self.home.path()).env("TMPDIR", self.home.path());
        if self.home.path().metadata().unwrap().uid() == 0 {
            shell.uid(NOBODY).gid(NOBODY);
        }
        Running(shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Gives standard error.
    pub fn ok(&self, line: &str) -> String {
        let (status, errors) = self.start(line).finish();
        assert_eq!(status, Some(0), "{line}: {errors}");
        errors
    }

    /// The names and contents of the files in a folder and its subfolders.
    pub fn files(&self, folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>)> {
        let folder = self.path(folder);
        let files = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().map(Result::unwrap);
        let read = |file: walkdir::DirEntry| {
            Some((file.path().strip_prefix(&folder).ok()?.to_owned(), fs::read(file.path()).ok()?))
        };
        files.filter_map(read).collect()
    }

    /// Asserts that a folder has every result that the folder `unbroken` has, byte for byte.
    pub fn assert_same_results(&self, folder: &Path, unbroken: &[(PathBuf, Vec<u8>)], history: &str) {
        let repeats = |name: &Path| {
            name.extension().is_some_and(|end| ["csv", "txt", "toml"].contains(&end.to_str().unwrap()))
                && !name.ends_with("timing.csv")
        };
        for (name, bytes) in unbroken.iter().filter(|(name, _)| repeats(name)) {
            let path = self.path(folder).join(name);
            assert!(
                fs::read(&path).is_ok_and(|found| found == *bytes),
                "{} differs after:\n{history}",
                path.display()
            );
        }
        assert!(unbroken.iter().filter(|(name, _)| repeats(name)).count() >= 3);
    }

    /// The cycle of the newest checkpoint in a run's folder.
    pub fn saved_cycle(&self, folder: impl AsRef<Path>) -> Option<u64> {
        let files = fs::read_dir(self.path(folder).join("checkpoints")).into_iter().flatten().flatten();
        files
            .filter_map(|file| {
                file.file_name().to_str()?.strip_prefix("cycle-")?.strip_suffix(".djc")?.parse().ok()
            })
            .max()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = Command::new("chmod").args(["-R", "u+w"]).args([self.work.path(), self.home.path()]).status();
    }
}

/// The folder that a command's messages name last as the place of its work.
pub fn last_named_folder(errors: &str) -> Option<PathBuf> {
    errors.lines().rev().find_map(|line| {
        let (before, _) = line
            .rsplit_once(", and ")
            .filter(|_| line.contains(" is saved ") || line.contains(" moved to "))?;
        Some(before.rsplit_once(' ')?.1.into())
    })
}

impl Running {
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args([&format!("-{name}"), &self.0.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Stops the process where it is, until it gets the signal `CONT`.
    pub fn freeze(&mut self) {
        self.signal("STOP");
        let threads = format!("/proc/{}/task", self.0.id());
        let is_still = |thread: fs::DirEntry| {
            let state = fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
            state.rsplit_once(") ").is_none_or(|(_, state)| state.starts_with(['T', 'Z']))
        };
        wait_until("it stands still", || fs::read_dir(&threads).unwrap().flatten().all(is_still));
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// Reads standard error up to these words.
    pub fn read_until(&mut self, words: &str) {
        let (mut text, mut byte) = (Vec::new(), [0]);
        while !text.ends_with(words.as_bytes()) {
            let count = self.0.stderr.as_mut().unwrap().read(&mut byte).unwrap();
            assert_eq!(count, 1, "no \"{words}\" in {}", String::from_utf8_lossy(&text));
            text.push(byte[0]);
        }
    }

    /// Closes the pipe of its standard error, as a terminal that is closed does.
    pub fn stop_reading(&mut self) {
        self.0.stderr = None;
    }

    /// Gives the exit status, which is `None` after a fatal signal, and the rest of standard error.
    pub fn finish(mut self) -> (Option<i32>, String) {
        wait_until("it ends", || self.has_ended());
        let errors = self.0.stderr.take().map(|pipe| std::io::read_to_string(pipe).unwrap());
        (self.0.wait().unwrap().code(), errors.unwrap_or_default())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}
