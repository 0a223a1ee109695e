//! Scenario files: any settings, crowds on one spot, tiny fields, extreme values, and bots that use every rule.

use std::fmt::Write;

use arbitrary::{Result, Unstructured};
use darwinjit_world::unstable::{Key, Shape, scenario_keys};

use super::{dna, edit};

/// Keys that [`scenario`] writes itself, or that could make a case take minutes.
const STEERED: &[&str] = &[
    "name",
    "file",
    "dna",
    "count",
    "region",
    "color",
    "species",
    "x",
    "y",
    "width",
    "height",
    "threshold",
    "repopulate_count",
    "id",
    "parent",
];

/// Statements that set the world's rules to work. `#` stands for a small number and `@` for a cell that a look writes.
#[rustfmt::skip]
const DEEDS: &[&str] = &[
    "# 9 mult .up store", "300 rnd .aimdx store", "*.eye3 *.eye7 sub .aimsx store", "*.refxpos *.refypos angle .setaim store",
    "-1 .shoot store", "-6 .shoot store # 9 mult .shootval store", "-2 .shoot store", "-3 .shoot store", "-4 .shoot store",
    "-8 .shoot store 40 .sexrepro store", "@ .shoot store # .shootval store", "# .backshot store", "400 rnd .aimshoot store",
    "30 .repro store", "45 .mrepro store", "# .repro store", "# .tie store", "1 .tie store", "20 rnd .deltie store",
    "1 .tienum store @ .tieloc store # .tieval store", "-1 .tieloc store -900 .tieval store", "-6 .tieloc store -300 .tieval store",
    "-3 .tieloc store 9 .tieval store", "-4 .tieloc store 99 .tieval store", "60 .sharenrg store 9 .sharewaste store",
    "70 .sharechlr store 9 .shareshell store 9 .shareslime store", "# 99 mult .fixang store # .fixlen store # .stifftie store",
    "300 .tieang1 store 80 .tielen2 store", "@ .memloc store", "@ .tmemloc store", "*.memval 50 store", "*.tmemval 51 store",
    "@ .vloc store # .venval store 50 .mkvenom store", "@ .ploc store # .pval store 99 .mkpoison store", "50 .mkshell store",
    "# .mkslime store", "1 .mkvirus store 30 .vshoot store", "60 rnd .delgene store", "200 .mkchlr store", "90 .rmchlr store",
    "100 .strbody store", "100 .fdbody store", "3000 rnd 1500 sub .setboy store", "3 rnd 2 sub .fixpos store", "# .focuseye store",
    "1300 rnd 8 rnd 531 add store", "1300 rnd 8 rnd 521 add store", "8 rnd 501 add * 52 store", "999 rnd * 53 store", "*@ 54 store",
    "# @ store", "*.robage 19 rnd 971 add store", "*.timer .out1 store *.in1 .tout1 store",
];

const HABITS: &[&str] = &[
    "",
    "",
    "cond *.numties 0 = start 1 .tie store stop",
    "cond 9 rnd 0 = start 3 rnd 1 add .tie store 90 .aimdx store 30 rnd 27 sub 0 floor .deltie store stop",
    "cond start 2 rnd .mkvirus store 20 .vshoot store stop",
    "cond start -8 .shoot store 30 .sexrepro store 99 rnd .aimdx store stop",
];

fn value(u: &mut Unstructured<'_>, key: &Key) -> Result<String> {
    let (least, most) = (key.bounds.min, key.bounds.max);
    let number = |u: &mut Unstructured<'_>, most: f64| -> Result<f64> {
        let share = f64::from(u.arbitrary::<u16>()?) / 65535.0;
        Ok(match u.int_in_range(0..=9)? {
            0 => least,
            1 => most,
            2 | 3 => least + share * (most - least),
            _ => (share * u.choose(&[1.0, 3.0, 20.0, 300.0])?).clamp(least, most),
        })
    };
    Ok(match key.shape {
        Shape::Bool => u.arbitrary::<bool>()?.to_string(),
        Shape::Int => (number(u, most.min(9e18))? as i64).to_string(),
        Shape::Number => format!("{:e}", number(u, most)?),
        Shape::Numbers(count) => {
            format!("{:?}", (0..count).map(|_| number(u, most)).collect::<Result<Vec<_>>>()?)
        }
        Shape::Word(words) => format!("{:?}", u.choose(words)?),
        Shape::Text => "\"\"".to_owned(),
        Shape::Listed => u.choose(&["\"all\"", "[1]", "[2, 3]"])?.to_string(),
    })
}

/// Lines for about one in `one_in` of a table's keys.
pub(super) fn some_keys(u: &mut Unstructured<'_>, table: &str, one_in: u8) -> Result<String> {
    let (_, keys) = scenario_keys().into_iter().find(|(name, _)| *name == table).expect("the table exists");
    let mut lines = String::new();
    for key in keys.iter().filter(|key| !STEERED.contains(&key.name)) {
        if u.int_in_range(1..=one_in)? == one_in {
            writeln!(lines, "{} = {}", key.name, value(u, key)?).unwrap();
        }
    }
    Ok(lines)
}

