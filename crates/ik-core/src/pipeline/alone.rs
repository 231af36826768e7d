//! Constraints that are solved for one character at a time, with ordinary branches.

use glam::Vec3;

use super::character::{Character, Slot, Status};
use super::{Batch, Pose, Source, ancestors};
use crate::constraints::{Keep, Kept, Layout, Outset};
use crate::math::{Axes, Frame, Lane, Lanewise, Local, Point, Rigid, Turn};
use crate::{BodyId, Cast, Caster, ClipRef, Ground, Hit, Placement, Settings, Transform};

/// One character's pose, as the steps before have left it.
///
/// Frames are in world axes, from the character's origin. Any joint can be read. Changes last only
/// for those that the step's footprint moves.
pub(crate) struct View<'a> {
    character: &'a Character,
    slot: &'a Slot,
    base: Frame<f32>,
    locals: &'a mut [Transform],
    /// Room for another local pose, for a step to take.
    pub spare: &'a mut [Transform],
    ground: &'a dyn Ground,
    /// Finite, and not negative.
    pub dt: f32,
    /// Above 0, and at most 1.
    pub weight: f32,
    /// The step starts afresh: whatever its state holds means nothing.
    pub is_first_frame: bool,
}

impl<'a> View<'a> {
    /// The same view, for a shorter while.
    pub fn lend(&mut self) -> View<'_> {
        View { locals: self.locals, spare: self.spare, ..*self }
    }

    /// A view of the first frame of a clip, from `root` down. Without that clip, it is of this pose.
    pub fn posed_by<'s>(
        &'s self,
        clip: &ClipRef,
        root: usize,
        spare: &'s mut [Transform],
    ) -> View<'s> {
        let Character { rig, animations, authored, .. } = self.character;
        authored.copy_to(spare);
        let mut models = animations.iter().zip(&rig.animated);
        if models.find_map(|(model, joints)| model.sample_start(clip, joints, spare)).is_none() {
            spare.copy_from_slice(self.locals);
        }
        self.with_pose_under(Some(root), spare)
    }

    /// A view of the clips as they will be in that many seconds, from `root` down, if any plays.
    pub fn posed_later<'s>(
        &'s self,
        seconds: f32,
        root: Option<usize>,
        spare: &'s mut [Transform],
    ) -> Option<View<'s>> {
        let Character { rig, animations, authored, .. } = self.character;
        authored.copy_to(spare);
        let models = animations.iter().zip(&rig.animated);
        models.filter_map(|(model, joints)| model.sample_later(seconds, joints, spare)).last()?;
        Some(self.with_pose_under(root, spare))
    }

    fn with_pose_under<'s>(&'s self, root: Option<usize>, pose: &'s mut [Transform]) -> View<'s> {
        for joint in std::iter::successors(root, |&joint| self.parent(joint)) {
            pose[joint] = self.locals[joint];
        }
        View { locals: pose, spare: &mut [], ..*self }
    }

    /// In the world.
    pub fn origin(&self) -> Point {
        self.character.origin().into()
    }

    pub fn length_scale(&self) -> f32 {
        self.character.settings.length_scale
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.character.rig.parents[joint]
    }

    pub fn local(&self, joint: usize) -> Local<f32> {
        Local::from(&self.locals[joint])
    }

    pub fn locals(&self) -> &[Transform] {
        self.locals
    }

    pub fn outset(&self) -> Outset<'a> {
        Outset { parents: &self.character.rig.parents, authored: &self.character.authored }
    }

    /// A joint's local transform before any clip or constraint.
    pub fn authored(&self, joint: usize) -> Local<f32> {
        Local::from(self.character.authored.get(joint))
    }

    pub fn set_local(&mut self, joint: usize, local: Local<f32>) {
        self.locals[joint] = local.into();
    }

    pub fn set_rotation(&mut self, joint: usize, rotation: Turn) {
        self.locals[joint].rotation = rotation.into();
    }

    /// Turns a joint where it stands, in world axes.
    pub fn turn(&mut self, joint: usize, turn: Turn) {
        let turn = self.space_of(joint).axes.turn_to_inner(turn);
        self.set_rotation(joint, turn * self.local(joint).rotation);
    }

    /// Moves a joint by metres in world axes.
    pub fn shift(&mut self, joint: usize, by: Point) {
        self.locals[joint].translation += Vec3::from(self.space_of(joint).axes.to_inner(by));
    }

    /// Where a joint is, with this step's changes so far. It climbs to the root, so a chain is
    /// better walked down with [`Frame::then`].
    pub fn frame(&self, joint: usize) -> Frame<f32> {
        self.space_of(joint).then(&self.local(joint))
    }

    /// The frame of a joint's parent.
    pub fn space_of(&self, joint: usize) -> Frame<f32> {
        let frames =
            ancestors(&self.character.rig.parents, joint).map(|above| self.local(above).frame());
        frames.chain([self.base]).reduce(|inner, outer| outer.around(&inner)).unwrap_or(self.base)
    }

    /// The space that root joints are in.
    pub fn base(&self) -> Frame<f32> {
        self.base
    }

    /// Where a joint is with no clip, in the space of an ancestor, or with none, in the character's.
    pub fn rest_frame(&self, ancestor: Option<usize>, joint: usize) -> Frame<f32> {
        let upward = std::iter::successors(Some(joint), |&joint| self.parent(joint));
        let own = Frame { axes: Axes::from_rotation(Turn::IDENTITY), position: Point::default() };
        upward
            .take_while(|&joint| Some(joint) != ancestor)
            .fold(own, |inner, joint| self.authored(joint).frame().around(&inner))
    }

    pub fn ground(&self) -> (&'a dyn Ground, &'a Caster) {
        (self.ground, self.slot.caster())
    }

    /// Where a link leads, if it is set.
    pub fn linked(&self, source: Source) -> Option<Frame<f32>> {
        match source {
            Source::Joint(joint) => Some(self.frame(joint)),
            Source::Input(link) => {
                let place = self.character.input(self.slot, link)?;
                let origin = place.origin - self.character.origin();
                Some(Frame::from(&Placement { origin, ..*place }.world()))
            }
        }
    }

    /// The settings of another constraint, which is on that joint.
    pub fn settings_on<C: Settings>(&self, joint: usize) -> Option<&'a C> {
        let on_joint = self.character.slots.iter().filter(|slot| slot.joint as usize == joint);
        on_joint.filter_map(|slot| C::within(&slot.constraint)).next()
    }

    /// Asks the ground, in world space, through the character's own colliders.
    pub fn cast(&self, cast: Cast) -> Option<Hit> {
        let mut hit = [None];
        self.cast_all(&[cast], &mut hit);
        hit[0]
    }

    /// Several casts that lie close together. If one is not finite or has a negative length, none is made.
    pub fn cast_all(&self, casts: &[Cast], hits: &mut [Option<Hit>]) {
        let is_sound = |cast: &Cast| {
            (cast.origin + cast.direction).is_finite()
                && (cast.length + cast.radius).is_finite()
                && cast.length >= 0.0
        };
        if casts.iter().all(is_sound) {
            self.ground.cast(self.slot.caster(), casts, hits);
        }
    }

    /// Where a body of the ground is, in the world.
    pub fn place_of(&self, body: BodyId) -> Option<Rigid> {
        let place = Rigid::from(self.ground.place_of(body)?);
        (place.position.square() + place.rotation.total()).is_finite().then_some(place)
    }
}

