//! The JSON and the one binary chunk of a GLB that is being written.

use serde_json::{Value, json};

use super::json::{push, set};
use crate::Cause;
use crate::container::GLB_HEADER;
use crate::data::shape_of;
use crate::limits::MAX_FILE_BYTES;

/// The alignment of chunks, and of the widest component that an accessor can have, in bytes.
const ALIGNMENT: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Glb {
    /// The document without `buffers`, which is written last.
    pub json: Value,
    /// Buffer 0.
    binary: Vec<u8>,
    /// The buffers from index 1 on, whose bytes are not embedded.
    pub other_buffers: Vec<Value>,
}

/// A type of number that an accessor is written in.
pub(super) trait Number: Copy {
    const CODE: u32;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! numbers {
    ($($number:ty = $code:literal),*) => {$(
        impl Number for $number {
            const CODE: u32 = $code;
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )*};
}
numbers!(u8 = 5121, u16 = 5123, u32 = 5125, f32 = 5126);

/// A buffer view's `target`.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Vertices = 34962,
    Indices = 34963,
}

impl Glb {
    pub fn new(json: Value) -> Self {
        Self { json, binary: Vec::new(), other_buffers: Vec::new() }
    }

    /// Appends to one of the top-level arrays, and returns the index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        push(&mut self.json, list, entry)
    }

    /// Appends to the binary chunk, and returns the offset.
    pub fn store(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len().next_multiple_of(ALIGNMENT);
        self.binary.resize(offset, 0);
        self.binary.extend(bytes);
        offset
    }

    pub fn view(&mut self, bytes: &[u8], usage: Option<Usage>) -> usize {
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.store(bytes), "byteLength": bytes.len() });
        if let Some(usage) = usage {
            view["target"] = (usage as u32).into();
        }
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Number, const N: usize>(
        &mut self,
        elements: &[[T; N]],
        usage: Option<Usage>,
    ) -> usize {
        let accessor = self.describe(elements, usage);
        self.push("accessors", accessor)
    }

    /// Adds an accessor with `min` and `max`, which glTF requires for positions and key times.
    pub fn bounded_accessor<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        usage: Option<Usage>,
    ) -> usize {
        let mut accessor = self.describe(elements, usage);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis| elements.iter().map(|element| element[axis]).reduce(pick);
            accessor[key] = (0..N).map(bound).collect();
        }
        self.push("accessors", accessor)
    }

    fn describe<T: Number, const N: usize>(
        &mut self,
        elements: &[[T; N]],
        usage: Option<Usage>,
    ) -> Value {
        let shape = const { shape_of(N) };
        let bytes: Vec<_> = elements.iter().flatten().flat_map(|number| number.bytes()).collect();
        json!({
            "bufferView": self.view(&bytes, usage),
            "componentType": T::CODE,
            "type": shape,
            "count": elements.len(),
        })
    }

    pub fn into_bytes(self) -> Result<Vec<u8>, Cause> {
        let Self { mut json, mut binary, other_buffers } = self;
        if !(binary.is_empty() && other_buffers.is_empty()) {
            // Buffer 0 must exist for the others' indices to hold, and may not be empty.
            binary.resize(binary.len().max(1), 0);
            let embedded = json!({ "byteLength": binary.len() });
            set(&mut json, "buffers", Vec::from_iter([embedded].into_iter().chain(other_buffers)));
        }

        let mut file = vec![0; GLB_HEADER];
        write_chunk(&mut file, b"JSON", json.to_string().as_bytes(), b' ');
        if !binary.is_empty() {
            write_chunk(&mut file, b"BIN\0", &binary, 0);
        }
        if file.len() > MAX_FILE_BYTES {
            return Err(Cause::TooLarge { limit: MAX_FILE_BYTES, of: "bytes in a file" });
        }
        let version = 2;
        let header = [*b"glTF", word(version), word(file.len())];
        file[..GLB_HEADER].copy_from_slice(header.as_flattened());
        Ok(file)
    }
}

fn write_chunk(file: &mut Vec<u8>, kind: &[u8; 4], bytes: &[u8], padding: u8) {
    file.extend(word(bytes.len().next_multiple_of(ALIGNMENT)));
    file.extend(kind);
    file.extend(bytes);
    file.resize(file.len().next_multiple_of(ALIGNMENT), padding);
}

fn word(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}
