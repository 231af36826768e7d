//! What a foot's next step will be like. A clip that the runtime plays is read ahead. A pose that
//! the host writes does not tell its future, so each step is expected to be like the one before.

use super::footing::Surroundings;
use super::pose::{FootPose, HEEL};
use super::stance::Stance;
use super::swing::Swing;
use crate::math::Vec3;
use crate::reflect::record;

/// Seconds, for a leg of a metre: of a swing and of the lead at its end, until one is known. They
/// go by the root of the leg's length.
const USUAL_SWING: f32 = 0.45;
const USUAL_LEAD: f32 = 0.2;
/// A clip is read ahead at this many seconds apart, and this often at most.
const GLANCE: f32 = 1.0 / 30.0;
const GLANCES: usize = 60;

/// The clip's foot, that many seconds from now.
pub(super) type Future<'a> = dyn FnMut(f32) -> Option<FootPose> + 'a;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StepPredictor {
    /// Where the foot rests, in the root's space.
    home: Vec3,
    swing_time: Option<f32>,
    /// It lands this many seconds of travel ahead of `place`, which is in the root's space.
    lead: Option<f32>,
    place: Vec3,
    /// The point of the sole that comes down first.
    pub pivot: usize,
    /// The seconds of travel by which the clip then slides it.
    slide: Option<f32>,
}

record!(StepPredictor { home, swing_time, lead, place, pivot, slide } where |it| it.pivot < 3);

impl StepPredictor {
    pub fn new(home: Vec3) -> Self {
        Self { home, place: home, pivot: HEEL, ..Self::default() }
    }

    /// Takes from another foot what it has not seen for itself yet.
    pub fn imitate(&mut self, other: &Self) {
        self.swing_time = self.swing_time.or(other.swing_time);
        self.lead = self.lead.or(other.lead);
    }

    /// Plays the rest of a swing through. Returns the seconds that it takes, if it ends.
    pub fn foresee(
        &mut self,
        mut stance: Stance,
        future: &mut Future,
        around: &Surroundings,
    ) -> Option<f32> {
        let moved = around.velocity * GLANCE;
        let mut glances = (1..=GLANCES).map_while(|glance| {
            let pose = future(glance as f32 * GLANCE)?;
            stance.watch(&pose, (GLANCE, moved), around);
            Some((glance, pose, stance))
        });
        let (glance, pose, landed) =
            glances.find(|(_, pose, stance)| stance.bears_weight && !around.is_trailing(pose))?;
        // It has stood since the glance before.
        self.note_landing(pose.flat_base(landed.pivot) + moved, landed.pivot, around);
        if self.slide.is_none()
            && let Some((.., lifted)) = glances.find(|(.., stance)| !stance.bears_weight)
        {
            self.note_stance(&lifted, around);
        }
        Some((glance - 1).max(1) as f32 * GLANCE)
    }

    /// The clip has ended a swing on `pivot`.
    pub fn note_swing(
        &mut self,
        swing: &Swing,
        pose: &FootPose,
        pivot: usize,
        around: &Surroundings,
    ) {
        // A scuff is no step, and a foot that was held up for long says little of the next one.
        if (0.1..2.0).contains(&swing.time) {
            self.note_landing(pose.flat_base(pivot), pivot, around);
            self.swing_time = swing.is_whole.then_some(swing.time).or(self.swing_time);
        }
    }

    fn note_landing(&mut self, base: Vec3, pivot: usize, around: &Surroundings) {
        let root = &around.root;
        let lead = around.seconds_of(base - root.transform_point(self.home)).clamp(0.0, 1.0);
        self.place =
            root.axes.inverse_transform_vector(base - around.velocity * lead - root.position);
        (self.lead, self.pivot) = (Some(lead), pivot);
    }

    /// The clip has ended a stance.
    pub fn note_stance(&mut self, stance: &Stance, around: &Surroundings) {
        self.slide = Some(around.seconds_of(stance.slide).clamp(-0.5, 0.5));
    }

    pub fn swing_time(&self, pose: &FootPose) -> f32 {
        self.swing_time.unwrap_or(USUAL_SWING * pose.length.sqrt())
    }

    /// Where the clip's foot would lie flat, if it landed now.
    pub fn landing(&self, pose: &FootPose, around: &Surroundings) -> Vec3 {
        let lead = self.lead.unwrap_or(USUAL_LEAD * pose.length.sqrt());
        around.root.transform_point(self.place) + around.velocity * lead
    }

    /// From the clip's landing to one from which a locked foot ends as far off as it starts.
    pub fn allowance(&self, around: &Surroundings) -> Vec3 {
        let slide = self.slide.filter(|_| around.settings.lock);
        around.velocity * (0.5 * slide.unwrap_or(0.0))
    }
}
