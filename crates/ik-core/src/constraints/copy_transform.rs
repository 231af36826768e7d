//! A multi-parent constraint: an entity follows a weighted blend of several others.

use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, Run, ScalarView,
    SetupError, SolveScalar, Source, Stage,
};
use crate::math::{Affine, Lane, Mat3, Rigid};
use crate::query::{Gizmo, Target};
use crate::reflect::{record, serde_settings};

serde_settings! {
    /// Gives the entity it is on a weighted blend of the world transforms of several others.
    ///
    /// Offsets are in metres along a source's unscaled axes. They are taken again when `weight`
    /// returns from 0.
    pub struct CopyTransform {
        /// The entities to follow. While all their weights are 0, the constraint does nothing.
        sources: Vec<CopySource> = Vec::new(),
        /// Whether the entity keeps the offset that it had from each source when the constraint
        /// started.
        keep_offset: bool = false,
        /// Whether a source whose weight rises from 0 takes a new offset from the entity's last
        /// transform. This keeps a prop still as another hand takes it.
        regrip: bool = false,
        /// Whether the position is copied.
        position: bool = true,
        /// Whether the rotation is copied.
        rotation: bool = true,
        /// Blend weight, from 0 (the animation alone) to 1 (the full effect).
        weight: f32 = 1.0,
        /// When in the frame the constraint runs.
        run: Run = Run::InOrder,
    }
}

serde_settings! {
    /// One of the entities that a [`CopyTransform`] follows.
    pub struct CopySource {
        /// The entity to follow.
        source: Target as impl Into<Target> = Target::None,
        /// This source's weight in the blend, relative to the weights of the other sources.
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

/// How the entity is attached to one source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Attachment {
    /// The entity's transform in the source's space.
    offset: Rigid,
    /// The source's weight in the last frame.
    weight: f32,
}

record!(Attachment { offset, weight } where |held| {
    held.offset.is_finite() && (held.weight * held.weight).is_finite()
});

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    attachments: Vec<Attachment>,
}

record!(State { attachments });

impl Bind for CopyTransform {
    type Layout = Layout;

    fn own_blends(&self) -> usize {
        self.sources.len().saturating_sub(1)
    }

    fn order(&self) -> Order {
        self.run.or(Stage::Copies)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.sources.iter().map(|entry| ("sources", Link::Target(&entry.source)))
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let sources =
            Vec::from_iter(self.sources.iter().map(|entry| context.source(&entry.source)));
        let access = JointAccess::scalar(vec![context.joint], &sources);
        Ok((Layout { joint: context.joint, sources }, access))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        for (&source, _) in
            layout.sources.iter().zip(&self.sources).filter(|(_, entry)| entry.weight > 0.0)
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

    // A restart would measure the offsets again, and the entity would stay in the wrong place.
    const KEEPS_STATE_ON_BAD_INPUT: bool = true;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        State { attachments }: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let space = view.parent_transform(layout.joint);
        let mut local = view.local(layout.joint);
        let current = Rigid::from_affine(Affine {
            axes: space.axes * Mat3::from_rotation(local.rotation).mirrored_by(local.scale),
            position: space.transform_point(local.translation),
        });
        let identity = Rigid::default();
        if view.is_first_frame {
            attachments.clear();
        }
        attachments.truncate(layout.sources.len());
        for &source in &layout.sources[attachments.len()..] {
            let offset = transform_of(source, view).map_or(identity, |at| at.offset_to(current));
            attachments.push(Attachment { offset: checked(offset)?, weight: 0.0 });
        }

        let last_result =
            self.regrip.then(|| self.weighted_mean(layout, attachments, view).unwrap_or(current));
        for ((attachment, &source), entry) in
            attachments.iter_mut().zip(&layout.sources).zip(&self.sources)
        {
            let transform = transform_of(source, view);
            BadInput::check_finite(entry.weight * entry.weight)?;
            if let Some((last_result, transform)) =
                last_result.zip(transform).filter(|_| attachment.weight == 0.0)
            {
                attachment.offset = checked(transform.offset_to(last_result))?;
            }
            attachment.weight = entry.weight.non_negative();
        }

        let Some(target) = self.weighted_mean(layout, attachments, view) else { return Ok(()) };
        if self.position {
            local.translation =
                space.axes.inverse_transform_vector(target.position - space.position);
        }
        if self.rotation {
            let axes = Mat3::from_rotation(target.rotation).mirrored_by(local.scale);
            local.rotation = space.axes.inverse_mul(axes).rotation();
        }
        view.set_local(layout.joint, local);
        Ok(())
    }
}

impl CopyTransform {
    /// The weighted mean of where the sources hold the entity. Between two, the rotation follows an
    /// arc at a constant speed.
    fn weighted_mean(
        &self,
        layout: &Layout,
        attachments: &[Attachment],
        view: &mut ScalarView,
    ) -> Option<Rigid> {
        let keeps_offset = self.keep_offset || self.regrip;
        let mut mean = None;
        let mut total = 0.0;
        let sources = layout.sources.iter().zip(attachments).enumerate();
        for (key, (&source, attachment)) in sources.filter(|(_, (_, held))| held.weight > 0.0) {
            let Some(transform) = transform_of(source, view) else { continue };
            let held =
                transform.then(if keeps_offset { attachment.offset } else { Rigid::default() });
            total += attachment.weight;
            let fraction = attachment.weight / total;
            mean = Some(mean.map_or(held, |mean| view.blend_rigid(key, mean, held, fraction)));
        }
        mean
    }
}

fn checked(offset: Rigid) -> Result<Rigid, BadInput> {
    offset.is_finite().then_some(offset).ok_or(BadInput)
}

fn transform_of(source: Source, view: &ScalarView) -> Option<Rigid> {
    view.linked(source).map(Rigid::from_affine)
}
