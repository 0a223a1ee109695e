//! The values of a file that Visual Basic has written with `Put`: little-endian, with nothing between them.

use crate::scenario::error::{Place, ScenarioError};

pub(super) type Read<T> = Result<T, ScenarioError>;

/// The record of a bot, a shot, a shape or a teleporter ends with this.
const MARK: [u8; 3] = [0xfe; 3];

#[derive(Clone)]
pub(super) struct Stream<'a> {
    rest: &'a [u8],
    length: usize,
    /// What is being read, for the message if that fails.
    pub part: String,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, length: bytes.len(), part: "its start".to_owned() }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    pub fn error(&self, what: &str) -> ScenarioError {
        let (part, at) = (&self.part, self.length - self.left());
        let text = format!(
            "it is cut short or damaged, or no save of DarwinBots 2.44 to 2.48: in {part}, at byte {at}, {what}"
        );
        ScenarioError::new(&Place::Nowhere, text)
    }

    pub fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.error("the file ends too soon"))
    }

    pub fn skip(&mut self, count: usize) -> Read<()> {
        self.bytes(count).map(drop)
    }

    fn array<const N: usize>(&mut self) -> Read<[u8; N]> {
        self.bytes(N).map(|bytes| bytes.try_into().expect("there are that many bytes"))
    }

    pub fn integer(&mut self) -> Read<i16> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn long(&mut self) -> Read<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn boolean(&mut self) -> Read<bool> {
        self.integer().map(|value| value != 0)
    }

    /// The number with the fewest digits that is stored so. A user's 0.66 thus stays 0.66.
    pub fn single(&mut self) -> Read<f64> {
        let single = f32::from_le_bytes(self.array()?);
        Ok(if single == 0.0 { 0.0 } else { format!("{single:e}").parse().unwrap_or(f64::NAN) })
    }

    pub fn double(&mut self) -> Read<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// So many values of one kind.
    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: fn(&mut Self) -> Read<T>,
    ) -> Read<[T; N]> {
        let mut values = [T::default(); N];
        values.iter_mut().try_for_each(|value| read(self).map(|read| *value = read))?;
        Ok(values)
    }

    /// A count in two bytes.
    pub fn count(&mut self) -> Read<usize> {
        usize::try_from(self.integer()?).map_err(|_| self.error("a count is negative"))
    }

    /// A count in four bytes.
    pub fn long_count(&mut self) -> Read<usize> {
        usize::try_from(self.long()?).map_err(|_| self.error("a count is negative"))
    }

    /// Text after its length. The file does not name its code page, and most machines had the Western one.
    pub fn text(&mut self, length: fn(&mut Self) -> Read<usize>) -> Read<String> {
        let length = length(self)?;
        Ok(encoding_rs::WINDOWS_1252.decode_without_bom_handling(self.bytes(length)?).0.into_owned())
    }

    /// Whether a record goes on. Each release of DarwinBots has added its fields before the mark.
    pub fn has_more_fields(&self) -> bool {
        !self.rest.starts_with(&MARK)
    }

    pub fn end_record(&mut self) -> Read<()> {
        if self.array()? == MARK { Ok(()) } else { Err(self.error("a record does not end where it should")) }
    }
}
