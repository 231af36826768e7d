//! Spline IK: aligns a chain with a cubic spline through target points.
//!
//! From the root down, each bone is aimed at the point on the curve that is one bone length away.
//! Twist is then distributed along the chain.

mod curve;

use std::f32::consts::{PI, TAU};

use self::curve::Curve;
use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Run, ScalarView,
    SetupError, SolveScalar, Source, Stage,
};
use crate::math::{Affine, DEGREE, Mat3, Quat, Vec3, unwrap_angle};
use crate::query::{Gizmo, Name, Target};
use crate::reflect::{record, serde_settings};

/// The cosine of the angle (120°) from its animated direction past which the first bone's roll is
/// limited.
const NEAR_OPPOSITE: f32 = -0.5;
/// There it rolls at most this many radians a second, plus this many for each radian that it
/// swings.
const ROLL_PER_SECOND: f32 = PI;
const ROLL_PER_RADIAN: f32 = 3.0;
/// Straight lines that are drawn for each segment of the curve.
const GIZMO_LINES_PER_SEGMENT: usize = 8;

serde_settings! {
    /// Aligns the chain from `root` down to the bone it is on with a smooth curve.
    ///
    /// The curve starts at `root` and passes through each of `points`. Bones keep their lengths, so
    /// a short chain stops before the last point, and a long one continues straight past it.
    pub struct SplineIk {
        /// The first bone that rotates. It is required.
        root: Name as impl Into<Name> = Name::default(),
        /// The entities that the curve passes through, in order. With none, the constraint does
        /// nothing.
        points: Vec<Target> = Vec::new(),
        /// Whether `root` moves to the first point, so that the curve starts there.
        move_root: bool = false,
        /// Roll of the chain's end about the curve, in degrees. It grows evenly from zero at the
        /// root.
        twist: f32 = 0.0,
        /// Whether the end also rolls to match the last point's entity, through any number of full
        /// turns.
        match_end_roll: bool = false,
        /// Blend weight, from 0 (the animation alone) to 1 (the full effect).
        weight: f32 = 1.0,
        /// When in the frame the constraint runs.
        run: Run = Run::InOrder,
    }
}

impl SplineIk {
    /// Adds to [`points`](#structfield.points).
    #[must_use]
    pub fn point(mut self, point: impl Into<Target>) -> Self {
        self.points.push(point.into());
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// The chain's joints, from the root to the end.
    joints: Vec<usize>,
    points: Vec<Source>,
}

/// Positions and directions are in the space of the root's parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    points: Vec<Vec3>,
    /// The length of each bone.
    lengths: Vec<f32>,
    /// The first bone's direction in the last frame.
    direction: Vec3,
    /// A direction perpendicular to the first bone, which tracks its roll.
    side: Vec3,
    /// Whether the first bone's roll is still catching up.
    is_lagging: bool,
    /// The roll that `match_end_roll` added in the last frame, in radians.
    roll: f32,
}

record!(State { direction, side, is_lagging, roll; skip points, lengths });

impl Bind for SplineIk {
    type Layout = Layout;

    fn order(&self) -> Order {
        self.run.or(Stage::Chains)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let points = self.points.iter().map(|point| ("points", Link::Target(point)));
        [("root", Link::BoneAbove(&self.root))].into_iter().chain(points)
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let joints = context.chain_from(&self.root, context.joint)?;
        let points = Vec::from_iter(self.points.iter().map(|point| context.source(point)));
        let access = JointAccess::scalar(joints.clone(), &points);
        Ok((Layout { joints, points }, access))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        gizmos.chain(&layout.joints);
        let Some(State { points, .. }) = gizmos.state::<Self>() else { return };
        let curve = Curve { points };
        let space = gizmos.parent_transform(layout.joints[0]);
        let at = |step: usize| {
            space.transform_point3(curve.at(step as f32 / GIZMO_LINES_PER_SEGMENT as f32).into())
        };
        for step in 1..=(points.len().max(1) - 1) * GIZMO_LINES_PER_SEGMENT {
            gizmos.draw.line(Gizmo::Target, at(step - 1), at(step));
        }
        (1..points.len()).for_each(|point| {
            gizmos.draw.point(Gizmo::Target, at(point * GIZMO_LINES_PER_SEGMENT))
        });
    }
}

impl SolveScalar for SplineIk {
    type State = State;

    fn weight(&self) -> f32 {
        if self.points.iter().all(Target::is_none) { 0.0 } else { self.weight }
    }

