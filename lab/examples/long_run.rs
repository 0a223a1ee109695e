//! Records the built-in ecosystem in a folder until Enter is pressed. Run again, it goes on where it stopped.
//!
//!     cargo run --release -p darwinjit-lab --example long_run -- FOLDER

use std::path::PathBuf;

use darwinjit_lab::{Monitor, Progress, Run, Source, StopToken, Watch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to record in")?);
    let token = StopToken::new();
    let monitor = Monitor::new().stop_token(token.clone()).on_message(|message| eprintln!("{message}"));
    let monitor = monitor.on_progress(|progress| {
        if let Progress::Run { cycle, population, .. } = progress {
            eprint!("\rcycle {cycle}, {population} bots; Enter stops ");
        }
    });
    std::thread::spawn(move || std::io::stdin().lines().next().map(|_| token.stop()));

    let run = if folder.exists() { Run::resume(&folder) } else { Run::new(Source::new()).out(&folder) };
    let summary = run.forever().watch(Watch::new()).monitor(monitor).play()?;
    for species in summary.species {
        println!("{}: {} bots", species.name, species.population);
    }
    Ok(())
}
