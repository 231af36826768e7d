//! One frame of a weapon rig: retarget, the layers, IK, and the weapon's bone.

use super::bind::Layout;
use super::equip::Equipped;
use super::retarget::{Goal, Retarget};
use super::space::RootSpace;
use super::stack::LayerState;
use super::view::Shared;
use super::{WeaponPose, WeaponRig};
use crate::constraint::{BadInput, Reach, ScalarView, SolveScalar};
use crate::constraints::common::{AnyLimb, LimbState};
use crate::math::{DEGREE, Lanewise, Mat3, Rigid, Vec3, unwrap_angle};
use crate::pose::SolvedPose;
use crate::reflect::record;

/// A limb that is off its goal by under this many metres is only off by rounding, and is not bent.
const UNMOVED: f32 = 3e-6;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub(super) equipped: Box<Equipped>,
    pub(super) limbs: Vec<Solved>,
    layers: Vec<LayerState>,
    /// What the layers added to `graph_weight`, for the next retarget.
    graph_change: f32,
    aim: f32,
    /// The last look, and the root's forward in the world.
    gaze: (glam::Vec3, Vec3),
    /// The camera, the weapon's bone and its muzzle.
    shown: (usize, usize, Option<usize>),
}

record!(State { equipped, limbs, layers, graph_change, aim, gaze; skip shown });

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Solved {
    state: LimbState,
    was_bent: bool,
    end: Option<usize>,
    /// From the character's origin.
    pub target: Vec3,
}

record!(Solved { state, was_bent, target; skip end });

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
        let (weapon, parts) =
            self.weapons.get(index).zip(layout.weapons.get(index)).ok_or(BadInput)?;
        let blends =
            glam::Vec3::new(self.graph_weight, self.weapon_bone_weight, view.length_scale());
        let inputs = [
            self.input.look,
            self.input.movement,
            self.spine_offset,
            weapon.rotation_offset,
            blends,
        ];
        BadInput::check_finite(inputs.map(glam::Vec3::length_squared).iter().sum())?;

        let space = RootSpace::new(layout.root, view);
        if view.is_first_frame {
            (state.graph_change, state.gaze) = (0.0, (self.input.look, space.0.axes.z));
            state.limbs.resize_with(4, Solved::default);
            state.limbs.iter_mut().for_each(|limb| (limb.was_bent, limb.end) = (false, None));
        }
        let is_swapped = !view.is_first_frame && state.equipped.index != index;
        if view.is_first_frame || is_swapped || state.equipped.pose != weapon.pose {
            *state.equipped = Equipped::sample(index, &weapon.pose, layout, view);
        }

        let turn_rate = state.turn_rate(self.input.look, &space, view.dt);
        let equipped = &*state.equipped;
        let graph_weight = (self.graph_weight + state.graph_change).clamp(0.0, 1.0);
        let retarget = Retarget { rig: self, layout, equipped, space };
        let animated_spine = layout.spine.first().map(|&spine| (spine, view.local(spine)));
        let mut shared = Shared {
            targets: retarget.run(graph_weight, view),
            resting: equipped.in_camera.then(weapon.master_offset(view)),
            to_pivot: weapon.to_pivot(view),
            graph_weight: self.graph_weight,
            input: &self.input,
            aim: 0.0,
            layout,
            parts,
            space,
            turn_rate,
            is_swapped,
        };
        let (stack, states) = (&self.layers, &mut state.layers);
        stack.prepare(states, view)?;
        stack.run(states, &mut shared, view, |layer, rig| layer.pre_update(rig));
        // With no frame before this one to take the layers' `graph_weight` from, the next would jump.
        let is_starting = view.is_first_frame && shared.graph_weight != self.graph_weight;
        if let Some((spine, animated)) = animated_spine.filter(|_| is_starting) {
            view.set_local(spine, animated);
            shared.targets = retarget.run(shared.graph_weight.clamp(0.0, 1.0), view);
        }
        stack.run(states, &mut shared, view, |layer, rig| layer.update(rig));
        for (index, solved) in state.limbs.iter_mut().enumerate() {
            if let Some(limb) = layout.limb(index) {
                solved.reach(limb, shared.targets.goal(index), &space, view)?;
            }
        }
        stack.run(states, &mut shared, view, |layer, rig| layer.post_update(rig));
        if !parts.is_hand {
            space.put(parts.bone, shared.targets.master().then(shared.to_pivot.inverse()), view);
        }

        (state.aim, state.graph_change) = (shared.aim, shared.graph_weight - self.graph_weight);
        state.shown = (layout.camera, parts.bone, parts.muzzle);
        BadInput::check_finite(state.aim + state.graph_change + turn_rate.length_squared())?;
        states.iter().try_for_each(LayerState::check)
    }
}

