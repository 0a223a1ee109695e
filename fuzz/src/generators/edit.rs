//! Edits of a running world, of every kind.

use arbitrary::{Result, Unstructured};

use super::scenario::{genome, some_keys};

fn place(u: &mut Unstructured<'_>, prefix: &str) -> Result<String> {
    let [x, y] = [(); 2].map(|()| u.choose(&[500, 700, 1500, 3000, 0, -900, 9_999_999]).copied());
    Ok(format!("{prefix}x = {}\n{prefix}y = {}\n", x?, y?))
}

/// The keys of `table` that choose bots.
fn bots(u: &mut Unstructured<'_>, table: &str, species: usize) -> Result<String> {
    let choice = match u.int_in_range(0..=4)? {
        0 | 1 => format!("ids = [{}, {}]", u.int_in_range(1..=12)?, u.int_in_range(1..=30)?),
        2 => format!("species = \"{}\"", u.choose_index(species)?),
        3 => "region = [0, 0, 0.5, 0.7]".to_owned(),
        _ => format!("share = {}", u.choose(&[0.0, 0.2, 0.5, 1.0])?),
    };
    let wider = u.choose(&["share = 0.5", "organisms = true", "descendants = true", "organisms = false"])?;
    let lines = [choice.as_str(), wider].map(|line| format!("{table}.{line}\n"));
    Ok(if choice.starts_with("share") { lines[0].clone() } else { lines.concat() })
}

/// The keys of one `[[event]]` without its time, for a scenario whose species are named by the numbers below `species`.
/// A species that it brings in gets the `new_name`. It may name bots and obstacles that the world does not have.
pub fn edit(u: &mut Unstructured<'_>, species: usize, new_name: &str) -> Result<String> {
    let name = u.choose_index(species)?;
    let prefixed = |prefix: &str, lines: String| {
        String::from_iter(lines.lines().map(|line| format!("{prefix}{line}\n")))
    };
    Ok(match u.int_in_range(0..=11)? {
        0 => format!("add = \"{name}\"\ncount = {}\n{}", u.int_in_range(0..=9)?, place(u, "")?),
        1 => {
            let keys = prefixed("species.", some_keys(u, "species", 6)?);
            let organism = u.choose(&["", "species.bot = [{ x = 0, y = 0 }, { x = 300, y = 0 }]\nspecies.tie = [{ from = 1, to = 2 }]\n"])?;
            format!(
                "count = 4\nspecies.name = \"{new_name}\"\nspecies.dna = '''\n{}'''\n{keys}{organism}",
                genome(u)?
            )
        }
        2 => format!("remove = \"{name}\"\n"),
        3 => bots(u, "kill", species)?,
        4 => bots(u, "change", species)? + &place(u, "change.")?,
        5 => {
            let cell =
                u.choose(&["eye5", "shoot", "fixpos", "tie", "memloc", "nrg", "setaim", "50", "971"])?;
            let (bots, keys) =
                (bots(u, "change", species)?, prefixed("change.", some_keys(u, "event.change", 2)?));
            let keys =
                String::from_iter(keys.split_inclusive('\n').filter(|line| !line.contains("new_species")));
            format!("{bots}{keys}change.memory.{cell} = {}\n", u.int_in_range(-6..=505)?)
        }
        6 => format!("{}change.dna = '''\n{}'''\n", bots(u, "change", species)?, genome(u)?),
        7 => format!("{}change.new_species = \"{new_name}\"\n", bots(u, "change", species)?),
        8 => {
            let table = *u.choose(&["obstacle", "teleporter", "zone"])?;
            let size = format!("width = {}\nheight = 900\n", u.choose(&[50, 600, 30_000])?);
            prefixed(&format!("{table}."), place(u, "")? + &size + &some_keys(u, table, 2)?)
        }
        9 => {
            let list = u.choose(&["obstacles", "teleporters", "zones"])?;
            format!("remove_{list} = {}\n", u.choose(&["\"all\"", "[1]", "[2]"])?)
        }
        10 => {
            let keys =
                some_keys(u, "species", 4)? + &prefixed("mutation.", some_keys(u, "species.mutation", 8)?);
            prefixed(&format!("set.species.\"#{}\".", name + 1), keys + "color = \"#102030\"")
        }
        _ => {
            let table = u.choose(&["physics", "sun", "corpses", "rules", "mutation", "costs", "shots"])?;
            prefixed(&format!("set.{table}."), some_keys(u, table, 3)?) + "set.seed = 9\n"
        }
    })
}
