//! Prepares a gait's keys so that its stride can be changed.

use super::keys::Key;
use crate::animation::{Clip, Contact, Gait};
use crate::math::{Quat, Vec3, smoothstep};

/// A foot starts or stops to hold the hips down over this share of its swing.
const CONTACT_EASE: f32 = 0.3;
/// The sag is measured for a stride that is longer by this share...
const EXTRA_STRIDE: f32 = 0.2;
/// ...at this many phases of the cycle...
const SAG_PHASES: usize = 48;
/// ...and each is spread over this share of the cycle either way, so that the hips never jolt.
const SAG_SPREAD: f32 = 0.3;

/// Splits each foot's path into the part that keeps pace with the ground and the rest.
pub(super) fn separate(keys: &mut [Key], clip: &Clip, gait: &Gait, to_body: Quat) {
    let cycle = to_body * Vec3::from(gait.velocity) * (clip.loop_length() / gait.cycles as f32);
    let steps = keys.len() - 1;
    let cycles_at = |key: usize| key as f32 * gait.cycles as f32 / steps as f32;
    let mut sags = [0.0_f32; SAG_PHASES];
    for (leg, contact) in gait.contacts.iter().enumerate().take(keys[0].feet.len()) {
        let stance = cycle * contact.duty;
        let path = Vec::from_iter(keys.iter_mut().enumerate().map(|(index, key)| {
            let foot = &mut key.feet[leg];
            foot.position = foot.position + gait.correction(leg, index as f32 / steps as f32);
            foot.position.dot(stance) / stance.length_squared()
        }));
        let along_at = |cycles: f32| {
            let place = (cycles / gait.cycles as f32).rem_euclid(1.0) * steps as f32;
            let from = (place as usize).min(steps - 1);
            path[from] + (path[from + 1] - path[from]) * (place - from as f32)
        };
        for (index, key) in keys.iter_mut().enumerate() {
            let foot = &mut key.feet[leg];
            (foot.progress, foot.contact) =
                progress(cycles_at(index), contact, path[index], along_at);
            let stretched = foot.position + stance * (foot.progress * EXTRA_STRIDE) - foot.hip;
            let across = stretched.horizontal().length_squared();
            let highest = (foot.reach * foot.reach - across).max(0.0).sqrt();
            let sag =
                &mut sags[(cycles_at(index) * SAG_PHASES as f32).round() as usize % SAG_PHASES];
            *sag = sag.max((-stretched.y - highest) * foot.contact / EXTRA_STRIDE);
            foot.position = foot.position - stance * foot.progress;
        }
    }
    keys.iter_mut()
        .enumerate()
        .for_each(|(index, key)| key.sag = envelope(&sags, cycles_at(index)));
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
