//! One frame of a weapon rig: copy the animation into targets, run the layers, solve IK, and place
//! the weapon's bone.

use super::bind::{ARM_COUNT, LIMB_COUNT, Layout};
use super::equip::Equipped;
use super::retarget::{LimbTarget, Retarget};
use super::space::RootSpace;
use super::stack::LayerState;
use super::view::LayerContext;
use super::{WeaponPose, WeaponRig};
use crate::constraint::{BadInput, Reach, ScalarView, SolveScalar};
use crate::constraints::common::{AnyLimb, LimbRequest, LimbState};
use crate::math::{DEGREE, Mat3, Rigid, Vec3, unwrap_angle};
use crate::pose::SolvedPose;
use crate::reflect::record;

/// A limb within this many metres of its target differs only by rounding, so IK is skipped.
const MIN_TARGET_DISTANCE: f32 = 3e-6;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub(super) equipped: Box<Equipped>,
    pub(super) limbs: Vec<LimbSolver>,
    layers: Vec<LayerState>,
    /// What the layers added to `graph_weight`. It applies in the next frame.
    graph_weight_delta: f32,
    aim: f32,
    /// The last frame's look angles, in degrees.
    last_look: glam::Vec3,
    /// The root's forward direction in the last frame, in world axes.
    last_forward: Vec3,
    output_joints: OutputJoints,
}

/// The joints that a [`WeaponPose`] reports.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct OutputJoints {
    camera: usize,
    weapon: usize,
    muzzle: Option<usize>,
}

record!(State {
    equipped, limbs, layers, graph_weight_delta, aim, last_look, last_forward; skip output_joints
});

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LimbSolver {
    state: LimbState,
    /// Whether IK ran in the last frame.
    was_solved: bool,
    end: Option<usize>,
    /// The target position in world axes, relative to the character's origin.
    pub target: Vec3,
}

record!(LimbSolver { state, was_solved, target; skip end });

impl SolveScalar for WeaponRig {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let index = self.input.equip as usize;
        let (weapon, weapon_joints) =
            self.weapons.get(index).zip(layout.weapons.get(index)).ok_or(BadInput)?;
        // Packed into a vector only to be checked with the others.
        let scalars =
            glam::Vec3::new(self.graph_weight, self.weapon_bone_weight, view.length_scale());
        let inputs = [
            self.input.look,
            self.input.movement,
            self.spine_offset,
            weapon.rotation_offset,
            scalars,
        ];
        BadInput::check_finite(inputs.map(glam::Vec3::length_squared).iter().sum())?;

        let space = RootSpace::new(layout.root, view);
        if view.is_first_frame {
            state.graph_weight_delta = 0.0;
            state.last_look = self.input.look;
            state.last_forward = space.root.axes.z;
            state.limbs.resize_with(LIMB_COUNT, LimbSolver::default);
            for limb in &mut state.limbs {
                limb.was_solved = false;
                limb.end = None;
            }
        }
        let is_swapped = !view.is_first_frame && state.equipped.index != index;
        if view.is_first_frame || is_swapped || state.equipped.pose != weapon.pose {
            *state.equipped = Equipped::sample(index, &weapon.pose, layout, view);
        }

        let turn_rate = state.turn_rate(self.input.look, &space, view.dt);
        let equipped = &*state.equipped;
        let graph_weight = (self.graph_weight + state.graph_weight_delta).clamp(0.0, 1.0);
        let retarget = Retarget { rig: self, layout, equipped, space };
        let animated_spine = layout.spine.first().map(|&spine| (spine, view.local(spine)));
        let mut context = LayerContext {
            targets: retarget.run(graph_weight, view),
            resting: equipped.in_camera.then(weapon.master_offset(view)),
            to_pivot: weapon.to_pivot(view),
            graph_weight: self.graph_weight,
            input: &self.input,
            aim: 0.0,
            layout,
            weapon_joints,
            space,
            turn_rate,
            is_swapped,
        };
        let stack = &self.layers;
        let states = &mut state.layers;
        stack.prepare(states, view)?;
        stack.run(states, &mut context, view, |layer, rig| layer.pre_update(rig));
        // The first frame has no earlier `graph_weight` from the layers. Retarget again with
        // theirs, or the second frame would jump.
        let is_starting = view.is_first_frame && context.graph_weight != self.graph_weight;
        if let Some((spine, animated)) = animated_spine.filter(|_| is_starting) {
            view.set_local(spine, animated);
            context.targets = retarget.run(context.graph_weight.clamp(0.0, 1.0), view);
        }
        stack.run(states, &mut context, view, |layer, rig| layer.update(rig));
        for (index, solver) in state.limbs.iter_mut().enumerate() {
            if let Some(limb) = layout.limb(index) {
                solver.solve(limb, context.targets.limb_target(index), &space, view)?;
            }
        }
        stack.run(states, &mut context, view, |layer, rig| layer.post_update(rig));
        if !weapon_joints.is_right_hand {
            space.set_transform(
                weapon_joints.bone,
                context.targets.master().then(context.to_pivot.inverse()),
                view,
            );
        }

