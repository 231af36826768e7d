//! What a bake and a retarget share: a model, and its clips, as the start of a GLB.

pub(crate) mod skeleton_mesh;

use std::path::Path;

use ik_core::{Clip, Model, Name, Skeleton};
use ik_gltf::{Cause, Curve, Error, Export};

/// The maximum of a clip's frames times (nodes + animated properties). This many keys take 400 MB,
/// and still make a clip that loads.
pub(crate) const MAX_KEYS: u64 = 1 << 23;

/// Whether `program` was the last to write a GLB.
pub(crate) fn is_written_by(file: &Path, program: &str) -> bool {
    ik_gltf::generator(file).is_ok_and(|generator| generator.ends_with(program))
}

/// A model that has no glTF file, with its clips. Its nodes keep their indices. One with no mesh
/// gets a mesh of simple bones.
pub(crate) fn from_model(model: &Model) -> Result<Export, Error> {
    let mut export = Export::new();
    if model.meshes().is_empty() {
        export.add_model(&skeleton_mesh::model(model.skeleton().clone())?, None)?;
    } else {
        export.add_model(model, None)?;
    }
    for clip in model.clips() {
        add_clip(&mut export, clip.name(), clip, model.skeleton())?;
    }
    Ok(export)
}

/// Writes a clip with the keys that the runtime plays, and returns the name that it got.
pub(crate) fn add_clip(
    export: &mut Export,
    name: &str,
    clip: &Clip,
    skeleton: &Skeleton,
) -> Result<Name, Error> {
    let times = key_times(clip);
    if times.len() as u64 * skeleton.nodes().len() as u64 > MAX_KEYS {
        let of = "keys times nodes in a clip that is written";
        return Err(Cause::TooLarge { limit: MAX_KEYS as usize, of }.into());
    }
    let mut pose = skeleton.rest_pose();
    let mut keys = vec![Vec::new(); pose.len()];
    for &time in &times {
        clip.sample(time, &mut pose);
        keys.iter_mut().zip(&pose).for_each(|(keys, &local)| keys.push(local));
    }
    let curves = keys.into_iter().enumerate().map(|(node, keys)| Curve::Transform { node, keys });
    export.add_clip(name, &times, &Vec::from_iter(curves))
}

/// The clip's ends and its keys. glTF's times must rise, so a jump starts an instant early.
fn key_times(clip: &Clip) -> Vec<f32> {
    let jumps = clip.key_times().array_windows().filter(|[before, after]| before == after);
    let mut times = vec![clip.start(), clip.duration()];
    times.extend(clip.key_times());
    times.extend(jumps.map(|[time, _]| time.next_down().max(0.0)));
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
