//! The list of constraints, and the enums over them.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use glam::Quat;

use super::*;
use crate::FlatGround;
use crate::math::{Lane, cells_of};
use crate::pipeline::{Batch, Lone, Pose, Sketch};
use crate::record::Record;

/// One of the constraint types, for code that is generic over them.
pub trait Settings:
    Clone + PartialEq + Into<Constraint> + Send + Sync + 'static + sealed::Sealed
{
    /// Which one.
    const KIND: ConstraintKind;

    /// The settings inside `constraint`, if it is of this kind.
    fn within(constraint: &Constraint) -> Option<&Self>;

    /// As [`within`](Self::within), to change them.
    fn within_mut(constraint: &mut Constraint) -> Option<&mut Self>;

    /// Whether the two name the same things and run at the same time, so that a character can
    /// go from one to the other without being built again.
    fn binds_like(&self, other: &Self) -> bool;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! constraints {
    (in_lanes: $($lanes:ident),+; alone: $($alone:ident),+; either: $($either:ident),+; passive: $($passive:ident),+;) => {
        constraints!(@all $($lanes,)+ $($either,)+ $($alone,)+ $($passive),+);
        constraints!(@solved [$($lanes,)+ $($either),+] [$($alone,)+ $($either),+] [$($passive),+]);
    };
    (@solved [$($lanes:ident),+] [$($alone:ident),+] [$($passive:ident),+]) => {
        #[derive(Clone, Debug)]
        pub(crate) enum Kept {
            $($alone(<$alone as SolveAlone>::State),)+
        }

        $(impl Keep for $alone {
            fn state(kept: &Kept) -> Option<&Self::State> {
                if let Kept::$alone(state) = kept { Some(state) } else { None }
            }

            fn state_mut(kept: &mut Kept) -> Option<&mut Self::State> {
                if let Kept::$alone(state) = kept { Some(state) } else { None }
            }
        })+

        impl Kept {
            pub(crate) fn blank(kind: ConstraintKind) -> Option<Self> {
                match kind {
                    $(ConstraintKind::$alone => Some(Self::$alone(Default::default())),)+
                    _ => None,
                }
            }
        }

        impl Record for Kept {
            fn save(&self, out: &mut Vec<u8>) {
                match self { $(Self::$alone(state) => state.save(out),)+ }
            }

            fn load(&mut self, from: &mut &[u8]) -> Option<()> {
                match self { $(Self::$alone(state) => state.load(from),)+ }
            }
        }

        impl Layout {
            /// Runs the constraint in this slot of every character of the batch.
            #[inline(always)]
            pub(crate) fn solve<F: Lane>(&self, slot: usize, batch: &mut Batch, pose: &mut Pose<F>) {
                match self {
                    $(Self::$lanes(layout) if !$lanes::is_solved_alone(layout) => pose.lanes.stage(
                        #[inline(always)]
                        || batch.run::<F, $lanes>(slot, layout, pose),
                    ),)+
                    $(Self::$passive(_))|+ => {}
                    _ => pose.lanes.stage(
                        #[inline(always)]
                        || batch.run_alone(slot, self, pose),
                    ),
                }
            }

            /// The numbers in the trail and in the memory of a step that is solved in lanes.
            pub(crate) fn carried_lens(&self) -> [usize; 2] {
                match self {
                    $(Self::$lanes(layout) if !$lanes::is_solved_alone(layout) => {
                        [$lanes::trail_len(layout), cells_of::<<$lanes as Solve>::Memory<f32>>()]
                    })+
                    _ => [0; 2],
                }
            }

            /// Not generic, so that these solvers are compiled once and not for each lane.
            #[inline(never)]
            pub(crate) fn solve_alone(&self, lone: Lone) -> Option<f32> {
                match self {
                    $(Self::$alone(layout) => lone.solve::<$alone>(layout),)+
                    _ => None,
                }
            }
        }
    };
    (@all $($kind:ident),+) => {
        /// A constraint of any kind. Clones share their settings until one is changed.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Constraint {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind(Arc<$kind>),)+
        }

        /// The kinds of constraint. It displays as the type's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum ConstraintKind {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind,)+
        }

        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Layout {
            $($kind(<$kind as Bind>::Layout),)+
        }

        impl Layout {
            pub(crate) fn draw(&self, sketch: &mut Sketch) {
                match self { $(Self::$kind(layout) => sketch.settings::<$kind>().draw(layout, sketch),)+ }
            }
        }

        impl ConstraintKind {
            /// The name of its type.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)+ }
            }
        }

        impl Constraint {
            /// Which kind it is.
            pub fn kind(&self) -> ConstraintKind {
                match self { $(Self::$kind(_) => ConstraintKind::$kind,)+ }
            }

            /// Its fields that refer to bones or entities, empty ones too.
            pub fn links(&self) -> impl Iterator<Item = (Field, Link<'_>)> {
                match self { $(Self::$kind(settings) => Vec::from_iter(settings.links()).into_iter(),)+ }
            }

            /// Its settings, if they are a `T`. Unlike [`Settings::within`], this takes any type.
            pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
                match self { $(Self::$kind(settings) => (&**settings as &dyn Any).downcast_ref(),)+ }
            }

            /// The same, to change them.
            pub fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
                self.downcast_ref::<T>()?;
                match self { $(Self::$kind(settings) => (Arc::make_mut(settings) as &mut dyn Any).downcast_mut(),)+ }
            }

            /// As [`Settings::binds_like`].
            pub fn binds_like(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$kind(ours), Self::$kind(theirs)) => Arc::ptr_eq(ours, theirs) || ours.binds_like(theirs),)+
                    _ => false,
                }
            }

            pub(crate) fn tune(&mut self, from: &Self) -> bool {
                let is_alike = self.binds_like(from);
                match (self, from) {
                    $((Self::$kind(ours), Self::$kind(theirs)) if is_alike && !Arc::ptr_eq(ours, theirs) => {
                        Arc::make_mut(ours).clone_from(theirs)
                    })+
                    _ => {}
                }
                is_alike
            }

            /// Of its settings.
            #[inline]
            pub(crate) fn address(&self) -> usize {
                match self { $(Self::$kind(settings) => Arc::as_ptr(settings).addr(),)+ }
            }

            pub(crate) fn moment(&self) -> Moment {
                match self { $(Self::$kind(settings) => settings.moment(),)+ }
            }

            pub(crate) fn shape(&self) -> [bool; 2] {
                match self { $(Self::$kind(settings) => settings.shape(),)+ }
            }

            pub(crate) fn fallback_floor(&self) -> Option<FlatGround> {
                match self { $(Self::$kind(settings) => settings.fallback_floor(),)+ }
            }

            pub(crate) fn layout(&self, site: &Site) -> Result<(Layout, Footprint), SetupError> {
                match self {
                    $(Self::$kind(settings) => settings.layout(site)
                        .map(|(layout, footprint)| (Layout::$kind(layout), footprint)),)+
                }
            }
        }

        $(
            impl From<$kind> for Constraint {
                fn from(settings: $kind) -> Self {
                    Self::$kind(Arc::new(settings))
                }
            }

            impl sealed::Sealed for $kind {}

            impl Settings for $kind {
                const KIND: ConstraintKind = ConstraintKind::$kind;

                #[inline]
                fn within(constraint: &Constraint) -> Option<&Self> {
                    if let Constraint::$kind(settings) = constraint { Some(settings) } else { None }
                }

                #[inline]
                fn within_mut(constraint: &mut Constraint) -> Option<&mut Self> {
                    if let Constraint::$kind(settings) = constraint { Some(Arc::make_mut(settings)) } else { None }
                }

                fn binds_like(&self, other: &Self) -> bool {
                    (self.moment(), self.shape()) == (other.moment(), other.shape())
                        && self.links().eq(other.links())
                }
            }
        )+
    };
}

constraints! {
    in_lanes: CopyRotation, CopyPosition, TwoBoneIk, LookAt, RotationLimit, SpringBones;
    alone: CopyTransform, ReverseFk, Walker, WeaponRig, ChainIk, SplineIk, TwistBones, CustomStep;
    either: FootIk;
    passive: SpringCollider;
}

impl Constraint {
    /// Gives a `RotationLimit` or a `TwistBones` that has no `rest` this one.
    pub fn fill_rest(&mut self, rest: Quat) {
        match self {
            Self::RotationLimit(limit) if limit.rest.is_none() => {
                Arc::make_mut(limit).rest = Some(rest)
            }
            Self::TwistBones(twist) if twist.rest.is_none() => {
                Arc::make_mut(twist).rest = Some(rest)
            }
            _ => {}
        }
    }
}

impl ConstraintKind {
    /// Whether it may cast at the ground, and so needs its [`Caster`](crate::Caster) filled in.
    pub fn asks_ground(self) -> bool {
        matches!(self, Self::FootIk | Self::Walker | Self::WeaponRig | Self::CustomStep)
    }
}

impl fmt::Display for ConstraintKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
