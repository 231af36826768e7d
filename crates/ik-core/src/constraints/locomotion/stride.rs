//! Prepares a gait's keys so that its stride can be changed.

use super::keys::{FootKey, Keys};
use crate::animation::{Clip, Contact, Gait, RowSpan};
use crate::math::{Quat, Vec3, smoothstep};

/// A foot starts or stops to hold the hips down over this share of its swing.
const CONTACT_EASE: f32 = 0.3;
/// The sag is measured for a stride that is longer by this share...
const EXTRA_STRIDE: f32 = 0.2;
/// ...at this many phases of the cycle...
const SAG_PHASES: usize = 48;
/// ...and each is spread over this share of the cycle either way, so that the hips never jolt.
const SAG_SPREAD: f32 = 0.3;

impl Keys {
    /// Splits each foot's path into the part that keeps pace with the ground and the rest.
    pub fn separate_strides(&mut self, clip: &Clip, gait: &Gait, to_body: Quat) {
        let velocity = to_body * Vec3::from(gait.velocity);
        let period = clip.loop_length() / gait.cycles as f32;
        let cycles =
            Vec::from_iter(self.timeline.times.iter().map(|time| (time - clip.start()) / period));
        let mut sags = [0.0_f32; SAG_PHASES];
        for (leg, contact) in gait.contacts.iter().enumerate().take(self.feet[0].len()) {
            for (feet, cycles) in self.feet.iter_mut().zip(&cycles) {
                feet[leg].position =
                    feet[leg].position + gait.correction(leg, cycles / gait.cycles as f32);
            }
            let stance = velocity * (period * contact.duty);
            let along =
                |feet: &Vec<FootKey>| feet[leg].position.dot(stance) / stance.length_squared();
            let path = Vec::from_iter(self.feet.iter().map(along));
            let along_at = |cycles: f32| {
                let time = clip.start() + (cycles * period).rem_euclid(clip.loop_length());
                let RowSpan { from, to, fraction } = self.timeline.span(time);
                path[from] + (path[to] - path[from]) * fraction
            };
            for (row, &cycles) in cycles.iter().enumerate() {
                let foot = &mut self.feet[row][leg];
                (foot.progress, foot.contact) = progress(cycles, contact, path[row], along_at);
                let stretched =
                    foot.position + stance * (foot.progress * EXTRA_STRIDE) - self.thighs[row][leg];
                let highest = (foot.reach * foot.reach - stretched.horizontal().length_squared())
                    .max(0.0)
                    .sqrt();
                let sag = &mut sags[(cycles * SAG_PHASES as f32).round() as usize % SAG_PHASES];
                *sag = sag.max((-stretched.y - highest) * foot.contact / EXTRA_STRIDE);
                foot.position = foot.position - stance * foot.progress;
            }
        }
        if !gait.contacts.is_empty() {
            self.sags = cycles.iter().map(|&cycles| envelope(&sags, cycles)).collect();
        }
    }
}

/// A foot's `progress` and `contact` after some cycles, where it is `along` its way. `along_at` gives
/// that for any time.
fn progress(
    cycles: f32,
    contact: &Contact,
    along: f32,
    along_at: impl Fn(f32) -> f32,
) -> (f32, f32) {
    let &Contact { middle, duty } = contact;
    let since_touchdown = (cycles - middle + 0.5 * duty).rem_euclid(1.0);
    if since_touchdown <= duty {
        return (0.5 - since_touchdown / duty, 1.0);
    }
    // In swing, what is left over goes evenly from lift-off to touchdown.
    let swing = (since_touchdown - duty) / (1.0 - duty);
    let at_lift_off = along_at(cycles - since_touchdown + duty) + 0.5;
    let at_touchdown = along_at(cycles - since_touchdown + 1.0) - 0.5;
    let left_over = at_lift_off + (at_touchdown - at_lift_off) * swing;
    (along - left_over, 1.0 - smoothstep(swing.min(1.0 - swing) / CONTACT_EASE))
}

/// A smooth curve over the values of one cycle, at a phase.
fn envelope(values: &[f32], phase: f32) -> f32 {
    let spread = |(index, value): (usize, &f32)| {
        let gap = phase - index as f32 / values.len() as f32;
        value * (1.0 - smoothstep((gap - gap.round()).abs() / SAG_SPREAD))
    };
    values.iter().enumerate().map(spread).fold(0.0, f32::max)
}
