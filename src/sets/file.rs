//! The `.tbi` file. docs/index-sets.md has its byte layout.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Damage, IndexSets, SetConfig, SetError, Variant, layout};
use crate::{atomic_file, binary};

const MAGIC: [u8; 8] = *b"\x89TBI\r\n\x1a\n";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 24;
const ENTRY_BYTES: usize = 13;
const CHECKSUM_BYTES: usize = 4;

#[derive(Serialize, Deserialize)]
struct Header {
    magic: [u8; 8],
    version: u32,
    block_size: u32,
    levels: u32,
    max_delta: u32,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Entry {
    variant: Variant,
    first: u32,
    count: u32,
}

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    entries: Vec<Entry>,
    indices: Cow<'a, [u16]>,
}

impl IndexSets {
    /// Reads a `.tbi` file, and refuses one that is cut, altered or of another kind.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SetError> {
        let path = path.as_ref();
        let unreadable = |cause| SetError::Read { path: path.into(), cause };
        let unusable = |damage, config| SetError::Unusable { path: path.into(), damage, config };

        let file = File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        (&file).take(HEADER_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        let config = decode_header(&bytes).map_err(|damage| unusable(damage, None))?;
        // One byte more than the header promises shows a file that is too long, without reading all of it.
        let rest = file_bytes(config) - HEADER_BYTES + 1;
        bytes.reserve_exact(rest);
        file.take(rest as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        decode_body(config, &bytes).map_err(|damage| unusable(damage, Some(config)))
    }

    /// Writes a `.tbi` file. Nobody sees half of it, and a failure keeps what was at `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SetError> {
        let path = path.as_ref();
        atomic_file::write(path, |out| out.write_all(&self.encode()?))
            .map_err(|cause| SetError::Write { path: path.into(), cause })
    }

    fn encode(&self) -> io::Result<Vec<u8>> {
        let config = self.config;
        let (block_size, levels, max_delta) = (config.block_size(), config.levels(), config.max_delta());
        let header = Header { magic: MAGIC, version: VERSION, block_size, levels, max_delta };
        let body = Body { entries: entries(config).collect(), indices: Cow::Borrowed(&self.indices) };
        let mut bytes = binary::encode(&(header, body))?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }
}

fn entries(config: SetConfig) -> impl Iterator<Item = Entry> {
    layout(config).map(|(variant, range)| Entry { variant, first: range.start, count: range.len() as u32 })
}

fn file_bytes(config: SetConfig) -> usize {
    let lengths = 2 * size_of::<u64>();
    HEADER_BYTES + lengths + config.variants().count() * ENTRY_BYTES + config.table_bytes() + CHECKSUM_BYTES
}

fn decode_header(bytes: &[u8]) -> Result<SetConfig, Damage> {
    if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
        return Err(Damage::Foreign);
    }
    let header: Header = binary::decode(bytes).ok_or(Damage::Cut)?;
    if header.version != VERSION {
        return Err(Damage::Version(header.version));
    }
    SetConfig::new(header.block_size, header.levels, header.max_delta).map_err(|_| Damage::Altered)
}

/// `file` is the whole file, header included, as the checksum covers that too.
fn decode_body(config: SetConfig, file: &[u8]) -> Result<IndexSets, Damage> {
    let (contents, checksum) = file.split_at_checked(file_bytes(config) - CHECKSUM_BYTES).ok_or(Damage::Cut)?;
    if checksum != crc32fast::hash(contents).to_le_bytes() {
        return Err(if checksum.len() < CHECKSUM_BYTES { Damage::Cut } else { Damage::Altered });
    }
    let body: Body = binary::decode(&contents[HEADER_BYTES..]).ok_or(Damage::Altered)?;
    // A checksum is easy to redo, and these are what drawing relies on to stay inside its buffers.
    let sound = body.entries.into_iter().eq(entries(config))
        && size_of_val(&*body.indices) == config.table_bytes()
        && u32::from(body.indices.iter().copied().fold(0, u16::max)) < (config.block_size() + 1).pow(2);
    sound.then(|| IndexSets::from_indices(config, body.indices.into_owned())).ok_or(Damage::Altered)
}
