//! The joints that move each vertex, cut down to the heaviest four.

use ik_core::{Influence, ModelError};

use crate::data::Data;
use crate::error::{Result, Within};
use crate::schema::Primitive;

/// One for each vertex, or none if the primitive is not skinned.
pub(super) fn influences(
    primitive: &Primitive,
    vertices: usize,
    data: &Data,
) -> Result<Vec<Influence>> {
    let mut influences = Vec::new();
    for set in 0.. {
        let names = [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")];
        let accessors = names.each_ref().map(|name| primitive.attributes.get(name));
        let [Some(&joints), Some(&weights)] = accessors else { break };
        let joints = data.integers::<4>(joints).within(&names[0])?;
        let weights = data.floats::<4>(weights).within(&names[1])?;
        if joints.len() != vertices || weights.len() != vertices {
            return Err(ModelError::UnevenAttributes.into());
        }
        influences.resize(vertices, Influence::default());
        for ((influence, joints), weights) in influences.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights) {
                offer(influence, joint, weight)?;
            }
        }
    }
    influences.iter_mut().for_each(normalize);
    Ok(influences)
}

/// Takes the joint in if it is among the heaviest, which come first. A joint with no weight never
/// is, so its index may be anything, as some exporters leave it.
fn offer(influence: &mut Influence, joint: u32, weight: f32) -> Result<(), ModelError> {
    if let Some(rank) = influence.weights.iter().position(|&held| weight > held) {
        influence.joints[rank..].rotate_right(1);
        influence.weights[rank..].rotate_right(1);
        influence.joints[rank] =
            joint.try_into().map_err(|_| ModelError::NoSuchSkinJoint(joint as usize))?;
        influence.weights[rank] = weight;
    }
    Ok(())
}

/// A vertex with no usable weights follows one joint.
fn normalize(influence: &mut Influence) {
    let sum: f32 = influence.weights.iter().sum();
    influence.weights = if sum.is_normal() {
        influence.weights.map(|weight| weight / sum)
    } else {
        [1.0, 0.0, 0.0, 0.0]
    };
}