pub(super) fn genome(u: &mut Unstructured<'_>) -> Result<String> {
    let mut text = String::new();
    for _ in 0..u.int_in_range(1..=12)? {
        let cell = u.choose(&[
            "501", "505", "509", "510", "473", "685", "689", "708", "810", "330", "474", "476", "9", "7",
        ])?;
        let deed = u.choose(DEEDS)?.replace('#', &u.int_in_range(-2..=9)?.to_string()).replace('@', cell);
        let condition = u.choose(&["", "", "", "3 rnd 0 =", "*.eye5 0 >", "*.robage 1 <", "*.nrg 2000 >"])?;
        writeln!(text, "cond {condition} start {deed} stop").unwrap();
    }
    // One of these in many genomes makes multibots, infections and sex common, which all take some luck otherwise.
    text += u.choose(HABITS)?;
    let directed = darwinjit_compiler::BotFile::parse(&text).expect("the deeds load").dna().clone();
    Ok(match u.int_in_range(0..=5)? {
        4 => dna::mutant(u, &directed)?.to_string(),
        5 => dna::any(u)?.to_string(),
        _ => text,
    })
}

/// A scenario that loads.
pub fn scenario(u: &mut Unstructured<'_>) -> Result<String> {
    let sides = [1000, 2500, 6000, 6000, 12000, 40000, 2_304_000];
    let (width, height) = (*u.choose(&sides)?, *u.choose(&sides)?);
    let wildness = *u.choose(&[30, 8, 3])?;
    let mut text = some_keys(u, "", 2)?;
    writeln!(text, "[field]\nwidth = {width}\nheight = {height}\n{}", some_keys(u, "field", 2)?).unwrap();
    writeln!(text, "[waste]\nthreshold = {}", u.choose(&[-1, 1, 400, 10000])?).unwrap();
    writeln!(
        text,
        "[plants]\nrepopulate_count = {}\n{}",
        u.int_in_range(0..=4)?,
        some_keys(u, "plants", wildness)?
    )
    .unwrap();
    writeln!(text, "[obstacles]\n{}", some_keys(u, "obstacles", 2)?).unwrap();
    for table in ["physics", "costs", "costs.dynamic", "shots", "sun", "corpses", "rules", "mutation"] {
        writeln!(text, "[{table}]\n{}", some_keys(u, table, wildness)?).unwrap();
    }

    let species = u.int_in_range(1..=4)?;
    for name in 0..species {
        let (count, extent) =
            (u.choose(&[0, 3, 20, 60, 150])?, u.choose(&[0.0, 1000.0, 4000.0, 4000.0, 3e6])?);
        let [right, bottom] = [width, height].map(|side| f64::min(extent / f64::from(side), 1.0));
        writeln!(
            text,
            "[[species]]\nname = \"{name}\"\ncount = {count}\nregion = [0, 0, {right:?}, {bottom:?}]"
        )
        .unwrap();
        writeln!(text, "dna = '''\n{}'''\n{}", genome(u)?, some_keys(u, "species", 6)?).unwrap();
        writeln!(text, "[species.mutation]\n{}", some_keys(u, "species.mutation", wildness)?).unwrap();
    }
    let place = |u: &mut Unstructured<'_>| -> Result<String> {
        let [x, y] = [(); 2].map(|()| u.choose(&[500, 500, 700, 1500, 3000, 0, -900, 9_999_999]).copied());
        Ok(format!("x = {}\ny = {}", x?, y?))
    };
    for _ in 0..u.int_in_range(0..=6)? {
        let name = u.int_in_range(0..=species - 1)?;
        writeln!(text, "[[bot]]\nspecies = \"{name}\"\n{}\n{}", place(u)?, some_keys(u, "bot", 3)?).unwrap();
    }
    for _ in 0..u.int_in_range(0..=8_u8)?.saturating_sub(4) {
        let (table, sizes) = (
            u.choose(&["obstacle", "obstacle", "teleporter", "zone"])?,
            [1e-9, 50.0, 600.0, 600.0, 3000.0, 1e7],
        );
        let size = format!("width = {:?}\nheight = {:?}", u.choose(&sizes)?, u.choose(&sizes)?);
        writeln!(text, "[[{table}]]\n{}\n{size}\n{}", place(u)?, some_keys(u, table, 3)?).unwrap();
    }
    // The fast stepper keeps an index only of many obstacles.
    for _ in 0..if u.ratio(1, 8)? { u.int_in_range(7..=40)? } else { 0 } {
        let [x, y, width, height] =
            [60, 60, 6, 6].map(|most| u.int_in_range(1..=most).map(|steps: u32| 100 * steps));
        writeln!(text, "[[obstacle]]\nx = {}\ny = {}\nwidth = {}\nheight = {}", x?, y?, width?, height?)
            .unwrap();
    }
    for _ in 0..u.int_in_range(0..=5_u8)?.saturating_sub(2) {
        let time = u.choose(&["at = 0", "at = 5", "every = 7", "at = 2\nevery = 3\nuntil = 20"])?;
        let (name, count) = (u.int_in_range(0..=species - 1)?, u.int_in_range(0..=9)?);
        writeln!(text, "[[event]]\n{time}\nadd = \"{name}\"\ncount = {count}").unwrap();
        let more =
            u.choose(&["", "set.seed = 5", "set.field.width = 3000", "set.\"costs.multiplier\" = 2"])?;
        let table = u.choose(&["physics", "sun", "corpses", "rules", "mutation", "obstacles"])?;
        writeln!(text, "{more}\n[event.set.{table}]\n{}", some_keys(u, table, 3)?).unwrap();
    }
    for number in 0..u.int_in_range(0..=5_u8)?.saturating_sub(3) {
        let time = u.choose(&["at = 0", "at = 9", "at = 4\nat_once = true", "every = 11\nuntil = 40"])?;
        writeln!(
            text,
            "[[event]]\n{time}\n{}",
            edit::edit(u, species as usize, &format!("planned {number}"))?
        )
        .unwrap();
    }
    Ok(text)
}
