//! The DarwinBots 2 DNA language and its optimising compiler.
