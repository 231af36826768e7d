//! Follows a blend of several entities.

use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Run, ScalarView,
    SetupError, SolveScalar, Source, Stage,
};
use crate::math::{Affine, Lane, Mat3, Rigid};
use crate::query::{Gizmo, Target};
use crate::reflect::{record, serde_settings};

serde_settings! {
    /// Gives the entity it is on a weighted blend of the world places of several others.
    pub struct CopyTransform {
        /// What to follow. While all their weights are 0 it does nothing.
        sources: Vec<CopySource> = Vec::new(),
        /// Keeps the offset that the entity had from each source when this started.
        keep_offset: bool = false,
        /// A source whose weight rises from 0 takes a new offset, from where the entity was last
        /// shown. So a prop stays put as the next hand takes it.
        regrip: bool = false,
        /// Copies the position.
        position: bool = true,
        /// Copies the rotation.
        rotation: bool = true,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
        /// When in the frame it runs.
        run: Run = Run::InOrder,
    }
}

serde_settings! {
    /// One of the entities that a [`CopyTransform`] follows.
    pub struct CopySource {
        /// The entity.
        source: Target as impl Into<Target> = Target::None,
        /// Its share of the blend, against the others' weights.
        weight: f32 = 1.0,
    }
}

impl CopyTransform {
    /// Adds to [`sources`](#structfield.sources).
    #[must_use]
    pub fn source(mut self, source: impl Into<Target>, weight: f32) -> Self {
        self.sources.push(CopySource::new().source(source).weight(weight));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    joint: usize,
    sources: Vec<Source>,
}

/// How one source holds the entity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Grip {
    offset: Rigid,
    /// In the last frame.
    weight: f32,
}

record!(Grip { offset, weight });

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    grips: Vec<Grip>,
}

record!(State { grips });

impl Bind for CopyTransform {
    type Layout = Layout;

    const USES_GROUND: bool = false;

    fn order(&self) -> Order {
        self.run.or(Stage::Copies)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.sources.iter().map(|each| ("sources", Link::Target(&each.source)))
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let sources = Vec::from_iter(self.sources.iter().map(|each| context.source(&each.source)));
        let access = JointAccess::scalar(vec![context.joint], &sources);
        Ok((Layout { joint: context.joint, sources }, access))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        for (&source, _) in
            layout.sources.iter().zip(&self.sources).filter(|(_, each)| each.weight > 0.0)
        {
            if let Some(source) = gizmos.linked(source) {
                gizmos.draw.line(Gizmo::Target, gizmos.position(layout.joint), source);
                gizmos.draw.point(Gizmo::Target, source);
            }
        }
    }
}

impl SolveScalar for CopyTransform {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        State { grips }: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let (space, mut local) = (view.parent_transform(layout.joint), view.local(layout.joint));
        let own = Rigid::from_affine(Affine {
            axes: space.axes * Mat3::from_rotation(local.rotation).mirrored_by(local.scale),
            position: space.transform_point(local.translation),
        });
        let places =
            || layout.sources.iter().map(|&source| view.linked(source).map(Rigid::from_affine));
        let still = Rigid::default();
        if view.is_first_frame {
            grips.clear();
        }
        let known = grips.len().min(layout.sources.len());
        grips.truncate(known);
        grips.extend(places().skip(known).map(|place| Grip {
            offset: place.map_or(still, |place| place.offset_to(own)),
            weight: 0.0,
        }));

        let keeps_offset = self.keep_offset || self.regrip;
        let blend = |grips: &[Grip]| {
            let held = places().zip(grips).filter(|(_, grip)| grip.weight > 0.0);
            blended(held.filter_map(|(place, grip)| {
                Some((place?.then(if keeps_offset { grip.offset } else { still }), grip.weight))
            }))
        };
        let shown = self.regrip.then(|| blend(grips).unwrap_or(own));
        for ((grip, place), each) in grips.iter_mut().zip(places()).zip(&self.sources) {
            BadInput::check_finite(each.weight * each.weight)?;
            if let Some((shown, place)) = shown.zip(place).filter(|_| grip.weight == 0.0) {
                grip.offset = place.offset_to(shown);
            }
            BadInput::check_finite(grip.offset.position.length_squared() + grip.offset.rotation.w)?;
            grip.weight = each.weight.non_negative();
        }

        let Some(goal) = blend(grips) else { return Ok(()) };
        if self.position {
            local.translation = space.axes.inverse_transform_vector(goal.position - space.position);
        }
        if self.rotation {
            let axes = Mat3::from_rotation(goal.rotation).mirrored_by(local.scale);
            local.rotation = space.axes.inverse_mul(axes).rotation();
        }
        view.set_local(layout.joint, local);
        Ok(())
    }
}

/// The weighted mean. Between two, the rotation goes the shortest way at an even speed.
fn blended(places: impl Iterator<Item = (Rigid, f32)>) -> Option<Rigid> {
    let mean = places.reduce(|(mean, total), (place, weight)| {
        let share = weight / (total + weight);
        let (position, rotation) =
            (mean.position.lerp(place.position, share), mean.rotation.blend(place.rotation, share));
        (Rigid { position, rotation }, total + weight)
    });
    mean.map(|(mean, _)| mean)
}
