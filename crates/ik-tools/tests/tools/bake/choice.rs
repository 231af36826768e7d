use super::*;

const HERO: &str = r#"(name: "Hero", model: "builtin:mannequin", components: [FootIk()])"#;
const STATUE: &str = r#"(name: "Statue", model: "builtin:mannequin")"#;
const TURRET: &str =
    r#"(name: "Turret", children: [(components: [LookAt(target_position: (1, 1, 1))])])"#;

/// The character's name, or the error.
fn chosen(entities: &[&str], options: BakeOptions) -> String {
    let baked = bake(load(Path::new(""), &entities.join(",")), &options, 0);
    baked.map_or_else(|error| error.to_string(), |baked| baked.character.to_string())
}

#[test]
fn the_default_is_the_one_that_moves() {
    let follower = r#"(name: "Camera", components: [CopyPosition(source: "Hero")])"#;
    let level = format!(r#"(name: "Level", children: [{STATUE}, {HERO}])"#);
    let armed = HERO.replace("components", &format!("children: [{TURRET}], components"));
    for (entities, expected) in [
        (&[STATUE, follower, HERO][..], "Hero"),
        (&[level.as_str()], "Hero"),
        (&[armed.as_str()], "Hero"),
        (&[STATUE, TURRET], "Turret"),
        (&["(children: [()])", STATUE], "Statue"),
        (&[HERO, TURRET], r#"the scene has several characters: #0 "Hero", #1 "Turret""#),
        (&["()"], "the scene has nothing to bake: no entity has a model or children"),
    ] {
        assert_eq!(chosen(entities, BakeOptions::default()), expected);
    }
}

#[test]
fn a_name_or_a_number_picks_another() {
    for (name, expected) in [
        ("statue", "Statue"),
        ("#2", "Turret"),
        ("#3", "no character \"#3\""),
        ("Hips", "no character \"Hips\""),
        ("Hero", "several entities are called \"Hero\""),
    ] {
        let said = chosen(&[HERO, HERO, STATUE, TURRET], BakeOptions::default().character(name));
        assert!(said == expected || expected.contains(' ') && said.contains(expected), "{said}");
    }
}

#[test]
fn a_copy_keeps_its_position_in_the_crowd() {
    let crowd = HERO.replace("components", "crowd: (count: 4, spacing: 2), components");
    for (copy, x) in [(0, -1.0), (3, 1.0)] {
        let baked = bake(load(Path::new(""), &crowd), &BakeOptions::default().copy(copy), 0);
        let model = ik_gltf::from_slice(&baked.unwrap().glb, None).unwrap().model;
        let mut pose = model.skeleton().rest_pose();
        model.clips().last().unwrap().sample(0.0, &mut pose);
        assert_eq!(pose[model.find_node("Hero").unwrap()].translation.x, x);
    }
    assert!(chosen(&[&crowd], BakeOptions::default().copy(4)).ends_with("in any crowd is 3"));
}
