//! One frame of a `Ragdoll`: records the targets, and poses the bones from the simulated parts.
//!
//! The physics has only seen the last frame's targets. So a powered part shows its simulated pose,
//! moved on by what its target has done since. An undisturbed body then has no lag at all.

use super::layout::Layout;
use super::{Ragdoll, RagdollMode, RagdollState};
use crate::constraint::{BadInput, Fall, ScalarView, SolveScalar};
use crate::math::{Affine, Local, Mat3, Quat, Rigid, Transform, Vec3, smoothstep};
use crate::pose::SolvedPose;
use crate::reflect::record;

/// The longest that a powered body takes to fade into the animation, in seconds.
const MAX_FADE_TIME: f32 = 0.4;

/// A part's result, in world space.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimulatedPart {
    /// Where it is.
    pub actual: Transform,
    /// Where a powered part was asked to be at that time.
    pub goal: Transform,
    /// The share of its target's motion that it follows, from 0 to 1.
    pub follow: f32,
}

record!(SimulatedPart { actual, goal, follow });

/// Parts are in world space.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// What the next solve shows.
    pub(super) current: RagdollState,
    /// From 0 to 1: how far it has got up, or how far a powered body has faded into the animation.
    pub(super) progress: f32,
    /// The metres by which getting up raises it, to keep it off the ground.
    pub(super) lift: f32,
    /// The animated parts.
    pub(super) targets: Vec<Rigid>,
    /// Their bones in the last final pose.
    pub(super) shown: Vec<Affine>,
    /// What the physics has made of them, unless `current` is `Animated`.
    pub(super) simulated: Vec<SimulatedPart>,
    /// The local transforms of `Layout::held` in the last frame, and as it began to get up.
    pub(super) held: Vec<Transform>,
    pub(super) fallen: Vec<Transform>,
    /// For each bone that is not parented to its limb, its position from that limb's end.
    gaps: Vec<Vec3>,
    /// The impulses that each part has yet to take.
    pub(super) hits: Vec<glam::Vec3>,
    /// The seconds that have been solved since the physics last looked, if any frame has been.
    pub(super) elapsed: Option<f32>,
    /// Whether it has started from scratch since the physics last looked.
    pub(super) is_new: bool,
    /// The parts as they are to be shown, and the transform of each of `Layout::bones`.
    pub(super) pose: Vec<Rigid>,
    transforms: Vec<Affine>,
}

record!(State {
    current, progress, lift, targets, shown, simulated, held, fallen, gaps, hits, elapsed, is_new;
    skip pose, transforms
} where |state| (0.0..=1.0).contains(&state.progress) && state.lift.is_finite());

impl SolveScalar for Ragdoll {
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
        let strengths = self.bones.iter().map(|bone| bone.strength);
        if strengths.chain([self.strength, self.fall_distance, self.blend_time]).any(f32::is_nan) {
            return Err(BadInput);
        }
        if view.is_first_frame || !state.fits(layout) {
            state.restart(layout);
        }
        state.elapsed = Some(state.elapsed.unwrap_or(0.0) + view.dt);
        state.read_parts(layout, view);
        state.targets.clone_from(&state.pose);
        let sum = state.pose.iter().map(|part| part.position.length_squared() + part.rotation.w);
        let volume = state.transforms[0].axes.determinant();
        BadInput::check_finite(sum.sum::<f32>() + volume + volume.recip())?;

        let advance = |seconds: f32| if seconds > 0.0 { view.dt / seconds } else { 1.0 };
        match state.current {
            RagdollState::Animated => {}
            RagdollState::Powered => {
                let step = advance(self.blend_time.min(MAX_FADE_TIME));
                let step = if self.mode == RagdollMode::Animated { step } else { -step };
                state.progress = (state.progress + step).clamp(0.0, 1.0);
                state.power(layout);
                state.write_parts(layout, view);
            }
            RagdollState::Limp => {
                layout
                    .held
                    .iter()
                    .zip(&state.held)
                    .for_each(|(&joint, &it)| view.locals[joint] = it);
                let parts = state.pose.iter_mut().zip(&state.simulated);
                parts.for_each(|(part, simulated)| *part = simulated.actual.into());
                state.write_parts(layout, view);
            }
            RagdollState::GettingUp => state.get_up(layout, advance(self.blend_time), view),
        }
        state.held.iter_mut().zip(&layout.held).for_each(|(it, &joint)| *it = view.locals[joint]);
        Ok(())
    }
}

impl State {
    pub fn fall(&self) -> Fall {
        match self.current {
            RagdollState::Limp => Fall::Limp,
            RagdollState::GettingUp => Fall::Rising(self.progress),
            RagdollState::Animated | RagdollState::Powered => Fall::None,
        }
    }

