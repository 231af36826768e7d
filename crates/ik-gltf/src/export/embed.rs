//! Moves a source's buffers and images into the binary chunk, so that the GLB stands alone.

use serde_json::Value;

use super::glb::Glb;
use super::json::{integer, items, items_mut, remove, set};
use crate::data::Data;
use crate::{Cause, Error, Loss, Warning};

/// These extensions give a view a second buffer range, for its compressed bytes.
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Each media type, and the offset and bytes of its magic number.
const SIGNATURES: [(&str, usize, &[u8]); 6] = [
    ("image/png", 0, b"\x89PNG"),
    ("image/jpeg", 0, b"\xFF\xD8\xFF"),
    ("image/webp", 8, b"WEBP"),
    ("image/ktx2", 0, b"\xABKTX 20"),
    ("image/avif", 4, b"ftypavif"),
    ("image/vnd-ms.dds", 0, b"DDS "),
];

/// Where one of the source's buffers starts in the output.
struct BufferLocation {
    buffer: usize,
    offset: usize,
}

/// Merges the buffers that can be read into buffer 0. The others follow it unchanged.
pub(super) fn buffers(glb: &mut Glb, data: &Data) -> Vec<Warning> {
    let mut locations = Vec::new();
    let mut warnings = Vec::new();
    for (index, buffer) in items(&remove(&mut glb.json, "buffers")).iter().enumerate() {
        locations.push(match data.buffer(index) {
            Ok(bytes) => BufferLocation { buffer: 0, offset: glb.store(bytes) },
            Err(error) => {
                // A buffer with no URI is only a fallback for compressed data, unless it is the
                // GLB's own.
                if buffer["uri"].is_string() || matches!(error.cause, Cause::CutShort { .. }) {
                    warnings.push(Loss::Attachment.because(error));
                }
                glb.other_buffers.push(buffer.clone());
                BufferLocation { buffer: glb.other_buffers.len(), offset: 0 }
            }
        });
    }
    for view in items_mut(&mut glb.json, "bufferViews") {
        relocate(view, &locations);
        for extension in MESHOPT {
            if let Some(stream) = view.pointer_mut(&format!("/extensions/{extension}")) {
                relocate(stream, &locations);
            }
        }
    }
    warnings
}

fn relocate(span: &mut Value, locations: &[BufferLocation]) {
    let Some(location) = integer(&span["buffer"]).and_then(|buffer| locations.get(buffer)) else {
        return;
    };
    set(span, "buffer", location.buffer);
    if location.offset > 0 {
        let offset = integer(&span["byteOffset"]).unwrap_or(0);
        set(span, "byteOffset", offset.saturating_add(location.offset));
    }
}

/// Embeds the images. One that cannot be read keeps its URI.
pub(super) fn images(glb: &mut Glb, data: &Data) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for index in 0..items(&glb.json["images"]).len() {
        let Some(uri) = glb.json["images"][index]["uri"].as_str() else { continue };
        match read_image(uri, data) {
            Ok((media_type, bytes)) => {
                let view = glb.view(&bytes, None);
                let image = &mut glb.json["images"][index];
                remove(image, "uri");
                set(image, "bufferView", view);
                set(image, "mimeType", media_type);
            }
            Err(error) => {
                let error = error.within(format_args!("images[{index}]"));
                warnings.push(Loss::Attachment.because(error));
            }
        }
    }
    warnings
}

/// Reads an image, and detects its type from its content: names and `mimeType`s are often wrong or
/// absent.
fn read_image(uri: &str, data: &Data) -> Result<(&'static str, Vec<u8>), Error> {
    let bytes = data.fetch(uri)?;
    let format = SIGNATURES.iter().find(|(_, offset, signature)| {
        bytes.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
    });
    let unknown = Cause::Invalid("this is not a PNG, JPEG, WebP, KTX2, AVIF or DDS image");
    let &(media_type, ..) = format.ok_or(unknown)?;
    Ok((media_type, bytes))
}
