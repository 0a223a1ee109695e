//! Where each cell lies in a bot's memory.
//!
//! At scale a cycle is bound by cache misses, so cells are not kept at their addresses. The named cells
//! form one bank, ordered so that those used together share a 64-byte line. The free cells form a second
//! bank, of which a bot allocates only as much as it uses. A *slot* numbers the cells of both banks, the named one first.

use std::mem::MaybeUninit;

use crate::sysvars::TABLE;
use crate::{Cell, CellSet};

/// The named cells in the order of their slots. The order is tuned to the world's phases, which copy some runs
/// of cells whole and check at compile time that they are neighbours. A sysvar need not be listed: it then takes
/// a spare slot after these, or one in the free bank if none is left.
#[rustfmt::skip]
const NAMED_ORDER: &[&str] = &[
    // Line 0: commands.
    "up", "dn", "sx", "dx", "aimdx", "aimsx", "setaim", "shoot", "shootval", "fixpos", "repro", "mrepro",
    "sexrepro", "fdbody", "strbody", "setboy", "tie", "mkvirus", "vshoot", "delgene", "mkslime", "mkshell",
    "mkvenom", "mkpoison", "mkchlr", "rmchlr", "sharenrg", "sharewaste", "shareshell", "shareslime",
    "sharechlr", "memloc",
    // Line 1: what the world publishes every cycle.
    "aim", "mass", "maxvel", "velscalar", "velsx", "veldx", "veldn", "velup", "bodgain", "bodloss", "pain",
    "pleas", "fixed", "ypos", "xpos", "nrg", "body", "dnalen", "vtimer", "genes", "sun", "totalbots",
    "totalmyspecies", "tieang", "tielen", "numties", "multi", "waste", "pwaste", "chlr", "light", "venom",
    // Line 2, after the pointer to the free bank: touch, and the rest of a common cycle.
    "hit", "shflav", "hitup", "hitdn", "hitdx", "hitsx", "shang", "shup", "shdn", "shdx", "shsx", "edge",
    "robage", "timer", "daytime", "thisgene", "slime", "poison", "paralyzed", "poisoned", "myeye", "tienum",
    "tieloc", "tieval", "tiepres", "backshot", "aimshoot", "fertilized",
    // Line 3: what shapes a look, and what onlookers see.
    "eye1dir", "eye2dir", "eye3dir", "eye4dir", "eye5dir", "eye6dir", "eye7dir", "eye8dir", "eye9dir",
    "eye1width", "eye2width", "eye3width", "eye4width", "eye5width", "eye6width", "eye7width", "eye8width",
    "eye9width", "focuseye", "out1", "out2", "out3", "out4", "out5", "out6", "out7", "out8", "out9", "out10",
    "shell", "kills", "hitang",
    // Line 4: the commands of ties, the eyes, and the start of the description.
    "deltie", "fixang", "fixlen", "stifftie", "readtie", "tmemloc", "rdboy", "ploc", "vloc", "venval", "pval",
    "myties", "mypoison", "myvenom", "myup", "mydn", "eye1", "eye2", "eye3", "eye4", "eye5", "eye6", "eye7",
    "eye8", "eye9", "eyef", "memval", "refvelscalar", "refvelsx", "refveldx", "refveldn", "refvel",
    // Line 5: the rest of the description.
    "reffixed", "reftype", "refmulti", "refshell", "refbody", "refxpos", "refypos", "refup", "refdn", "refsx",
    "refdx", "refaimdx", "refaimsx", "refshoot", "refeye", "refnrg", "refage", "refaim", "reftie",
    "refpoison", "refvenom", "refkills", "in1", "in2", "in3", "in4", "in5", "in6", "in7", "in8", "in9", "in10",
    // Lines 6 and 7: the description of a tied partner, and the rest.
    "tin1", "tin2", "tin3", "tin4", "tin5", "tin6", "tin7", "tin8", "tin9", "tin10", "trefbody", "trefxpos",
    "trefypos", "trefvelmysx", "trefvelmydx", "trefvelmydn", "trefvelmyup", "trefvelscalar",
    "trefvelyoursx", "trefvelyourdx", "trefvelyourdn", "trefvelyourup", "trefshell", "trefup", "trefdn",
    "trefsx", "trefdx", "trefaimdx", "trefaimsx", "trefshoot", "trefeye", "trefnrg", "trefage", "treffixed",
    "trefaim", "tmemval", "tout1", "tout2", "tout3", "tout4", "tout5", "tout6", "tout7", "tout8", "tout9",
    "tout10", "tieang1", "tieang2", "tieang3", "tieang4", "tielen1", "tielen2", "tielen3", "tielen4",
    "mysx", "mydx", "myaimdx", "myaimsx", "myshoot",
];

/// The free bank begins with the cells that a child inherits, and goes round from 1000 to 1. Bots mostly use those and
/// the cells from 50 on, so their banks stay short.
const FIRST_FREE_ADDRESS: usize = 971;

