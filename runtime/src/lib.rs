//! Engines that run DarwinBots 2 DNA: reference, threaded bytecode and native code.