        state.aim = context.aim;
        state.graph_weight_delta = context.graph_weight - self.graph_weight;
        state.output_joints = OutputJoints {
            camera: layout.camera,
            weapon: weapon_joints.bone,
            muzzle: weapon_joints.muzzle,
        };
        BadInput::check_finite(state.aim + state.graph_weight_delta + turn_rate.length_squared())?;
        states.iter().try_for_each(LayerState::check_finite)
    }
}

impl State {
    /// The rate of change of the look angles plus the root's own yaw, in degrees per second.
    fn turn_rate(&mut self, look: glam::Vec3, space: &RootSpace, dt: f32) -> glam::Vec3 {
        // Under a microsecond, rounding would count as speed. The change is counted in the next
        // frame instead.
        if dt < 1e-6 {
            return glam::Vec3::ZERO;
        }
        let last_forward = space.root.axes.inverse_transform_vector(self.last_forward);
        let delta = (look - self.last_look) * DEGREE
            - glam::Vec3::Y * libm::atan2f(last_forward.x, last_forward.z);
        self.last_look = look;
        self.last_forward = space.root.axes.z;
        delta.map(|radians| unwrap_angle(radians, 0.0)) / (DEGREE * dt)
    }

    /// The reach of the hand that is farther from its target.
    pub fn reach(&self, pose: &SolvedPose) -> Option<Reach> {
        let hand_reach = |arm: &LimbSolver| {
            Some(Reach::new(
                glam::Vec3::from(pose.relative.get(arm.end?)?.translation).into(),
                arm.target,
            ))
        };
        self.limbs
            .iter()
            .take(ARM_COUNT)
            .filter_map(hand_reach)
            .max_by(|a, b| a.miss.total_cmp(&b.miss))
    }

    pub fn pose(&self, pose: &SolvedPose) -> WeaponPose {
        let OutputJoints { camera, weapon, muzzle } = self.output_joints;
        let world = |joint| pose.world(joint);
        WeaponPose {
            camera: world(camera),
            weapon: world(weapon),
            muzzle: muzzle.map(world),
            aim: self.aim,
        }
    }
}

impl LimbSolver {
    fn solve(
        &mut self,
        limb: &AnyLimb,
        target: LimbTarget,
        space: &RootSpace,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        if !target.end.is_finite() {
            return Err(BadInput);
        }
        let Rigid { position, rotation } = target.end;
        self.end = Some(limb.end());
        self.target = space.root.transform_point(position);
        let current = LimbTarget::from_pose(limb, space, view);
        let rotation_delta = rotation * current.end.rotation.inverse();
        let hint_gap = target
            .hint
            .zip(current.hint)
            .map_or(0.0, |(target, current)| (target - current).length());
        // The hint comes from a normalized direction, so its rounding is larger and it counts for
        // less.
        let gap =
            (position - current.end.position).length() + rotation_delta.v.length() + hint_gap * 0.1;
        let is_first_solve = !self.was_solved;
        self.was_solved = gap > MIN_TARGET_DISTANCE;
        if !self.was_solved {
            return Ok(());
        }
        let parent = view.parent_transform(limb.top());
        let top = parent.transform_point(view.local(limb.top()).translation);
        let pole = target.hint.map(|hint| {
            parent.axes.inverse_transform_vector(space.root.transform_point(hint) - top)
        });
        let end_axes = Mat3::from_rotation(space.rotation_in_world(rotation_delta))
            * view.parent_transform(limb.end()).axes
            * Mat3::from_rotation(view.local(limb.end()).rotation);
        let view = &mut view.reborrow();
        view.is_first_frame = is_first_solve;
        let request = LimbRequest {
            target: self.target,
            pole: pole.unwrap_or_default(),
            end_axes: Some(end_axes),
        };
        limb.reach(&mut self.state, &parent, request, view)
    }
}
