//! A host's own step in the order.

use std::fmt;
use std::sync::Arc;

use super::{
    BadInput, Bind, Field, Footprint, Link, Moment, SetupError, Side, Site, SolveAlone, Stage,
    Target,
};
use crate::pipeline::{Source, View};
use crate::{Name, PoseView};

/// A constraint of your own. Put it on a bone with a [`CustomStep`].
///
/// It is called for one character at a time, on any thread. For replays and rollback to hold, it
/// must depend only on what the view shows, and keep whatever it carries between frames in
/// [`PoseView::state`].
pub trait PoseStep: Send + Sync + 'static {
    /// Changes the pose at full weight. A result that is not finite is dropped and reported.
    fn solve(&self, pose: &mut PoseView);

    /// How many numbers it keeps for each character.
    fn state_len(&self) -> usize {
        0
    }
}

/// Runs a [`PoseStep`] on the bone it is on, at a chosen place in the order.
///
/// Clones share the step, and two are equal only if they do.
#[non_exhaustive]
pub struct CustomStep {
    step: Arc<dyn PoseStep>,
    moment: Moment,
    /// The bones that it may move besides its own, for [`PoseView::bone`].
    pub bones: Vec<Name>,
    /// What it reads, in the character or outside, for [`PoseView::target`].
    pub targets: Vec<Target>,
    /// From 0, the animation, to 1. The runtime does the blending.
    pub weight: f32,
}

impl CustomStep {
    /// Runs `step` just before that stage.
    pub fn before(stage: Stage, step: impl PoseStep) -> Self {
        Self {
            step: Arc::new(step),
            moment: Moment(stage, Side::Before),
            bones: Vec::new(),
            targets: Vec::new(),
            weight: 1.0,
        }
    }

    /// Runs `step` just after that stage.
    pub fn after(stage: Stage, step: impl PoseStep) -> Self {
        Self { moment: Moment(stage, Side::After), ..Self::before(stage, step) }
    }

    /// Adds to [`bones`](#structfield.bones).
    #[must_use]
    pub fn bone(mut self, name: impl Into<Name>) -> Self {
        self.bones.push(name.into());
        self
    }

    /// Adds to [`targets`](#structfield.targets).
    #[must_use]
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// Sets [`weight`](#structfield.weight).
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

impl Clone for CustomStep {
    fn clone(&self) -> Self {
        let Self { step, bones, targets, .. } = self;
        Self { step: Arc::clone(step), bones: bones.clone(), targets: targets.clone(), ..*self }
    }

    /// Reuses the lists, so that a change of weight allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        (self.step, self.moment, self.weight) =
            (Arc::clone(&source.step), source.moment, source.weight);
        self.bones.clone_from(&source.bones);
        self.targets.clone_from(&source.targets);
    }
}

impl PartialEq for CustomStep {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.step, &other.step)
            && (self.moment, &self.bones, &self.targets, self.weight)
                == (other.moment, &other.bones, &other.targets, other.weight)
    }
}

impl fmt::Debug for CustomStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (f.debug_struct("CustomStep").field("moment", &self.moment).field("bones", &self.bones))
            .field("targets", &self.targets)
            .field("weight", &self.weight)
            .finish_non_exhaustive()
    }
}

/// The joints of a step that runs through a [`PoseView`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub joint: usize,
    pub bones: Vec<Option<usize>>,
    pub targets: Vec<Source>,
}

impl Bind for CustomStep {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        self.moment
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let bones = self.bones.iter().map(|bone| (Field::Bones, Link::BoneBelow(bone)));
        bones.chain(self.targets.iter().map(|target| (Field::Targets, Link::Target(target))))
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        let (bones, targets) = site.sources.split_at(self.bones.len());
        let bones: Vec<_> = bones.iter().map(|bone| bone.joint()).collect();
        let moves = site.highest_first(bones.iter().flatten().copied().chain([site.joint]));
        let layout = Layout { joint: site.joint, bones, targets: targets.to_vec() };
        Ok((layout, Footprint::viewed(moves, targets)))
    }
}

impl SolveAlone for CustomStep {
    type State = Vec<f32>;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut Vec<f32>,
        view: &mut View,
    ) -> Result<(), BadInput> {
        view.is_first_frame |= state.len() != self.step.state_len();
        if view.is_first_frame {
            state.clear();
            state.resize(self.step.state_len(), 0.0);
        }
        self.step.solve(&mut PoseView { view: view.lend(), layout, state });
        state.iter().copied().try_for_each(BadInput::unless_finite)
    }
}
