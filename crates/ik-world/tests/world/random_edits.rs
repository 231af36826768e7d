//! However the world came to be as it is, the result is that of a runtime that sees it first.

use std::sync::Arc;

use fastrand::Rng;
use ik_core::{Node, Skeleton, Skin};
use ik_world::glam::{Affine3A, Vec3, vec3};
use ik_world::hecs::{Component, Entity, World};
use ik_world::*;

use crate::support::{Stage, *};

/// Few, so that they clash.
const NAMES: [&str; 9] = ["A", "B", "C", "D", "E", "a", "rig:B", "A/B", ""];

struct Editor {
    stage: Stage,
    random: Rng,
    /// Despawned ones stay, to be used as parents and targets.
    spawned: Vec<Entity>,
}

impl Editor {
    fn new(seed: u64) -> Self {
        let mut editor =
            Self { stage: Stage::default(), random: Rng::with_seed(seed), spawned: Vec::new() };
        (0..6).for_each(|_| editor.spawn_chain());
        editor
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.random.usize(..NAMES.len())]
    }

    fn vector(&mut self) -> Vec3 {
        vec3(self.random.f32(), self.random.f32(), self.random.f32()) * 2.0 - 1.0
    }

    fn transform(&mut self) -> Transform {
        let scale = if self.random.u8(..8) == 0 { self.vector() * 0.3 + 1.0 } else { Vec3::ONE };
        Transform {
            translation: self.vector(),
            rotation: euler_degrees(self.vector() * 180.0),
            scale,
        }
    }

    /// Nearly always a living one.
    fn entity(&mut self) -> Entity {
        let living = self.spawned.iter().filter(|&&entity| self.stage.world.contains(entity));
        let chosen =
            self.random.choice(living.collect::<Vec<_>>()).filter(|_| self.random.u8(..20) > 0);
        *chosen.unwrap_or(&self.spawned[self.random.usize(..self.spawned.len())])
    }

    fn target(&mut self) -> Target {
        match self.random.u8(..6) {
            0 => self.entity().as_target(),
            1 => self.entity().bone(self.name()),
            2 => format!("{}/{}", self.name(), self.name()).as_str().into(),
            _ => self.name().into(),
        }
    }

    fn bone(&mut self) -> &'static str {
        if self.random.u8(..5) == 0 { self.name() } else { "" }
    }

    fn run(&mut self) -> Run {
        [Run::Early, Run::InOrder, Run::InOrder, Run::Late][self.random.usize(..4)]
    }

    fn spawn_chain(&mut self) {
        let mut parent = (!self.spawned.is_empty() && self.random.bool()).then(|| self.entity());
        for _ in 0..self.random.usize(1..6) {
            let parts = (Name::from(self.name()), self.transform(), GlobalTransform::default());
            let entity = self.stage.world.spawn(parts);
            parent
                .replace(entity)
                .into_iter()
                .for_each(|above| self.stage.put(entity, Parent(above)));
            self.spawned.push(entity);
        }
    }

    /// Of two entities, with the first as a skin joint.
    fn model(&mut self) -> ModelInstance {
        let nodes = vec![Node::new("", None, Transform::IDENTITY); 2];
        let mut model = Model::new(Skeleton::new(nodes).unwrap());
        model.add_skin(Skin::new([(0, Affine3A::IDENTITY)])).unwrap();
        ModelInstance::new(&Arc::new(model), [self.entity(), self.entity()])
    }

    /// A chain of three bones, whose last may watch something.
    fn packed(&mut self) -> PackedModel {
        let nodes =
            [None, Some(0), Some(1)].map(|parent| Node::new(self.name(), parent, self.transform()));
        let mut packed =
            PackedModel::new(&Arc::new(Model::new(Skeleton::new(nodes.into()).unwrap())));
        if self.random.bool() {
            packed.insert(2, watch(self.target())).unwrap();
        }
        packed
    }

    /// Puts the component on some entity, or at one chance in `removals` takes it off.
    fn toggle<C: Component>(&mut self, removals: u8, make: impl FnOnce(&mut Self) -> C) {
        let (entity, component) = (self.entity(), make(self));
        if self.random.u8(..removals) == 0 {
            _ = self.stage.world.remove_one::<C>(entity);
        } else {
            _ = self.stage.world.insert_one(entity, component);
        }
    }

    fn edit(&mut self) {
        match self.random.u8(..20) {
            0 | 1 if self.stage.world.len() < 30 => self.spawn_chain(),
            0..=2 => {
                let entity = self.entity();
                _ = self.stage.world.despawn(entity);
            }
            3 | 4 => self.toggle(8, |editor| Name::from(editor.name())),
            5..=7 => self.toggle(8, |editor| Parent(editor.entity())),
            8 => self.toggle(2, |_| CharacterRoot),
            9 => self.toggle(8, Self::transform),
            10 => self.toggle(3, |it| {
                let arm = reach(it.target()).target_position(it.vector()).run(it.run());
                let pole = if it.random.bool() { it.target() } else { Target::None };
                arm.pole_target(pole).upper(it.bone()).mid(it.bone())
            }),
            11 => {
                self.toggle(3, |it| watch(it.target()).target_position(it.vector()).run(it.run()))
            }
            12 => self.toggle(2, |it| {
                let feet = FootIk::new().left_foot(it.name()).right_foot(it.bone()).hips(it.bone());
                feet.fallback_ground_height(0.2)
            }),
            13 => self.toggle(4, Self::model),
            14 => self.toggle(2, |_| AnimationPlayer::new()),
            17 | 18 => self.toggle(3, Self::packed),
            19 => self.toggle(3, |it| Socket(it.random.usize(..4))),
            15 => {
                let target = self.target();
                let looks = self.stage.world.query_mut::<&mut LookAt>().into_iter();
                looks.filter(|_| self.random.bool()).for_each(|look| look.target = target.clone());
            }
            _ => {
                for look in self.stage.world.query_mut::<&mut LookAt>() {
                    look.weight = f32::from(self.random.u8(..4)) / 2.0;
                }
            }
        }
    }
}

