//! Puts runs, sweeps and leagues through random troubles, and checks that each still ends in the unbroken result.
//!
//! The tests do a few troubles. For more:
//!
//!     SOAK_TROUBLES=200 SOAK_SEED=7 cargo test -p darwinjit --test commands soak -- --nocapture
//!
//! A full disk is among them if `SOAK_DISK` names a small file system, such as a tmpfs of 32 MB, that may be filled.
//! The seed fixes the order of the troubles. Where each one strikes depends on the machine's timing too.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use darwinjit_runtime::mix;

use super::user::{Running, User, chmod, last_named_folder, wait_until};

const FILES: [(&str, &str); 4] = [
    ("busy.toml", include_str!("../../../fuzz/worlds/busy.toml")),
    ("hunter.txt", include_str!("../../../lab/worlds/bots/hunter.txt")),
    ("leech.txt", include_str!("../../../lab/worlds/bots/leech.txt")),
    ("viper.txt", include_str!("../../../lab/worlds/bots/viper.txt")),
];
const RUN_CYCLES: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Run,
    Sweep,
    League,
    Islands,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Signal(&'static str),
    Kill,
    ReadOnlyFolder,
    NothingWritable,
    Moved,
    Deleted,
    PartDeleted,
    FileSizeLimit,
    MemoryLimit,
    FullDisk,
    EveryDiskFull,
}

use Trouble::*;

/// The last two need a disk that may be filled.
const TROUBLES: [Trouble; 14] = [
    Signal("INT"),
    Signal("HUP"),
    Signal("USR1"),
    Kill,
    Kill,
    ReadOnlyFolder,
    NothingWritable,
    Moved,
    Deleted,
    PartDeleted,
    FileSizeLimit,
    MemoryLimit,
    FullDisk,
    EveryDiskFull,
];

impl Task {
    fn start_line(self) -> String {
        let run = format!(
            "run busy.toml --cycles {RUN_CYCLES} --stats-every 7 --log-lives --checkpoint-interval 40ms"
        );
        match self {
            Self::Run => run,
            Self::Islands => run + " --set islands.count=2 --set islands.interval=15",
            Self::Sweep => "sweep busy.toml --vary sun.energy=10,40 --seeds 4 --cycles 95 --stats-every 10 --checkpoint-interval 40ms".to_owned(),
            Self::League => "league . --format double-round-robin --cycle-cap 300".to_owned(),
        }
    }

    fn resume_line(self, folder: &Path) -> String {
        let command = match self {
            Self::Run | Self::Islands => "resume",
            Self::Sweep => "resume --checkpoint-interval 40ms",
            Self::League => "league --resume",
        };
        format!("darwinjit {command} {} --quiet --threads 2", folder.display())
    }

    /// The file or subfolder that holds the work.
    fn store(self) -> &'static str {
        match self {
            Self::Run | Self::Islands => "checkpoints",
            Self::Sweep => "runs",
            Self::League => "journal.jsonl",
        }
    }

    /// A number that grows whenever the task has saved more work.
    fn progress(self, user: &User, folder: &Path) -> u64 {
        let files = walkdir::WalkDir::new(user.path(folder).join(self.store())).into_iter().flatten();
        let whole = files.filter(|file| {
            file.file_type().is_file() && !file.file_name().to_string_lossy().starts_with('.')
        });
        match self {
            Self::Run | Self::Islands => user.saved_cycle(folder).unwrap_or(0),
            Self::Sweep | Self::League => whole.filter_map(|file| Some(file.metadata().ok()?.len())).sum(),
        }
    }

    /// Whether it has begun to write its final results. Deleting those would be nobody's fault but the user's.
    fn is_finishing(self, user: &User, folder: &Path) -> bool {
        user.saved_cycle(folder) == Some(RUN_CYCLES)
            || ["runs.csv", "standings.csv"].iter().any(|name| user.path(folder).join(name).exists())
    }
}

struct Soak {
    seed: u64,
    draws: u64,
    disk: Option<PathBuf>,
    counts: BTreeMap<(Trouble, Task), u64>,
}

impl Soak {
    fn below(&mut self, limit: u64) -> u64 {
        self.draws += 1;
        mix(self.seed, self.draws) % limit
    }

    fn pause(&mut self, most_milliseconds: u64) {
        std::thread::sleep(Duration::from_millis(self.below(most_milliseconds)));
    }

