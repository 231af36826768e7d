//! Samples one character's blend into a row, which has all that the lanes need to pose it.
//!
//! A row has the tables' moving columns, a quad for the body, and [`QUADS_PER_LEG`] for each leg.
//! The body's is the yaw of the hips, the lean, and their drop, which is negative to warp nothing.

use arrayvec::ArrayVec;

use super::air::{FALL, JUMP};
use super::clip_set::{ClipSet, Entry, IDLE};
use super::cycle::Cycle;
use super::figure::MAX_LEGS;
use super::gaits::MAX_STRIDE;
use super::keys::FootKey;
use super::{Layout, State};
use crate::animation::RowSpan;
use crate::math::{DEGREE, Quat, Transform, Vec3};
use crate::pose::Quad;

/// The ankle's goal and its reach; the offset of a loose foot and its contact; and its yaw.
pub(super) const QUADS_PER_LEG: usize = 3;
/// The share of a cycle for which a walking foot is down, at the least.
const WALKING_DUTY: f32 = 0.52;
/// The hips take this share of the legs' turn toward the travel, and the thighs the rest.
const HIPS_SHARE: f32 = 0.6;
/// That sets one hip ahead of the other, which takes as much reach as this share of a stride does,
/// for each radian.
const WARP_STRIDE: f32 = 0.08;
/// The farthest that a foot turns to stay planted under a turning body.
const MAX_FOOT_YAW: f32 = 30.0 * DEGREE;

impl Layout {
    /// The number of quads in a row.
    pub fn row_len(&self) -> usize {
        self.set.columns.moving.len() + 1 + QUADS_PER_LEG * self.set.figure.legs.len()
    }
}

impl State {
    /// Overwrites `row` with the blend of this frame.
    #[inline(always)]
    pub fn mix(&self, layout: &Layout, row: &mut [Quad]) {
        let (set, blend) = (&*layout.set, &self.blend);
        let (values, extras) = row.split_at_mut(set.columns.moving.len());
        values.fill([0.0; 4]);
        let (mut stepping, mut stance_length, mut sag) = (0.0, 0.0, 0.0);
        let mut contacts: ArrayVec<[f32; 2], MAX_LEGS> =
            set.figure.legs.iter().map(|_| [0.0; 2]).collect();
        for (_, cycle, weight) in blend.gaits(set) {
            stepping += weight;
            stance_length += cycle.stance_length * weight;
            for ([middle, duty], [own_middle, own_duty]) in contacts.iter_mut().zip(&cycle.contacts)
            {
                (*middle, *duty) = (*middle + own_middle * weight, *duty + own_duty * weight);
            }
        }
        let per_stepping = if stepping > 0.0 { stepping.recip() } else { 0.0 };
        // A run that shrinks toward standing becomes a walk, or both feet would skim the ground.
        let walking = (2.0 * blend.weight_of(IDLE)).min(1.0);
        let mut mean_duty = 0.0;
        for [middle, duty] in &mut contacts {
            (*middle, *duty) = (*middle * per_stepping, *duty * per_stepping);
            *duty += (WALKING_DUTY - *duty).max(0.0) * walking;
            mean_duty += *duty / set.figure.legs.len() as f32;
        }
        // The stride, as a multiple of the clips'. Feet lift sooner rather than let it grow too long.
        let mut stride = 0.0;
        if stance_length > 0.0 {
            stride =
                blend.velocity.length() * mean_duty * stepping / (blend.cadence * stance_length);
        }
        if stride > MAX_STRIDE {
            contacts.iter_mut().for_each(|[_, duty]| *duty *= MAX_STRIDE / stride);
        }

        let mut feet: ArrayVec<FootKey, MAX_LEGS> =
            contacts.iter().map(|_| FootKey::default()).collect();
        for &(index, weight) in &blend.weights {
            let entry = &set.entries[usize::from(index)];
            let body_rows = set.tables[entry.table].timeline.span(self.time_of(set, index, 0.0));
            set.add_part(entry, 0, body_rows, weight, values);
            let table = &set.tables[entry.table];
            let (from, to) = (table.sags[body_rows.from], table.sags[body_rows.to]);
            sag += (from + (to - from) * body_rows.fraction) * weight;
            for (leg, foot) in feet.iter_mut().enumerate() {
                let rows = entry.cycle.as_ref().map_or(body_rows, |cycle| {
                    let phase = warped_phase(blend.phase, contacts[leg], cycle.contacts[leg]);
                    table.timeline.span(entry.time_at(cycle, blend.cycles, phase))
                });
                set.add_part(entry, leg + 1, rows, weight, values);
                // In reverse, a foot lands where it used to lift off.
                let sign = entry.cycle.as_ref().map_or(1.0, |cycle| cycle.sign);
                for (row, share) in [(rows.from, 1.0 - rows.fraction), (rows.to, rows.fraction)] {
                    let key = table.feet[row * contacts.len() + leg];
                    foot.add(&FootKey { progress: key.progress * sign, ..key }, weight * share);
                }
            }
        }

        let in_air = [set.air[JUMP], set.air[FALL]]
            .into_iter()
            .flatten()
            .map(|clip| blend.weight_of(clip.entry));
        let on_ground = 1.0 - in_air.sum::<f32>();
        let warp = blend.warp * on_ground;
        let lean = blend.lean * on_ground;
        let has_loose_end = set.figure.legs.iter().any(|leg| leg.loose_end.is_some());
        let is_warped = stepping > 0.0 || warp != 0.0 || !lean.is_zero() || has_loose_end;
        let turn = (warp != 0.0).then(|| Quat::from_axis_angle(Vec3::UP, warp));
        let per_cycle = if stepping > 0.0 { per_stepping * on_ground / blend.cadence } else { 0.0 };
        let drop = sag * (stride.min(MAX_STRIDE) - 1.0 + WARP_STRIDE * warp.abs()).max(0.0);
        extras[0] = [warp * HIPS_SHARE, lean.x, lean.z, if is_warped { drop } else { -1.0 }];
        let legs = extras[1..].as_chunks_mut::<QUADS_PER_LEG>().0;
        for ((foot, [_, duty]), quads) in feet.iter().zip(contacts).zip(legs) {
            let (mut at, mut loose) = (foot.position, foot.to_loose_end);
            if let Some(turn) = turn {
                (at, loose) = (turn * (at - set.stance.centre) + set.stance.centre, turn * loose);
            }
            // The seconds until the ground under the foot's neutral place has come to where it is.
            let lead = foot.progress * duty * per_cycle;
            at = at + (blend.velocity + Vec3::UP.cross(at) * blend.yaw_rate) * lead;
            let yaw = warp + (lead * blend.yaw_rate).clamp(-MAX_FOOT_YAW, MAX_FOOT_YAW);
            *quads = [
                [at.x, at.y, at.z, foot.reach],
                [loose.x, loose.y, loose.z, foot.contact],
                [yaw; 4],
            ];
        }
    }

