//! A limb's joints, and the way from their local transforms to limb space.

use glam::Vec3;

use super::{Limb, LimbMemory};
use crate::constraints::{Field, Outset, SetupError};
use crate::math::{Axes, Frame, Lane, Local, Rot, V3, lanewise};
use crate::pipeline::{Authored, Pose, ancestors};
use crate::{Skeleton, Transform};

/// The joints from a shoulder or thigh down to a hand or foot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Chain {
    pub parent: Option<usize>,
    pub upper: usize,
    /// Twist bones and the like, from the top down. They ride along.
    above_mid: Vec<usize>,
    pub mid: usize,
    above_end: Vec<usize>,
    pub end: usize,
}

lanewise! {
    /// The local rotations of the three joints.
    pub(crate) struct Turns<F> {
        pub upper: Rot<F>,
        pub mid: Rot<F>,
        pub end: Rot<F>,
    }
}

/// Where local transforms come from: a batch's pose, or one character's authored pose.
pub(crate) trait Locals<F> {
    fn local(&self, joint: usize) -> Local<F>;
}

impl<F: Lane> Locals<F> for Pose<'_, F> {
    #[inline(always)]
    fn local(&self, joint: usize) -> Local<F> {
        Pose::local(self, joint)
    }
}

impl Locals<f32> for [Transform] {
    fn local(&self, joint: usize) -> Local<f32> {
        Local::from(&self[joint])
    }
}

impl Locals<f32> for Authored {
    fn local(&self, joint: usize) -> Local<f32> {
        Local::from(self.get(joint))
    }
}

impl Chain {
    /// The limb that ends at `end`, which `field` names. A joint that is not given is the parent
    /// of the one below it.
    pub fn new(
        skeleton: &Skeleton,
        field: Option<Field>,
        [upper, mid]: [Option<usize>; 2],
        end: usize,
    ) -> Result<Self, SetupError> {
        let nodes = skeleton.nodes();
        let name = |joint: usize| nodes[joint].name.clone();
        let next_above = |lower: usize, named: Option<usize>, by: Field| {
            let mut path: Vec<_> = skeleton.ancestors(lower).collect();
            let place = match named {
                Some(named) => path.iter().position(|&joint| joint == named).ok_or_else(|| {
                    SetupError::NotAbove { field: by, bone: name(named), lower: name(lower) }
                })?,
                None if path.is_empty() => {
                    return Err(SetupError::LimbTooShort { field, end: name(end) });
                }
                None => 0,
            };
            let joint = path[place];
            path.truncate(place);
            path.reverse();
            Ok((joint, path))
        };
        let (mid, above_end) = next_above(end, mid, Field::Mid)?;
        let (upper, above_mid) = next_above(mid, upper, Field::Upper)?;
        Ok(Self { parent: nodes[upper].parent, upper, above_mid, mid, above_end, end })
    }

    #[inline(always)]
    pub fn measure<F: Lane>(&self, pose: &(impl Locals<F> + ?Sized)) -> Limb<F> {
        let (upper, mid, end) =
            (pose.local(self.upper), pose.local(self.mid), pose.local(self.end));
        let mut frame =
            Frame { axes: upper.axes(), position: V3::splat(upper.scale.x, Vec3::ZERO) };
        let mut stretched = is_stretched(upper.scale) | is_stretched(mid.scale);
        for &joint in self.above_mid.iter().chain(&self.above_end) {
            stretched = stretched | is_stretched(pose.local(joint).scale);
        }
        for &joint in &self.above_mid {
            frame = frame.then(&pose.local(joint));
        }
        let mid_parent = frame.axes;
        frame = frame.then(&mid);
        let mid_position = frame.position;
        for &joint in &self.above_end {
            frame = frame.then(&pose.local(joint));
        }
        Limb {
            upper: mid_position,
            lower: frame.point(end.translation) - mid_position,
            mid_parent,
            end_parent: frame.axes,
            turns: Turns { upper: upper.rotation, mid: mid.rotation, end: end.rotation },
            stretched,
        }
    }

    /// The memory of a limb that has not run yet. It bends as it does at rest, or else as authored.
    pub fn start(&self, &Outset { parents, authored }: &Outset) -> LimbMemory<f32> {
        let limb = self.measure(authored);
        let shown = LimbMemory::shown_by(&self.measure(&*authored.rest))
            .or_else(|| LimbMemory::shown_by(&limb));
        if let Some(memory) = shown {
            return memory;
        }
        // For a dead straight limb, guess that knees point forward and elbows back.
        let below_root = ancestors(parents, self.upper).filter(|&joint| parents[joint].is_some());
        let to_root = below_root.fold(Axes::from_rotation(Rot::identity(0.0)), |axes, joint| {
            authored.local(joint).axes() * axes
        });
        let hangs_down = (to_root * (limb.upper + limb.lower)).direction().y < -0.9;
        let side = to_root.to_inner(V3::from(if hangs_down { Vec3::Z } else { Vec3::NEG_Z }));
        LimbMemory::guessed(&limb, side)
    }

    /// Blends the joints toward `solved` by `weight`, in the lanes of `mask`.
    #[inline(always)]
    pub fn apply<F: Lane>(&self, solved: &Turns<F>, weight: F, mask: F::Mask, pose: &mut Pose<F>) {
        for (joint, rotation) in
            [(self.upper, solved.upper), (self.mid, solved.mid), (self.end, solved.end)]
        {
            pose.blend_rotation(joint, rotation, weight, mask);
        }
    }
}

/// Exporters leave noise in a uniform scale. Up to 10⁻⁴ of it costs a limb under 0.1 mm.
#[inline(always)]
fn is_stretched<F: Lane>(scale: V3<F>) -> F::Mask {
    let V3 { x, y, z } = scale.scaled(scale);
    (y * 2e-4).below((x - y).magnitude().at_least((z - y).magnitude()))
}