    /// Takes one task through up to `most` troubles, and then to its end.
    fn trial(&mut self, task: Task, most: u64, unbroken: &[(PathBuf, Vec<u8>)]) {
        let user = User::working_in(&self.disk.clone().unwrap_or_else(std::env::temp_dir), &FILES);
        let (mut folder, mut history) = (PathBuf::from("p"), format!("{task:?}\n"));
        let mut bystanders = Vec::new();
        let mut line = format!("darwinjit {} --out p --quiet --threads 2", task.start_line());
        for step in 0..most {
            let kinds = TROUBLES.len() - if self.disk.is_some() { 0 } else { 2 };
            // A limit is set before a process starts, and a new task that is refused would leave nothing to resume.
            let trouble = Some(TROUBLES[self.below(kinds as u64) as usize])
                .filter(|it| step > 0 || ![FileSizeLimit, MemoryLimit].contains(it));
            let trouble = trouble.unwrap_or(Kill);
            let prefix = match trouble {
                FileSizeLimit => format!("ulimit -f {}; ", 2 << self.below(7)),
                MemoryLimit => format!("ulimit -v {}; ", 70_000 + self.below(100_000)),
                _ => String::new(),
            };
            let before = task.progress(&user, &folder);
            let mut process = user.start(&(prefix + &line));
            wait_until("it saves", || process.has_ended() || task.progress(&user, &folder) != before);
            self.pause(60);
            let mut has_struck = [FileSizeLimit, MemoryLimit].contains(&trouble);
            if !process.has_ended() {
                process.freeze();
                if !task.is_finishing(&user, &folder) {
                    self.strike(trouble, task, &user, &mut folder, &mut bystanders, &process);
                    has_struck = true;
                }
                process.signal("CONT");
                self.pause(200);
                if !matches!(trouble, Kill | Signal("INT" | "USR1")) {
                    process.signal("TERM");
                }
                self.pause(if [NothingWritable, EveryDiskFull].contains(&trouble) { 400 } else { 1 });
                if [NothingWritable, EveryDiskFull].contains(&trouble) {
                    relieve(&user);
                }
            }
            let (status, errors) = process.finish();
            relieve(&user);
            history += &format!("{trouble:?} in {}: {status:?}\n{errors}", folder.display());
            let allowed: &[Option<i32>] = match trouble {
                Kill => &[Some(0), None],
                FileSizeLimit => &[Some(0), Some(1), Some(130)],
                MemoryLimit => &[Some(0), Some(1), Some(2), Some(130)],
                _ => &[Some(0), Some(130)],
            };
            assert!(allowed.contains(&status), "{history}");
            folder = last_named_folder(&errors).unwrap_or(folder);
            line = task.resume_line(&folder);
            *self.counts.entry((trouble, task)).or_default() += u64::from(has_struck);
            if task.is_finishing(&user, &folder) {
                break;
            }
        }
        history += &user.ok(&line);
        user.assert_same_results(&folder, unbroken, &history);
        assert!(
            bystanders.iter().all(|(path, files)| user.files(path) == *files),
            "another run was touched after:\n{history}"
        );
    }

    fn strike(
        &mut self,
        trouble: Trouble,
        task: Task,
        user: &User,
        folder: &mut PathBuf,
        bystanders: &mut Bystanders,
        process: &Running,
    ) {
        let path = user.path(&folder);
        match trouble {
            Signal(name) => process.signal(name),
            Kill => process.signal("KILL"),
            ReadOnlyFolder => chmod("-R a-w", &path),
            NothingWritable => {
                [&path, &user.path("")].into_iter().for_each(|closed| chmod("-R a-w", closed));
                chmod("a-w", user.home.path());
            }
            Moved | Deleted => {
                if trouble == Moved {
                    *folder = path.with_file_name(format!("moved-{}", self.draws));
                    fs::rename(&path, &folder).unwrap();
                } else {
                    fs::remove_dir_all(&path).unwrap();
                }
                if self.below(2) == 0 {
                    user.ok(&format!(
                        "darwinjit run busy.toml --seed 9 --cycles 2 --checkpoint-every 1 --out {}",
                        path.display()
                    ));
                    bystanders.push((path.clone(), user.files(&path)));
                }
            }
            PartDeleted => {
                let store = path.join(task.store());
                fs::remove_dir_all(&store).or_else(|_| fs::remove_file(&store)).unwrap();
            }
            FullDisk | EveryDiskFull => {
                let mut ballast = fs::File::create(user.path("ballast")).unwrap();
                let blocks = std::iter::from_fn(|| ballast.write_all(&[1; 4096]).ok()).take(1 << 16).count();
                assert!(blocks < 1 << 16, "SOAK_DISK must have less than 256 MB");
                if trouble == EveryDiskFull {
                    chmod("a-w", user.home.path());
                }
            }
            FileSizeLimit | MemoryLimit => {}
        }
    }
}

/// The other runs that were started under a name that the task had, each with its files.
type Bystanders = Vec<(PathBuf, Vec<(PathBuf, Vec<u8>)>)>;

/// Makes every folder writable again, and frees the disk.
fn relieve(user: &User) {
    // A file can vanish while `chmod` walks the folder, so its status tells nothing.
    let _ = std::process::Command::new("chmod")
        .args(["-Rf", "a+w"])
        .args([&user.path(""), user.home.path()])
        .status();
    let _ = fs::remove_file(user.path("ballast"));
}

#[test]
fn every_trouble_ends_in_the_unbroken_result() {
    let setting =
        |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let disk = std::env::var_os("SOAK_DISK").map(PathBuf::from);
    let mut soak = Soak { seed: setting("SOAK_SEED", 1), draws: 0, disk, counts: BTreeMap::new() };
    let (wanted, mut unbroken) = (setting("SOAK_TROUBLES", 9), BTreeMap::new());
    for task in [Task::Run, Task::Sweep, Task::League, Task::Islands].into_iter().cycle() {
        let done: u64 = soak.counts.values().sum();
        if done >= wanted {
            break;
        }
        let unbroken = unbroken.entry(task).or_insert_with(|| {
            let user = User::new(&FILES);
            user.ok(&format!("darwinjit {} --out p --quiet", task.start_line()));
            user.files("p")
        });
        soak.trial(task, (wanted - done).min(3), unbroken);
    }
    soak.counts.iter().for_each(|((trouble, task), count)| println!("{count:4} {trouble:?} {task:?}"));
}
