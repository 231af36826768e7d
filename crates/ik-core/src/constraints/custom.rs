//! Runs a game's own [`CustomConstraint`], of whichever type, as one more scalar solver.

use std::any::Any;
use std::fmt;

use crate::constraint::{
    BadInput, Bind, BindContext, ConstraintState, CustomConstraint, CustomLayout, CustomLinks,
    CustomMeasure, Field, GizmoContext, GizmoView, JointAccess, Link, Order, PoseView,
    ResultContext, SavedState, ScalarView, SetupError, SolveScalar,
};
use crate::query::{Name, Target};
use crate::reflect::{AnyFields, Record};

/// Identifies a kind of [`CustomConstraint`]. Kinds sort by name.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct CustomKind {
    /// The name of its type.
    pub name: &'static str,
    /// What the quality report measures of it.
    pub measures: &'static [CustomMeasure],
}

impl CustomKind {
    pub(crate) const fn of<C: CustomConstraint>() -> &'static Self {
        &const { Self { name: C::NAME, measures: C::MEASURES } }
    }
}

/// The settings of any [`CustomConstraint`]. [`Constraint`](crate::Constraint) gives access to them.
pub struct Custom(Box<dyn AnyCustom>);

/// The object-safe form of [`CustomConstraint`].
trait AnyCustom: AnyFields + CustomLinks {
    fn kind(&self) -> &'static CustomKind;
    fn clone_box(&self) -> Box<dyn AnyCustom>;
    fn copy_from(&mut self, other: &dyn Any);
    fn equals(&self, other: &dyn Any) -> bool;
    fn binds_like(&self, other: &dyn Any) -> bool;
    fn order(&self) -> Order;
    fn weight(&self) -> f32;
    fn links(&self) -> Vec<(Field, Link<'_>)>;
    fn new_state(&self) -> Box<dyn ConstraintState>;
    fn state_version(&self) -> u8;
    fn migrate(&self, version: u8, saved: &[u8]) -> Option<Vec<u8>>;
    fn solve(&self, state: &mut dyn Any, pose: &mut PoseView) -> Result<(), &'static str>;
    fn draw(&self, state: &dyn Any, gizmos: &mut GizmoView);
    fn measure(&self, state: &dyn Any, measure: CustomMeasure) -> Option<f32>;
}

impl<C: CustomConstraint> AnyCustom for C {
    fn kind(&self) -> &'static CustomKind {
        CustomKind::of::<C>()
    }

    fn clone_box(&self) -> Box<dyn AnyCustom> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, other: &dyn Any) {
        if let Some(other) = other.downcast_ref() {
            self.clone_from(other);
        }
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn binds_like(&self, other: &dyn Any) -> bool {
        other.downcast_ref().is_some_and(|other| {
            C::order(self) == C::order(other) && C::links(self).eq(C::links(other))
        })
    }

    fn order(&self) -> Order {
        C::order(self)
    }

    fn weight(&self) -> f32 {
        self.effective_weight()
    }

    fn links(&self) -> Vec<(Field, Link<'_>)> {
        C::links(self).collect()
    }

    fn new_state(&self) -> Box<dyn ConstraintState> {
        Box::new(C::State::default())
    }

    fn state_version(&self) -> u8 {
        const { assert!(C::STATE_VERSION > 0, "`STATE_VERSION` starts at 1") };
        C::STATE_VERSION
    }

    fn migrate(&self, version: u8, mut saved: &[u8]) -> Option<Vec<u8>> {
        let mut migrated = Vec::new();
        C::migrate(version, &mut saved)?.save(&mut migrated);
        saved.is_empty().then_some(migrated)
    }

    fn solve(&self, state: &mut dyn Any, pose: &mut PoseView) -> Result<(), &'static str> {
        let state: &mut C::State = state.downcast_mut().expect("`new_state` made it");
        if pose.is_first_frame() {
            // Unlike an assignment, this lets a list keep its memory.
            state.clone_from(&C::State::default());
        }
        C::solve(self, state, pose)
    }

    fn draw(&self, state: &dyn Any, gizmos: &mut GizmoView) {
        if let Some(state) = state.downcast_ref() {
            C::draw(self, state, gizmos);
        }
    }

    fn measure(&self, state: &dyn Any, measure: CustomMeasure) -> Option<f32> {
        C::measure(self, state.downcast_ref()?, measure)
    }
}

impl<C: CustomConstraint> CustomLinks for C {
    fn bone_index(&self, field: &Name) -> Option<usize> {
        let mut bones = self.links().filter(|(_, link)| !matches!(link, Link::Target(_)));
        bones.position(|(_, link)| link.address() == Link::BoneBelow(field).address())
    }

