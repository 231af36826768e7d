//! What `ik-world` needs to drive characters from a world that changes. A game does not use these,
//! and they may change in any release.

use std::any::Any;

use super::bodies::{Bodies, NodeOfJoint};
use super::lod::LodState;
use super::prefetch::{CHUNK_BYTES, fetch};
use super::{
    Character, CharacterBuilder, Constraint, ConstraintId, Lookahead, Solver, Task, prefetch,
};
use crate::animation::SingleClip;
use crate::constraint::{Fall, Resolved};
use crate::math::{Placement, Transform, usable_dt};
use crate::reflect::{BadState, Record, write_versioned};

/// Edits a constraint without binding it again.
pub trait ConstraintExt {
    /// Copies the settings in `from` and returns true, if they have the same type, the same links
    /// and the same layout. Otherwise it changes nothing.
    #[must_use]
    fn try_update(&mut self, from: &dyn Any) -> bool;

    /// Whether its settings make it cast at the ground.
    fn casts_at_ground(&self) -> bool;
}

impl ConstraintExt for Constraint {
    fn try_update(&mut self, from: &dyn Any) -> bool {
        self.try_copy_settings(from)
    }

    fn casts_at_ground(&self) -> bool {
        self.settings_cast_at_ground()
    }
}

/// Builds a character whose joints come from several models.
pub trait BuilderExt<'a> {
    /// Gives the model and the node that each joint comes from, so that constraints know its body.
    fn set_nodes(&mut self, node_of: &'a NodeOfJoint<'a>);
}

impl<'a> BuilderExt<'a> for CharacterBuilder<'a> {
    fn set_nodes(&mut self, node_of: &'a NodeOfJoint<'a>) {
        self.bodies = Bodies::Mapped(node_of);
    }
}

/// Prefetching, and frames that are skipped.
pub trait SolverExt {
    /// What the solver fetches into the cache during its next batch.
    fn lookahead(&mut self) -> &mut Lookahead;

    /// Writes the poses of characters that [skip](CharacterExt::schedule) this frame.
    fn show_skipping<'a>(&mut self, characters: impl IntoIterator<Item: Into<Task<'a>>>);
}

impl SolverExt for Solver {
    fn lookahead(&mut self) -> &mut Lookahead {
        &mut self.lookahead
    }

    fn show_skipping<'a>(&mut self, characters: impl IntoIterator<Item: Into<Task<'a>>>) {
        self.interpolate(&mut characters.into_iter().map(Into::into));
    }
}

/// Binding, scheduling and prefetching.
pub trait CharacterExt {
    /// One of its constraints, as it was added or last tuned.
    fn constraint(&self, id: ConstraintId) -> &Constraint;

    /// See [`ConstraintExt::try_update`].
    #[must_use]
    fn try_update(&mut self, id: ConstraintId, from: &dyn Any) -> bool;

    /// Replaces a constraint and its resolved links, and keeps its running state.
    ///
    /// Returns false, and changes nothing, if that needs another rig: when the kind, the order or
    /// a link to a joint differs. Otherwise [`Character::outside`] is listed again, and each
    /// entity's placement must be set again.
    #[must_use]
    fn relink(&mut self, id: ConstraintId, constraint: Constraint, links: &[Resolved]) -> bool;

    /// The joints whose local transforms a constraint changes, the highest first.
    fn joints_moved_by(&self, id: ConstraintId) -> &[usize];

    /// Those of them that the constraint's fields decide, which identify its saved state.
    fn joints_named_by(&self, id: ConstraintId) -> impl Iterator<Item = usize>;

    /// The joints of each leg that a constraint puts on the ground, from the thigh to the ankle.
    fn legs_of(&self, id: ConstraintId) -> Vec<&[usize]>;

    /// Whether a clip or a constraint can move this joint, directly or through an ancestor.
    fn drives(&self, joint: usize) -> bool;

    /// A sort key that is equal for living characters that share a rig.
    fn rig_key(&self) -> usize;

    /// A sort key that is equal for characters that are quickest to sample together.
    fn clip_key(&self) -> usize;

    /// Replaces the authored pose from joint `first` on, and puts any joints after `pose` at rest.
    /// Joints that are at rest take no memory, unless a later one differs.
    fn set_authored_from(&mut self, first: usize, pose: impl IntoIterator<Item = Transform>);

    /// Reserves memory for the first `joints` joints, so that writing them does not allocate.
    fn reserve_authored(&mut self, joints: usize);

    /// Makes a character that was built without its pose keep this joint, from the next solve on.
    fn watch(&mut self, joint: usize);

    /// Whether the character must be solved in this frame. If not, `dt` seconds pass, which the next
    /// solve makes up for unless it is asleep.
    fn schedule(&mut self, frame: u64, dt: f32) -> bool;

    /// Allocates what it needs to skip frames, so that a change of its `Lod` need not.
    fn reserve_for_skipping(&mut self);

    /// Whether it skips this frame with the pose of the last, given the same authored pose and this
    /// placement.
    fn is_still_at(&self, placement: &Placement) -> bool;

    /// Whether it stores any joint itself, for others to read.
    fn keeps_joints(&self) -> bool;

    /// The seconds that it has skipped. Characters share a batch only if this is equal.
    fn skipped_time(&self) -> f32;

    /// Has it posed in the next frame even if it is still, because an output is missing.
    fn invalidate_outputs(&mut self);

