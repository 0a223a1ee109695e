//! The DarwinBots 2 world, parallel and deterministic.