impl State {
    /// Degrees a second, of the look and of the root's own yaw together.
    fn turn_rate(&mut self, look: glam::Vec3, space: &RootSpace, dt: f32) -> glam::Vec3 {
        // Under a microsecond, rounding would pass for speed. The turn counts in the next frame.
        if dt < 1e-6 {
            return glam::Vec3::ZERO;
        }
        let (last_look, last_forward) = std::mem::replace(&mut self.gaze, (look, space.0.axes.z));
        let was = space.0.axes.inverse_transform_vector(last_forward);
        let turned = (look - last_look) * DEGREE - glam::Vec3::Y * libm::atan2f(was.x, was.z);
        turned.map(|radians| unwrap_angle(radians, 0.0)) / (DEGREE * dt)
    }

    /// Of the hand that is farther from its place.
    pub fn reach(&self, pose: &SolvedPose) -> Option<Reach> {
        let of_hand = |arm: &Solved| {
            Some(Reach::new(
                glam::Vec3::from(pose.relative.get(arm.end?)?.translation).into(),
                arm.target,
            ))
        };
        self.limbs
            .iter()
            .take(2)
            .filter_map(of_hand)
            .max_by(|one, other| one.miss.total_cmp(&other.miss))
    }

    pub fn pose(&self, pose: &SolvedPose) -> WeaponPose {
        let (camera, weapon, muzzle) = self.shown;
        let world = |joint| pose.world(joint);
        WeaponPose {
            camera: world(camera),
            weapon: world(weapon),
            muzzle: muzzle.map(world),
            aim: self.aim,
        }
    }
}

impl Solved {
    fn reach(
        &mut self,
        limb: &AnyLimb,
        goal: Goal,
        space: &RootSpace,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let Rigid { position, rotation } = goal.end;
        BadInput::check_finite(position.length_squared() + rotation.element_sum())?;
        (self.end, self.target) = (Some(limb.end()), space.0.transform_point(position));
        let now = Goal::of(limb, space, view);
        let turn = rotation * now.end.rotation.inverse();
        let hint_gap = goal.hint.zip(now.hint).map_or(0.0, |(goal, now)| (goal - now).length());
        // A hint's rounding is that of a direction, and so larger.
        let gap = (position - now.end.position).length() + turn.v.length() + hint_gap * 0.1;
        let was_bent = std::mem::replace(&mut self.was_bent, gap > UNMOVED);
        if !self.was_bent {
            return Ok(());
        }
        let parent = view.parent_transform(limb.top());
        let top = parent.transform_point(view.local(limb.top()).translation);
        let pole = goal
            .hint
            .map(|hint| parent.axes.inverse_transform_vector(space.0.transform_point(hint) - top));
        let end_axes = Mat3::from_rotation(space.outer(turn))
            * view.parent_transform(limb.end()).axes
            * Mat3::from_rotation(view.local(limb.end()).rotation);
        let view = &mut view.reborrow();
        view.is_first_frame = !was_bent;
        limb.reach(
            &mut self.state,
            &parent,
            (self.target, pole.unwrap_or_default(), Some(end_axes)),
            view,
        )
    }
}
