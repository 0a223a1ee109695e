//! The `darwinjit` binary.

fn main() -> std::process::ExitCode {
    // The shells of Windows leave it to the program to expand a pattern such as `bots\*.txt`.
    darwinjit_cli::main(wild::args_os().collect()).into()
}
