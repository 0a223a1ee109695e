//! Turns Ctrl-C and the system's other requests to end into a stop token, so that a task saves its work first.

use std::sync::LazyLock;

use darwinjit_lab::StopToken;

/// The token that the signals stop. They are caught from the first call on.
pub fn stop_token() -> StopToken {
    static TOKEN: LazyLock<StopToken> = LazyLock::new(|| {
        let token = StopToken::new();
        // Without a handler a signal ends the process at once, and the latest checkpoint stands.
        let _ = listen(token.clone());
        token
    });
    TOKEN.clone()
}

#[cfg(unix)]
fn listen(token: StopToken) -> std::io::Result<()> {
    use std::io::IsTerminal;

    use signal_hook::consts::signal::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    // Batch systems announce the end of a job's time with one of SIGUSR1, SIGUSR2 and SIGXCPU.
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGHUP, SIGXFSZ])?;
    let has_terminal = std::io::stderr().is_terminal();
    // A second request gives up work that cannot be saved, so the signals that come unasked and repeatedly make none.
    let stops = move |signal: i32, is_stopped: bool| match signal {
        SIGINT | SIGTERM => true,
        // Closing the terminal stops a task that writes to it. One under `nohup` or behind a pipe goes on.
        SIGHUP => has_terminal && !is_stopped,
        // Once this signal is caught, a write beyond `ulimit -f` just fails, and the task deals with that.
        SIGXFSZ => false,
        _ => !is_stopped,
    };
    let listen = move || {
        signals.forever().filter(|&signal| stops(signal, token.is_stopped())).for_each(|_| token.stop())
    };
    std::thread::Builder::new().name("signals".to_owned()).spawn(listen).map(drop)
}

/// When its console is closed, Windows gives a process about five seconds, for as long as the handler has not returned.
/// Tokio's handler for that event does not return.
#[cfg(windows)]
fn listen(token: StopToken) -> std::io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    macro_rules! stop_on {
        ($($event:ident)*) => {$(
            let (mut events, own_token) = ($event()?, token.clone());
            runtime.spawn(async move {
                while events.recv().await.is_some() {
                    own_token.stop();
                }
            });
        )*};
    }
    stop_on!(ctrl_c ctrl_break ctrl_close ctrl_shutdown);
    let listen = move || runtime.block_on(std::future::pending::<()>());
    std::thread::Builder::new().name("signals".to_owned()).spawn(listen).map(drop)
}
