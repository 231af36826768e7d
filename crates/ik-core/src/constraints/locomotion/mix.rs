//! Samples one character's blend into a row, which has all that the lanes need to pose it.
//!
//! Two quads follow the tables' columns. The first has the warp, the lean, and the share by which
//! the stride is longer than the clips', which is negative to warp nothing. The second has the
//! velocity, the yaw rate and the tuck. Each foot's reach and contact are followed by its seconds
//! on the ground and its splay.

use super::clip_set::{ClipSet, Entry, IDLE};
use super::cycle::Cycle;
use super::figure::MAX_LEGS;
use super::gaits::MAX_STRIDE;
use super::{Layout, State};
use crate::math::Transform;
use crate::pose::Quad;

/// The share of a cycle for which a walking foot is down, at the least.
const WALKING_DUTY: f32 = 0.52;
/// Turned legs have one hip ahead of the other. For each radian, that takes as much reach as this
/// share of a stride does.
const WARP_STRIDE: f32 = 0.08;

/// The blend of the gaits' steps.
struct Steps {
    /// For each leg, the phase of its mid-stance and the share of the cycle that it is down.
    contacts: [[f32; 2]; MAX_LEGS],
    /// The weight of all gaits.
    weight: f32,
    /// The stride, as a multiple of the clips'.
    stride: f32,
}

impl Layout {
    /// The number of quads in a row.
    pub fn row_len(&self) -> usize {
        self.set.columns.width + 2
    }
}

impl State {
    /// Overwrites `row` with the blend of this frame.
    #[inline(always)]
    pub fn mix(&self, layout: &Layout, row: &mut [Quad]) {
        let (set, blend) = (&*layout.set, &self.blend);
        let (values, extras) = row.split_at_mut(set.columns.width);
        let steps = self.steps(set);
        let mut weights = blend.weights.iter();
        if let Some(&(index, weight)) = weights.next() {
            self.sample::<false>(set, index, weight, &steps, values);
        }
        for &(index, weight) in weights {
            self.sample::<true>(set, index, weight, &steps, values);
        }

        let on_ground = blend.ground_share(set);
        let per_cycle =
            if steps.weight > 0.0 { on_ground / (steps.weight * blend.cadence) } else { 0.0 };
        let feet = steps.contacts.iter().zip(&set.standing.ankles);
        for (part, ([_, duty], ankle)) in set.columns.parts[1..].iter().zip(feet) {
            let stance_time = duty * per_cycle;
            // The splay is half of the body's turn on the spot in one stance, toward the foot's side.
            let splay = 0.5 * blend.yaw_rate * stance_time * steps.weight * blend.spot.share;
            values[part.start + 1][2] = stance_time;
            values[part.start + 1][3] = splay.copysign(ankle.x - set.standing.centre.x);
        }
        let (warp, lean) = (blend.legs_yaw() * on_ground, blend.lean * on_ground);
        let tuck = blend.air.tuck() * set.figure.leg_length;
        // The legs of a lone clip are already where its feet are.
        let is_warped = blend.weights.len() > 1
            || steps.weight > 0.0
            || warp != 0.0
            || !lean.is_zero()
            || tuck != 0.0;
        let stretch = (steps.stride - 1.0 + WARP_STRIDE * warp.abs()).max(0.0);
        extras[0] = [warp, lean.x, lean.z, if is_warped { stretch } else { -1.0 }];
        extras[1] = [blend.velocity.x, blend.velocity.z, blend.yaw_rate, tuck];
    }

