//! The scene's `Mover`s: their input, their bodies and their events.

#[cfg_attr(not(feature = "nav"), path = "no_agents.rs")]
mod agents;
#[cfg(feature = "nav")]
mod navmeshes;

use glam::{Affine3A, Vec3};
use hecs::{Entity, World};
use ik_core::{Caster, Driver, MoveInput, Mover, MoverStatus, NavState};
use ik_physics_rapier::Motor;
use ik_world::{DebugDraw, DefaultHost, Gizmo, IkRuntime, RagdollStatus, Transform, ragdoll_root};

use self::agents::{Agent, NavMeshes};
use crate::diagnostics::Cause;
use crate::load::WorldPose;
use crate::play::physics::{Hierarchy, Physics};
use crate::play::scripting::Scripting;
use crate::play::warnings::Warnings;

#[derive(Default)]
pub(crate) struct Movers {
    /// Sorted by entity id.
    bodies: Vec<MoverBody>,
    navmeshes: NavMeshes,
    /// The events of the latest frame.
    events: Vec<(Entity, &'static str)>,
    /// The movers whose ragdolls are down, sorted.
    fallen: Vec<Entity>,
}

struct MoverBody {
    entity: Entity,
    caster: Caster,
    motor: Motor,
    agent: Agent,
    status: MoverStatus,
}

/// What stepping a mover reads and writes.
struct MoverContext<'a> {
    world: &'a mut World,
    #[cfg_attr(not(feature = "nav"), allow(dead_code, reason = "only agents look up names"))]
    runtime: &'a mut IkRuntime,
    physics: &'a Physics,
    warnings: &'a mut Warnings,
    dt: f32,
}

impl Movers {
    /// Called once, when everything has been spawned.
    pub fn new(world: &mut World, physics: &Physics, warnings: &mut Warnings) -> Self {
        let mut entities = Vec::from_iter(world.query_mut::<Entity>().with::<&Mover>());
        entities.sort_by_key(|entity| entity.id());
        let mut carried = physics.carried(world);
        let bodies = entities.into_iter().map(|entity| {
            if !physics.has_colliders() {
                let needs = Cause::Needs { what: "`Mover`", needs: "a `Collider` to stand on" };
                warnings.report_component(entity, "Mover", "", needs);
            }
            _ = world.insert_one(entity, MoverStatus::new());

            let mut caster = Caster::default();
            caster.own = carried.remove(&entity).unwrap_or_default();
            MoverBody {
                entity,
                caster,
                motor: Motor::default(),
                agent: Agent::default(),
                status: MoverStatus::default(),
            }
        });
        Self { bodies: bodies.collect(), ..Self::default() }
    }

    /// Moves each mover against the colliders' current poses, and then updates the colliders that
    /// it carries.
    pub fn advance(
        &mut self,
        world: &mut World,
        runtime: &mut IkRuntime,
        physics: &mut Physics,
        warnings: &mut Warnings,
        dt: f32,
    ) {
        self.events.clear();
        self.list_fallen(world);
        let mut context = MoverContext { world, runtime, physics, warnings, dt };
        for body in &mut self.bodies {
            let is_down = self.fallen.binary_search(&body.entity).is_ok();
            let Some(status) = body.step(&mut context, &mut self.navmeshes, is_down) else {
                continue;
            };
            let became = |state| status.nav == state && body.status.nav != state;
            let events = [
                ("jump", status.jumped),
                ("land", status.landed),
                ("arrive", became(NavState::Arrived)),
                ("no_route", became(NavState::NoRoute)),
            ];
            let happened = events.into_iter().filter(|(_, happened)| *happened);
            self.events.extend(happened.map(|(name, _)| (body.entity, name)));
            if let Ok(component) = context.world.query_one_mut::<&mut MoverStatus>(body.entity) {
                component.clone_from(&status);
            }
            body.status = status;
        }
        if !self.bodies.is_empty() {
            physics.sync_bodies(world);
        }
    }

    fn list_fallen(&mut self, world: &World) {
        let mut statuses = world.query::<(Entity, &RagdollStatus)>();
        let down = statuses.iter().filter(|(_, status)| status.is_down());
        self.fallen.clear();
        self.fallen.extend(down.map(|(entity, _)| ragdoll_root::<DefaultHost>(world, entity)));
        self.fallen.sort_unstable();
    }

    pub fn send_events(&self, scripting: &mut Scripting) {
        self.events.iter().for_each(|&(entity, event)| scripting.send(entity, event));
    }

    /// Shows capsules and paths: all of them, or those that move `only`.
    pub fn debug_draw(&self, world: &World, only: Option<Entity>, draw: &mut dyn DebugDraw) {
        let hierarchy = Hierarchy::of(world);
        let is_shown = |body: &&MoverBody| {
            only.is_none_or(|only| {
                hierarchy.upward_from(only).any(|ancestor| ancestor == body.entity)
            })
        };
        for body in self.bodies.iter().filter(is_shown) {
            let mover = world.get::<&Mover>(body.entity).ok().filter(|mover| mover.check().is_ok());
            if let Some((mover, transform)) = mover.zip(hierarchy.authored_world(body.entity)) {
                let up = |height: f32| Vec3::from(transform.translation) + Vec3::Y * height;
                let radius = mover.radius;
                let height = mover.full_height();
                draw.capsule(Gizmo::Collider, up(radius), up(height - radius), radius);
                body.agent.debug_draw(draw);
            }
        }
    }
}

impl MoverBody {
    /// `None` if the entity or its `Mover` is gone, or cannot move.
    fn step(
        &mut self,
        context: &mut MoverContext,
        navmeshes: &mut NavMeshes,
        is_down: bool,
    ) -> Option<MoverStatus> {
        let entity = self.entity;
        let dt = context.dt;
        let (local, live_mover) =
            context.world.query_one_mut::<(&Transform, &mut Mover)>(entity).ok()?;
        // Frame 0 has no duration, so a jump is left for frame 1 to consume.
        let player_input =
            if dt > 0.0 { live_mover.take_input() } else { live_mover.input.clone() };
        let local = *local;
        let mover = live_mover.clone();
        let parent = parent_world(context.world, entity);
        let parent_rotation = WorldPose::from(parent).rotation;
        let mut root = Transform::at(parent.transform_point3(local.translation))
            .with_rotation(parent_rotation * local.rotation);

        let ai_input = self.agent.steer(entity, &mover, root.translation, context, navmeshes);
        let input = match mover.driver {
            _ if is_down => MoveInput::new(),
            Driver::Ai => ai_input,
            Driver::Player => player_input,
        };
        let status = (self.motor)
            .step(&context.physics.ground(), &self.caster, &mover, &input, &mut root, dt)
            .map_err(|error| {
                context.warnings.report_component(
                    entity,
                    "Mover",
                    error.field,
                    Cause::Halted(error),
                )
            })
            .ok()?;
        if mover.driver == Driver::Player || is_down {
            self.agent.stand_by(input.velocity);
        }

        let position = parent.inverse().transform_point3(root.translation);
        // Under a parent with zero scale, no local position gives this world position.
        if position.is_finite() {
            let local = context.world.query_one_mut::<&mut Transform>(entity).ok()?;
            local.translation = position;
            local.rotation = parent_rotation.inverse() * root.rotation;
        }
        Some(status.nav(self.agent.state()))
    }
}

fn parent_world(world: &World, entity: Entity) -> Affine3A {
    let hierarchy = Hierarchy::of(world);
    hierarchy.parent(entity).and_then(|parent| hierarchy.authored_world(parent)).unwrap_or_default()
}
