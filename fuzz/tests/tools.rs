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
#[ignore = "needs the community's bots, in the folder that DARWINJIT_SHARED names"]
fn they_do_so_on_mutants_of_the_communitys_bots() {
    darwinjit_fuzz::community_bots().par_iter().for_each(|bytes| {
        let parent = BotFile::from_bytes(bytes).unwrap();
        for seed in 0..8 {
            seeded(seed, |u| {
                let dna = if seed == 0 { parent.dna().clone() } else { dna::mutant(u, parent.dna())? };
                oracles::tools::is_served(u, &dna)
            });
        }
    });
}

/// Each with a marker after which it changes nothing. None of the bots uses cell 777 or 778.
const JUNK: [(&str, Marker, &str); 15] = [
    ("a dead gene", Marker::Stop, "cond 1 2 > start 5 .up store stop"),
    ("a dead gene", Marker::Stop, "cond *.nrg 5 < *.nrg 9 > start 5 .up store stop"),
    ("a dead gene", Marker::Stop, "else 5 .up store stop"),
    ("an idle gene", Marker::Stop, "cond *.eye5 3 > start *.nrg rnd drop stop"),
    ("skipped code", Marker::Stop, "5 .up store *.nrg 3 >"),
    ("an unused value", Marker::Start, "*.nrg *.body add 3 rnd mult"),
    ("an unused value", Marker::Start, "*.nrg dup mult drop"),
    ("an unused value", Marker::Cond, "*.eye5 4 > dropbool"),
    ("a store among conditions", Marker::Cond, "5 .up store"),
    ("an overwritten store", Marker::Start, "*.nrg 777 store"),
    ("an overwritten store", Marker::Stop, "cond *.eye5 0 > start 778 inc 3 777 addstore stop"),
    ("a constant condition", Marker::Cond, "1 1 ="),
    ("a constant condition", Marker::Cond, "*.eye5 9 > 2 1 > or"),
    ("a constant condition", Marker::Cond, "*.nrg 32001 < *.eye5 *.eye5 = and"),
    ("a constant condition", Marker::Start, "2 3 > 9 .up store dropbool"),
];

fn load(text: &str) -> Vec<Token> {
    BotFile::parse(text).unwrap().dna().tokens().to_vec()
}

fn plant(u: &mut Unstructured<'_>, tokens: &mut Vec<Token>, marker: Marker, junk: &str) -> Result<()> {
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
        for (seed, &(kind, marker, junk)) in (0..8).flat_map(|seed| JUNK.iter().map(move |junk| (seed, junk)))
        {
            let mut tokens = bot.tokens().to_vec();
            seeded(seed, |u| (0..3).try_for_each(|_| plant(u, &mut tokens, marker, junk)));
            assert_eq!(length(tokens), clean, "{kind} stays in {name}: {junk}");
        }
    }
}