/// Limbs rightly remember a hinge, and a fresh runtime cannot. A frame at weight 0 makes them
/// forget it, and binds nothing.
fn rest_limbs(stage: &mut Stage) {
    let weigh = |world: &mut World, weight| {
        world.query_mut::<&mut TwoBoneIk>().into_iter().for_each(|arm| arm.weight = weight);
        world.query_mut::<&mut FootIk>().into_iter().for_each(|feet| feet.weight = weight);
    };
    let binds = stage.ik.stats().binds;
    weigh(&mut stage.world, 0.0);
    stage.update();
    weigh(&mut stage.world, 1.0);
    assert_eq!(stage.ik.stats().binds, binds);
}

/// Without suggestions, which are those of the frame in which a name went missing.
fn causes(stage: &Stage) -> Vec<String> {
    let cause = |diagnostic: &Diagnostic| {
        let message = diagnostic.to_string();
        format!("{:?} {}", diagnostic.entity, message.split("; did you mean").next().unwrap())
    };
    let mut causes: Vec<_> = stage.ik.diagnostics().map(cause).collect();
    causes.sort();
    causes
}

/// Updates with every output cleared, so that one left unwritten shows.
fn outcome(stage: &mut Stage, propagates_scenery: bool) -> Vec<(Entity, [u32; 12])> {
    for output in stage.world.query_mut::<&mut GlobalTransform>() {
        output.0 = Affine3A::ZERO;
    }
    stage.ik.set_propagates_scenery(propagates_scenery);
    stage.update();
    stage.bits()
}

#[test]
fn a_runtime_that_saw_every_edit_agrees_with_a_fresh_one() {
    let (mut solved_limbs, mut most_waves) = (0, 0);
    for seed in 0..40 {
        let mut editor = Editor::new(seed);
        for frame in 0..250 {
            (0..editor.random.u8(..5)).for_each(|_| editor.edit());
            let (stage, scenery) = (&mut editor.stage, seed % 4 != 0);
            let (pose, problems) = (outcome(stage, scenery), causes(stage));
            let seasoned = std::mem::take(&mut stage.ik);

            let place = format!("seed {seed}, frame {frame}");
            let fresh_pose = outcome(stage, scenery);
            assert_eq!(problems, causes(stage), "{place}");
            assert_eq!(pose.iter().zip(&fresh_pose).find(|(old, new)| old != new), None, "{place}");
            let size = |stats: Stats| (stats.characters, stats.joints, stats.rigs, stats.waves);
            assert_eq!(size(seasoned.stats()), size(stage.ik.stats()), "{place}");

            solved_limbs += pose.iter().filter_map(|&(entity, _)| seasoned.reach(entity)).count();
            most_waves = most_waves.max(seasoned.stats().waves);
            stage.ik = seasoned;
            rest_limbs(stage);
        }
    }
    assert!(solved_limbs > 2000 && most_waves > 2, "{solved_limbs} limbs, {most_waves} waves");
}

#[test]
fn wild_numbers_and_stale_snapshots_among_the_edits_leave_no_poison() {
    const WILD: [f32; 7] = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e-40, 3e30, f32::MAX];
    for seed in 0..40 {
        let (mut editor, mut saved) = (Editor::new(seed), Snapshot::new());
        for _ in 0..150 {
            (0..editor.random.u8(..5)).for_each(|_| editor.edit());
            let wild = editor.random.choice(WILD).unwrap();
            match editor.random.u8(..12) {
                0 => editor.toggle(9, |it| Transform::at(it.vector() * wild)),
                1 => editor.toggle(9, |it| it.transform().with_scale(Vec3::splat(wild))),
                2 => editor.toggle(3, |_| SpringBones::new().tip_length(0.1).stiffness(wild)),
                3 => editor.toggle(2, |_| CharacterSettings::new().length_scale(wild)),
                4 | 5 => editor.toggle(3, |it| {
                    Lod::new()
                        .every(it.random.u32(..4))
                        .asleep(it.random.bool())
                        .rays(it.random.bool())
                        .fade(wild)
                }),
                6 => editor.stage.update_by(wild),
                7 => editor.stage.ik.save(&editor.stage.world, &mut saved),
                8 => _ = editor.stage.ik.restore(&mut editor.stage.world, &saved),
                _ => {}
            }
            editor.stage.update();
        }
        let world = &mut editor.stage.world;
        world.query_mut::<&mut Transform>().into_iter().for_each(|it| *it = Transform::at(Vec3::Y));
        world.query_mut::<&mut Lod>().into_iter().for_each(|it| *it = Lod::new());
        world
            .query_mut::<&mut CharacterSettings>()
            .into_iter()
            .for_each(|it| it.length_scale = 1.0);
        (0..2).for_each(|_| editor.stage.update());
        let outputs = editor.stage.world.query_mut::<&GlobalTransform>();
        assert!(outputs.into_iter().all(|output| output.0.is_finite()), "seed {seed}");
    }
}