    #[inline(always)]
    fn steps(&self, set: &ClipSet) -> Steps {
        let blend = &self.blend;
        let mut steps = Steps { contacts: [[0.0; 2]; MAX_LEGS], weight: 0.0, stride: 0.0 };
        let contacts = &mut steps.contacts[..set.figure.legs.len()];
        let mut stance_length = 0.0;
        for (_, cycle, weight) in blend.gaits(set) {
            steps.weight += weight;
            stance_length += cycle.stance_length * weight;
            for ([middle, duty], [own_middle, own_duty]) in contacts.iter_mut().zip(&cycle.contacts)
            {
                (*middle, *duty) = (*middle + own_middle * weight, *duty + own_duty * weight);
            }
        }
        if steps.weight == 0.0 {
            return steps;
        }
        // A run that shrinks toward standing becomes a walk, or both feet would skim the ground.
        let walking = (2.0 * blend.weight_of(IDLE)).min(1.0);
        let (share, mut duties) = (steps.weight.recip(), 0.0);
        for [middle, duty] in &mut *contacts {
            (*middle, *duty) = (*middle * share, *duty * share);
            *duty += (WALKING_DUTY - *duty).max(0.0) * walking;
            duties += *duty;
        }
        if stance_length > 0.0 {
            let of_clips = stance_length * blend.cadence * contacts.len() as f32;
            steps.stride = blend.velocity.length() * duties * steps.weight / of_clips;
        }
        // Feet lift sooner rather than let the stride grow too long.
        if steps.stride > MAX_STRIDE {
            contacts.iter_mut().for_each(|[_, duty]| *duty *= MAX_STRIDE / steps.stride);
            steps.stride = MAX_STRIDE;
        }
        steps
    }

    /// Samples one entry. Each leg of a gait is at a time of its own, to be in step with the blend's.
    #[inline(always)]
    fn sample<const ADDS: bool>(
        &self,
        set: &ClipSet,
        index: u8,
        weight: f32,
        steps: &Steps,
        values: &mut [Quad],
    ) {
        let (entry, blend) = (&set.entries[usize::from(index)], &self.blend);
        let contacts = &steps.contacts[..set.figure.legs.len()];
        let fraction = self.fraction_of(set, index, 0.0);
        let Some(cycle) = entry.cycle.as_ref().filter(|cycle| cycle.contacts != contacts) else {
            return entry.table.sample::<ADDS>(fraction, weight, 0..values.len(), values);
        };
        entry.table.sample::<ADDS>(fraction, weight, set.columns.parts[0].clone(), values);
        for ((part, &contact), &own) in
            set.columns.parts[1..].iter().zip(contacts).zip(&cycle.contacts)
        {
            let fraction = cycle.fraction_at(blend.cycles, warped_phase(blend.phase, contact, own));
            entry.table.sample::<ADDS>(fraction, weight, part.clone(), values);
        }
    }

    /// How far an entry is through its loop, `ahead` seconds on.
    #[inline(always)]
    fn fraction_of(&self, set: &ClipSet, index: u8, ahead: f32) -> f32 {
        let (Entry { cycle, start, length, .. }, blend) =
            (&set.entries[usize::from(index)], &self.blend);
        match cycle {
            Some(cycle) => cycle.fraction_at(blend.cycles, blend.phase + blend.cadence * ahead),
            None if *length > 0.0 => (blend.time_of(set, index, ahead) - start) / length,
            None => 0.0,
        }
    }

    /// Samples its heaviest clip `seconds` on into `pose`, with no warping.
    pub fn sample_ahead(&self, layout: &Layout, seconds: f32, pose: &mut [Transform]) {
        let set = &*layout.set;
        let heaviest = self.blend.weights.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some(&(index, _)) = heaviest.filter(|_| self.blend.fits(set)) else { return };
        if let Entry { clip: Some(clip), start, length, .. } = set.entries[usize::from(index)] {
            let time = start + self.fraction_of(set, index, seconds) * length;
            set.library.clips[clip].sample_stripped(time, &layout.joints, pose);
        }
    }
}

impl Cycle {
    /// How far its clip is through a loop at a phase, which may be a little outside this cycle.
    #[inline(always)]
    fn fraction_at(&self, cycles: u32, phase: f32) -> f32 {
        let mut loops = self.origin + self.sign * phase;
        if self.count > 1 {
            loops = (loops + self.sign * (cycles % self.count) as f32) / self.count as f32;
        }
        loops - loops.floor()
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
