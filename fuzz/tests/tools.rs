//! A seeded slice of the `simplify` fuzz target, and junk planted in whole bots.

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::unstable::tools::{Keep, simplify};
use darwinjit_compiler::unstable::words::Marker;
use darwinjit_compiler::{BotFile, Dna, Token};
use darwinjit_fuzz::generators::dna;
use darwinjit_fuzz::{oracles, seeded};
use rayon::prelude::*;

#[test]
fn the_tools_keep_their_promises() {
    (0..8000).into_par_iter().for_each(|seed| seeded(seed, oracles::tools::any_genome_is_served));
}

#[test]
fn they_do_so_on_mutants_of_the_communitys_bots() {
    let Some(shared) = std::env::var_os("DARWINJIT_SHARED") else {
        return eprintln!("DARWINJIT_SHARED is not set, so the community's bots are not checked");
    };
    darwinjit_fuzz::bot_files(shared.as_ref()).par_iter().for_each(|bytes| {
        let parent = BotFile::from_bytes(bytes).unwrap();
        for seed in 0..8 {
            seeded(seed, |u| {
                let dna = if seed == 0 { parent.dna().clone() } else { dna::mutant(u, parent.dna())? };
                oracles::tools::is_served(u, &dna)
            });
        }
    });
}

/// Where a piece of junk can be put without changing what a bot does.
#[derive(Clone, Copy)]
enum Place {
    AfterStop,
    AfterStart,
    AfterCond,
}

/// None of the bots uses cell 777 or 778.
const JUNK: [(&str, Place, &str); 15] = [
    ("a dead gene", Place::AfterStop, "cond 1 2 > start 5 .up store stop"),
    ("a dead gene", Place::AfterStop, "cond *.nrg 5 < *.nrg 9 > start 5 .up store stop"),
    ("a dead gene", Place::AfterStop, "else 5 .up store stop"),
    ("an idle gene", Place::AfterStop, "cond *.eye5 3 > start *.nrg rnd drop stop"),
    ("skipped code", Place::AfterStop, "5 .up store *.nrg 3 >"),
    ("an unused value", Place::AfterStart, "*.nrg *.body add 3 rnd mult"),
    ("an unused value", Place::AfterStart, "*.nrg dup mult drop"),
    ("an unused value", Place::AfterCond, "*.eye5 4 > dropbool"),
    ("a store among conditions", Place::AfterCond, "5 .up store"),
    ("an overwritten store", Place::AfterStart, "*.nrg 777 store"),
    ("an overwritten store", Place::AfterStop, "cond *.eye5 0 > start 778 inc 3 777 addstore stop"),
    ("a constant condition", Place::AfterCond, "1 1 ="),
    ("a constant condition", Place::AfterCond, "*.eye5 9 > 2 1 > or"),
    ("a constant condition", Place::AfterCond, "*.nrg 32001 < *.eye5 *.eye5 = and"),
    ("a constant condition", Place::AfterStart, "2 3 > 9 .up store dropbool"),
];

fn load(text: &str) -> Vec<Token> {
    BotFile::parse(text).unwrap().dna().tokens().to_vec()
}

fn plant(u: &mut Unstructured<'_>, tokens: &mut Vec<Token>, place: Place, junk: &str) -> Result<()> {
    let marker = match place {
        Place::AfterStop => Marker::Stop,
        Place::AfterStart => Marker::Start,
        Place::AfterCond => Marker::Cond,
    };
    let places: Vec<usize> = (0..tokens.len()).filter(|&index| tokens[index] == marker.token()).collect();
    if let Ok(&at) = u.choose(&places) {
        tokens.splice(at + 1..at + 1, load(junk));
    }
    Ok(())
}

#[test]
fn planted_junk_of_each_kind_goes() {
    let length = |mut tokens: Vec<Token>| {
        tokens.extend(load("cond start 1 777 store 2 778 store stop"));
        simplify(&Dna::from_tokens(tokens), Keep::default()).dna().length()
    };
    for (name, bot) in &*dna::BOTS {
        let clean = length(bot.tokens().to_vec());
        for (seed, &(kind, place, junk)) in (0..8).flat_map(|seed| JUNK.iter().map(move |junk| (seed, junk)))
        {
            let mut tokens = bot.tokens().to_vec();
            seeded(seed, |u| (0..3).try_for_each(|_| plant(u, &mut tokens, place, junk)));
            assert_eq!(length(tokens), clean, "{kind} stays in {name}: {junk}");
        }
    }
}
