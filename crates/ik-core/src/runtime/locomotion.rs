//! Runs a locomotion: its blend for one character at a time, and its pose for the whole batch.

use std::any::Any;

use super::batch::Batch;
use super::dispatch::Layout;
use super::rig::Rig;
use super::{Character, Status};
use crate::constraints::Locomotion;
use crate::constraints::locomotion::{self, Rows, State, Surroundings};
use crate::math::{Affine, Lane, Local, MAX_LANES, Transform};
use crate::pose::{Pose, Quad};
use crate::query::Ground;

impl Rig {
    /// The slot and the layout of each of its locomotions.
    #[inline]
    pub(super) fn locomotion_layouts(&self) -> impl Iterator<Item = (usize, &locomotion::Layout)> {
        self.locomotions.iter().filter_map(|&slot| match &self.layouts[slot] {
            Layout::Locomotion(layout) => Some((slot, layout)),
            _ => None,
        })
    }
}

impl Batch<'_, '_> {
    /// `rows` has room for a row of this layout in each lane.
    #[inline(always)]
    pub(super) fn run_locomotion<F: Lane>(
        &mut self,
        slot: usize,
        layout: &locomotion::Layout,
        rows: &mut [Quad],
        pose: &mut Pose<F>,
    ) {
        let (lanes, len) = (pose.lanes, layout.row_len());
        let last = self.characters.len() - 1;
        let mut weights = [0.0; MAX_LANES];
        for (character, weight) in self.characters.iter_mut().zip(&mut weights) {
            *weight = character.update_locomotion(slot, layout, self.ground, self.dt);
        }
        lanes.outline(
            #[inline(always)]
            || {
                for (character, row) in self.characters.iter().zip(rows.chunks_mut(len)) {
                    match character.locomotion_state(slot) {
                        Some(state) => state.mix(layout, row),
                        None => row.fill(Quad::default()),
                    }
                }
            },
        );
        let active = lanes.mask(|lane| weights[lane.min(last)] > 0.0);
        let has_fingers = lanes.mask(|lane| self.in_lane(lane).lod_state.finger_weight() > 0.0);
        let rows = std::array::from_fn(|lane| &rows[lane.min(last) * len..][..len]);
        let rows = Rows { rows, active, has_fingers: active & has_fingers };
        lanes.outline(
            #[inline(always)]
            || {
                layout.write_clips(&rows, pose);
                pose.sanitize();
            },
        );
        lanes.outline(
            #[inline(always)]
            || layout.warp(&rows, pose),
        );
        for (lane, character) in self.characters.iter_mut().enumerate() {
            let (weight, fingers) = (weights[lane], character.lod_state.finger_weight());
            let is_partial = weight > 0.0 && (weight < 1.0 || (0.0 < fingers && fingers < 1.0));
            let mut lent = character.lend_blends(slot, is_partial, self.dt);
            if let Some(history) = &mut lent {
                for (key, &joint) in (0..).zip(&self.rig.moves[slot]) {
                    let weight = if layout.is_finger(joint) { weight * fingers } else { weight };
                    let authored = Local::from(character.data.authored.get(joint));
                    let blended =
                        history.blend_local(key, authored, pose.lane_local(joint, lane), weight);
                    pose.set_lane_local(joint, lane, blended);
                }
            }
            character.return_blends(lent);
        }
    }
}

impl Character {
    /// Advances a locomotion, and returns its weight: 0 if it is off, or has failed.
    fn update_locomotion(
        &mut self,
        index: usize,
        layout: &locomotion::Layout,
        ground: &dyn Ground,
        dt: f32,
    ) -> f32 {
        let slot = &self.slots[index];
        let settings = slot.settings::<Locomotion>();
        self.data.stated_grounded = settings.grounded;
        let weight = self.weight::<Locomotion>(slot, settings.weight);
        if weight == 0.0 || weight.is_nan() {
            self.slots[index].stop(if weight.is_nan() { Status::BadInput } else { Status::Off });
            return 0.0;
        }
        let placement = &self.data.placement;
        let above = layout.above.iter().map(|&joint| Local::from(self.data.authored.get(joint)));
        let mut root =
            above.fold(Affine::from(&placement.relative), |root, local| root.then(&local));
        root.position = root.position + placement.origin.into();
        let around = Surroundings {
            root,
            ground,
            caster: slot.data.caster(),
            grounded: self.data.is_grounded(),
            dt,
            is_first_frame: !slot.is_state_valid,
        };
        let state = self.scalar_states[index].get_or_insert_with(|| Box::<State>::default());
        let state = (&mut **state as &mut dyn Any).downcast_mut::<State>();
        let is_solved = state.is_some_and(|state| state.update(settings, layout, &around).is_ok());
        let slot = &mut self.slots[index];
        slot.status = if is_solved { Status::Solved } else { Status::BadInput };
        slot.is_state_valid = is_solved;
        if is_solved { weight } else { 0.0 }
    }

    /// The state of a locomotion, if it ran in the last frame.
    #[inline]
    pub(super) fn locomotion_state(&self, slot: usize) -> Option<&State> {
        let state = self.scalar_state(slot).filter(|_| self.slots[slot].is_state_valid)?;
        (state as &dyn Any).downcast_ref()
    }

    /// Samples the clips of its locomotions `seconds` on into `pose`.
    pub(super) fn sample_locomotions(&self, seconds: f32, pose: &mut [Transform]) {
        let running = self.rig.locomotion_layouts();
        let running =
            running.filter_map(|(slot, layout)| Some((self.locomotion_state(slot)?, layout)));
        running.for_each(|(state, layout)| state.sample_ahead(layout, seconds, pose));
    }
}
