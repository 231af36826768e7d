//! Parses a file with ufbx, into metres and the runtime's axes.

use std::borrow::Cow;

use encoding_rs::Encoding;
use glam::DVec3;
use ufbx::{
    CoordinateAxes, FileFormat, InheritModeHandling, LoadOpts, MirrorAxis, PivotHandling, Progress,
    ProgressCb, ProgressResult, Scene, SceneRoot, SpaceConversion,
};

use crate::convert::vector;
use crate::limits::{self, Budget, MAX_DEPTH, MAX_NODES};
use crate::{Cause, Error, Warning};

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
/// How closely an error is located, in bytes.
const LOCATION_STEP: u64 = 8;

pub(crate) fn parse(bytes: &[u8], budget: &Budget, reads_images: bool) -> Result<SceneRoot, Error> {
    let bytes = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    };
    let load = |options| {
        ufbx::load_memory(&bytes, options).map_err(|error| match budget.explain(&error) {
            cause @ Cause::Damaged => Error { place: locate_failure(&bytes, budget), cause },
            cause => cause.into(),
        })
    };

    // The conversions depend on the nodes, so those are read first, without keys or vertices.
    let outline = load(LoadOpts { ignore_all_content: true, ..options(budget) })?;
    if outline.metadata.ascii && outline.metadata.version >= 6000 && is_cut_short(&bytes) {
        return Err(Cause::CutShort.into());
    }
    match outline.nodes.len().saturating_sub(1) {
        0 => return Err(Cause::NoNodes.into()),
        nodes => limits::check(nodes, MAX_NODES, "nodes")?,
    }
    let conversions = LoadOpts {
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        handedness_conversion_axis: MirrorAxis::X,
        space_conversion: space_conversion(&outline),
        pivot_handling: pivot_handling(&outline),
        inherit_mode_handling: InheritModeHandling::Compensate,
        ignore_embedded: !reads_images,
        ..options(budget)
    };
    drop(outline);
    load(conversions)
}

/// The damage that ufbx worked around.
pub(crate) fn repairs(scene: &Scene) -> Vec<Warning> {
    let repair = |warning: &ufbx::Warning| {
        let cause = Cause::Flawed(warning.description.to_lowercase());
        Warning::Repaired(match scene.elements.get(warning.element_id as usize) {
            Some(element) => cause.at("object", element),
            None => cause.into(),
        })
    };
    // The rest concern what is not read, such as smoothing groups, and are common in good files.
    let matters = |warning: &&ufbx::Warning| {
        use ufbx::WarningType::*;
        matches!(
            warning.type_,
            DuplicateObjectId | IndexClamped | TruncatedArray | UnsupportedVersion
        )
    };
    scene.metadata.warnings.iter().filter(matters).map(repair).collect()
}

/// ufbx takes the end of an ASCII file for the end of any open block. A whole file has its
/// connections, which follow the objects, and ends with a closing brace.
fn is_cut_short(text: &[u8]) -> bool {
    let lines = text.split(|byte| b"\r\n\0".contains(byte)).map(<[u8]>::trim_ascii);
    let mut lines =
        lines.filter(|line| !line.is_empty() && !line.starts_with(b";")).rev().peekable();
    let is_closed = lines.peek().is_some_and(|last| last.ends_with(b"}"));
    !(is_closed && lines.any(|line| line.starts_with(b"Connections:")))
}

fn options<'a>(budget: &Budget) -> LoadOpts<'a> {
    LoadOpts {
        file_format: FileFormat::Fbx,
        temp_allocator: budget.allocator(),
        result_allocator: budget.allocator(),
        node_depth_limit: MAX_DEPTH as u32,
        ignore_embedded: true,
        clean_skin_weights: true,
        ..LoadOpts::default()
    }
}

/// The way to metres that leaves the bones unscaled. Blender writes metres under top nodes that are
/// scaled by 100, and calls them centimetres; other programs write centimetres.
fn space_conversion(scene: &Scene) -> SpaceConversion {
    let cancels_unit = |node: &ufbx::Node| {
        let scale = vector(node.local_transform.scale) * scene.settings.unit_meters;
        scale.abs_diff_eq(DVec3::ONE, 1e-3)
    };
    if scene.root_node.children.iter().any(|node| cancels_unit(node)) {
        SpaceConversion::AdjustTransforms
    } else {
        SpaceConversion::ModifyGeometry
    }
}

/// Moves each node to its pivot, which is where a solver must turn it. ufbx does not move a skin's
/// bind matrices along, so a file with a pivot on a skinned bone is left as it is.
fn pivot_handling(scene: &Scene) -> PivotHandling {
    let mut bones = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref());
    let has_pivot = |bone: &ufbx::Node| {
        let pivot = bone.element.props.find_prop("RotationPivot");
        pivot.map(|pivot| pivot.value_vec4).is_some_and(|at| [at.x, at.y, at.z] != [0.0; 3])
    };
    if bones.any(|bone| has_pivot(bone)) {
        PivotHandling::Retain
    } else {
        PivotHandling::AdjustToPivot
    }
}

/// Where parsing stops. ufbx does not say, so the file is parsed again with frequent progress
/// reports. Empty if the fault only shows once the whole file is read.
fn locate_failure(bytes: &[u8], budget: &Budget) -> String {
    let mut read = 0;
    let mut record = |progress: &Progress| {
        read = progress.bytes_read as usize;
        ProgressResult::Continue
    };
    let watched = LoadOpts {
        progress_cb: ProgressCb::Mut(&mut record),
        progress_interval_hint: LOCATION_STEP,
        ..options(budget)
    };
    if ufbx::load_memory(bytes, watched).is_ok() || read >= bytes.len() {
        String::new()
    } else if bytes.starts_with(BINARY_MAGIC) {
        format!("near byte {read}")
    } else {
        format!("near line {}", bytes[..read].split(|&byte| byte == b'\n').count())
    }
}
