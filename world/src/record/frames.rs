//! The bytes of a checkpoint: a mark, a version, and *frames*, each one value that is compressed and checked by itself.
//!
//! A frame is the length of its content (4 bytes), a checksum of that (8 bytes), and the content, which is postcard under
//! deflate. Numbers are little-endian. The checksum is XXH3, seeded with the frame's number within its island, so frames
//! cannot change places unnoticed.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::CheckpointError;

pub(crate) const MARK: &[u8; 12] = b"darwinjit\r\n\x1a";
pub(crate) const VERSION: u32 = 2;
/// The most that one frame holds of bots, of shots and of nodes. At 32,000 tokens each, that stays under the limit.
pub(crate) const BOTS: usize = 1024;
pub(crate) const SHOTS: usize = 4096;
pub(crate) const NODES: usize = 4096;
/// Of a frame's content, compressed or not.
const MOST_BYTES: u64 = 1 << 30;

pub(crate) fn seal(value: &impl Serialize, number: u64) -> Vec<u8> {
    seal_as(value, number, true)
}

pub(crate) fn seal_as(value: &impl Serialize, number: u64, compresses: bool) -> Vec<u8> {
    seal_bytes(
        &postcard::to_stdvec(value).expect("records hold nothing that cannot be written"),
        number,
        compresses,
    )
}

pub(crate) fn seal_bytes(content: &[u8], number: u64, compresses: bool) -> Vec<u8> {
    let mut encoder =
        DeflateEncoder::new(vec![0; 12], if compresses { Compression::fast() } else { Compression::none() });
    let mut frame =
        encoder.write_all(content).and_then(|()| encoder.finish()).expect("a vector takes any bytes");
    let (head, packed) = frame.split_at_mut(12);
    head[..4].copy_from_slice(&(packed.len() as u32).to_le_bytes());
    head[4..].copy_from_slice(&xxh3_64_with_seed(packed, number).to_le_bytes());
    frame
}

pub(crate) fn read_array<const N: usize>(reader: &mut impl Read) -> Result<[u8; N], CheckpointError> {
    let mut bytes = [0; N];
    Ok(reader.read_exact(&mut bytes).map(|()| bytes)?)
}

/// The version is followed by its complement, so that damage does not pass for a later release.
pub(crate) fn version_bytes() -> [u8; 8] {
    (u64::from(VERSION) | u64::from(!VERSION) << 32).to_le_bytes()
}

pub(crate) fn read_version(reader: &mut impl Read) -> Result<(), CheckpointError> {
    match [read_array(reader)?, read_array(reader)?].map(u32::from_le_bytes) {
        [version, check] if version != !check || version == 0 => {
            Err(CheckpointError::Damaged("its version is garbled"))
        }
        [..=VERSION, _] => Ok(()),
        [version, _] => Err(CheckpointError::TooNew(version)),
    }
}

/// A frame whose checksum is right.
#[derive(Serialize, serde::Deserialize)]
pub(crate) struct Frame(Vec<u8>);

impl Frame {
    pub fn read(reader: &mut impl Read, number: u64) -> Result<Self, CheckpointError> {
        let length = u64::from(u32::from_le_bytes(read_array(reader)?));
        let (checksum, mut packed) = (u64::from_le_bytes(read_array(reader)?), Vec::new());
        if (reader.take(length.min(MOST_BYTES)).read_to_end(&mut packed)? as u64) < length {
            return Err(CheckpointError::CUT_SHORT);
        }
        if xxh3_64_with_seed(&packed, number) != checksum {
            return Err(CheckpointError::Damaged("a checksum is wrong"));
        }
        Ok(Self(packed))
    }

    pub fn content(&self) -> Result<Vec<u8>, CheckpointError> {
        let mut content = Vec::new();
        let read = DeflateDecoder::new(&self.0[..]).take(MOST_BYTES).read_to_end(&mut content);
        read.map(|_| content).map_err(|_| CheckpointError::NONSENSE)
    }

    pub fn open<T: DeserializeOwned>(&self) -> Result<T, CheckpointError> {
        // Format 2 has added lists and counts at the ends of some frames. Postcard writes an empty list, and the count 0, as one
        // byte of 0. So with these after it, a frame of format 1 reads as one that has nothing there.
        let mut content = self.content()?;
        content.extend([0; 4]);
        postcard::from_bytes(&content).map_err(|_| CheckpointError::NONSENSE)
    }
}
