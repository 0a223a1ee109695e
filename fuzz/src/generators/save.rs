//! Files in the layouts in which DarwinBots saves worlds (`.sim`) and organisms (`.dbo`).

use darwinjit_compiler::Dna;

/// The layouts that differ most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, arbitrary::Arbitrary)]
pub enum Version {
    /// 2.44.1, whose vectors have three parts.
    Oldest,
    /// 2.45.
    Middle,
    /// 2.48.32.
    Latest,
}

/// What a made-up save holds: one species, whose bots stand in a row and are each tied to the next.
#[derive(Clone, Debug)]
pub struct Save {
    /// The layout.
    pub version: Version,
    /// The name of the species' file.
    pub species: String,
    /// The DNA of every bot.
    pub dna: Dna,
    /// The bots have the ids 10, 20, 30 and so on, and a hundred times their id as energy.
    pub bots: i16,
    /// The cycle at which it was saved.
    pub cycle: i32,
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    /// Each word is a letter for the type, and the value if that is not 0: `i` has two bytes, `l` four, `s` and `d` are
    /// floating-point numbers of four and eight, and `z` is so many zero bytes. `m` is the mark that ends a record.
    fn put(&mut self, values: &str) {
        for word in values.split_whitespace() {
            let value: f64 = word[1..].parse().unwrap_or(0.0);
            match &word[..1] {
                "i" => self.0.extend((value as i16).to_le_bytes()),
                "l" => self.0.extend((value as i32).to_le_bytes()),
                "s" => self.0.extend((value as f32).to_le_bytes()),
                "d" => self.0.extend(value.to_le_bytes()),
                "z" => self.0.resize(self.0.len() + value as usize, 0),
                _ => self.0.extend([0xfe; 3]),
            }
        }
    }

    /// Text, after its length as a value of this type.
    fn text(&mut self, length: char, text: &str) {
        self.put(&format!("{length}{}", text.len()));
        self.0.extend(text.bytes());
    }
}

impl Save {
    fn bot(&self, out: &mut Writer, slot: i16) {
        let (id, x) = (10 * i32::from(slot), 1000 + 300 * i32::from(slot));
        out.put(&format!("i i i s{x} s2000 s s s1.5 s s z38"));
        let partners = [slot - 1, slot + 1].into_iter().filter(|partner| (1..=self.bots).contains(partner));
        for partner in partners.chain(std::iter::repeat(0)).take(10) {
            out.put(&format!("i1 i{partner} i s s i z10 i-5 i i{} i i i", u8::from(partner < slot)));
        }
        // Cell 50 holds the id.
        out.put(&format!("s{} z200 i i z98 i{id} z1900 i{}", 100 * id, self.dna.tokens().len() + 1));
        self.dna
            .tokens()
            .iter()
            .for_each(|token| out.put(&format!("i{} i{}", token.class() as u8, token.value())));
        out.put("i10 i1 z84 i2 i3 i l l77 l i i4 z30 l255 s1000 s i s s s s i i-1 i");
        out.text('i', &self.species);
        out.put(&format!("i i i z168 i80 i80 i i i{slot} i i i i s s i i i i-1 z6018 l{id}"));
        if self.version == Version::Latest {
            out.put(&format!("i {} s s500 z30 z50 i i z3 l5 z8", "z5 s0.05 s300 ".repeat(11)));
        }
        out.put("m");
    }

    /// The bytes of a `.dbo` file.
    pub fn organism(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.put(&format!("i{}", self.bots));
        (1..=self.bots).for_each(|slot| self.bot(&mut out, slot));
        out.0
    }

    /// The bytes of a `.sim` file with a field of 16000 by 12000, a shape, a teleporter and a shot.
    pub fn world(&self) -> Vec<u8> {
        let mut out = Writer(self.organism());
        let vector =
            |x: i32, y: i32| format!("s{x} s{y} {}", if self.version == Version::Oldest { "s" } else { "" });
        out.put("l i l i i s s s i i l i i i-1 i200 s1 l12000 i l16000 i l20 i25 i10 s1 l l i s s s s0.66 s i l i i l");
        out.put(&format!("l{} l i i i i-1 s75 s i i500 i3 i3 s i i i-1 i-1 i10 i25 i l1234 i", self.cycle));
        out.put("i1 i l255 i z84 i");
        out.text('l', &self.species);
        out.put("i l z46 i3000 i i s0.5 s s i s d d i80 i80 z168 z284 s s1 s s1");
        out.put("i400 i s i i s40 i l i l i i i i l i-1 i");
        out.put(&format!(
            "i1 {} s300 s300 l {} i i i i-1 i i i i-1 i-1 i l i-1 z8 m",
            vector(9000, 9000),
            vector(0, 0)
        ));
        out.put(&format!(
            "i1 i-1 {} s1000 s500 l {} m i i i i i i i i i i i i i",
            vector(6000, 6000),
            vector(0, 0)
        ));
        let place = vector(5000, 500);
        out.put(&format!("l1 i-1 {place} {place} {} i1 i1 s200 s5 i20 l i-1 i i i i i i i m", vector(40, 0)));
        out.put(&format!("l{} i z6", 10 * i32::from(self.bots)));
        out.put(if self.version == Version::Oldest { "s" } else { "i i s" });
        out.put("i l i i20 i i l");
        if self.version == Version::Latest {
            out.put("i l l l l z288 i d d d l i i d d d i i z17 i i i i");
        }
        out.0
    }
}