    /// The time of an entry's clip, `ahead` seconds on.
    #[inline(always)]
    fn time_of(&self, set: &ClipSet, index: u8, ahead: f32) -> f32 {
        let (entry, blend) = (&set.entries[usize::from(index)], &self.blend);
        match &entry.cycle {
            Some(cycle) => entry.time_at(cycle, blend.cycles, blend.phase + blend.cadence * ahead),
            None => blend.time_of(set, index, ahead),
        }
    }

    /// Samples its heaviest clip `seconds` on into `pose`, with no warping.
    pub fn sample_ahead(&self, layout: &Layout, seconds: f32, pose: &mut [Transform]) {
        let set = &*layout.set;
        let heaviest = self.blend.weights.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(&(index, _)) = heaviest.filter(|_| self.blend.fits(set)) else { return };
        if let Some(clip) = set.entries[usize::from(index)].clip {
            set.library.clips[clip].sample_stripped(
                self.time_of(set, index, seconds),
                &layout.joints,
                pose,
            );
        }
    }
}

impl ClipSet {
    /// Adds the columns of the body or of one leg, between two rows of an entry's table.
    #[inline(always)]
    fn add_part(&self, entry: &Entry, part: usize, rows: RowSpan, weight: f32, sums: &mut [Quad]) {
        let (columns, width) = (self.columns.parts[part].clone(), sums.len());
        let values = &self.tables[entry.table].values;
        let [from, to] =
            [rows.from, rows.to].map(|row| values[row * width..][columns.clone()].as_flattened());
        let (of_from, of_to) = (weight * (1.0 - rows.fraction), weight * rows.fraction);
        for ((sum, from), to) in sums[columns].as_flattened_mut().iter_mut().zip(from).zip(to) {
            *sum += from * of_from + to * of_to;
        }
    }
}

impl Entry {
    /// The clip time at a phase, which may be a little outside the current cycle.
    #[inline(always)]
    fn time_at(&self, cycle: &Cycle, cycles: u32, phase: f32) -> f32 {
        let mut loops = cycle.origin + cycle.sign * phase;
        if cycle.count > 1 {
            loops = (loops + cycle.sign * (cycles % cycle.count) as f32) / cycle.count as f32;
        }
        self.start + (loops - loops.floor()) * self.length
    }
}

/// The phase at which a clip's leg is as far through its stance or swing as the blend's leg is.
/// Each contact is the phase of its middle and its share of the cycle.
#[inline(always)]
fn warped_phase(phase: f32, [middle, duty]: [f32; 2], [own_middle, own_duty]: [f32; 2]) -> f32 {
    let stance = (phase - middle + 0.5).floor();
    let offset = phase - middle - stance;
    let in_swing = offset.abs() - 0.5 * duty;
    let own_offset = match in_swing > 0.0 {
        true => (0.5 * own_duty + in_swing * (1.0 - own_duty) / (1.0 - duty)).copysign(offset),
        false => offset * own_duty / duty,
    };
    stance + own_middle + own_offset
}
