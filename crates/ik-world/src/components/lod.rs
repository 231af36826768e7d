//! Sets levels of detail by distance.

use arrayvec::ArrayVec;
use hecs::{Entity, World};
use ik_core::glam::Vec3;
use ik_core::{Lod, LodViewpoint};

use super::ancestry::parent_to_ancestor;
use super::{DefaultHost, Host};

/// Far more than a split screen has.
const MAX_VIEWPOINTS: usize = 64;
/// Parents that go on for longer than this form a cycle.
const MAX_DEPTH: usize = 1024;

/// Sets every [`Lod`] by its entity's distance from the entities that have a [`LodViewpoint`], of which
/// the first 64 count. With none it changes nothing. Call it before each update.
///
/// A `phase` of 0 is replaced by one from the entity's id, which spreads the solves over the frames.
///
/// ```
/// # use ik_world::{glam::Vec3, *};
/// let mut world = hecs::World::new();
/// world.spawn((Transform::IDENTITY, LodViewpoint::new()));
/// let extra = world.spawn((Transform::at(Vec3::Z * 50.0), Lod::new()));
/// set_lod_by_distance(&mut world);
/// assert_eq!(world.get::<&Lod>(extra)?.every, 4);
/// # Ok::<(), hecs::ComponentError>(())
/// ```
pub fn set_lod_by_distance(world: &mut World) {
    set_lod_by_distance_with::<DefaultHost>(world);
}

/// [`set_lod_by_distance`] for a host's own components.
pub fn set_lod_by_distance_with<H: Host>(world: &mut World) {
    let mut query = world.query::<(&LodViewpoint, Link<H>)>();
    let viewpoints =
        query.iter().take(MAX_VIEWPOINTS).map(|(it, link)| (it, position::<H>(world, link)));
    let viewpoints = ArrayVec::<_, MAX_VIEWPOINTS>::from_iter(viewpoints);
    if viewpoints.is_empty() {
        return;
    }
    for (lod, link @ (entity, ..)) in &mut world.query::<(&mut Lod, Link<H>)>() {
        let place = position::<H>(world, link);
        lod.set_by_distance(viewpoints.iter().map(|&(it, eye)| (it, eye.distance(place))));
        if lod.phase == 0 {
            // The golden ratio spreads ids of any stride. The top bits are the well mixed ones.
            // Only 24 are kept, since a field's path reads a number as an `f32`.
            lod.phase = entity.id().wrapping_mul(0x9e37_79b9).reverse_bits() & 0xff_ffff;
        }
    }
}

/// An entity's place in the hierarchy.
type Link<'a, H> = (Entity, Option<&'a <H as Host>::Local>, Option<&'a <H as Host>::Parent>);

/// The world position, from local transforms, so that a rollback sets the same levels again.
fn position<H: Host>(world: &World, (entity, local, parent): Link<H>) -> Vec3 {
    let own = local.map_or(Vec3::ZERO, |local| H::local(local).translation);
    if parent.and_then(H::parent).is_none() {
        return own;
    }
    parent_to_ancestor::<H>(world, entity, MAX_DEPTH).transform_point3(own)
}
