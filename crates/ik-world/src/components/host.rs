//! The [`Host`] trait, which lets a game keep its own transform, parent and name components.

use hecs::{Component, DynamicBundle, Entity};
use ik_core::glam::Affine3A;
use ik_core::{Name, Transform};

use super::{GlobalTransform, Parent};

/// Tells the runtime which of a game's own components to use instead of the default ones.
///
/// They are converted only when they are read or written. One component type may be used for
/// several of the associated types.
pub trait Host: 'static {
    /// Holds an entity's transform in its parent's space.
    type Local: Component;
    /// Receives an entity's solved transform in world space.
    type World: Component;
    /// Holds an entity's parent.
    type Parent: Component;
    /// Holds an entity's name.
    type Name: Component;

    /// Reads a local transform.
    fn local(local: &Self::Local) -> Transform;

    /// Writes a world transform.
    fn set_world(world: &mut Self::World, solved: Affine3A);

    /// Reads a parent.
    fn parent(parent: &Self::Parent) -> Option<Entity>;

    /// Reads a name.
    fn name(name: &Self::Name) -> &str;

    /// The copy of a name that the runtime keeps, to notice a change. Where the component holds a
    /// [`Name`], return a clone of it: clones compare by address, without reading the text.
    fn share_name(name: &Self::Name) -> Name {
        Self::name(name).into()
    }
}

/// A [`Host`] whose components can be created and written, for
/// [`spawn_model_with`](crate::spawn_model_with) and the other functions that end in `_with`.
pub trait WritableHost: Host {
    /// The components of a new bone: all four of the host's, and any others that the host needs.
    fn node(name: &Name, local: Transform, parent: Entity) -> impl DynamicBundle;

    /// Writes a local transform.
    fn set_local(local: &mut Self::Local, transform: Transform);
}

/// The default components: [`Transform`], [`GlobalTransform`], [`Parent`] and [`Name`].
#[derive(Clone, Copy, Debug)]
pub enum DefaultHost {}

impl Host for DefaultHost {
    type Local = Transform;
    type World = GlobalTransform;
    type Parent = Parent;
    type Name = Name;

    #[inline]
    fn local(local: &Transform) -> Transform {
        *local
    }

    #[inline]
    fn set_world(world: &mut GlobalTransform, solved: Affine3A) {
        world.0 = solved;
    }

    #[inline]
    fn parent(parent: &Parent) -> Option<Entity> {
        Some(parent.0)
    }

    #[inline]
    fn name(name: &Name) -> &str {
        name
    }

    fn share_name(name: &Name) -> Name {
        name.clone()
    }
}

impl WritableHost for DefaultHost {
    fn node(name: &Name, local: Transform, parent: Entity) -> impl DynamicBundle {
        (name.clone(), local, GlobalTransform::default(), Parent(parent))
    }

    #[inline]
    fn set_local(local: &mut Transform, transform: Transform) {
        *local = transform;
    }
}
