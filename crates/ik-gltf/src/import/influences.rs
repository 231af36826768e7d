//! The joints that move each vertex, reduced to the four with the largest weights.

use ik_core::{Influence, ModelError};

use super::attributes::Attributes;
use crate::error::Result;

/// One influence for each vertex, or none if the primitive is not skinned.
pub(super) fn influences(attributes: &Attributes, vertices: usize) -> Result<Vec<Influence>> {
    let mut influences = Vec::new();
    for set in 0.. {
        let (joints, weights) = (format!("JOINTS_{set}"), format!("WEIGHTS_{set}"));
        if !attributes.has(&joints) || !attributes.has(&weights) {
            break;
        }
        let joints = attributes.integers::<4>(&joints)?;
        let weights = attributes.floats::<4>(&weights)?;
        if joints.len() != vertices || weights.len() != vertices {
            return Err(ModelError::UnevenAttributes.into());
        }
        influences.resize(vertices, Influence::default());
        for ((influence, joints), weights) in influences.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights) {
                insert_joint(influence, joint, weight)?;
            }
        }
    }
    influences.iter_mut().for_each(normalize);
    Ok(influences)
}

/// Inserts a joint if its weight is among the largest, keeping them sorted. A joint with no weight
/// is never inserted, so its index may be garbage, as some exporters leave it.
fn insert_joint(influence: &mut Influence, joint: u32, weight: f32) -> Result<(), ModelError> {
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
