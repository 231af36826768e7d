//! Cloth on its own, and against colliders that belong to no body.

use fastrand::Rng;
use ik_core::{
    BoneCloth, Character, Constraint, Name, Node, Skeleton, SpringCollider, SpringJoint, Transform,
};

use crate::support::*;

/// Chains `C<index>_0` and so on under `Root`, with bones of 0.1 m, and a joint `Prop`.
fn sheet(roots: impl IntoIterator<Item = (Vec3, usize)>) -> Skeleton {
    let mut nodes = vec![
        Node::new("Root", None, Transform::IDENTITY),
        Node::new("Prop", Some(0), Transform::IDENTITY),
    ];
    for (chain, (root, bones)) in roots.into_iter().enumerate() {
        nodes.push(Node::new(format!("C{chain}_0"), Some(0), Transform::at(root)));
        for joint in 1..=bones {
            nodes.push(Node::new(
                format!("C{chain}_{joint}"),
                Some(nodes.len() - 1),
                Transform::at(HANGING),
            ));
        }
    }
    Skeleton::new(nodes).unwrap()
}

/// A flat curtain, with 0.2 m between its chains along X.
fn curtain(bones: &[usize]) -> Skeleton {
    sheet(bones.iter().enumerate().map(|(chain, &bones)| (Vec3::X * 0.2 * chain as f32, bones)))
}

fn cloth(chains: usize) -> BoneCloth {
    BoneCloth::new().chains((0..chains).map(|chain| Name::from(format!("C{chain}_0"))).collect())
}

fn wait(puppet: &mut Puppet, seconds: f32) {
    (0..(seconds * 60.0) as usize).for_each(|_| puppet.step());
}

#[test]
fn a_whole_cloth_leans_by_the_formula_of_one_chain() {
    let mut curtain =
        Puppet::new(&curtain(&[4, 4, 4]), "Root", cloth(3).gravity(vec3(0.0, -3.0, 6.0)));
    wait(&mut curtain, 4.0);
    for chain in 0..3 {
        let hem = curtain.at(&format!("C{chain}_4")) - curtain.at(&format!("C{chain}_0"));
        assert_near(hem, vec3(0.0, -18.0, 6.0).normalize() * 0.4, 1e-4);
    }
}

#[test]
fn links_stretch_as_far_as_they_may_even_to_a_shorter_chain() {
    for (bones, stretch) in [(3, 0.1), (3, 0.4), (2, 0.0), (1, 0.1)] {
        let pulled =
            |joint| SpringJoint::new().bone(format!("C0_{joint}")).gravity(Vec3::NEG_X * 200.0);
        let settings = cloth(2).stretch(stretch).bend(0.0).joints(vec![pulled(3)]);
        let mut curtain = Puppet::new(&curtain(&[3, bones]), "Root", settings);
        let hem = |it: &Puppet| it.at("C0_3").distance(it.at(&format!("C1_{bones}")));
        let animated = hem(&curtain.animated());
        wait(&mut curtain, 3.0);
        assert_close(hem(&curtain) / animated, 1.0 + stretch, 2e-3);
    }
}

#[test]
fn bend_spreads_a_fold_to_the_neighbours() {
    let followed = |bend: f32| {
        let pushed = SpringJoint::new().bone("C1_1").gravity(Vec3::Z);
        let settings = cloth(3).gravity(Vec3::ZERO).bend(bend).joints(vec![pushed]);
        let mut curtain = Puppet::new(&curtain(&[1, 1, 1]), "Root", settings);
        wait(&mut curtain, 4.0);
        curtain.at("C0_1").z / curtain.at("C1_1").z
    };
    // The neighbour rests where its own spring and the pull of the fold balance.
    for bend in [0.0, 50.0, 150.0] {
        assert_close(followed(bend), bend / (bend + 150.0), 0.02);
    }
}