    /// Appends the state of its level of detail to `out`.
    fn save_lod(&self, out: &mut Vec<u8>);

    /// Restores what [`save_lod`](Self::save_lod) wrote. A sleeping pose that was saved from
    /// another skeleton is dropped.
    fn restore_lod(&mut self, saved: &[u8]) -> Result<(), BadState>;

    /// As `restore_lod`, from a larger character. `joints` has the index there of each joint here.
    fn restore_lod_from_whole(&mut self, saved: &[u8], joints: &[usize]) -> Result<(), BadState>;

    /// Prefetches the data needed to play its clips and to set its targets.
    fn prefetch_inputs(&self);

    /// Prefetches its list of playing clips. Call it after `prefetch_inputs`, which fetches the
    /// pointer to that list.
    fn prefetch_fades(&self);

    /// Prefetches the matrices of the joints that it watches.
    fn prefetch_watched(&self);
}

impl CharacterExt for Character {
    fn constraint(&self, id: ConstraintId) -> &Constraint {
        &self.slots[id.0].constraint
    }

    #[inline]
    fn try_update(&mut self, id: ConstraintId, from: &dyn Any) -> bool {
        self.slots[id.0].constraint.try_update(from)
    }

    fn relink(&mut self, id: ConstraintId, constraint: Constraint, links: &[Resolved]) -> bool {
        self.replace_links(id, constraint, links)
    }

    fn joints_moved_by(&self, id: ConstraintId) -> &[usize] {
        &self.rig.moves[id.0]
    }

    fn joints_named_by(&self, id: ConstraintId) -> impl Iterator<Item = usize> {
        let implied = &self.rig.implied[id.0];
        self.rig.moves[id.0].iter().copied().filter(|joint| !implied.contains(joint))
    }

    fn legs_of(&self, id: ConstraintId) -> Vec<&[usize]> {
        self.rig.layouts[id.0].legs()
    }

    #[inline]
    fn drives(&self, joint: usize) -> bool {
        self.rig.driven[joint]
    }

    fn rig_key(&self) -> usize {
        std::sync::Arc::as_ptr(&self.rig).addr()
    }

    #[inline]
    fn clip_key(&self) -> usize {
        let finger_weight = self.lod_state.finger_weight();
        let single_clip =
            self.data.animations.first().and_then(|animation| animation.single_clip(finger_weight));
        if self.needs_blending() { usize::MAX } else { single_clip.map_or(0, SingleClip::key) }
    }

    #[inline]
    fn set_authored_from(&mut self, first: usize, pose: impl IntoIterator<Item = Transform>) {
        self.data.authored.set_from(first, pose);
    }

    fn reserve_authored(&mut self, joints: usize) {
        self.data.authored.reserve(joints);
    }

    fn watch(&mut self, joint: usize) {
        let solved = &mut self.data.solved;
        if solved.relative.is_empty()
            && let Err(index) = solved.watched.binary_search_by_key(&joint, |&(joint, _)| joint)
        {
            solved.watched.insert(index, (joint, glam::Affine3A::IDENTITY));
            self.invalidate_outputs();
        }
    }

    #[inline]
    fn schedule(&mut self, frame: u64, dt: f32) -> bool {
        if self.lod.every <= 1 && !self.lod.asleep {
            return true;
        }
        // A fallen body leaves its root behind, so its pose cannot ride on that.
        self.note_ragdoll_state();
        if self.data.fall != Fall::None && !self.lod.asleep {
            return true;
        }
        let is_due = self.lod_state.is_due(&self.lod, frame);
        if is_due {
            self.frames_to_next_solve = Some(self.lod.frames_to_next_solve(frame));
        } else {
            self.needs_pose |= self.lod_state.skip(&self.lod, usable_dt(dt));
        }
        is_due
    }

    #[inline]
    fn reserve_for_skipping(&mut self) {
        self.lod_state.keys.reserve(self.rig.posed.len());
    }

    #[inline]
    fn is_still_at(&self, placement: &Placement) -> bool {
        !self.needs_pose && self.data.placement == *placement
    }

    #[inline]
    fn keeps_joints(&self) -> bool {
        let solved = &self.data.solved;
        !(solved.relative.is_empty() && solved.watched.is_empty())
    }

    #[inline]
    fn skipped_time(&self) -> f32 {
        self.lod_state.skipped_time()
    }

    #[inline]
    fn invalidate_outputs(&mut self) {
        self.needs_pose = true;
    }

    fn save_lod(&self, out: &mut Vec<u8>) {
        write_versioned(LodState::VERSION, out, |out| self.lod_state.save(out));
    }

    fn restore_lod(&mut self, saved: &[u8]) -> Result<(), BadState> {
        self.lod_state.restore(saved, &self.rig, None)
    }

    fn restore_lod_from_whole(&mut self, saved: &[u8], joints: &[usize]) -> Result<(), BadState> {
        self.lod_state.restore(saved, &self.rig, Some(joints))
    }

    #[inline]
    fn prefetch_inputs(&self) {
        prefetch(&self.data.animations[..]);
        prefetch(&self.data.outside_placements[..]);
        prefetch(self.data.authored.overrides());
    }

    #[inline]
    fn prefetch_fades(&self) {
        self.data.animations.iter().for_each(|animation| prefetch(animation.samples()));
    }

    #[inline]
    fn prefetch_watched(&self) {
        fetch(self.data.solved.watched.as_ptr().addr(), CHUNK_BYTES);
    }
}
