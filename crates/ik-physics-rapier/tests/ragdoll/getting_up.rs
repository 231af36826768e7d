//! A limp ragdoll gets up where it lies.

use ik_core::glam::{Quat, Vec3};
use ik_world::*;

use crate::game::*;

/// Knocks the hero over along `direction`, and lets it come to rest.
fn knock_down(game: &mut Game, direction: Vec3) {
    game.set_mode(RagdollMode::Powered);
    game.play(0.3);
    game.hit("Chest", direction * 250.0);
    game.play(7.0);
    assert!(game.status().resting);
}

#[test]
fn it_says_how_it_lies_and_stands_up_there_as_if_it_had_never_fallen() {
    for (push, face_up) in [(-1.0, true), (1.0, false)] {
        let turn = Quat::from_rotation_y(1.0);
        let place = Transform::at(Vec3::Y * 0.5).with_rotation(turn);
        let model = ik_samples::mannequin().into();
        let on_a_stage = |place| {
            let mut game = Game::new(&model, place, "Idle");
            game.add_box(Vec3::ZERO, Vec3::new(9.0, 0.5, 9.0));
            game.add(FootIk::new());
            game
        };
        let mut game = on_a_stage(place);
        knock_down(&mut game, turn * Vec3::Z * push);
        let (status, still) = (game.status(), game.still());
        let (hips, head) = (still.at(game.node("Hips")), still.at(game.node("Head")));
        assert_eq!(status.face_up, face_up);
        assert!(status.position.distance(hips.with_y(0.5)) < 0.06, "{status:?}");
        // From its back it rises toward its feet, and from its front toward its head.
        assert!(status.heading.dot((head - hips).normalize()) * push > 0.7, "{status:?}");

        game.set_mode(RagdollMode::Animated);
        game.get::<Ragdoll>().blend_time = 1.5;
        let events = Vec::from_iter((0..200).map(|_| (game.frame(), game.status()).1));
        let frames =
            |is: fn(&RagdollStatus) -> bool| Vec::from_iter((0..200).filter(|&at| is(&events[at])));
        assert_eq!(frames(|it| it.rose), [0]);
        assert!(matches!(frames(|it| it.stood)[..], [90 | 91]));
        let root = *game.get::<Transform>();
        assert!(root.translation.distance(status.position) < 1e-5);
        assert!((root.rotation * Vec3::Z).distance(status.heading) < 1e-4);

        let mut twin = on_a_stage(root);
        twin.get::<AnimationPlayer>().time = game.get::<AnimationPlayer>().time - 1.0;
        let gap = twin.play(1.0)[59].gap(&game.still(), &Vec::from_iter(0..65));
        assert!(gap < 0.01, "{gap} m");
    }
}

#[test]
fn it_moves_its_own_mover_but_not_a_mounts() {
    for is_mounted in [false, true] {
        let offset = Transform::at(Vec3::X * 0.5).with_rotation(Quat::from_rotation_y(2.0));
        let mut game = Game::new(&ik_samples::mannequin().into(), offset, "Idle");
        let start = Transform::at(Vec3::Z * 3.0).with_rotation(Quat::from_rotation_y(0.7));
        let mover = game.world.spawn((start, Mover::new()));
        if is_mounted {
            game.world.insert_one(mover, PackedModel::new(&ik_samples::mount().into())).unwrap();
        }
        game.add(Parent(mover));
        knock_down(&mut game, Vec3::X);
        game.set_mode(RagdollMode::Animated);
        let (status, still) = (game.status(), game.play(1.5).pop().unwrap());
        assert!(still.at(0).with_y(0.0).distance(status.position) < 0.05);
        assert!((still.rotation(0) * Vec3::Z).dot(status.heading) > 0.99);
        assert_eq!(*game.world.get::<&Transform>(mover).unwrap() == start, is_mounted);
        assert_eq!(*game.get::<Transform>() == offset, !is_mounted);
    }
}

#[test]
fn springs_drop_to_the_floor_from_a_fallen_body_and_do_not_feel_its_root_jump() {
    for (push, center) in [(Vec3::Z, ""), (Vec3::X, "Hero"), (Vec3::NEG_Z, "")] {
        let mut nodes = ik_samples::mannequin().skeleton().nodes().to_vec();
        let head = nodes.iter().position(|node| node.name == *"Head");
        nodes.push(Node::new("Whip0", head, Transform::at(Vec3::Y * 0.3)));
        nodes.push(Node::new("Whip1", Some(65), Transform::at(Vec3::Y * 0.4)));
        let mut game =
            Game::new(&Model::new(Skeleton::new(nodes).unwrap()).into(), Transform::IDENTITY, "");
        game.add(Name::from("Hero"));
        let whip = SpringBones::new().stiffness(0.0).gravity(Vec3::NEG_Y * 9.81).max_angle(180.0);
        game.get::<PackedModel>().insert(65, whip.center(center)).unwrap();
        knock_down(&mut game, push);
        let lying = game.play(3.0).pop().unwrap();
        // It hangs straight down, or ends on the floor.
        let height = (lying.at(65).y - 0.4).max(SpringBones::new().radius);
        assert!((lying.at(66).y - height).abs() < 0.01, "{} for {height}", lying.at(66).y);

        game.set_mode(RagdollMode::Animated);
        game.get::<Ragdoll>().blend_time = 20.0;
        let film = game.play(0.3);
        assert!(game.get::<Transform>().translation.length() > 0.3);
        assert!(largest(film.iter().map(|still| still.gap(&lying, &[66]))) < 0.01);
    }
}

#[test]
fn a_cape_a_skirt_and_hair_hang_as_before_after_any_fall() {
    let model = ik_samples::dancer().into();
    let dressed = |place| {
        let mut game = Game::new(&model, place, "");
        add_packed_springs(&mut game.world, game.hero).unwrap();
        game
    };
    for seed in 0..10u8 {
        let mut game = dressed(Transform::IDENTITY);
        game.set_mode(RagdollMode::Limp);
        game.play(0.05);
        game.hit("Head", Quat::from_rotation_y(f32::from(seed) * 0.6) * Vec3::Z * 170.0);
        game.play(2.5);
        game.set_mode(RagdollMode::Animated);
        let stood = game.play(6.0).pop().unwrap();
        let fresh = dressed(*game.get::<Transform>()).play(3.0).pop().unwrap();
        let gap = stood.gap(&fresh, &Vec::from_iter(0..fresh.0.len()));
        assert!(gap < 0.05, "seed {seed}: {gap} m");
    }
}

#[test]
fn a_reset_stands_it_up_at_once() {
    let mut game = Game::mannequin("");
    let standing = game.frame();
    knock_down(&mut game, Vec3::Z);
    game.set_mode(RagdollMode::Powered);
    game.ik.control(&mut game.world).on(game.hero).reset().unwrap();
    let film = game.play(0.5);
    assert!(largest(film.iter().map(|still| still.gap(&standing, &game.part_nodes()))) < 1e-3);
    assert_eq!(game.status().state, RagdollState::Powered);
}
