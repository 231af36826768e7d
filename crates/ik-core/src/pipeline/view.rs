//! One character's pose, for steps that run with ordinary branches instead of in lanes.

use glam::{Affine3A, Quat, Vec3};

use super::character::{Character, Status};
use super::{Batch, Pose, Source, ancestors};
use crate::constraints::ViewLayout;
use crate::math::{Frame, Lane, Lanewise, Local, Rot, V3};
use crate::{Cast, Caster, CustomStep, Ground, Hit, Placement, Transform};

/// A joint of the character that a [`PoseView`] shows. It holds for that one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint(usize);

/// One character's pose, as the steps before have left it.
///
/// Places are in world axes and metres, from [`origin`](Self::origin), which keeps them precise far
/// from the world's. Any joint can be read. Changes last only for the step's own joint and its
/// `bones`.
pub struct PoseView<'a> {
    character: &'a Character,
    slot: usize,
    layout: &'a ViewLayout,
    base: Frame<f32>,
    locals: &'a mut [Transform],
    state: &'a mut [f32],
    is_first_frame: bool,
    ground: &'a dyn Ground,
    dt: f32,
}

impl PoseView<'_> {
    /// Seconds since the last frame: finite, and not negative.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// The world position that places are measured from. It moves with the character.
    pub fn origin(&self) -> Vec3 {
        self.character.origin()
    }

    /// The character's `length_scale`, to multiply lengths by.
    pub fn length_scale(&self) -> f32 {
        self.character.settings.length_scale
    }

    /// The joint that the step is on.
    pub fn joint(&self) -> Joint {
        Joint(self.layout.joint)
    }

    /// One of the step's `bones`.
    pub fn bone(&self, index: usize) -> Option<Joint> {
        self.layout.bones.get(index)?.map(Joint)
    }

    /// `None` for the character's root.
    pub fn parent(&self, joint: Joint) -> Option<Joint> {
        self.character.rig.parents[joint.0].map(Joint)
    }

    /// Where one of the step's `targets` is.
    pub fn target(&self, index: usize) -> Option<Affine3A> {
        match *self.layout.targets.get(index)? {
            Source::Joint(joint) => Some(self.place(Joint(joint))),
            Source::Input(link) => {
                let place = self.character.input(&self.character.slots[self.slot], link)?;
                Some(Placement { origin: place.origin - self.origin(), ..*place }.world())
            }
        }
    }

    /// Where a joint is, with this step's changes so far.
    pub fn place(&self, joint: Joint) -> Affine3A {
        self.space_of(joint).then(&Local::from(&self.locals[joint.0])).into()
    }

    /// A joint's transform in its parent's space.
    pub fn local(&self, joint: Joint) -> Transform {
        self.locals[joint.0]
    }

    /// Replaces a joint's transform in its parent's space.
    pub fn set_local(&mut self, joint: Joint, local: Transform) {
        self.locals[joint.0] = local;
    }

    /// Turns a joint where it stands, in world axes.
    pub fn turn(&mut self, joint: Joint, turn: Quat) {
        let turn = self.space_of(joint).axes.turn_to_inner(Rot::from(turn).sanitize());
        let rotation = &mut self.locals[joint.0].rotation;
        *rotation = (turn * Rot::from(*rotation)).into();
    }

    /// Moves a joint by metres in world axes.
    pub fn shift(&mut self, joint: Joint, by: Vec3) {
        self.locals[joint.0].translation +=
            Vec3::from(self.space_of(joint).axes.to_inner(V3::from(by)));
    }

    /// What the step keeps between frames. It is saved and restored with the character's state,
    /// and is all zeros in the first frame.
    pub fn state(&mut self) -> &mut [f32] {
        self.state
    }

    /// Whether the state has just started, or started afresh.
    pub fn is_first_frame(&self) -> bool {
        self.is_first_frame
    }

    /// Asks the ground, in world space, through the character's own colliders.
    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        if (cast.origin + cast.direction).is_finite() && (cast.length + cast.radius).is_finite() {
            let caster = self.character.slots[self.slot].caster.as_deref();
            self.ground.cast(caster.unwrap_or(&Caster::ANONYMOUS), &[cast], &mut hit);
        }
        hit[0]
    }

    /// The frame of a joint's parent.
    fn space_of(&self, joint: Joint) -> Frame<f32> {
        let frames = ancestors(&self.character.rig.parents, joint.0)
            .map(|above| Frame::from(&self.locals[above].to_affine()));
        let nest = |inner: Frame<f32>, outer: Frame<f32>| Frame {
            axes: outer.axes * inner.axes,
            position: outer.point(inner.position),
        };
        frames.chain([self.base]).reduce(nest).unwrap_or(self.base)
    }
}

impl Batch<'_, '_> {
    /// Takes each character's pose out of the lanes, has its step change it, and blends it back.
    #[inline(always)]
    pub fn run_viewed<F: Lane>(&mut self, slot: usize, layout: &ViewLayout, pose: &mut Pose<F>) {
        let locals = std::mem::take(&mut pose.spare);
        for lane in 0..self.characters.len() {
            let character = &mut *self.characters[lane];
            let held = &mut character.slots[slot];
            let weight = held.settings::<CustomStep>().weight.within(0.0, 1.0)
                * character.settings.weight.within(0.0, 1.0);
            if held.lacks_target || weight == 0.0 {
                held.stop(Status::Off);
                continue;
            }
            for (joint, local) in locals.iter_mut().enumerate() {
                *local = pose.local(joint).lane(lane).into();
            }
            let is_sound = self.call(lane, slot, layout, pose.frame_of(None).lane(lane), locals)
                && weight.is_finite();
            let held = &mut self.characters[lane].slots[slot];
            if !is_sound {
                held.stop(Status::BadInput);
                continue;
            }
            held.status = Status::Solved;
            for &joint in &layout.moves {
                let blended =
                    pose.local(joint).lane(lane).blend(Local::from(&locals[joint]), weight);
                pose.set_local(
                    joint,
                    Local::gather(pose.lanes, |_| blended),
                    pose.lanes.mask(|other| other == lane),
                );
            }
        }
        pose.spare = locals;
    }

    /// Whether all that the step wrote is finite.
    fn call(
        &mut self,
        lane: usize,
        slot: usize,
        layout: &ViewLayout,
        base: Frame<f32>,
        locals: &mut [Transform],
    ) -> bool {
        let character = &mut *self.characters[lane];
        let mut trail = std::mem::take(&mut character.slots[slot].trail);
        let step = character.slots[slot].settings::<CustomStep>().step();
        // One number more than its own, so that an empty trail always means a fresh start.
        let is_first_frame = trail.len() != step.state_len().saturating_add(1);
        if is_first_frame {
            trail.clear();
            trail.resize(step.state_len().saturating_add(1), 0.0);
        }
        let (state, ground, dt) = (&mut trail[1..], self.ground, self.dt);
        step.solve(&mut PoseView {
            character,
            slot,
            layout,
            base,
            locals,
            state,
            is_first_frame,
            ground,
            dt,
        });
        let is_finite = |joint: &usize| {
            let local = Local::from(&locals[*joint]);
            (local.translation.square() + local.scale.square() + local.rotation.total()).is_finite()
        };
        let is_sound =
            layout.moves.iter().all(is_finite) && trail.iter().all(|number| number.is_finite());
        character.slots[slot].trail = trail;
        is_sound
    }
}
