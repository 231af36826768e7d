//! Steps every `Mover` of a hecs world.

use std::fmt;

use ik_core::glam::{Quat, Vec3};
use ik_core::{
    Caster, Driver, MoveInput, Mover, MoverStatus, PhysicsHandles, RagdollStatus, RangeError,
    Transform,
};
use ik_world::hecs::{Entity, Or, World};
use ik_world::{
    DefaultHost, Host, ModelInstance, PackedModel, WritableHost, ancestry, parent_to_world,
    ragdoll_root,
};
use rapier3d::prelude::{Collider, ColliderHandle};

use crate::{Motor, RapierGround};

/// A [`Mover`] that did not move, because a setting is out of range.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoverError {
    /// The entity with the mover.
    pub entity: Entity,
    /// The setting, and its range.
    pub cause: RangeError,
}

impl fmt::Display for MoverError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the Mover on entity {:?}: {}", self.entity, self.cause)
    }
}

impl std::error::Error for MoverError {}

/// What a mover takes from its entity and those under it, found again in each frame.
#[derive(Default)]
struct OwnBody {
    /// The colliders that it passes through.
    caster: Caster,
    /// The direction that its body faces, in its own space.
    forward: Option<Vec3>,
}

/// Moves the entity of each [`Mover`] for `dt` seconds, and writes its [`MoverStatus`]. Call it
/// after the physics step and before the update.
///
/// The input is [`Mover::input`](Mover#structfield.input), or under [`Driver::Ai`] a [`MoveInput`]
/// component on the same entity. A mover waits while its ragdoll is down, and passes through the
/// [`PhysicsHandles`] on and under its entity.
///
/// A new mover gets a [`Motor`] and a status. If it has a status already, as from a saved game, it
/// goes on at that velocity. The error is that of the first mover with a bad setting; all the
/// others have moved.
///
/// ```
/// use ik_physics_rapier::{RapierGround, rapier3d::prelude::*, step_movers};
/// use ik_world::{MoveInput, Mover, Transform, glam::Vec3, hecs::World};
///
/// let (mut world, mut physics) = (World::new(), PhysicsWorld::new());
/// physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(5.0, 0.25, 5.0));
/// let input = MoveInput::new().velocity(Vec3::X * 2.0);
/// let hero = world.spawn((Transform::IDENTITY, Mover::new().input(input)));
///
/// physics.step();
/// step_movers(&mut world, &RapierGround::new(&physics), 0.5)?;
/// let position = world.get::<&Transform>(hero)?.translation;
/// assert!(position.distance(Vec3::new(1.0, 0.25, 0.0)) < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn step_movers(
    world: &mut World,
    ground: &RapierGround<impl Fn(&Caster, ColliderHandle, &Collider) -> bool + Sync>,
    dt: f32,
) -> Result<(), MoverError> {
    step_movers_with::<DefaultHost>(world, ground, dt)
}

/// As [`step_movers`], with a game's own components.
pub fn step_movers_with<H: WritableHost>(
    world: &mut World,
    ground: &RapierGround<impl Fn(&Caster, ColliderHandle, &Collider) -> bool + Sync>,
    dt: f32,
) -> Result<(), MoverError> {
    if world.query_mut::<&Mover>().into_iter().next().is_none() {
        return Ok(());
    }
    equip_new_movers(world);
    list_colliders::<H>(world);
    find_forward::<H>(world);
    mark_knocked_down::<H>(world);

    type Parts<'a> = (Entity, &'a mut Mover, &'a mut Motor, &'a mut MoverStatus, &'a OwnBody);
    let mut first_error = None;
    for ((entity, mover, motor, status, body), ai_input) in
        &mut world.query::<(Parts, Option<&MoveInput>)>().with::<&H::Local>()
    {
        // A frame with no duration leaves a jump for the next one.
        let player_input = if dt > 0.0 { mover.take_input() } else { mover.input.clone() };
        let input = match mover.driver {
            _ if status.knocked_down => MoveInput::new(),
            Driver::Player => player_input,
            Driver::Ai => ai_input.cloned().unwrap_or_default(),
        };
        let forward = body.forward.filter(|_| mover.forward == Vec3::ZERO);
        let mover = mover.clone().forward(forward.unwrap_or(mover.forward));
        let step = |root: &mut _| motor.step(ground, &body.caster, &mover, &input, root, dt);
        let moved = in_world_space::<H, _>(world, entity, step).unwrap_or_else(|cause| {
            first_error.get_or_insert(MoverError { entity, cause });
            MoverStatus::new().grounded(status.grounded)
        });
        *status = moved.nav(status.nav).knocked_down(status.knocked_down);
    }
    first_error.map_or(Ok(()), Err)
}

