//! Follows a blend of several entities.

use super::{
    BadInput, Bind, Field, Footprint, Link, Moment, Run, SetupError, Site, SolveAlone, Stage,
    Target,
};
use crate::Gizmo;
use crate::math::{Axes, Frame, Lane, Rigid};
use crate::pipeline::{Sketch, Source, View};
use crate::record::record;
use crate::settings::settings;

settings! {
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

settings! {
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

    fn moment(&self) -> Moment {
        self.run.or(Stage::Copies)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.sources.iter().map(|each| (Field::Sources, Link::Target(&each.source)))
    }

    fn layout(
        &self,
        &Site { joint, sources, .. }: &Site,
    ) -> Result<(Layout, Footprint), SetupError> {
        Ok((Layout { joint, sources: sources.to_vec() }, Footprint::viewed(vec![joint], sources)))
    }

    fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
        for (&source, _) in
            layout.sources.iter().zip(&self.sources).filter(|(_, each)| each.weight > 0.0)
        {
            if let Some(source) = sketch.linked(source) {
                sketch.draw.line(Gizmo::Target, sketch.position(layout.joint), source);
                sketch.draw.point(Gizmo::Target, source);
            }
        }
    }
}

impl SolveAlone for CopyTransform {
    type State = State;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        State { grips }: &mut State,
        view: &mut View,
    ) -> Result<(), BadInput> {
        let (space, mut local) = (view.space_of(layout.joint), view.local(layout.joint));
        let own = Rigid::of(Frame {
            axes: space.axes * Axes::from_rotation(local.rotation).mirrored_by(local.scale),
            position: space.point(local.translation),
        });
        let places = || layout.sources.iter().map(|&source| view.linked(source).map(Rigid::of));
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
            BadInput::unless_finite(each.weight * each.weight)?;
            if let Some((shown, place)) = shown.zip(place).filter(|_| grip.weight == 0.0) {
                grip.offset = place.offset_to(shown);
            }
            BadInput::unless_finite(grip.offset.position.square() + grip.offset.rotation.w)?;
            grip.weight = each.weight.non_negative();
        }

        let Some(goal) = blend(grips) else { return Ok(()) };
        if self.position {
            local.translation = space.axes.to_inner(goal.position - space.position);
        }
        if self.rotation {
            let axes = Axes::from_rotation(goal.rotation).mirrored_by(local.scale);
            local.rotation = space.axes.axes_to_inner(axes).rotation();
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
