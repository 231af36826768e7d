//! Poses a chain outward both ways from a pivot that can move.

use std::f32::consts::TAU;

use crate::constraint::{
    BadInput, Bind, BindContext, Field, GizmoContext, JointAccess, Link, Order, ScalarView,
    SetupError, SolveScalar, Stage,
};
use crate::math::{Affine, Lane, Local, Quat, Vec3, euler_degrees, one_minus_exp};
use crate::query::{Gizmo, Name};
use crate::reflect::{BoneMap, record, serde_settings};

serde_settings! {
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
        controls: BoneMap<glam::Vec3> as impl Into<BoneMap<glam::Vec3>> = BoneMap::default(),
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
    before: Quat,
    after: Quat,
}

record!(Bends { before, after });

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bone {
    control: Quat,
    /// What earlier pivots have left, inside what the controls add.
    left: Bends,
}

record!(Bone { control, left });

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    bones: Vec<Bone>,
    pivot: usize,
    /// From the pivot's animated place to the one that it keeps, in the first bone's parent's space.
    shift: Vec3,
    /// An axis times an angle, which a weight can scale past a half turn.
    turn: Vec3,
}

record!(State { bones, pivot, shift, turn } where |it| it.pivot < it.bones.len());

impl Bind for ReverseFk {
    type Layout = Layout;

    const USES_GROUND: bool = false;

    fn order(&self) -> Order {
        Order::during(Stage::Pivots)
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        let ends = [("tip", Link::ChainEnd(&self.tip)), ("pivot", Link::BoneBelow(&self.pivot))];
        ends.into_iter().chain(self.controls.links("controls"))
    }

    fn layout(&self, context: &BindContext) -> Result<(Layout, JointAccess), SetupError> {
        let joints = context.chain_to(context.bone(&self.tip).unwrap_or(context.joint))?;
        let place = |field, joint: usize| {
            let stray = || SetupError::NotOnChain { field, bone: context.name(joint) };
            joints.iter().position(|&on_chain| on_chain == joint).ok_or_else(stray)
        };
        let pivot = place("pivot", context.bone(&self.pivot).unwrap_or(context.joint))?;
        let controls = self
            .controls
            .iter()
            .map(|(bone, _)| place("controls", context.bone(bone).unwrap_or(context.joint)));
        let controls = controls.collect::<Result<_, _>>()?;
        Ok((Layout { joints: joints.clone(), pivot, controls }, JointAccess::scalar(joints, &[])))
    }

    fn draw(&self, layout: &Layout, gizmos: &mut GizmoContext) {
        gizmos.chain(&layout.joints);
        gizmos.draw.sphere(
            Gizmo::Pole,
            gizmos.position(layout.joints[layout.pivot]),
            gizmos.size * 0.25,
        );
    }
}

impl SolveScalar for ReverseFk {
    type State = State;
    /// Blending each joint by itself would take the pivot off its place.
    const APPLIES_WEIGHT: bool = true;

    fn weight(&self) -> f32 {
        self.weight
    }

    fn solve(
        &self,
        layout: &Layout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        BadInput::check_finite(self.settle.clamp_to(0.0, 1.0))?;
        let still = Bends { before: Quat::IDENTITY, after: Quat::IDENTITY };
        if view.is_first_frame || state.bones.len() != layout.joints.len() {
            state.bones.clear();
            state.bones.resize(layout.joints.len(), Bone { control: Quat::IDENTITY, left: still });
            (state.pivot, state.shift, state.turn) =
                (layout.pivot, Vec3::default(), Vec3::default());
        } else if state.pivot != layout.pivot {
            state.move_pivot(layout.pivot, &layout.joints, view);
        } else if self.settle > 0.0 {
            let share = one_minus_exp(self.settle.min(1e9) * view.dt);
            for Bone { left, .. } in &mut state.bones {
                left.before = left.before.blend(Quat::IDENTITY, share);
                left.after = left.after.blend(Quat::IDENTITY, share);
            }
        }
        state.bones.iter_mut().for_each(|bone| bone.control = Quat::IDENTITY);
        for (&place, (_, degrees)) in layout.controls.iter().zip(self.controls.iter()) {
            BadInput::check_finite(Vec3::from(degrees).length_squared())?;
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
            before: parent.map_or(Quat::IDENTITY, |parent| self.bones[parent].control.inverse()),
            after: if place >= pivot { self.bones[place].control } else { Quat::IDENTITY },
        }
    }

    fn local(&self, place: usize, animated: Local<f32>, weight: f32) -> Local<f32> {
        let (left, Bends { before, after }) =
            (self.bones[place].left, self.controlled(place, self.pivot));
        let bent = before * left.before * animated.rotation * left.after * after;
        Local { rotation: animated.rotation.blend(bent.normalize(), weight), ..animated }
    }

    /// The first bone's local transform: the one that leaves the pivot in its place.
    fn first_local(&self, joints: &[usize], view: &ScalarView) -> Local<f32> {
        let (pivot, weight) = (self.pivot, view.weight);
        let first = self.local(0, view.local(joints[0]), weight);
        let (animated, bent) =
            (animated_frame(&joints[..=pivot], view), self.frame(first, &joints[..=pivot], view));
        let own = Quat::IDENTITY.blend(self.bones[pivot].control, weight);
        let wanted = Quat::from_axis_angle(
            self.turn.normalize_or(self.turn),
            self.turn.length() * weight % TAU,
        ) * animated.axes.rotation()
            * own;
        let turn = wanted * bent.axes.rotation().inverse();
        let translation =
            animated.position + self.shift * weight - turn * (bent.position - first.translation);
        Local { translation, rotation: (turn * first.rotation).normalize(), ..first }
    }

    /// The last of `joints` with the first at `first`, in that one's parent's space.
    fn frame(&self, first: Local<f32>, joints: &[usize], view: &ScalarView) -> Affine {
        let below = joints.iter().enumerate().skip(1);
        below.fold(first.frame(), |frame, (place, &joint)| {
            frame.then(&self.local(place, view.local(joint), view.weight))
        })
    }

    /// Keeps the pose that the last frame's controls give from the old pivot.
    fn move_pivot(&mut self, pivot: usize, joints: &[usize], view: &ScalarView) {
        let shown = self.frame(self.first_local(joints, view), &joints[..=pivot], view);
        let animated = animated_frame(&joints[..=pivot], view);
        let own = Quat::IDENTITY.blend(self.bones[pivot].control, view.weight);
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

fn animated_frame(joints: &[usize], view: &ScalarView) -> Affine {
    joints[1..]
        .iter()
        .fold(view.local(joints[0]).frame(), |frame, &joint| frame.then(&view.local(joint)))
}