impl Batch<'_, '_> {
    /// Takes each character's pose out of the lanes, has its step change it, and puts it back.
    #[inline(always)]
    pub fn run_alone<F: Lane>(&mut self, slot: usize, layout: &Layout, pose: &mut Pose<F>) {
        let room = std::mem::take(&mut pose.spare);
        for lane in 0..self.characters.len() {
            let (locals, spare) = room.split_at_mut(self.rig.parents.len());
            let fill = &|locals: &mut [Transform]| {
                for (joint, local) in locals.iter_mut().enumerate() {
                    *local = pose.lane_local(joint, lane).into();
                }
            };
            let base = pose.lane_frame(None, lane);
            let Some(share) =
                layout.solve_alone(Lone { batch: self, lane, slot, base, fill, locals, spare })
            else {
                continue;
            };
            for &joint in &self.rig.moves[slot] {
                let blended =
                    pose.lane_local(joint, lane).blend(Local::from(&locals[joint]), share);
                pose.set_lane_local(joint, lane, blended);
            }
        }
        pose.spare = room;
    }
}

/// One constraint of one character of a batch, with that character's local pose.
pub(crate) struct Lone<'s, 'a, 'c> {
    batch: &'s mut Batch<'a, 'c>,
    lane: usize,
    slot: usize,
    base: Frame<f32>,
    /// Writes that pose, which a step that is off does not need.
    fill: &'s dyn Fn(&mut [Transform]),
    locals: &'s mut [Transform],
    spare: &'s mut [Transform],
}

impl Lone<'_, '_, '_> {
    /// Returns how much of the changed pose to blend in, unless the step was off or failed.
    pub fn solve<C: Keep>(self, layout: &C::Layout) -> Option<f32> {
        let Self { batch, lane, slot, base, fill, locals, spare } = self;
        let character = &mut *batch.characters[lane];
        let held = &character.slots[slot];
        let weight = character.weight(held, C::KIND, held.settings::<C>().weight());
        let held = &mut character.slots[slot];
        if weight == 0.0 || weight.is_nan() {
            held.stop(if weight.is_nan() { Status::BadInput } else { Status::Off });
            return None;
        }
        fill(locals);
        // Out of its slot for the call, so that the view can lend the rest of the character.
        let mut kept = held.kept.take().or_else(|| Kept::blank(C::KIND).map(Box::new))?;
        let is_first_frame = !held.resumes;

        let (held, dt) = (&character.slots[slot], batch.dt);
        let floor = held.settings::<C>().fallback_floor().filter(|_| batch.ground.is_absent());
        let ground = floor.as_ref().map_or(batch.ground, |floor| floor);
        let mut view =
            View { character, slot: held, base, locals, spare, ground, dt, weight, is_first_frame };
        let outcome = held.settings::<C>().solve(layout, C::state_mut(&mut kept)?, &mut view);
        let is_sound = outcome.is_ok()
            && batch.rig.moves[slot].iter().all(|&joint| view.local(joint).is_sound());

        let held = &mut character.slots[slot];
        let status = if is_sound { Status::Solved } else { Status::BadInput };
        (held.status, held.kept, held.resumes) = (status, Some(kept), is_sound);
        is_sound.then_some(if C::WEIGHS_ITSELF { 1.0 } else { weight })
    }
}
