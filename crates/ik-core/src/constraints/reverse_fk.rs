//! Poses a chain outward both ways from a pivot that can move.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{
    BadInput, Bind, BoneMap, Field, Footprint, Link, Moment, SetupError, Site, SolveAlone, Stage,
};
use crate::math::{Frame, Lane, Local, Point, Turn, one_minus_exp};
use crate::pipeline::{Sketch, View};
use crate::record::record;
use crate::settings::settings;
use crate::{Gizmo, Name, euler_degrees};

settings! {
    /// Poses the chain that starts at this bone outward both ways from a pivot, which keeps its place.
    ///
    /// A bone at or past the pivot turns about its own joint, and carries everything toward the
    /// tip. A bone before it turns about its far end, and carries everything toward the first
    /// bone, which therefore moves. Changing the pivot leaves the pose where it is.
    pub struct ReverseFk {
        /// The chain's last bone. Empty follows first children to a leaf.
        tip: Name as impl Into<Name> = Name::default(),
        /// The joint that keeps its place. Empty is the first bone, which gives ordinary FK.
        pivot: Name as impl Into<Name> = Name::default(),
        /// A rotation for each bone that turns, as Euler degrees in its own axes.
        controls: BoneMap<Vec3> as impl Into<BoneMap<Vec3>> = BoneMap::default(),
        /// A change of pivot keeps the bends that the controls made from the old one. They fade by
        /// 1 − exp(−settle·dt), until the controls alone give the shape again. 0 keeps them.
        settle: f32 = 0.0,
        /// From 0, the animation, to 1.
        weight: f32 = 1.0,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// From the first bone to the tip.
    joints: Vec<usize>,
    /// Places in `joints`: of the pivot, and of each control.
    pivot: usize,
    controls: Vec<usize>,
}

/// What lies round a joint's animated rotation: it becomes `before` · animated · `after`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bends {
    before: Turn,
    after: Turn,
}

record!(Bends { before, after });

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bone {
    control: Turn,
    /// What earlier pivots have left, inside what the controls add.
    left: Bends,
}

record!(Bone { control, left });

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    bones: Vec<Bone>,
    pivot: usize,
    /// From the pivot's animated place to the one that it keeps, in the first bone's parent's space.
    shift: Point,
    /// An axis times an angle, which a weight can scale past a half turn.
    turn: Point,
}

record!(State { bones, pivot, shift, turn } where |it| it.pivot < it.bones.len());

impl Bind for ReverseFk {
    type Layout = Layout;

    fn moment(&self) -> Moment {
        Moment::during(Stage::Pivots)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let ends =
            [(Field::Tip, Link::ChainEnd(&self.tip)), (Field::Pivot, Link::BoneBelow(&self.pivot))];
        ends.into_iter().chain(self.controls.links(Field::Controls))
    }

    fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
        let joints = site.chain_to(site.sources[0].joint().unwrap_or(site.joint))?;
        let place = |field, joint: usize| {
            let stray = || SetupError::NotOnChain { field, bone: site.name(joint) };
            joints.iter().position(|&on_chain| on_chain == joint).ok_or_else(stray)
        };
        let pivot = place(Field::Pivot, site.sources[1].joint().unwrap_or(site.joint))?;
        let controls = site.sources[2..]
            .iter()
            .map(|bone| place(Field::Controls, bone.joint().unwrap_or(site.joint)));
        let controls = controls.collect::<Result<_, _>>()?;
        Ok((Layout { joints: joints.clone(), pivot, controls }, Footprint::viewed(joints, &[])))
    }

    fn draw(&self, layout: &Layout, sketch: &mut Sketch) {
        sketch.chain(&layout.joints);
        sketch.draw.sphere(
            Gizmo::Pole,
            sketch.position(layout.joints[layout.pivot]),
            sketch.size * 0.25,
        );
    }
}

