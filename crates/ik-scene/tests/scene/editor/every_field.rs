//! What an inspector needs of every component, so that a new one needs no code there.

use glam::Vec3;
use ik_core::{FieldInfo, Schema};
use ik_scene::edit::component_kinds;

use super::*;
use crate::support::text;

/// Every field under a type, with its path. Lists and options are looked into.
fn all_fields(schema: Schema, prefix: &str, found: &mut Vec<(String, FieldInfo)>) {
    let fields = match schema {
        Schema::Optional(inner) | Schema::List(inner) | Schema::Map(inner) => {
            return all_fields(inner(), prefix, found);
        }
        Schema::Choice(kinds) => kinds.into_iter().flat_map(|(_, fields)| fields).collect(),
        schema => schema.into_fields(),
    };
    for field in fields {
        let path = format!("{prefix}.{}", field.name);
        all_fields(field.schema.clone(), &path, found);
        found.push((path, field));
    }
}

fn every_field() -> Vec<(String, FieldInfo)> {
    let mut found = Vec::new();
    component_kinds().into_iter().for_each(|(name, it)| all_fields(it, name, &mut found));
    found
}

#[test]
fn every_field_has_a_doc_and_a_default_inside_its_range() {
    let fields = every_field();
    assert!(fields.len() > 300, "{}", fields.len());
    for (path, field) in fields {
        assert!(field.doc.ends_with(['.', ')']), "{path}: {:?}", field.doc);
        if let (Some(range), Value::Number(default)) = (field.range(), &field.default) {
            assert!(range.contains(default), "{path}: {default} is not in {range:?}");
        }
    }
}

#[test]
fn units_and_ranges_are_read_from_the_docs() {
    let fields = every_field();
    let field = |path: &str| &fields.iter().find(|it| it.0 == path).expect(path).1;
    let units = [
        ("LookAt.max_angle", Some("°")),
        ("LookAt.turn_speed", Some("°/s")),
        ("LookAt.weight", None),
        ("Mover.height", Some("m")),
        ("Motion.velocity", Some("m/s")),
        ("Keyframes.keys.time", Some("s")),
    ];
    for (path, unit) in units {
        assert_eq!(field(path).unit(), unit, "{path}");
    }
    assert_eq!(field("TwoBoneIk.weight").range(), Some(0.0..=1.0));
}

/// A value of this type that is not `old`. `None` for a type with parts, or one that names something.
fn other_value(schema: &Schema, old: &Value) -> Option<Value> {
    Some(match (schema, old) {
        (Schema::Optional(inner), Value::Nil) => other_value(&inner(), &inner().initial_value())?,
        (Schema::Bool, &Value::Bool(flag)) => (!flag).into(),
        (Schema::Number, &Value::Number(0.25)) => 0.5.into(),
        (Schema::Number, _) => 0.25.into(),
        (Schema::Integer, &Value::Number(number)) => (number + 1.0).into(),
        (Schema::Vector, _) => Vec3::new(0.0, 0.6, 0.8).into(),
        (Schema::Variants(names), _) => names.iter().map(|&it| it.into()).find(|it| it != old)?,
        _ => return None,
    })
}

#[test]
fn every_component_can_be_added_and_each_plain_field_comes_back_from_the_file() {
    let hero = |components: &str| {
        text(&format!(
            r#"(components: [Collider()]), (name: "Hero", model: "builtin:mannequin", components: [{components}])"#
        ))
    };
    let mut checked = 0;
    for (kind, schema) in component_kinds() {
        let needed = match kind {
            "NavAgent" => "Mover()",
            "Timeline" | "ClipEvents" => "AnimationPlayer()",
            _ => "",
        };
        let mut desk = Desk::with(&[("s.ron", &hero(needed))]);
        let owner = ["Hero", "RightHand"].into_iter().find(|owner| {
            desk.editor.undo();
            desk.editor.load().unwrap();
            desk.apply(owner, Edit::Add(kind));
            desk.editor.load().is_ok()
        });
        let owner =
            owner.unwrap_or_else(|| panic!("{kind}: {}", desk.editor.load().err().unwrap()));
        let item = desk.item(owner);
        let shown = |editor: &Editor| editor.components(item).pop().unwrap().value;
        for field in schema.into_fields() {
            let Some(value) = other_value(&field.schema, &field.default) else { continue };
            let before = shown(&desk.editor);
            desk.apply(owner, set(kind, field.name, value));
            assert_ne!(shown(&desk.editor), before, "{kind}.{}", field.name);
            // Some values need others beside them.
            if desk.editor.load().is_err() {
                desk.editor.undo();
            } else {
                checked += 1;
            }
        }
        desk.editor.load().unwrap();
        desk.save();
        let mut reopened = Editor::new(desk.path("s.ron"), Options::default());
        reopened.reload(Unsaved::Keep).unwrap();
        assert_eq!(shown(&reopened), shown(&desk.editor), "{}", desk.read("s.ron"));
    }
    assert!(checked > 150, "{checked}");
}
