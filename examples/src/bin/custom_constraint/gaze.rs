//! A game's own constraint: a head that follows a target with some delay, and takes the neck along.

use glam::{Quat, Vec3};
use ik_world::{
    CustomConstraint, CustomMeasure, Field, Gizmo, GizmoView, Link, Name, Order, PoseView, Stage,
    Target, Unit, record, settings,
};

settings! {
    /// Turns the +Z of the bone that it is on toward a target, and lags behind as that moves.
    pub struct Gaze {
        /// What to look at. Without one it does nothing.
        target: Target as impl Into<Target> = Target::None,
        /// A bone above this one that takes half of the rotation. Empty for none.
        neck: Name as impl Into<Name> = Name::default(),
        /// Seconds in which the gaze closes half of its gap to the target.
        half_life: f32 = 0.2,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

/// What each character keeps between frames.
#[derive(Clone, Default)]
pub struct GazeState {
    /// Where the gaze points, in world axes.
    direction: Vec3,
    /// The angle from there to the target, in degrees.
    lag: f32,
}
// Snapshots hold `direction`. Each frame computes `lag` again.
record!(GazeState { direction; skip lag });

impl CustomConstraint for Gaze {
    type State = GazeState;

    const MEASURES: &[CustomMeasure] = &[CustomMeasure { name: "GazeLag", unit: Unit::Degrees }];

    fn order(&self) -> Order {
        Order::after(Stage::Looks)
    }

    fn effective_weight(&self) -> f32 {
        if self.target == Target::None { 0.0 } else { self.weight }
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        [("target", Link::Target(&self.target)), ("neck", Link::BoneAbove(&self.neck))].into_iter()
    }

    fn solve(&self, state: &mut GazeState, pose: &mut PoseView) -> Result<(), &'static str> {
        if self.half_life <= 0.0 {
            return Err("half_life must be above 0");
        }
        let head = pose.joint();
        let forward = |pose: &PoseView| pose.place(head).transform_vector3(Vec3::Z).normalize();
        let target = pose.linked_target(&self.target).ok_or("target is empty")?;
        let wanted = Vec3::from(target.translation - pose.place(head).translation).normalize();

        if pose.is_first_frame() {
            state.direction = forward(pose);
        }
        let closed = 1.0 - 0.5f32.powf(pose.dt() / self.half_life);
        state.direction = state.direction.slerp(wanted, closed);
        state.lag = state.direction.angle_between(wanted).to_degrees();

        let remaining = |pose: &PoseView| Quat::from_rotation_arc(forward(pose), state.direction);
        if let Some(neck) = pose.linked_bone(&self.neck) {
            pose.turn(neck, Quat::IDENTITY.slerp(remaining(pose), 0.5));
        }
        pose.turn(head, remaining(pose));
        Ok(())
    }

    fn draw(&self, state: &GazeState, gizmos: &mut GizmoView) {
        let eye = Vec3::from(gizmos.world(gizmos.joint()).translation);
        let end = eye + state.direction * gizmos.size();
        gizmos.draw().line(Gizmo::Pole, eye, end);
    }

    fn measure(&self, state: &GazeState, _: CustomMeasure) -> Option<f32> {
        Some(state.lag)
    }
}
