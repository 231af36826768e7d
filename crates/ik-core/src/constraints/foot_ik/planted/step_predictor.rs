//! Predicts when and where a foot will land.
//!
//! A clip that the runtime plays is sampled ahead. A pose that the host writes cannot be, so each
//! step is assumed to repeat the previous one.

use std::ops::Range;

use super::contact::ContactDetector;
use super::context::FootContext;
use super::pose::{FootPose, HEEL};
use super::swing::Swing;
use crate::math::Vec3;
use crate::reflect::record;

/// Swing time and lead time for a 1 m leg, in seconds, used until they have been measured. Both
/// scale with the square root of the leg's length.
const DEFAULT_SWING_TIME: f32 = 0.45;
const DEFAULT_LEAD_TIME: f32 = 0.2;
/// Seconds between look-ahead samples of the clip, and the maximum number of samples.
const LOOKAHEAD_STEP: f32 = 1.0 / 30.0;
const MAX_LOOKAHEAD_STEPS: usize = 60;
/// The swings that are recorded, in seconds. A shorter one is a scuff, and a longer one says little
/// about the next step.
const TYPICAL_SWING_TIMES: Range<f32> = 0.1..2.0;
/// Limits of a measured lead and slide, in seconds of root travel.
const MAX_LEAD_TIME: f32 = 1.0;
const MAX_SLIDE_TIME: f32 = 0.5;

/// Samples the animated foot the given number of seconds from now.
pub(super) type FutureSampler<'a> = dyn FnMut(f32) -> Option<FootPose> + 'a;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct StepPredictor {
    /// The foot's position on the floor in the rest pose, in the root's space.
    rest_position: Vec3,
    /// Duration of the last complete swing, in seconds.
    swing_time: Option<f32>,
    /// The foot lands this many seconds of root travel ahead of `landing_base`.
    lead: Option<f32>,
    /// The landing position without the lead, in the root's space.
    landing_base: Vec3,
    /// Index of the sole point that touches down first.
    pub pivot: usize,
    /// How far the clip slides the foot during a stance, in seconds of root travel.
    slide: Option<f32>,
}

record!(StepPredictor { rest_position, swing_time, lead, landing_base, pivot, slide } where |predictor| predictor.pivot < 3);

impl StepPredictor {
    pub fn new(rest_position: Vec3) -> Self {
        Self { rest_position, landing_base: rest_position, pivot: HEEL, ..Self::default() }
    }

    /// Copies from another foot the timings that this one has not measured yet.
    pub fn fill_from(&mut self, other: &Self) {
        self.swing_time = self.swing_time.or(other.swing_time);
        self.lead = self.lead.or(other.lead);
    }

    /// Samples the clip through the rest of the swing and records the landing. Returns the seconds
    /// until touchdown, or `None` if no landing is found.
    pub fn predict_from_clip(
        &mut self,
        mut contact: ContactDetector,
        sample_future: &mut FutureSampler,
        context: &FootContext,
    ) -> Option<f32> {
        let root_delta = context.velocity * LOOKAHEAD_STEP;
        let mut samples = (1..=MAX_LOOKAHEAD_STEPS).map_while(|step| {
            let pose = sample_future(step as f32 * LOOKAHEAD_STEP)?;
            contact.update(&pose, LOOKAHEAD_STEP, root_delta, context);
            Some((step, pose, contact))
        });
        let (step, pose, landed) = samples
            .find(|(_, pose, contact)| contact.bears_weight && !context.is_trailing(pose))?;
        // The foot came to rest one sample before its contact was detected.
        self.record_landing(pose.flat_base(landed.pivot) + root_delta, landed.pivot, context);
        if self.slide.is_none()
            && let Some((.., lifted)) = samples.find(|(.., contact)| !contact.bears_weight)
        {
            self.record_stance(&lifted, context);
        }
        Some((step - 1).max(1) as f32 * LOOKAHEAD_STEP)
    }

    /// Records a swing that the clip has just ended on the sole point `pivot`.
    pub fn record_swing(
        &mut self,
        swing: &Swing,
        pose: &FootPose,
        pivot: usize,
        context: &FootContext,
    ) {
        if TYPICAL_SWING_TIMES.contains(&swing.time) {
            self.record_landing(pose.flat_base(pivot), pivot, context);
            self.swing_time = swing.began_at_lift.then_some(swing.time).or(self.swing_time);
        }
    }

    fn record_landing(&mut self, base: Vec3, pivot: usize, context: &FootContext) {
        let root = &context.root;
        let lead = context
            .travel_time(base - root.transform_point(self.rest_position))
            .clamp(0.0, MAX_LEAD_TIME);
        self.landing_base =
            root.axes.inverse_transform_vector(base - context.velocity * lead - root.position);
        self.lead = Some(lead);
        self.pivot = pivot;
    }

    /// Records how far the foot slid in the stance that the clip has just ended.
    pub fn record_stance(&mut self, contact: &ContactDetector, context: &FootContext) {
        self.slide =
            Some(context.travel_time(contact.slide).clamp(-MAX_SLIDE_TIME, MAX_SLIDE_TIME));
    }

    pub fn swing_time(&self, pose: &FootPose) -> f32 {
        self.swing_time.unwrap_or(DEFAULT_SWING_TIME * pose.leg_length.sqrt())
    }

    /// Where the animated foot would lie flat if it landed now.
    pub fn landing(&self, pose: &FootPose, context: &FootContext) -> Vec3 {
        let lead = self.lead.unwrap_or(DEFAULT_LEAD_TIME * pose.leg_length.sqrt());
        context.root.transform_point(self.landing_base) + context.velocity * lead
    }

    /// Offset to add to the clip's landing so that a locked foot is equally far from its animated
    /// position at the start and at the end of the stance.
    pub fn slide_compensation(&self, context: &FootContext) -> Vec3 {
        let slide = self.slide.filter(|_| context.settings.lock);
        context.velocity * (0.5 * slide.unwrap_or(0.0))
    }
}
