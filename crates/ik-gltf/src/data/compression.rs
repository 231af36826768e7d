//! Views compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! The decoders check a stream's content, but abort on a count or a stride that the format forbids,
//! so those are rejected here first.

use crate::Cause;
use crate::limits::Budget;
use crate::schema::Meshopt;

/// The best compression ratio: one byte of a stream decodes to four bytes of each of a block's 256
/// elements.
const BEST_RATIO: usize = 1024;
const DAMAGED: Cause = Cause::Invalid("the meshopt stream is damaged");

pub(super) fn decompress(view: &Meshopt, stream: &[u8], budget: &Budget) -> Result<Vec<u8>, Cause> {
    let &Meshopt { count, byte_stride: stride, .. } = view;
    let needed = count.saturating_mul(stride) / BEST_RATIO;
    if needed > stream.len() {
        return Err(Cause::CutShort { needed, present: stream.len() });
    }
    budget.spend(count, stride)?;
    let mut bytes = match view.mode.as_str() {
        "ATTRIBUTES" => attributes(stream, count, stride)?,
        "TRIANGLES" if !count.is_multiple_of(3) => {
            return Err(Cause::unexpected("count", count, "a multiple of 3"));
        }
        "TRIANGLES" => indices(meshopt::decode_index_buffer, stream, count, stride)?,
        "INDICES" => indices(meshopt::decode_index_sequence, stream, count, stride)?,
        mode => return Err(Cause::unexpected("mode", mode, "ATTRIBUTES, TRIANGLES or INDICES")),
    };
    unfilter(&mut bytes, view.filter.as_deref().unwrap_or("NONE"), stride)?;
    Ok(bytes)
}

fn indices(
    decode: fn(&[u8], usize) -> meshopt::Result<Vec<u32>>,
    stream: &[u8],
    count: usize,
    stride: usize,
) -> Result<Vec<u8>, Cause> {
    if stride != 2 && stride != 4 {
        return Err(Cause::unexpected("byteStride", stride, "2 or 4"));
    }
    let indices = decode(stream, count).map_err(|_| DAMAGED)?;
    Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

/// Decodes vertex attributes. The decoder takes the stride from a type, so each stride gets its own
/// instance.
fn attributes(stream: &[u8], count: usize, stride: usize) -> Result<Vec<u8>, Cause> {
    macro_rules! for_strides {
        ($($stride:literal)*) => {
            match stride {
                $($stride => attributes_of::<$stride>(stream, count),)*
                _ => Err(Cause::unexpected("byteStride", stride, "a multiple of 4, up to 256")),
            }
        };
    }
    for_strides! {
        4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80 84 88 92 96 100 104 108 112 116
        120 124 128 132 136 140 144 148 152 156 160 164 168 172 176 180 184 188 192 196 200 204 208
        212 216 220 224 228 232 236 240 244 248 252 256
    }
}

fn attributes_of<const STRIDE: usize>(stream: &[u8], count: usize) -> Result<Vec<u8>, Cause> {
    /// Arrays of more than 32 items have no `Default`, which the decoder asks for.
    #[derive(Clone)]
    struct Element<const N: usize>([u8; N]);

    impl<const N: usize> Default for Element<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }

    let elements: Vec<Element<STRIDE>> =
        meshopt::decode_vertex_buffer(stream, count).map_err(|_| DAMAGED)?;
    Ok(elements.into_iter().map(|element| element.0).collect::<Vec<_>>().into_flattened())
}

fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<(), Cause> {
    use meshopt::{decode_filter_color, decode_filter_exp, decode_filter_oct, decode_filter_quat};
    let shorts = (i16::from_le_bytes, i16::to_le_bytes);
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => decode_filter_oct::<u8>(bytes.as_chunks_mut().0),
        ("OCTAHEDRAL", 8) => filter_as(bytes, shorts, decode_filter_oct),
        ("QUATERNION", 8) => filter_as(bytes, shorts, decode_filter_quat),
        ("COLOR", 4) => decode_filter_color::<u8>(bytes.as_chunks_mut().0),
        ("COLOR", 8) => filter_as(bytes, shorts, decode_filter_color),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => {
            filter_as(bytes, (u32::from_le_bytes, u32::to_le_bytes), decode_filter_exp::<1>);
        }
        _ => return Err(Cause::unexpected("filter", filter, "one that suits the byteStride")),
    }
    Ok(())
}

/// Runs a filter that works on groups of `N` numbers over the bytes of those numbers.
fn filter_as<T, const SIZE: usize, const N: usize>(
    bytes: &mut [u8],
    (from_bytes, to_bytes): (impl Fn([u8; SIZE]) -> T, impl Fn(T) -> [u8; SIZE]),
    filter: fn(&mut [[T; N]]),
) {
    let slots = bytes.as_chunks_mut().0;
    let mut numbers: Vec<T> = slots.iter().copied().map(from_bytes).collect();
    filter(numbers.as_chunks_mut().0);
    for (slot, number) in slots.iter_mut().zip(numbers) {
        *slot = to_bytes(number);
    }
}