/// The number of cells, which is also the highest address.
pub const CELLS: usize = 1000;
/// Slots below this lie in the named bank, and the others in the free bank.
pub const NAMED_SLOTS: usize = 256;
/// The length of the free bank, in whole cache lines.
pub const FREE_SLOTS: usize = 768;
/// The slots of both banks.
pub const SLOTS: usize = NAMED_SLOTS + FREE_SLOTS;
/// The length of the ring that holds the spill stack: a power of two beyond the stack's capacity.
pub const SPILL_RING: usize = 256;
/// Slots of the named bank that hold the pointer to the free bank, and no cell.
pub const POINTER_SLOTS: std::ops::Range<usize> = 64..68;

/// The part of the integer stack that exists at run time: the values numbered from `bottom` up to, but not
/// including, `top`.
#[repr(C)]
pub struct SpillStack {
    /// The number that the next value gets.
    pub top: u32,
    /// The values below this number have been discarded.
    pub bottom: u32,
    /// Value number `n` is at `n % SPILL_RING`.
    pub ring: [MaybeUninit<i32>; SPILL_RING],
}

impl SpillStack {
    /// That with which a run begins.
    #[inline(always)]
    pub const fn empty() -> SpillStack {
        SpillStack { top: 0, bottom: 0, ring: [const { MaybeUninit::uninit() }; _] }
    }
}

/// The slot of each address. Entry 0 repeats entry 1000, so `abs(x) % 1000` indexes it for any `x`.
pub const SLOT_OF_ADDRESS: &[u16; CELLS + 1] = &assign_slots();
pub(crate) const ADDRESS_OF_SLOT: &[u16; SLOTS] = &invert_slots();

/// The cells of the free bank.
pub const FREE_CELLS: CellSet = {
    let (mut cells, mut address) = (CellSet::EMPTY, 1);
    while address <= CELLS {
        if SLOT_OF_ADDRESS[address] as usize >= NAMED_SLOTS {
            cells.insert(Cell::wrapping(address as i32));
        }
        address += 1;
    }
    cells
};

/// The cells that have a tie flag.
pub(crate) const TIE_CELLS: CellSet =
    CellSet::reached_by(Cell::TIEANG1.address() as u32, Cell::TIELEN4.address() as u32);

/// The bit of the tie flags that a store at this address raises, or 0.
#[inline]
pub fn tie_flag(address: i32) -> u8 {
    let bit = (address.unsigned_abs() % CELLS as u32).wrapping_sub(Cell::TIEANG1.address().into());
    1u8.checked_shl(bit).unwrap_or(0)
}

const fn assign_slots() -> [u16; CELLS + 1] {
    const UNASSIGNED: u16 = u16::MAX;
    let mut slots = [UNASSIGNED; CELLS + 1];
    let (mut index, mut slot) = (0, 0);
    while index < NAMED_ORDER.len() {
        if slot == POINTER_SLOTS.start {
            slot = POINTER_SLOTS.end;
        }
        let address = address_named(NAMED_ORDER[index]);
        assert!(slots[address] == UNASSIGNED, "NAMED_ORDER lists a cell twice");
        slots[address] = slot as u16;
        (index, slot) = (index + 1, slot + 1);
    }
    assert!(slot <= NAMED_SLOTS, "the named bank is full");
    let mut row = 0;
    while row < TABLE.len() && slot < NAMED_SLOTS {
        if slots[TABLE[row].address as usize] == UNASSIGNED {
            slots[TABLE[row].address as usize] = slot as u16;
            slot += 1;
        }
        row += 1;
    }

    let (mut count, mut slot) = (0, NAMED_SLOTS);
    while count < CELLS {
        let address = (FIRST_FREE_ADDRESS - 1 + count) % CELLS + 1;
        if slots[address] == UNASSIGNED {
            slots[address] = slot as u16;
            slot += 1;
        }
        count += 1;
    }
    assert!(slot <= SLOTS, "the free bank is full");
    slots[0] = slots[CELLS];
    slots
}

const fn invert_slots() -> [u16; SLOTS] {
    let mut addresses = [0; SLOTS];
    let mut address = 1;
    while address <= CELLS {
        addresses[SLOT_OF_ADDRESS[address] as usize] = address as u16;
        address += 1;
    }
    addresses
}

const fn address_named(name: &str) -> usize {
    let mut row = 0;
    while row < TABLE.len() {
        let known = TABLE[row].name;
        if known.len() == name.len() && known.eq_ignore_ascii_case(name) {
            return TABLE[row].address as usize;
        }
        row += 1;
    }
    panic!("NAMED_ORDER lists a name that is not a sysvar")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_named_cells_lie_in_the_named_bank() {
        for cell in Cell::all() {
            assert!(cell.slot() >= NAMED_SLOTS || cell.name().is_some(), "{cell:?}");
            assert!(!POINTER_SLOTS.contains(&cell.slot()));
        }
    }
}
