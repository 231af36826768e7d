//! One frame of a `FullBodyIk`: reads its joints and targets, solves, and writes the joints back.

use super::layout::{EffectorLayout, Layout};
use super::{Effector, FullBodyBone, FullBodyIk};
use crate::constraint::{BadInput, ScalarView, SolveScalar};
use crate::constraints::RotationLimit;
use crate::constraints::common::target_transform;
use crate::math::{Affine, Vec3};
use crate::reflect::record;
use crate::solvers::{
    BalanceRequest, EffectorRequest, EndRotation, FullBodySolver, Hold, JointParams, JointRange,
    LIMB_STIFFNESS, Pole, PoleRequest, stiffness_factor,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    solver: FullBodySolver,
    /// Of each effector that had weight in the last frame: the character's joint, and the target's
    /// position relative to the character's origin.
    pub targets: Vec<(usize, Vec3)>,
}

record!(State { solver, targets });

impl SolveScalar for FullBodyIk {
    type State = State;

    // A blend of joints would slide the feet.
    const APPLIES_WEIGHT: bool = true;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let State { solver, targets } = state;
        if view.is_first_frame {
            solver.reset();
        }
        let shares = self.effectors.iter().map(|effector| effector.weight + effector.pull);
        if shares.chain(self.bones.iter().map(|bone| bone.stiffness)).any(f32::is_nan) {
            return Err(BadInput);
        }
        let joints = (0..layout.joints.len())
            .map(|index| (view.local(layout.joints[index]), self.params(layout, index, view)));
        solver.set_pose(joints, self.slide(layout));

        let space = view.parent_transform(layout.joints[0]);
        let hold = |hold| if hold == Hold::Pin && !self.pin_feet { Hold::Nothing } else { hold };
        let effectors = self.effectors.iter().zip(&layout.effectors);
        let requests = effectors.clone().map(|(effector, bound)| EffectorRequest {
            hold: hold(bound.hold),
            ..effector.request(bound, &space, view)
        });
        let holds =
            layout.holds.iter().map(|&(joint, it)| EffectorRequest::holding(joint, hold(it)));
        solver
            .solve(requests.chain(holds), balance(layout, &space, view), view.dt)
            .ok_or(BadInput)?;

        for (index, &joint) in layout.joints.iter().enumerate() {
            if let Some(local) = solver.local(index, view.local(joint)) {
                view.set_local(joint, local);
            }
        }
        // Read again, since the solve has moved any target that rides on the body.
        targets.clear();
        targets.reserve(self.effectors.len());
        let weighted = effectors.filter(|(effector, _)| effector.weight > 0.0);
        targets.extend(
            weighted.map(|(it, bound)| {
                (layout.joints[bound.joint], it.target_in(bound, view).position)
            }),
        );
        Ok(())
    }
}

impl FullBodyIk {
    /// How a joint moves, with its entry in `bones` and its rotation limit.
    fn params(&self, layout: &Layout, index: usize, view: &ScalarView) -> JointParams {
        let (joint, mut params) = (layout.joints[index], layout.params[index]);
        if let Some(bone) = layout.entries[index].map(|entry| &self.bones[entry]) {
            // A joint that would be locked is freed by its entry.
            let usual = params.stiffness.map(|it| if it.is_finite() { it } else { LIMB_STIFFNESS });
            params.stiffness = usual.map(|it| it * bone.factor());
            let limit = bone.limit.as_ref().and_then(|limit| {
                let rest = limit.rest.unwrap_or(view.authored(joint).rotation.into());
                limit.clone().rest(rest).range()
            });
            params.range =
                limit.map(|it| JointRange::from_swing_twist(&it, false)).or(params.range);
        }
        let limit = view.settings_on::<RotationLimit>(joint).and_then(RotationLimit::range);
        params.range = limit.map(|it| JointRange::from_swing_twist(&it, true)).or(params.range);
        params
    }

    /// How stiffly the root resists moving. With no feet to stand on it is bolted down.
    fn slide(&self, layout: &Layout) -> Option<f32> {
        let factor = layout.entries[0].map_or(1.0, |entry| self.bones[entry].factor());
        Some(layout.slide * factor)
            .filter(|it| it.is_finite() && (layout.has_feet || !self.pin_feet))
    }
}

impl FullBodyBone {
    fn factor(&self) -> f32 {
        if self.locked { f32::INFINITY } else { stiffness_factor(self.stiffness) }
    }
}

impl Effector {
    fn target_in(&self, bound: &EffectorLayout, view: &ScalarView) -> Affine {
        target_transform(
            view,
            bound.target,
            self.target_offset,
            self.target_position,
            self.target_rotation,
        )
    }

    /// `space` is the transform of the root's parent.
    fn request(
        &self,
        bound: &EffectorLayout,
        space: &Affine,
        view: &ScalarView,
    ) -> EffectorRequest {
        let to_space = |point: Vec3| space.axes.inverse_transform_vector(point - space.position);
        let Affine { axes, position } = self.target_in(bound, view);
        let rotation = if self.match_target_rotation && axes.has_rotation() {
            EndRotation::Match(space.axes.inverse_mul(axes))
        } else if self.keep_end_rotation {
            EndRotation::Keep
        } else {
            EndRotation::Free
        };
        let direction = Some(Vec3::from(self.pole_direction)).filter(|it| !it.is_zero());
        let pole = view.linked(bound.pole).map(|pole| Pole::Point(to_space(pole.position)));
        let pole = pole.or(direction.map(Pole::Direction)).zip(bound.limb);
        EffectorRequest {
            joint: bound.joint,
            position: to_space(position),
            rotation,
            pole: pole.map(|(pole, [upper, mid])| PoleRequest { upper, mid, pole }),
            weight: self.weight.clamp(0.0, 1.0) * view.weight,
            pull: self.pull.clamp(0.0, 1.0),
            hold: bound.hold,
            has_priority: bound.has_priority,
            carrier: bound.carrier,
        }
    }
}

fn balance(layout: &Layout, space: &Affine, view: &ScalarView) -> Option<BalanceRequest> {
    let trunk = layout.trunk?;
    let model = trunk.model_space.map_or(view.base, |joint| view.transform(joint));
    let up = space.axes.inverse_transform_vector(model.axes * trunk.up).normalize();
    let forward = view.local(layout.joints[0]).axes().unscaled() * trunk.forward;
    Some(BalanceRequest {
        top: trunk.top,
        middle: trunk.middle,
        up,
        forward: forward - up * up.dot(forward),
    })
}
