//! The `'#hash:` line, by which DarwinBots notices that a saved bot was edited.

const COUNTERS: usize = 20;

/// The hash of some lines joined with CRLF, less leading spaces and trailing line ends.
#[derive(Default)]
pub(super) struct Checksum {
    counters: [u8; COUNTERS],
    bytes: usize,
    /// Line ends count only once more text follows them.
    waiting_line_ends: usize,
}

impl Checksum {
    pub(super) fn add_line(&mut self, mut line: &str) {
        if self.bytes == 0 && self.waiting_line_ends == 0 {
            line = line.trim_start_matches(' ');
        }
        if !line.is_empty() {
            for _ in 0..std::mem::take(&mut self.waiting_line_ends) {
                self.add("\r\n");
            }
            self.add(line);
        }
        self.waiting_line_ends += 1;
    }

    pub(super) fn text(&self) -> String {
        self.counters.iter().map(|counter| char::from(33 + counter % 93)).collect()
    }

    fn add(&mut self, text: &str) {
        for byte in text.bytes() {
            let previous = self.counters[self.bytes % COUNTERS];
            self.bytes += 1;
            let counter = &mut self.counters[self.bytes % COUNTERS];
            *counter = ((u32::from(*counter) + u32::from(byte) + u32::from(previous)) % 100) as u8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_adds_to_its_counter_and_the_one_before() {
        let mut checksum = Checksum::default();
        ["  A", "B", "", ""].into_iter().for_each(|line| checksum.add_line(line));
        // The bytes 65, 13, 10 and 66 give the running sums 65, 78, 88 and 54.
        assert_eq!(checksum.text(), "!boyW!!!!!!!!!!!!!!!");
    }
}
