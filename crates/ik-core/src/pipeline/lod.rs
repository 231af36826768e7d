//! Level of detail: what a character leaves out, and how it comes back.

use super::{Batch, Character, Pose, Status};
use crate::math::{Lane, Local, Point, smoothstep};
use crate::record::record;
use crate::settings::settings;
use crate::{ConstraintKind, Transform};

settings! {
    /// What a character that is far away or unseen may leave out. Its clips run on regardless.
    pub struct Lod {
        /// It is solved in every Nth frame, over the time since the last. In between it keeps its pose.
        every: u32 = 1,
        /// Which of those frames: the ones whose number leaves this remainder.
        phase: u32 = 0,
        /// False fades its `SpringBones` out.
        springs: bool = true,
        /// False fades its `FootIk` out, and with that its rays.
        rays: bool = true,
        /// False fades the clips out of small bones that fan out: fingers, toes and a face.
        fingers: bool = true,
        /// True keeps its pose and solves nothing. It wakes afresh, and fades over from that pose.
        asleep: bool = false,
        /// The seconds that each of those fades takes.
        fade: f32 = 0.25,
    }
}

/// How far a character's [`Lod`] has taken effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LodState {
    /// What shows of its springs, its rays and its fingers; `None` before the first solve.
    shares: Option<[f32; 3]>,
    /// The seconds that it has let pass unsolved.
    owed: f32,
    has_skipped: bool,
    /// The local pose that it fell asleep in, with translations from the authored ones, and how
    /// much of that shows.
    frozen: Vec<Transform>,
    frost: f32,
}

record!(LodState {
    shares, owed, has_skipped, frozen, frost
} where |it| it.owed >= 0.0 && it.shares.iter().flatten().chain([&it.frost]).all(is_share));

fn is_share(number: &f32) -> bool {
    (0.0..=1.0).contains(number)
}

impl LodState {
    /// Drops a sleeping pose that is not of so many joints.
    pub(super) fn fit(&mut self, joints: usize) {
        if self.frozen.len() != joints {
            self.frozen.clear();
            self.frost = 0.0;
        }
    }

    #[inline(always)]
    pub(super) fn share_of(&self, kind: ConstraintKind) -> f32 {
        match (kind, self.shares) {
            (ConstraintKind::SpringBones, Some([springs, ..])) => springs,
            (ConstraintKind::FootIk, Some([_, rays, _])) => rays,
            _ => 1.0,
        }
    }

    #[inline]
    pub(super) fn fingers(&self) -> f32 {
        self.shares.map_or(1.0, |[.., fingers]| fingers)
    }

    pub(super) fn has_skipped(&self) -> bool {
        self.has_skipped
    }

    pub(super) fn owed(&self) -> f32 {
        self.owed
    }

    /// For a solve over `dt` seconds.
    pub(super) fn advance(&mut self, lod: &Lod, dt: f32) {
        let step = if lod.fade > 0.0 { dt / lod.fade } else { 1.0 };
        let wanted = [lod.springs, lod.rays, lod.fingers].map(f32::from);
        let shares = self.shares.get_or_insert(wanted);
        for (share, wanted) in shares.iter_mut().zip(wanted) {
            *share = wanted.clamp(*share - step, *share + step);
        }
        if !(lod.asleep && self.frost == 1.0) {
            self.frost = (self.frost - step).max(0.0);
        }
        (self.owed, self.has_skipped) = (0.0, false);
    }
}

/// Level of detail.
impl Character {
    /// What it may leave out.
    #[inline]
    pub fn lod_mut(&mut self) -> &mut Lod {
        &mut self.lod
    }

    /// Says whether to solve it in the frame of that number. If not, [`skip`](Self::skip) it.
    ///
    /// One that lacks an output is solved out of turn, which leaves its running state as a skip would.
    #[inline]
    pub fn schedule(&mut self, frame: u64) -> bool {
        let Lod { every, phase, asleep, .. } = self.lod;
        let is_frozen = self.lod_state.frost == 1.0;
        let is_in_phase = || every <= 1 || frame % u64::from(every) == u64::from(phase % every);
        let is_its_turn = asleep != is_frozen || !asleep && is_in_phase();
        self.is_out_of_turn = self.lacks_pose && !is_its_turn;
        self.lacks_pose || is_its_turn
    }

    /// Lets `dt` seconds pass with no solve. The next one makes up for them, unless it is asleep.
    #[inline]
    pub fn skip(&mut self, dt: f32) {
        self.lod_state.has_skipped = true;
        if !self.lod.asleep {
            self.lod_state.owed = (self.lod_state.owed + super::usable_dt(dt)).min(f32::MAX);
        }
    }

    /// The seconds that it has skipped. Only characters that are as far behind share a batch.
    #[inline]
    pub fn skipped_time(&self) -> f32 {
        self.lod_state.owed
    }

    /// Has it solved in the next frame, whatever its `Lod` says: an output is missing.
    #[inline]
    pub fn make_due(&mut self) {
        self.lacks_pose = true;
    }
}

impl Batch<'_, '_> {
    /// Whether anyone falls asleep, sleeps or wakes.
    pub(super) fn has_sleeper(&self) -> bool {
        self.characters.iter().any(|it| it.lod.asleep || it.lod_state.frost > 0.0)
    }

    /// Fades the solved pose toward the sleeping one, and keeps it for those that fall asleep.
    #[inline(always)]
    pub(super) fn freeze<F: Lane>(&mut self, pose: &mut Pose<F>) {
        for (lane, character) in self.characters.iter_mut().enumerate() {
            let Character { lod, lod_state: state, authored, slots, .. } = &mut **character;
            if lod.asleep {
                state.frozen.resize(self.rig.parents.len(), Transform::IDENTITY);
            } else if state.frost == 0.0 {
                continue;
            }
            for joint in (0..state.frozen.len()).filter(|&joint| self.rig.driven[joint]) {
                let home = Point::from(authored.get(joint).translation);
                let (mut local, frozen) = (pose.lane_local(joint, lane), &mut state.frozen[joint]);
                if state.frost > 0.0 {
                    let was = Local::from(&*frozen);
                    let was = Local { translation: was.translation + home, ..was };
                    local = local.blend(was, smoothstep(state.frost));
                    pose.set_lane_local(joint, lane, local);
                }
                if lod.asleep && state.frost < 1.0 {
                    *frozen = Local { translation: local.translation - home, ..local }.into();
                }
            }
            // A pose that bad input has spoiled is not one to keep: it tries again in the next frame.
            let is_sound = |local: &Transform| Local::from(local).is_sound();
            if lod.asleep && state.frost < 1.0 && !state.frozen.iter().all(is_sound) {
                state.frozen.clear();
                state.frost = 0.0;
            } else if lod.asleep {
                state.frost = 1.0;
                slots.iter_mut().for_each(|slot| slot.stop(Status::Off));
            }
        }
    }
}
