//! Lays a chain along a curve.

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

serde_settings! {
    /// Lays the chain from `root` down to the bone it is on along a smooth curve.
    ///
    /// The curve starts at `root` and passes through each of `points`. Bones keep their lengths, so
    /// a short chain stops before the last point, and a long one runs straight on past it.
    pub struct SplineIk {
        /// The first bone that turns. It must be named.
        root: Name as impl Into<Name> = Name::default(),
        /// The entities that the curve passes through, in order. With none it does nothing.
        points: Vec<Target> = Vec::new(),
        /// Moves `root` to the first point, so that the curve starts there.
        move_root: bool = false,
        /// Degrees that the end rolls about the curve, spread evenly from none at the root.
        twist: f32 = 0.0,
        /// Also rolls the end to match the last point's entity, through any number of turns.
        match_end_roll: bool = false,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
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
    /// From the root to the end.
    joints: Vec<usize>,
    points: Vec<Source>,
}

/// Places are in the space of the root's parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    points: Vec<Vec3>,
    /// Of each bone.
    lengths: Vec<f32>,
    /// The first bone's direction in the last frame, and a side of it that shows its roll.
    way: Vec3,
    side: Vec3,
    /// That roll has yet to catch up.
    is_lagging: bool,
    /// In radians: what `match_end_roll` came to.
    roll: f32,
}

record!(State { way, side, is_lagging, roll; skip points, lengths });

impl Bind for SplineIk {
    type Layout = Layout;

    const USES_GROUND: bool = false;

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
        let (curve, space) = (Curve(points), gizmos.parent_transform(layout.joints[0]));
        let at = |step: usize| space.transform_point3(curve.at(step as f32 / 8.0).into());
        for step in 1..=(points.len().max(1) - 1) * 8 {
            gizmos.draw.line(Gizmo::Target, at(step - 1), at(step));
        }
        (1..points.len()).for_each(|point| gizmos.draw.point(Gizmo::Target, at(point * 8)));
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
            (state.way, state.side, state.is_lagging, state.roll) = Default::default();
        }
        let (space, mut root) = (view.parent_transform(joints[0]), view.local(joints[0]));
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
            (root.translation, state.points[0]) = (state.points[1], state.points[1]);
            view.set_local(joints[0], root);
        }

        let (end, way) = state.lay(joints, view);
        let mut twist = self.twist * DEGREE;
        // A point that is hidden by a scale of zero has no rotation.
        if self.match_end_roll && !last_axes.y.cross(last_axes.z).is_zero() {
            let gap = space.axes.inverse_mul(last_axes).rotation() * end.rotation().inverse();
            state.roll = unwrap_angle(gap.angle_about(way), state.roll);
            twist += state.roll;
        }
        if twist != 0.0 {
            state.spread(twist, joints, view);
        }
        Ok(())
    }
}

impl State {
    /// Aims each bone by the shortest turn from where its parent carried it, so none rolls against
    /// its neighbours. Returns the end's axes, and the last bone's direction.
    fn lay(&mut self, joints: &[usize], view: &mut ScalarView) -> (Mat3, Vec3) {
        let mut space =
            Affine { axes: Mat3::from_rotation(Quat::IDENTITY), position: Vec3::default() };
        let (mut along, mut way, mut is_first) = (0.0, Vec3::from(glam::Vec3::Y), true);
        self.lengths.clear();
        for (&joint, &child) in joints.iter().zip(&joints[1..]) {
            let mut local = view.local(joint);
            let (at, bone) = (
                space.transform_point(local.translation),
                local.axes() * view.local(child).translation,
            );
            let stride = space.axes * bone;
            self.lengths.push(stride.length());
            if !stride.is_zero() {
                let next =
                    Curve(&self.points).stride(&mut along, at, stride.length(), stride.normalize());
                way = (next - at).normalize_or(stride.normalize());
                let (from, to) =
                    (bone.normalize(), space.axes.inverse_transform_vector(way).normalize());
                let side = local.rotation
                    * view
                        .local(child)
                        .translation
                        .mul_elements(local.scale)
                        .normalize()
                        .any_perpendicular();
                let mut turn = Quat::from_rotation_arc(from, to, side);
                if std::mem::take(&mut is_first) {
                    turn = self.steadied(turn, from, side, view.dt);
                }
                local.rotation = (turn * local.rotation).normalize();
                view.set_rotation(joint, local.rotation);
            }
            space = space.then(&local);
        }
        (space.then(&view.local(joints[joints.len() - 1])).axes, way)
    }

    /// Near the opposite of its animated direction, the shortest turn whirls the first bone, and
    /// the whole chain with it. This has that roll catch up at a bounded speed.
    fn steadied(&mut self, turn: Quat, from: Vec3, side: Vec3, dt: f32) -> Quat {
        let (way, ideal) = (turn * from, turn * side);
        let is_bounded = self.is_lagging || from.dot(way) < -0.5;
        let most = if is_bounded { dt * PI + (way - self.way).length() * 3.0 } else { PI };
        let side = way.swivel(&mut self.side, ideal, ideal, most);
        (self.way, self.is_lagging) = (way, (side - ideal).length_squared() > 1e-8);
        Quat::twist(ideal, side, way) * turn
    }

    /// Rolls each bone about its own length by its share of `radians`, and moves no joint.
    fn spread(&self, radians: f32, joints: &[usize], view: &mut ScalarView) {
        let length: f32 = self.lengths.iter().sum();
        let (mut covered, mut back, mut axis) = (0.0, Quat::IDENTITY, Vec3::default());
        for (bone, &own_length) in joints.windows(2).zip(&self.lengths) {
            let local = view.local(bone[0]);
            let offset = view.local(bone[1]).translation.mul_elements(local.scale);
            axis = offset.normalize_or(local.rotation.inverse() * axis);
            let roll = Quat::from_axis_angle(axis, radians * covered / length.max(1e-12) % TAU);
            view.set_rotation(bone[0], (back * local.rotation * roll).normalize());
            (covered, back) = (covered + own_length, roll.inverse());
        }
        let end = joints[joints.len() - 1];
        view.set_rotation(
            end,
            (back * Quat::from_axis_angle(axis, radians % TAU) * view.local(end).rotation)
                .normalize(),
        );
    }
}
