use ik_tools::report::Measure::{SettlingTime, SpringPenetration, SpringSwing};

use super::*;

/// One bone that points 0.5 m along +Z, under a `Body` that has `components`.
fn antenna(components: &str, spring: &str, siblings: &str) -> String {
    format!(
        r#"(name: "Body", components: [{components}], children: [{siblings}
            (name: "Base", components: [SpringBones({spring})], children: [(name: "Tip", position: (0, 0, 0.5))])]),"#
    )
}

#[test]
fn swing_is_the_sag_that_gravity_and_stiffness_give_whatever_turns_the_body() {
    let spring = "stiffness: 40, damping: 15, gravity: (0, -10, 0)";
    for body in ["", "LookAt(target_position: (5, 0, 0))"] {
        let report = report(&antenna(body, spring, ""), 4.0);
        let sag = (10.0f32 / (40.0 * 0.5)).atan().to_degrees();
        assert_eq!(assert_worst(&report, SpringSwing, sag, 0.2).bone.as_str(), "Base");
    }
}

#[test]
fn a_virtual_end_swings_and_collides() {
    let lone = r#"(components: [SpringCollider(radius: 0.1, offset: (0, 0, 1))], children: [(name: "Ear", position: (0, 0, 0.5),
        components: [SpringBones(tip_length: 0.45, weight: 1e-6)])])"#;
    assert_worst(&report(lone, 0.1), SpringPenetration, 0.1 + 0.02 - 0.05, 1e-4);
    let free = lone.replace("weight: 1e-6", "colliders: [], damping: 30");
    assert_worst(
        &report(&free, 3.0),
        SpringSwing,
        (3.0f32 / (150.0 * 0.45)).atan().to_degrees(),
        0.05,
    );
}

#[test]
fn penetration_counts_both_radii_and_only_the_colliders_that_the_chain_meets() {
    let colliders = r#"
        (name: "Bar", position: (0, -0.06, 0.5), scale: 7, components: [SpringCollider(radius: 0.05, offset: (-1, 0, 0), tail: (1, 0, 0))]),
        (name: "Ghost", position: (0, 0, 0.5), components: [SpringCollider(radius: 0.3)]),"#;
    let spring = r#"colliders: ["Bar"], joints: [(bone: "Tip", radius: 0.04)]"#;
    let held_in = report(&antenna("", &format!("{spring}, weight: 1e-6"), colliders), 0.1);
    let depth = assert_worst(&held_in, SpringPenetration, 0.05 + 0.04 - 0.06, 1e-4);
    assert_eq!(depth.bone.as_str(), "Tip");
    assert_worst(&report(&antenna("", spring, colliders), 1.0), SpringPenetration, 0.0, 1e-4);
    let faded = colliders.replace("SpringCollider(", "SpringCollider(weight: 0.9, ");
    assert_worst(&report(&antenna("", spring, &faded), 1.0), SpringPenetration, 0.0, 1e-4);
}

const NUDGE: &str =
    "Keyframes(keys: [(time: 1, position: (0, 0, 0)), (time: 1.05, position: (0.1, 0, 0))])";

fn nudged(damping: f32) -> String {
    antenna(NUDGE, &format!("damping: 0, drag: {damping}, gravity: (0, 0, 0)"), "")
}

#[test]
fn settling_takes_as_long_as_the_swing_needs_to_die_down() {
    for damping in [2.0, 4.0] {
        let report = report(&nudged(damping), 6.0);
        // The swing decays as exp(−damping·t / 2), until it fits in a band that is 1° wide.
        let seconds = 2.0 / damping * (stats(&report, SpringSwing).worst / 0.75).ln();
        assert_worst(&report, SettlingTime, seconds, 0.25 * seconds);
    }
}

#[test]
fn a_chain_that_is_still_swinging_at_the_end_does_not_pass() {
    for (bound, passes_when_damped) in [(30.0, true), (0.2, false)] {
        let rest = format!("warm_up: 1, limits: [(measure: SettlingTime, worst: {bound})],");
        let endless = measured(load(&nudged(0.0), &rest, 60.0), 4.0);
        assert_eq!(assert_worst(&endless, SettlingTime, 2.9, 0.1).samples, 0);
        assert!(!endless.passes());
        assert_eq!(measured(load(&nudged(6.0), &rest, 60.0), 4.0).passes(), passes_when_damped);
    }
}

#[test]
fn penetration_counts_bones_links_planes_and_hollow_colliders() {
    let held = |collider: &str| {
        let prop = format!("(components: [SpringCollider({collider})]),");
        report(&antenna("", "weight: 1e-6", &prop), 0.1)
    };
    // Half way along, where the bone is 0.85 as thick as its joints.
    assert_worst(&held("radius: 0.05, offset: (0, 0.04, 0.25)"), SpringPenetration, 0.027, 1e-4);
    assert_worst(&held("offset: (0, 0, 0.4), normal: (0, 0, -2)"), SpringPenetration, 0.12, 1e-4);
    assert_worst(&held("radius: 0.45, inside: true"), SpringPenetration, 0.07, 1e-4);

    let chain = |name, at| {
        format!(r#"(name: "{name}", position: {at}, children: [(position: (0, -0.3, 0))]),"#)
    };
    let chains =
        [chain("A", "(-0.3, 0, 0)"), chain("B", "(0, 0, 1)"), chain("C", "(0.3, 0, 0)")].concat();
    for (closed, depth) in [(true, 0.08 + 0.02 - 0.03), (false, 0.0)] {
        let skirt = format!(
            r#"(components: [BoneCloth(chains: ["A", "B", "C"], closed: {closed}, weight: 1e-6)], children: [{chains}
                (position: (0, -0.3, -0.03), components: [SpringCollider(radius: 0.08)])])"#
        );
        assert_worst(&report(&skirt, 0.1), SpringPenetration, depth, 1e-4);
    }
}
