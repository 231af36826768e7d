//! A limb's joints, and the conversion of their local transforms to limb space.

use super::{Limb, LimbMemory};
use crate::math::{Affine, Lane, Local, Mat3, Quat, Transform, Vec3, lanewise};
use crate::pose::{AuthoredPose, Pose, ancestors};

/// The joints from a shoulder or thigh down to a hand or foot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LimbJoints {
    pub parent: Option<usize>,
    pub upper: usize,
    /// Joints in between, such as twist bones, from the top down. They keep their local transforms.
    pub above_mid: Vec<usize>,
    pub mid: usize,
    pub above_end: Vec<usize>,
    pub end: usize,
}

lanewise! {
    /// The local rotations of the three joints.
    pub(crate) struct LimbRotations<F> {
        pub upper: Quat<F>,
        pub mid: Quat<F>,
        pub end: Quat<F>,
    }
}

/// Where local transforms come from: a batch's pose, or one character's authored pose.
pub(crate) trait LocalPose<F> {
    fn local(&self, joint: usize) -> Local<F>;
}

impl<F: Lane> LocalPose<F> for Pose<'_, F> {
    #[inline(always)]
    fn local(&self, joint: usize) -> Local<F> {
        Pose::local(self, joint)
    }
}

impl LocalPose<f32> for [Transform] {
    fn local(&self, joint: usize) -> Local<f32> {
        Local::from(&self[joint])
    }
}

impl LocalPose<f32> for AuthoredPose {
    fn local(&self, joint: usize) -> Local<f32> {
        Local::from(self.get(joint))
    }
}

impl LimbJoints {
    pub fn renumbered(&self, number: &mut dyn FnMut(usize) -> usize) -> Self {
        Self {
            parent: self.parent.map(&mut *number),
            upper: number(self.upper),
            above_mid: self.above_mid.iter().map(|&joint| number(joint)).collect(),
            mid: number(self.mid),
            above_end: self.above_end.iter().map(|&joint| number(joint)).collect(),
            end: number(self.end),
        }
    }

    #[inline(always)]
    pub fn measure<F: Lane>(&self, pose: &(impl LocalPose<F> + ?Sized)) -> Limb<F> {
        let (upper, mid, end) =
            (pose.local(self.upper), pose.local(self.mid), pose.local(self.end));
        let mut transform =
            Affine { axes: upper.axes(), position: Vec3::splat(upper.scale.x, glam::Vec3::ZERO) };
        let mut stretched = is_stretched(upper.scale) | is_stretched(mid.scale);
        for &joint in self.above_mid.iter().chain(&self.above_end) {
            stretched = stretched | is_stretched(pose.local(joint).scale);
        }
        for &joint in &self.above_mid {
            transform = transform.then(&pose.local(joint));
        }
        let mid_parent = transform.axes;
        transform = transform.then(&mid);
        let mid_position = transform.position;
        for &joint in &self.above_end {
            transform = transform.then(&pose.local(joint));
        }
        Limb {
            upper: mid_position,
            lower: transform.transform_point(end.translation) - mid_position,
            mid_parent,
            end_parent: transform.axes,
            rotations: LimbRotations {
                upper: upper.rotation,
                mid: mid.rotation,
                end: end.rotation,
            },
            stretched,
        }
    }

    /// The memory of a limb that has not run yet. Its hinge comes from the rest pose, or if that is
    /// straight, from the authored pose.
    pub fn initial_memory(
        &self,
        parents: &[Option<usize>],
        authored: &AuthoredPose,
    ) -> LimbMemory<f32> {
        let limb = self.measure(authored);
        let from_pose = LimbMemory::from_bent_limb(&self.measure(&*authored.rest))
            .or_else(|| LimbMemory::from_bent_limb(&limb));
        if let Some(memory) = from_pose {
            return memory;
        }
        let below_root = ancestors(parents, self.upper).filter(|&joint| parents[joint].is_some());
        let to_root = below_root.fold(Mat3::from_rotation(Quat::identity(0.0)), |axes, joint| {
            authored.local(joint).axes() * axes
        });
        LimbMemory::for_straight_limb(&limb, to_root)
    }

    /// Blends the joints toward `solved` by `weight`, in the lanes of `mask`. `limb` is this
    /// one's index among its constraint's limbs.
    #[inline(always)]
    pub fn apply<F: Lane>(
        &self,
        limb: usize,
        solved: &LimbRotations<F>,
        weight: F,
        mask: F::Mask,
        pose: &mut Pose<F>,
    ) {
        let joints = [(self.upper, solved.upper), (self.mid, solved.mid), (self.end, solved.end)];
        for (index, (joint, rotation)) in joints.into_iter().enumerate() {
            pose.blend_rotation(3 * limb + index, joint, rotation, weight, mask);
        }
    }
}

/// Whether a scale is non-uniform. Exporters leave noise in a uniform scale, and ignoring up to
/// 10⁻⁴ of it costs a limb under 0.1 mm.
#[inline(always)]
fn is_stretched<F: Lane>(scale: Vec3<F>) -> F::Mask {
    let Vec3 { x, y, z } = scale.mul_elements(scale);
    (y * 2e-4).less_than((x - y).magnitude().at_least((z - y).magnitude()))
}
