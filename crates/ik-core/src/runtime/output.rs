//! The output of a solve. Joints that nobody has asked for are not computed.

use glam::{Affine3, Affine3A, Vec3};

use super::Character;
use super::batch::Batch;
use crate::constraint::CharacterData;
use crate::math::{Lane, MAX_LANES, Placement, Transform};
use crate::pose::{Pose, SolvedPose};

/// A character to solve, and the slices that receive its joints' world transforms.
///
/// They are written straight from the lanes, which is quicker than reading them from the character
/// afterwards. A character that is built [`without_pose`](crate::CharacterBuilder::without_pose)
/// then needs no copy of its own.
#[derive(Debug)]
pub struct Task<'a> {
    pub(super) character: &'a mut Character,
    pub(super) outputs: Outputs<'a>,
}

#[derive(Debug, Default)]
pub(super) struct Outputs<'a> {
    first: &'a mut [Affine3],
    last: &'a mut [Affine3],
}

impl<'a> Task<'a> {
    /// `first` receives the character's first joints, and `last` its last ones. Either may be
    /// empty.
    #[inline]
    pub fn new(
        character: &'a mut Character,
        first: &'a mut [Affine3],
        last: &'a mut [Affine3],
    ) -> Self {
        Self { character, outputs: Outputs { first, last } }
    }
}

impl<'a> From<&'a mut Character> for Task<'a> {
    #[inline]
    fn from(character: &'a mut Character) -> Self {
        Self { character, outputs: Outputs::default() }
    }
}

/// The last pose.
impl Character {
    /// The world position of the first root joint before any constraint. The pose is relative to
    /// it.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.data.solved.origin
    }

    /// Each joint's transform in world axes, from [`origin`](Self::origin). Empty for a character
    /// that was built without its pose.
    #[inline]
    pub fn relative(&self) -> &[Affine3A] {
        &self.data.solved.relative
    }

    /// A joint's world transform at full precision, if the character stores it.
    #[inline]
    pub fn place(&self, joint: usize) -> Option<Placement> {
        self.data.solved.placement(joint)
    }

    /// A joint's world transform. Panics if the character does not store that joint.
    #[inline]
    pub fn world(&self, joint: usize) -> Affine3A {
        self.data.solved.world(joint)
    }

    /// Asks for [`solved_local`](Self::solved_local), from the next solve on.
    pub fn keep_solved_local(&mut self) {
        if self.data.solved.local.is_empty() {
            self.data.solved.local.resize(self.rig.parents.len(), Transform::IDENTITY);
            self.needs_pose = true;
        }
    }

    /// Each joint's solved transform in its parent's space; empty unless it was asked for.
    pub fn solved_local(&self) -> &[Transform] {
        &self.data.solved.local
    }
}

impl Batch<'_, '_> {
    /// Whether any output needs a joint that the rig's program leaves stale.
    pub(super) fn needs_remaining_joints(&self, outputs: &[Outputs]) -> bool {
        let is_stale = &self.rig.is_left_stale;
        let stores_stale = |solved: &SolvedPose| {
            !solved.relative.is_empty() || solved.watched.iter().any(|&(joint, _)| is_stale[joint])
        };
        let outputs_stale = |outputs: &Outputs| {
            !outputs.last.is_empty()
                || is_stale.iter().take(outputs.first.len()).any(|&stale| stale)
        };
        outputs.iter().any(outputs_stale)
            || self.characters.iter().any(|character| stores_stale(&character.data.solved))
    }

    /// Notes where each limb or chain has ended up.
    #[inline(always)]
    pub(super) fn store_ends<F: Lane>(&mut self, pose: &Pose<F>) {
        for (lane, character) in self.characters.iter_mut().enumerate().take(F::WIDTH) {
            for &(slot, joint) in &self.rig.ends {
                character.slots[slot].data.end = pose.lane_transform(Some(joint), lane).position;
            }
        }
    }

    #[inline(always)]
    pub(super) fn store<F: Lane>(&mut self, pose: &Pose<F>, outputs: &mut [Outputs]) {
        let mut relative_poses: [&mut [Affine3A]; MAX_LANES] = Default::default();
        for (lane, character) in self.characters.iter_mut().enumerate().take(F::WIDTH) {
            let Character { data: CharacterData { solved, .. }, needs_pose, .. } = &mut **character;
            for (joint, local) in solved.local.iter_mut().enumerate() {
                *local = pose.lane_local(joint, lane).into();
            }
            for (joint, matrix) in &mut solved.watched {
                *matrix = pose.lane_transform(Some(*joint), lane).into();
            }
            relative_poses[lane] = &mut solved.relative;
            *needs_pose = false;
        }
        if relative_poses.iter().any(|matrices| !matrices.is_empty()) {
            pose.store_relative(&mut relative_poses);
        }

        // Each slice, with the joint that it starts at.
        let mut ends: [[(usize, &mut [Affine3]); MAX_LANES]; 2] = Default::default();
        let [firsts, lasts] = &mut ends;
        for (lane, Outputs { first, last }) in outputs.iter_mut().enumerate().take(F::WIDTH) {
            lasts[lane] = (self.rig.parents.len().saturating_sub(last.len()), last);
            firsts[lane] = (0, first);
        }
        // A loop, so that `store_world` is inlined only once.
        for slices in &mut ends {
            pose.store_world(slices);
        }
    }
}