fn equip_new_movers(world: &mut World) {
    type Parts<'a> = (Entity, Option<&'a Motor>, Option<&'a MoverStatus>);
    let movers = world.query_mut::<Parts>().with::<&Mover>();
    let new = movers.without::<(&Motor, &MoverStatus, &OwnBody)>().into_iter();
    let parts = new.map(|(entity, motor, status)| {
        let motor = motor.cloned().or(status.map(Motor::resuming)).unwrap_or_default();
        (entity, (motor, status.cloned().unwrap_or_default(), OwnBody::default()))
    });
    for (entity, parts) in Vec::from_iter(parts) {
        _ = world.insert(entity, parts);
    }
}

fn list_colliders<H: Host>(world: &mut World) {
    fn add(to: &mut Caster, handles: &PhysicsHandles) {
        to.own.bodies.extend(&handles.bodies);
        to.own.colliders.extend(&handles.colliders);
    }
    for (OwnBody { caster, .. }, own) in
        world.query_mut::<(&mut OwnBody, Option<&PhysicsHandles>)>()
    {
        caster.own.bodies.clear();
        caster.own.colliders.clear();
        own.inspect(|own| add(caster, own));
    }
    // A level's colliders are mostly siblings, so one walk up from their parent serves them all.
    let mut parent_without_movers = None;
    for (handles, parent) in &mut world.query::<(&PhysicsHandles, &H::Parent)>() {
        let Some(parent) = H::parent(parent).filter(|&it| Some(it) != parent_without_movers) else {
            continue;
        };
        parent_without_movers = Some(parent);
        for carrier in ancestry::<H>(world, parent) {
            if let Ok(mut body) = world.get::<&mut OwnBody>(carrier) {
                add(&mut body.caster, handles);
                parent_without_movers = None;
            }
        }
    }
}

/// Finds the facing of the body on each mover's entity, or else on a child. A child that is rotated
/// has been turned to face +Z by the game.
fn find_forward<H: Host>(world: &mut World) {
    type AnyModel<'a> = Or<&'a PackedModel, &'a ModelInstance>;
    fn forward(model: AnyModel, local: Transform) -> Option<Vec3> {
        let anatomy = match model {
            Or::Left(packed) | Or::Both(packed, _) => packed.model().body(),
            Or::Right(instance) => instance.model().body(),
        };
        let has_legs = !anatomy.soles.is_empty();
        has_legs.then(|| anatomy.facing_in_clips.forward * local.scale)
    }
    for (body, local, model) in world.query_mut::<(&mut OwnBody, &H::Local, Option<AnyModel>)>() {
        body.forward = model.and_then(|model| forward(model, H::local(local)));
    }
    let mut children = world.query::<(AnyModel, Option<&H::Local>, &H::Parent)>();
    for (model, local, parent) in &mut children {
        let local = local.map_or(Transform::IDENTITY, H::local);
        if local.rotation == Quat::IDENTITY
            && let Some(Ok(mut body)) = H::parent(parent).map(|it| world.get::<&mut OwnBody>(it))
        {
            body.forward = body.forward.or_else(|| forward(model, local));
        }
    }
}

fn mark_knocked_down<H: Host>(world: &mut World) {
    world.query_mut::<&mut MoverStatus>().into_iter().for_each(|it| it.knocked_down = false);
    for (entity, ragdoll) in &mut world.query::<(Entity, &RagdollStatus)>() {
        if ragdoll.is_down()
            && let Ok(mut status) = world.get::<&mut MoverStatus>(ragdoll_root::<H>(world, entity))
        {
            status.knocked_down = true;
        }
    }
}

/// Lets `step` move an entity's world position and rotation, and writes them back as local ones.
fn in_world_space<H: WritableHost, E>(
    world: &World,
    entity: Entity,
    step: impl FnOnce(&mut Transform) -> Result<MoverStatus, E>,
) -> Result<MoverStatus, E> {
    let parent = parent_to_world::<H>(world, entity);
    let turn = Some(parent.to_scale_rotation_translation().1).filter(|turn| turn.is_finite());
    let turn = turn.map_or(Quat::IDENTITY, Quat::normalize);
    let mut component = world.get::<&mut H::Local>(entity).expect("the query asked for it");
    let local = H::local(&component);
    let mut root = Transform::at(parent.transform_point3(local.translation))
        .with_rotation(turn * local.rotation);
    let status = step(&mut root)?;
    let translation = parent.inverse().transform_point3(root.translation);
    // Under a parent with zero scale, no local position gives this world position.
    if translation.is_finite() {
        let rotation = turn.inverse() * root.rotation;
        H::set_local(&mut component, Transform { translation, rotation, ..local });
    }
    Ok(status)
}