    fn solve(
        &self,
        Layout { joints, points }: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        if view.is_first_frame {
            state.direction = Vec3::default();
            state.side = Vec3::default();
            state.is_lagging = false;
            state.roll = 0.0;
        }
        let space = view.parent_transform(joints[0]);
        let mut root = view.local(joints[0]);
        let mut last_axes = space.axes;
        state.points.clear();
        state.points.push(root.translation);
        for point in points.iter().filter_map(|&point| view.linked(point)) {
            state.points.push(space.axes.inverse_transform_vector(point.position - space.position));
            last_axes = point.axes;
        }
        BadInput::check_finite(
            state.points.iter().map(|point| point.length_squared()).sum::<f32>()
                + self.twist * self.twist,
        )?;
        if state.points.len() < 2 {
            return Ok(());
        }
        if self.move_root {
            root.translation = state.points[1];
            state.points[0] = state.points[1];
            view.set_local(joints[0], root);
        }

        let (end, direction) = state.align_to_curve(joints, view);
        let mut twist = self.twist * DEGREE;
        if self.match_end_roll && last_axes.has_rotation() {
            let difference =
                space.axes.inverse_mul(last_axes).rotation() * end.rotation().inverse();
            state.roll = unwrap_angle(difference.angle_about(direction), state.roll);
            twist += state.roll;
        }
        if twist != 0.0 {
            state.distribute_twist(twist, joints, view);
        }
        Ok(())
    }
}

impl State {
    /// Aims each bone along the curve by the shortest arc from its inherited rotation, so that no
    /// bone rolls against its neighbours. Returns the end's axes and the last bone's direction.
    fn align_to_curve(&mut self, joints: &[usize], view: &mut ScalarView) -> (Mat3, Vec3) {
        let mut space =
            Affine { axes: Mat3::from_rotation(Quat::IDENTITY), position: Vec3::default() };
        let mut parameter = 0.0;
        let mut direction = Vec3::from(glam::Vec3::Y);
        let mut is_first = true;
        self.lengths.clear();
        for (&joint, &child) in joints.iter().zip(&joints[1..]) {
            let mut local = view.local(joint);
            let position = space.transform_point(local.translation);
            let bone = local.axes() * view.local(child).translation;
            let bone_offset = space.axes * bone;
            self.lengths.push(bone_offset.length());
            if !bone_offset.is_zero() {
                let next = Curve { points: &self.points }.advance(
                    &mut parameter,
                    position,
                    bone_offset.length(),
                    bone_offset.normalize(),
                );
                direction = (next - position).normalize_or(bone_offset.normalize());
                let (from, to) =
                    (bone.normalize(), space.axes.inverse_transform_vector(direction).normalize());
                let side = local.rotation
                    * view
                        .local(child)
                        .translation
                        .mul_elements(local.scale)
                        .normalize()
                        .any_perpendicular();
                let mut swing = Quat::from_rotation_arc(from, to, side);
                if is_first {
                    is_first = false;
                    swing = self.limit_roll_speed(swing, from, side, view.dt);
                }
                local.rotation = (swing * local.rotation).normalize();
                view.set_rotation(joint, local.rotation);
            }
            space = space.then(&local);
        }
        (space.then(&view.local(joints[joints.len() - 1])).axes, direction)
    }

    /// Limits how fast the first bone rolls. When it points nearly opposite to its animated
    /// direction, the shortest arc would spin it, and the whole chain with it.
    fn limit_roll_speed(&mut self, swing: Quat, from: Vec3, side: Vec3, dt: f32) -> Quat {
        let direction = swing * from;
        let ideal = swing * side;
        let is_bounded = self.is_lagging || from.dot(direction) < NEAR_OPPOSITE;
        let max_angle = if is_bounded {
            dt * ROLL_PER_SECOND + (direction - self.direction).length() * ROLL_PER_RADIAN
        } else {
            PI
        };
        let side = direction.swivel(&mut self.side, ideal, ideal, max_angle);
        self.direction = direction;
        self.is_lagging = (side - ideal).length_squared() > 1e-8;
        Quat::twist(ideal, side, direction) * swing
    }

    /// Rolls each bone about its length by a part of `radians` that grows along the chain. No joint
    /// moves.
    fn distribute_twist(&self, radians: f32, joints: &[usize], view: &mut ScalarView) {
        let length: f32 = self.lengths.iter().sum();
        let mut length_so_far = 0.0;
        let mut undo_parent_roll = Quat::IDENTITY;
        let mut axis = Vec3::default();
        for (bone, &bone_length) in joints.windows(2).zip(&self.lengths) {
            let local = view.local(bone[0]);
            let offset = view.local(bone[1]).translation.mul_elements(local.scale);
            axis = offset.normalize_or(local.rotation.inverse() * axis);
            let roll =
                Quat::from_axis_angle(axis, radians * length_so_far / length.max(1e-12) % TAU);
            view.set_rotation(bone[0], (undo_parent_roll * local.rotation * roll).normalize());
            length_so_far += bone_length;
            undo_parent_roll = roll.inverse();
        }
        let end = joints[joints.len() - 1];
        view.set_rotation(
            end,
            (undo_parent_roll
                * Quat::from_axis_angle(axis, radians % TAU)
                * view.local(end).rotation)
                .normalize(),
        );
    }
}
