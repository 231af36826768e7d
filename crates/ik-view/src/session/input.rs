//! What a player does to a scene, in a form that can be logged and replayed.

use glam::{Vec2, Vec3};
use hecs::{Component, Entity};
use ik_core::{Driver, MoveInput, Mover, Name, NavAgent, Ragdoll, RagdollMode, Target};
use ik_scene::Scene;

/// The state of the keyboard or a gamepad.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// X is to the camera's right and Y is away from it. It is at most 1 long.
    pub stick: Vec2,
    pub run: bool,
    /// Whether jump has just been pressed.
    pub jump: bool,
}

/// An entity is given by its rank among those with the component, which an edit seldom changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// It holds until the next `Drive`, or a `Goal` for the same entity.
    Drive {
        mover: usize,
        velocity: Vec3,
    },
    Jump,
    Goal {
        mover: usize,
        position: Vec3,
    },
    Hit {
        ragdoll: usize,
        bone: Name,
        impulse: Vec3,
    },
    GetUp,
}

/// The input that lasts from frame to frame.
#[derive(Default)]
pub struct Player {
    driving: Option<(usize, Vec3)>,
}

impl Player {
    pub fn take(&mut self, inputs: &[Input]) {
        for input in inputs {
            match *input {
                Input::Drive { mover, velocity } => self.driving = Some((mover, velocity)),
                Input::Goal { mover, .. } => _ = self.driving.take_if(|it| it.0 == mover),
                _ => {}
            }
        }
    }

    /// Gives a scene its input for the next step.
    pub fn act(&self, inputs: &[Input], scene: &mut Scene) {
        inputs.iter().for_each(|input| _ = input.apply(scene));
        if let Some((mover, velocity)) = self.driving
            && let Some(&entity) = ranked::<Mover>(scene).get(mover)
        {
            let jump = inputs.contains(&Input::Jump);
            scene.drive(entity, MoveInput::new().velocity(velocity).jump(jump));
        }
    }
}

impl Input {
    /// `None` if what it is meant for is gone.
    fn apply(&self, scene: &mut Scene) -> Option<()> {
        match self {
            Self::Drive { .. } | Self::Jump => {}
            Self::Goal { mover, position } => {
                let entity = *ranked::<Mover>(scene).get(*mover)?;
                let (mover, agent) =
                    scene.world_mut().query_one_mut::<(&mut Mover, &mut NavAgent)>(entity).ok()?;
                mover.driver = Driver::Ai;
                (agent.target, agent.target_position) = (Target::None, Some(*position));
            }
            Self::Hit { ragdoll, bone, impulse } => {
                let entity = *ranked::<Ragdoll>(scene).get(*ragdoll)?;
                let ragdoll = scene.world_mut().query_one_mut::<&mut Ragdoll>(entity).ok()?;
                // Hitboxes ignore hits.
                if ragdoll.mode == RagdollMode::Animated {
                    ragdoll.mode = RagdollMode::Powered;
                }
                scene.control().on(entity).ragdoll_hit(bone, *impulse).ok()?;
            }
            Self::GetUp => {
                let ragdolls = scene.world_mut().query_mut::<&mut Ragdoll>().into_iter();
                let limp = ragdolls.filter(|ragdoll| ragdoll.mode == RagdollMode::Limp);
                limp.for_each(|ragdoll| ragdoll.mode = RagdollMode::Powered);
            }
        }
        Some(())
    }
}

/// The entities with a component, in the order that they were spawned.
pub fn ranked<T: Component>(scene: &Scene) -> Vec<Entity> {
    let mut entities = Vec::from_iter(scene.world().query::<Entity>().with::<&T>().iter());
    entities.sort_unstable_by_key(|entity| entity.id());
    entities
}