impl SolveAlone for ReverseFk {
    type State = State;
    /// Blending each joint by itself would take the pivot off its place.
    const WEIGHS_ITSELF: bool = true;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(&self, layout: &Layout, state: &mut State, view: &mut View) -> Result<(), BadInput> {
        BadInput::unless_finite(self.settle.within(0.0, 1.0))?;
        let still = Bends { before: Turn::IDENTITY, after: Turn::IDENTITY };
        if view.is_first_frame || state.bones.len() != layout.joints.len() {
            state.bones.clear();
            state.bones.resize(layout.joints.len(), Bone { control: Turn::IDENTITY, left: still });
            (state.pivot, state.shift, state.turn) =
                (layout.pivot, Point::default(), Point::default());
        } else if state.pivot != layout.pivot {
            state.move_pivot(layout.pivot, &layout.joints, view);
        } else if self.settle > 0.0 {
            let share = one_minus_exp(self.settle.min(1e9) * view.dt);
            for Bone { left, .. } in &mut state.bones {
                left.before = left.before.blend(Turn::IDENTITY, share);
                left.after = left.after.blend(Turn::IDENTITY, share);
            }
        }
        state.bones.iter_mut().for_each(|bone| bone.control = Turn::IDENTITY);
        for (&place, (_, degrees)) in layout.controls.iter().zip(self.controls.iter()) {
            BadInput::unless_finite(Point::from(degrees).square())?;
            state.bones[place].control = euler_degrees(degrees).into();
        }

        let first = state.first_local(&layout.joints, view);
        for (place, &joint) in layout.joints.iter().enumerate() {
            view.set_local(
                joint,
                if place == 0 { first } else { state.local(place, view.local(joint), view.weight) },
            );
        }
        Ok(())
    }
}

impl State {
    /// What the controls put round a joint. A bone that turns about its far end is the same as
    /// its child turning the other way, and the whole chain being put back.
    fn controlled(&self, place: usize, pivot: usize) -> Bends {
        let parent = place.checked_sub(1).filter(|&parent| parent < pivot);
        Bends {
            before: parent.map_or(Turn::IDENTITY, |parent| self.bones[parent].control.inverse()),
            after: if place >= pivot { self.bones[place].control } else { Turn::IDENTITY },
        }
    }

    fn local(&self, place: usize, animated: Local<f32>, weight: f32) -> Local<f32> {
        let (left, Bends { before, after }) =
            (self.bones[place].left, self.controlled(place, self.pivot));
        let bent = before * left.before * animated.rotation * left.after * after;
        Local { rotation: animated.rotation.blend(bent.normalize(), weight), ..animated }
    }

    /// The first bone's local transform: the one that leaves the pivot in its place.
    fn first_local(&self, joints: &[usize], view: &View) -> Local<f32> {
        let (pivot, weight) = (self.pivot, view.weight);
        let first = self.local(0, view.local(joints[0]), weight);
        let (animated, bent) =
            (animated_frame(&joints[..=pivot], view), self.frame(first, &joints[..=pivot], view));
        let own = Turn::IDENTITY.blend(self.bones[pivot].control, weight);
        let wanted =
            Turn::about(self.turn.direction_or(self.turn), self.turn.length() * weight % TAU)
                * animated.axes.rotation()
                * own;
        let turn = wanted * bent.axes.rotation().inverse();
        let translation =
            animated.position + self.shift * weight - turn * (bent.position - first.translation);
        Local { translation, rotation: (turn * first.rotation).normalize(), ..first }
    }

    /// The last of `joints` with the first at `first`, in that one's parent's space.
    fn frame(&self, first: Local<f32>, joints: &[usize], view: &View) -> Frame<f32> {
        let below = joints.iter().enumerate().skip(1);
        below.fold(first.frame(), |frame, (place, &joint)| {
            frame.then(&self.local(place, view.local(joint), view.weight))
        })
    }

    /// Keeps the pose that the last frame's controls give from the old pivot.
    fn move_pivot(&mut self, pivot: usize, joints: &[usize], view: &View) {
        let shown = self.frame(self.first_local(joints, view), &joints[..=pivot], view);
        let animated = animated_frame(&joints[..=pivot], view);
        let own = Turn::IDENTITY.blend(self.bones[pivot].control, view.weight);
        let turn = shown.axes.rotation() * (animated.axes.rotation() * own).inverse();
        // Both are scaled by the weight again when they are used.
        self.turn = turn.scaled_axis() * view.weight.recip();
        self.shift = (shown.position - animated.position) * view.weight.recip();

        for place in 0..self.bones.len() {
            let (old, new) = (self.controlled(place, self.pivot), self.controlled(place, pivot));
            let left = &mut self.bones[place].left;
            left.before = (new.before.inverse() * old.before * left.before).normalize();
            left.after = (left.after * old.after * new.after.inverse()).normalize();
        }
        self.pivot = pivot;
    }
}

fn animated_frame(joints: &[usize], view: &View) -> Frame<f32> {
    joints[1..]
        .iter()
        .fold(view.local(joints[0]).frame(), |frame, &joint| frame.then(&view.local(joint)))
}
