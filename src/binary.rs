//! The encoding of both file formats: bincode with little-endian integers of fixed width, and u64 lengths.

use std::io;

use bincode::config::{Configuration, Fixint, Limit, LittleEndian};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The limit is above the largest table of sets, and above the directory of the largest pack.
const ENCODING: Configuration<LittleEndian, Fixint, Limit<{ 1 << 30 }>> = bincode::config::legacy().with_limit();

pub(crate) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, ENCODING).map_err(io::Error::other)
}

/// Decodes the start of `bytes`.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    bincode::serde::decode_from_slice(bytes, ENCODING).ok().map(|(value, _)| value)
}