    fn target_index(&self, field: &Target) -> Option<usize> {
        let mut targets = self.links().filter(|(_, link)| matches!(link, Link::Target(_)));
        targets.position(|(_, link)| link.address() == Link::Target(field).address())
    }
}

impl Custom {
    pub(crate) fn new(settings: impl CustomConstraint) -> Self {
        Self(Box::new(settings))
    }

    pub(crate) fn kind(&self) -> &'static CustomKind {
        self.0.kind()
    }

    pub(crate) fn fields(&self) -> &dyn AnyFields {
        &*self.0
    }

    pub(crate) fn fields_mut(&mut self) -> &mut dyn AnyFields {
        &mut *self.0
    }

    /// Whether `other` has the same type, order and links.
    pub(crate) fn binds_like(&self, other: &dyn Any) -> bool {
        self.0.binds_like(other)
    }

    /// Copies the settings from `other`, if it has the same type.
    pub(crate) fn copy_from(&mut self, other: &dyn Any) {
        self.0.copy_from(other);
    }

    /// The error that the last solve returned, if `state` is a custom constraint's.
    pub(crate) fn error(state: &dyn ConstraintState) -> Option<&'static str> {
        (state as &dyn Any).downcast_ref::<State>()?.error
    }

    pub(crate) fn measure(&self, result: ResultContext, measure: CustomMeasure) -> Option<f32> {
        self.0.measure(&*result.state::<Self>()?.own, measure)
    }
}

impl Clone for Custom {
    fn clone(&self) -> Self {
        Self(self.0.clone_box())
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.fields())
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone)]
pub(crate) struct State {
    /// The constraint's own `CustomConstraint::State`.
    own: Box<dyn ConstraintState>,
    /// The error that its last solve returned.
    error: Option<&'static str>,
}

impl Default for State {
    fn default() -> Self {
        Self { own: Box::new(()), error: None }
    }
}

impl Record for State {
    fn save(&self, out: &mut Vec<u8>) {
        (*self.own).save(out);
    }

    fn load(&mut self, from: &mut &[u8]) -> Option<()> {
        (*self.own).load(from)
    }
}

impl Bind for Custom {
    type Layout = CustomLayout;

    const USES_GROUND: bool = true;

    fn order(&self) -> Order {
        self.0.order()
    }

    fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
        self.0.links().into_iter()
    }

    fn layout(&self, context: &BindContext) -> Result<(CustomLayout, JointAccess), SetupError> {
        let mut bones = Vec::new();
        let mut targets = Vec::new();
        let mut moves = vec![context.joint];
        for (field, link) in self.0.links() {
            match link {
                Link::Target(target) => targets.push(context.source(target)),
                Link::BoneAbove(name) | Link::BoneBelow(name) => bones.push(context.bone(name)),
                Link::ChainEnd(name) => {
                    let tip = context.bone(name).unwrap_or(context.joint);
                    let off_chain = || SetupError::NotOnChain { field, bone: context.name(tip) };
                    moves.extend(context.path(context.joint, tip).ok_or_else(off_chain)?);
                    bones.push(Some(tip));
                }
            }
        }
        let moves = context.highest_first(bones.iter().flatten().copied().chain(moves));
        let access = JointAccess::scalar(moves, &targets);
        Ok((CustomLayout { joint: context.joint, bones, targets }, access))
    }

    fn state_version(&self) -> u8 {
        self.0.state_version()
    }

    fn migrate_state(
        &self,
        _: &CustomLayout,
        version: u8,
        saved: SavedState,
    ) -> Option<SavedState> {
        Some(SavedState { scalar: self.0.migrate(version, &saved.scalar)?, ..saved })
    }

    fn draw(&self, layout: &CustomLayout, context: &mut GizmoContext) {
        if let Some(state) = context.state::<Self>() {
            self.0.draw(&*state.own, &mut GizmoView { context, layout, links: &*self.0 });
        }
    }
}

impl SolveScalar for Custom {
    type State = State;

    fn weight(&self) -> f32 {
        self.0.weight()
    }

    fn new_state(&self) -> State {
        State { own: self.0.new_state(), error: None }
    }

    fn solve(
        &self,
        layout: &CustomLayout,
        state: &mut State,
        view: &mut ScalarView,
    ) -> Result<(), BadInput> {
        let mut pose =
            PoseView { view: view.reborrow(), layout, links: &*self.0, numbers: &mut [] };
        state.error = self.0.solve(&mut *state.own, &mut pose).err();
        state.error.map_or(Ok(()), |_| Err(BadInput))
    }
}
