//! The inputs that gauges read in one frame.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use hecs::{Ref, ViewBorrow, World};
use ik_core::{BodyId, Ground, Settings, Transform};
use ik_scene::ik_world::{BoneMatrices, BoneRef, BoundConstraint, GlobalTransform, PackedModel};

use crate::entities::{authored, bone_and_ancestors};

pub(super) struct FrameContext<'a> {
    pub solved: Poses<'a>,
    /// The poses of the scene run without constraints, if a gauge needs them. Scripts may have
    /// moved its characters elsewhere, so compare only transforms within one character.
    pub animated: Option<Poses<'a>>,
    pub ground: &'a dyn Ground,
    pub bodies: &'a HashMap<BodyId, BoneRef>,
    pub time: f64,
    /// Time since the previous frame, in seconds.
    pub dt: f32,
}

/// Read access to the world transforms of a scene's entities and packed bones.
pub(super) struct Poses<'a> {
    pub world: &'a World,
    globals: ViewBorrow<'a, (&'static GlobalTransform, Option<&'static BoneMatrices>)>,
}

impl<'a> Poses<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, globals: world.view() }
    }

    fn solved(&self, BoneRef { entity, node }: BoneRef) -> Option<Affine3A> {
        let (global, bones) = self.globals.get(entity)?;
        node.map_or(Some(global.0), |node| Some((*bones?.get().get(node)?).into()))
    }

    /// The bone's local-to-world transform.
    pub fn world_transform(&self, bone: BoneRef) -> Affine3A {
        // A socket's mount has no `GlobalTransform`, and no constraint moves it.
        self.solved(bone).unwrap_or_else(|| self.parent_transform(bone) * self.local(bone))
    }

    pub fn position(&self, bone: BoneRef) -> Vec3 {
        self.world_transform(bone).translation.into()
    }

    /// The local-to-world transform of the bone's parent.
    pub fn parent_transform(&self, bone: BoneRef) -> Affine3A {
        let mut relative = Affine3A::IDENTITY;
        for ancestor in bone_and_ancestors(self.world, bone).skip(1) {
            match self.solved(ancestor) {
                Some(global) => return global * relative,
                None => relative = self.local(ancestor) * relative,
            }
        }
        relative
    }

    /// The bone's world transform with no clip and no constraint applied.
    pub fn rest_transform(&self, bone: BoneRef) -> Affine3A {
        bone_and_ancestors(self.world, bone)
            .fold(Affine3A::IDENTITY, |relative, ancestor| self.local(ancestor) * relative)
    }

    /// Converts an offset along a bone's unscaled axes, as constraints give it, to a world position.
    pub fn offset_to_world(&self, bone: BoneRef, offset: Vec3) -> Vec3 {
        let transform = self.world_transform(bone);
        let along = |axis: usize| transform.matrix3.col(axis).normalize_or_zero() * offset[axis];
        (transform.translation + along(0) + along(1) + along(2)).into()
    }

    pub fn settings<C: Settings>(&self, bound: BoundConstraint) -> Option<Ref<'a, C>> {
        let Some(node) = bound.node() else { return self.world.get::<&C>(bound.entity()).ok() };
        let packed = self.world.get::<&PackedModel>(bound.entity()).ok()?;
        packed.get::<C>(node)?;
        Some(Ref::map(packed, |packed| packed.get(node).expect("it was just found")))
    }

    fn local(&self, bone: BoneRef) -> Affine3A {
        let Transform { scale, rotation, translation } = authored(self.world, bone);
        Affine3A::from_scale_rotation_translation(scale, rotation, translation)
    }
}

/// The angle between two vectors. Unlike an arc cosine, this is precise for small angles.
pub(super) fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}
