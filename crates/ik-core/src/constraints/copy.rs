//! Follows another entity's rotation or position.

use glam::{Quat, Vec3};

use super::{
    Bind, Field, Footprint, Link, Moment, Run, SetupError, Site, Solve, Stage, Stateless, Target,
};
use crate::Gizmo;
use crate::math::{Axes, Lane, Lanewise, Rot, V3, select};
use crate::pipeline::{Pose, Sketch, Source, Step};
use crate::settings::settings;

settings! {
    /// Gives the entity it is on the world rotation of another.
    ///
    /// `x`, `y` and `z` pick Euler angles of `Ry * Rx * Rz`, so a copy of `y` alone is the heading,
    /// right through the full circle.
    pub struct CopyRotation {
        /// What to follow. Without one it does nothing.
        source: Target as impl Into<Target> = Target::None,
        /// Copies the pitch.
        x: bool = true,
        /// Copies the yaw.
        y: bool = true,
        /// Copies the roll.
        z: bool = true,
        /// A turn after copying, in world axes.
        #[cfg_attr(feature = "serde", serde(with = "crate::text::euler"))]
        offset: Quat = Quat::IDENTITY,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

settings! {
    /// Moves the entity it is on to the world position of another.
    pub struct CopyPosition {
        /// What to follow. Without one it does nothing.
        source: Target as impl Into<Target> = Target::None,
        /// Copies the world's X.
        x: bool = true,
        /// Copies the world's Y.
        y: bool = true,
        /// Copies the world's Z.
        z: bool = true,
        /// Metres added after copying, in world axes.
        offset: Vec3 = Vec3::ZERO,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    parent: Option<usize>,
    joint: usize,
    source: Source,
}

macro_rules! bind_copy {
    ($($copy:ident),+) => {$(
        impl Bind for $copy {
            type Layout = Layout;

            fn moment(&self) -> Moment {
                self.run.or(Stage::Copies)
            }

            fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
                [(Field::Source, Link::Target(&self.source))].into_iter()
            }

            fn layout(&self, &Site { joint, sources, skeleton, .. }: &Site) -> Result<(Layout, Footprint), SetupError> {
                let parent = skeleton.nodes()[joint].parent;
                let layout = Layout { parent, joint, source: sources[0] };
                Ok((layout, Footprint::new(vec![joint], parent, sources)))
            }

            fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
                if let Some(source) = sketch.linked(layout.source) {
                    sketch.draw.line(Gizmo::Target, sketch.position(layout.joint), source);
                    sketch.draw.point(Gizmo::Target, source);
                }
            }
        }
    )+};
}
bind_copy!(CopyRotation, CopyPosition);

fn weight_with(source: &Target, weight: f32) -> f32 {
    if source.is_none() { 0.0 } else { weight }
}

impl Solve for CopyRotation {
    type Memory<F> = Stateless<F>;

    fn weight(&self) -> f32 {
        weight_with(&self.source, self.weight)
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &Step<F, Self>,
        _: &mut Stateless<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let (parent, local) = (pose.frame_of(layout.parent).axes, pose.local(layout.joint));
        let mut copied = step.axes(layout.source, pose).rotation();
        let picks = [step.flag(|copy| copy.y), step.flag(|copy| copy.x), step.flag(|copy| copy.z)];
        let mixes = !(picks[0] & picks[1] & picks[2]);
        if F::any(mixes) {
            let own =
                (parent * Axes::from_rotation(local.rotation).mirrored_by(local.scale)).rotation();
            let (own, source) = (yaw_pitch_roll(own), yaw_pitch_roll(copied));
            let yaw = select::<F, _>(picks[0], source[0], own[0]);
            let pitch = select::<F, _>(picks[1], source[1], own[1]);
            let roll = select::<F, _>(picks[2], source[2], own[2]);
            copied = select::<F, _>(mixes, yaw * pitch * roll, copied);
        }
        let offset: Rot<F> = step.gather(|copy| Rot::from(copy.offset));
        let axes = Axes::from_rotation(offset.sanitize() * copied).mirrored_by(local.scale);
        let rotation = parent.axes_to_inner(axes).rotation();
        let applies = step.active & rotation.total().finite();
        pose.blend_rotation(layout.joint, rotation, step.weight, applies);
        applies
    }
}

/// The three turns whose product is `rotation`. Straight up or down, the roll counts as yaw.
#[inline(always)]
fn yaw_pitch_roll<F: Lane>(rotation: Rot<F>) -> [Rot<F>; 3] {
    let (axes, zero) = (Axes::from_rotation(rotation), rotation.w.splat(0.0));
    let level = V3::new(axes.z.x, zero, axes.z.z);
    // Within 0.01° of vertical, the level part of the forward axis is mostly rounding.
    let heading =
        select::<F, _>(level.square().under(3e-8), V3::new(-axes.x.z, zero, axes.x.x), level);
    let forward = V3::splat(zero, Vec3::Z);
    let yaw = Rot::twist(forward, heading.direction(), V3::splat(zero, Vec3::Y));
    let pitch =
        Rot::twist(forward, V3::new(zero, axes.z.y, level.length()), V3::splat(zero, Vec3::X));
    [yaw, pitch, (yaw * pitch).inverse() * rotation]
}

impl Solve for CopyPosition {
    type Memory<F> = Stateless<F>;

    fn weight(&self) -> f32 {
        weight_with(&self.source, self.weight)
    }

    #[inline(always)]
    fn solve<F: Lane>(
        layout: &Layout,
        step: &Step<F, Self>,
        _: &mut Stateless<F>,
        pose: &mut Pose<F>,
    ) -> F::Mask {
        let (parent, zero) = (pose.frame_of(layout.parent), pose.lanes.splat(0.0));
        let gap =
            step.position(layout.source, pose) - parent.point(pose.local(layout.joint).translation);
        let picked = V3::new(
            select::<F, _>(step.flag(|copy| copy.x), gap.x, zero),
            select::<F, _>(step.flag(|copy| copy.y), gap.y, zero),
            select::<F, _>(step.flag(|copy| copy.z), gap.z, zero),
        );
        let shift =
            parent.axes.to_inner(picked + step.vector(|copy| copy.offset) * step.length_scale());
        let applies = step.active & shift.square().finite();
        pose.shift(layout.joint, shift * step.weight, applies);
        applies
    }
}