    /// Notes the frame's final pose, so that the physics needs nothing that a snapshot lacks.
    pub fn record_final_pose(&mut self, layout: &Layout, solved: &SolvedPose) {
        let bones = layout.parts().iter().map(|part| Affine::from(&solved.world(part.joint)));
        self.shown.iter_mut().zip(bones).for_each(|(shown, bone)| *shown = bone);
    }

    /// False for state that was saved from another body.
    pub fn fits(&self, layout: &Layout) -> bool {
        let (parts, held) = (layout.parts().len(), layout.held.len());
        [self.targets.len(), self.shown.len(), self.simulated.len(), self.hits.len()] == [parts; 4]
            && [self.held.len(), self.fallen.len()] == [held; 2]
            && self.gaps.len() == layout.bones.len()
    }

    /// Keeps the hits, which may come before the first frame.
    fn restart(&mut self, layout: &Layout) {
        let parts = layout.parts().len();
        (self.current, self.progress, self.elapsed) = (RagdollState::Animated, 0.0, None);
        self.is_new = true;
        self.targets.resize(parts, Rigid::default());
        self.shown.resize(parts, Affine::default());
        self.simulated.resize(parts, SimulatedPart::default());
        self.hits.resize(parts, glam::Vec3::ZERO);
        self.held.resize(layout.held.len(), Transform::IDENTITY);
        self.fallen.resize(layout.held.len(), Transform::IDENTITY);
        self.gaps.resize(layout.bones.len(), Vec3::ZERO);
    }

    /// Sets `pose` from the bones.
    pub(super) fn read_parts(&mut self, layout: &Layout, view: &ScalarView) {
        self.pose.resize(layout.parts().len(), Rigid::default());
        self.transforms.clear();
        for (index, bone) in layout.bones.iter().enumerate() {
            let transform =
                self.space_of(bone.parent, bone.joint, view).then(&view.local(bone.joint));
            self.transforms.push(transform);
            if let Some(part) = bone.part {
                let position = view.origin() + transform.position;
                self.pose[part] = Rigid { position, ..Rigid::from_affine(transform) };
            }
            if let Some(end) = bone.limb_end
                && matches!(self.current, RagdollState::Animated | RagdollState::Powered)
            {
                self.gaps[index] = transform.position - self.transforms[end].position;
            }
        }
    }

    /// Poses the bones from the rotations in `pose`, and the hips' position. No bone stretches.
    pub(super) fn write_parts(&mut self, layout: &Layout, view: &mut ScalarView) {
        for (index, bone) in layout.bones.iter().enumerate() {
            let space = self.space_of(bone.parent, bone.joint, view);
            let mut local = view.local(bone.joint);
            if let Some(part) = bone.part {
                local.rotation = local_rotation(&space, &local, self.pose[part].rotation);
                let position = match bone.limb_end {
                    Some(end) => Some(self.transforms[end].position + self.gaps[index]),
                    None => (part == 0).then(|| self.pose[0].position - view.origin()),
                };
                local.translation = position.map_or(local.translation, |position| {
                    space.axes.inverse_transform_vector(position - space.position)
                });
                view.set_local(bone.joint, local);
            }
            self.transforms[index] = space.then(&local);
        }
    }

    fn space_of(&self, parent: Option<usize>, joint: usize, view: &ScalarView) -> Affine {
        parent.map_or_else(|| view.parent_transform(joint), |parent| self.transforms[parent])
    }

    /// Sets `pose` for a powered body, joint by joint.
    fn power(&mut self, layout: &Layout) {
        let fade = smoothstep(self.progress);
        for (index, part) in layout.parts().iter().enumerate() {
            let rotations = |index: usize| {
                let SimulatedPart { actual, goal, .. } = self.simulated[index];
                [actual.rotation.into(), goal.rotation.into(), self.targets[index].rotation]
            };
            let (own, parent) = (rotations(index), part.segment.parent);
            let above = parent.map_or([Quat::IDENTITY; 3], rotations);
            let [actual, goal, target] = [0, 1, 2].map(|which| above[which].inverse() * own[which]);
            let moved_on = actual * goal.inverse() * target;
            let follow = if parent.is_some() { self.simulated[index].follow } else { 1.0 };
            let relative = actual.blend(moved_on, follow).blend(target, fade);
            let above = parent.map_or(Quat::IDENTITY, |parent| self.pose[parent].rotation);
            self.pose[index].rotation = (above * relative).normalize();
        }
        let SimulatedPart { actual, goal, .. } = self.simulated[0];
        let offset = Vec3::from(actual.translation - goal.translation);
        self.pose[0].position = self.targets[0].position + offset * (1.0 - fade);
    }
}

/// The local rotation that gives a bone this rotation in the world, under any scale or mirror.
fn local_rotation(space: &Affine, local: &Local, rotation: Quat) -> Quat {
    let axes = space.axes * local.axes();
    let turned = Mat3::from_rotation(rotation * axes.rotation().inverse()) * axes;
    space.axes.inverse_mul(turned).mirrored_by(local.scale).rotation()
}
