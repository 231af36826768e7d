//! Finds the limbs, the head, the facing and the units of a model.
//!
//! ```
//! use ik_tools::recognise::recognise;
//!
//! let model = ik_samples::mannequin();
//! let found = recognise(&model);
//! let arm = found.humanoid.and_then(|body| body.right_arm).unwrap();
//! assert_eq!(Some(arm.end), model.find_node("RightHand"));
//! assert!(found.gaps.is_empty());
//! ```

mod anatomy;
mod facing;
mod gap;
mod head;
mod humanoid;
mod labels;
mod limbs;
mod many_legged;
mod names;
mod shape;
mod skin_weights;
mod sole;
mod two_bones;

pub use facing::Facing;
pub use gap::{Gap, Part};
pub use head::Head;
pub use humanoid::{Evidence, Humanoid};
use ik_core::Model;
pub use limbs::Limb;
pub use many_legged::{ManyLegged, StandingLeg};
pub use names::Scheme;
pub(crate) use names::words;
pub use sole::Sole;
pub use two_bones::TwoBoneLimb;

use anatomy::Anatomy;
use labels::Labels;

/// What [`recognise`] found. Bones are indices into the model's nodes, and lengths are in the
/// model's own units, at rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recognition {
    /// The arms and legs of a body that stands upright, or of a part of one.
    pub humanoid: Option<Humanoid>,
    /// The body and legs of anything else that stands on three or more.
    pub many_legged: Option<ManyLegged>,
    /// The foot of each leg of `humanoid` or `many_legged`.
    pub soles: Vec<Sole>,
    /// A head that can turn without the rest of the body, on any kind of creature.
    pub head: Option<Head>,
    /// Every limb that the skeleton's shape shows, the longest first, on any kind of creature.
    pub limbs: Vec<Limb>,
    /// The model's up and forward directions.
    pub facing: Facing,
    /// The lowest point of its meshes and bones, along `facing.up`.
    pub bottom: f32,
    /// The distance from `bottom` to the highest point.
    pub height: f32,
    /// The height of a humanoid with legs, and the longest side of anything else.
    pub size: f32,
    /// The power of ten that converts the model's units to metres: 0.01 for a model in centimetres.
    pub scale: f32,
    /// What was not found, and why.
    pub gaps: Vec<Gap>,
}

/// Recognises a rig from its VRM humanoid map, else its bones' names, else its skeleton's shape.
///
/// Only the rest pose is used. It never fails: what it cannot find is in [`Recognition::gaps`].
pub fn recognise(model: &Model) -> Recognition {
    let anatomy = Anatomy::new(model);
    let limbs = limbs::find(&anatomy);
    let mut gaps = Vec::new();
    let labels = Labels::new(&anatomy);
    let many_legged = many_legged::find(&anatomy, &limbs);
    let is_quadruped = many_legged.as_ref().is_some_and(|creature| creature.legs.len() >= 4);
    let body = humanoid::find(&labels, &limbs, is_quadruped, &mut gaps);
    let head = head::find(&labels, body.as_ref(), &mut gaps);
    let facing =
        body.as_ref().map_or_else(|| Facing::of_creature(&anatomy, head), |body| body.facing);
    let humanoid = body.map(|body| body.humanoid);

    let (bottom, height) = anatomy.extent(facing.up);
    let size = match &humanoid {
        Some(body) if body.legs().next().is_some() => height,
        _ => height.max(anatomy.size_along(facing.forward)).max(anatomy.size_along(facing.left())),
    };
    let many_legged = many_legged.filter(|_| humanoid.is_none());
    let head =
        head.and_then(|bone| Head::new(&anatomy, bone, facing, humanoid.is_some(), &mut gaps));
    let legs = humanoid.iter().flat_map(Humanoid::legs).map(|leg| (leg.end, leg.length));
    let other_legs =
        many_legged.iter().flat_map(|creature| &creature.legs).map(|leg| (leg.foot, leg.length));
    let soles = legs.chain(other_legs).map(|(ankle, leg)| Sole::new(&anatomy, ankle, leg, facing));
    Recognition {
        soles: soles.collect(),
        humanoid,
        many_legged,
        head,
        limbs,
        facing,
        bottom,
        height,
        size,
        scale: to_metres(size),
        gaps,
    }
}

fn to_metres(size: f32) -> f32 {
    const HUMAN_HEIGHT: f32 = 1.8;
    match size {
        _ if !size.is_normal() => 1.0,
        // A plausible size in metres, then in centimetres; else the unit that gives a human height.
        0.1..20.0 => 1.0,
        20.0..600.0 => 0.01,
        _ => 10_f64.powi((HUMAN_HEIGHT / size).log10().round() as i32) as f32,
    }
}