#[test]
fn a_post_between_two_chains_pushes_the_cloth_at_any_speed() {
    for speed in [0.3, 3.0, 15.0] {
        let post = SpringCollider::new()
            .radius(0.03)
            .offset(vec3(0.1, -0.15, 0.0))
            .tail(vec3(0.1, -0.6, 0.0));
        let constraints = [("Root", cloth(2).into()), ("Prop", post.into())];
        let mut curtain = Puppet::with_all(&curtain(&[4, 4]), constraints);
        for frame in 0..300 {
            let z = (speed * (frame - 5).max(0) as f32 * DT - 0.4).min(0.05);
            curtain.authored("Prop").translation = Vec3::Z * z;
            curtain.step();
        }
        for joint in 2..=4 {
            let middle =
                (curtain.at(&format!("C0_{joint}")) + curtain.at(&format!("C1_{joint}"))) * 0.5;
            assert!(
                middle.z > 0.05 + 0.03 + 0.02 - 1e-3,
                "at {speed} m/s, row {joint} is at {middle}"
            );
        }
    }
}

#[test]
fn a_shaken_ring_of_unequal_chains_keeps_its_lengths_and_comes_to_rest() {
    let mut rng = Rng::with_seed(1);
    for round in 0..30 {
        let count = rng.usize(3..12);
        let bones = Vec::from_iter((0..count).map(|_| rng.usize(2..7)));
        let at = |chain: usize| turn(Vec3::Y, 360.0 * chain as f32 / count as f32) * Vec3::Z * 0.2;
        let rig = sheet((0..count).map(|chain| (at(chain), bones[chain])));
        let ball =
            SpringCollider::new().radius(0.12).offset(vec3(0.0, -0.3, 0.0) + rng.vector(-0.1, 0.1));
        let constraints: [(_, Constraint); 2] =
            [("Root", cloth(count).closed(true).into()), ("Prop", ball.into())];
        let (mut ring, sway) = (Puppet::with_all(&rig, constraints), rng.vector(-0.2, 0.2));
        let joints =
            |ring: &Puppet| Vec::from_iter(rig.nodes().iter().map(|node| ring.at(&node.name)));
        for frame in 0..90 {
            let wave = (frame as f32 * 0.15).sin();
            ring.character.set_placement(
                Transform::at(sway * wave).with_rotation(turn(Vec3::Y, 70.0 * wave)),
            );
            ring.step();
            let positions = joints(&ring);
            for (node, at) in
                rig.nodes().iter().zip(&positions).filter(|(node, _)| node.parent > Some(0))
            {
                assert_close(at.distance(positions[node.parent.unwrap()]), 0.1, 1e-5);
            }
        }
        wait(&mut ring, 5.0);
        let before = joints(&ring);
        ring.step();
        assert!(chain_gap(&before, &joints(&ring)) < 2e-4, "round {round} trembles");
    }
}

#[test]
fn a_wrong_list_says_what_to_do() {
    let rig = curtain(&[2, 2, 0]);
    let listing =
        |names: &[&str]| BoneCloth::new().chains(names.iter().map(|&it| it.into()).collect());
    for (on, cloth, start) in [
        ("Root", listing(&[]), "chains lists 0, and a cloth needs at least 2"),
        ("Root", cloth(2).closed(true), "chains lists 2, and a closed cloth needs at least 3"),
        ("Root", listing(&["C0_0"; 300]), "chains lists 300, over the limit of 256"),
        ("Root", listing(&["C0_0", ""]), "chains is empty"),
        ("Root", listing(&["C0_0", "C9"]), r#"chains "C9" matches nothing"#),
        ("Root", listing(&["C0_0", "C0_0"]), r#"chains "C0_0" is listed twice"#),
        ("Root", listing(&["C0_0", "Root"]), r#"chains "Root" is listed twice, or is the"#),
        ("Root", listing(&["C0_1", "C0_0"]), r#"chains "C0_1" hangs from "C0_0""#),
        ("Root", cloth(3), r#"chains "C2_0" is one bone"#),
        ("Prop", cloth(2), r#"chains "C0_0" is not under the cloth's bone"#),
    ] {
        let error = Character::builder(&rig).add(on, cloth).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
    assert!(Character::builder(&rig).add("Root", cloth(3).tip_length(0.1)).is_ok());
}
