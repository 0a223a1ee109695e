//! The `darwinjit` command.

fn main() {}
