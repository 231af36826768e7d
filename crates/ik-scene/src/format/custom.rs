//! A game's own constraints in files. They have no serde form, so they are read and written
//! through their fields.

use ik_core::{Constraint, ConstraintKind, CustomStep, FieldTree, Name, Settings, Target, Value};
use ik_world::{ConstraintType, constraint_types};
use serde::{Deserialize, Serialize};

use super::angles::angles_of;
use super::field_value::value_of;
use super::fields::explain;
use super::ron_text::{ReadError, RonText};
use super::spans::{Row, Span};
use super::term::{Item, Term};
use crate::diagnostics::{Cause, Noun, SaveError};

ik_core::settings! {
    /// What a file can hold of a [`CustomStep`]. The step itself is code, which only the game can
    /// put on a bone, so these settings apply to a step that is already there.
    #[derive(Deserialize, Serialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct StepSettings {
        bones: Vec<Name> = Vec::new(),
        targets: Vec<Target> = Vec::new(),
        weight: f32 = 1.0,
    }
}

impl StepSettings {
    pub(crate) fn of(step: &CustomStep) -> Self {
        Self { bones: step.bones.clone(), targets: step.targets.clone(), weight: step.weight }
    }

    pub(crate) fn apply_to(self, step: &mut CustomStep) {
        step.bones = self.bones;
        step.targets = self.targets;
        step.weight = self.weight;
    }
}

/// The kinds of constraint that a game has registered.
pub(super) fn custom_types() -> impl Iterator<Item = &'static ConstraintType> {
    constraint_types().iter().filter(|registered| {
        matches!(registered.kind(), ConstraintKind::Custom(_))
            && registered.kind() != CustomStep::KIND
    })
}

pub(super) fn custom_type(name: &str) -> Option<&'static ConstraintType> {
    custom_types().find(|registered| registered.kind().name() == name)
}

/// Sets the fields that `text`, such as `Lean(eagerness: 0.1)`, gives `constraint`.
pub(super) fn read_fields(
    constraint: &mut Constraint,
    text: RonText,
) -> Result<(), Box<ReadError>> {
    let error =
        |at: &str, value| Box::new(ReadError { value, location: text.inner(at).location() });
    let name = constraint.kind().name();
    let expected = |message: &str| Cause::Syntax {
        message: message.into(),
        help: Some(format!("write `{name}()`, or `{name}(field: value)`")),
    };
    let brackets = Span::of(text.text).and_then(|span| span.brackets);
    let brackets =
        brackets.ok_or_else(|| error(text.text, expected("expected brackets after the name")))?;

    let mut seen = Vec::new();
    for row @ Row { value: span, .. } in &brackets.rows {
        let field = row.key();
        if field.is_empty() {
            return Err(error(span.text, expected("expected a field's name before this value")));
        }
        if seen.contains(&field) {
            return Err(error(field, Cause::Duplicate { noun: Noun::Field, name: field.into() }));
        }
        seen.push(field);
        let value = value_of(span)
            .ok_or_else(|| error(span.text, expected("no field takes this value")))?;
        constraint.fields_mut().set_field(field, &value).map_err(|problem| {
            match explain(problem) {
                cause @ Cause::Unknown { noun: Noun::Field, .. }
                    if constraint.fields().get_field(field).is_err() =>
                {
                    error(field, cause)
                }
                cause => error(span.text, cause),
            }
        })?;
    }
    Ok(())
}

/// A custom constraint with all of its fields.
pub(super) fn term_of_constraint(constraint: &Constraint) -> Result<Term, SaveError> {
    let name = constraint.kind().name();
    if custom_type(name).is_none() {
        return Err(SaveError::Unregistered(name));
    }
    let mut term = term_of_tree(constraint.clone().fields_mut().field_tree())?;
    if let Term::Group(group) = &mut term {
        group.open.insert_str(0, name);
    }
    Ok(term)
}

fn term_of_tree(tree: FieldTree) -> Result<Term, SaveError> {
    match tree {
        FieldTree::Struct(fields) => {
            let field = |(name, field): (&str, _)| Ok((Some(name.into()), term_of_tree(field)?));
            group("(", ')', fields.into_iter().map(field))
        }
        FieldTree::List(items) => {
            group("[", ']', items.into_iter().map(|item| Ok((None, term_of_tree(item)?))))
        }
        FieldTree::Map(entries) => {
            let entry =
                |(key, value)| Ok((Some(Term::of(&key)?.to_string()), term_of_tree(value)?));
            group("{", '}', entries.into_iter().map(entry))
        }
        FieldTree::Variant(name) => Ok(Term::Word(name.into())),
        FieldTree::Target(target) => Term::of(target),
        FieldTree::Rotation(rotation) => Term::of(&angles_of(rotation, None)),
        FieldTree::Value(value) => term_of_value(&value),
    }
}

/// The inverse of [`value_of`].
fn term_of_value(value: &Value) -> Result<Term, SaveError> {
    match value {
        Value::Bool(flag) => Term::of(flag),
        Value::Number(number) => Term::of(number),
        Value::Integer(integer) => Term::of(integer),
        Value::Vector(vector) => Term::of(vector),
        Value::Text(text) => Term::of(text),
        Value::Target(target) => Term::of(target),
        Value::List(items) => {
            group("[", ']', items.iter().map(|item| Ok((None, term_of_value(item)?))))
        }
        Value::Record(fields) => {
            let (kind, fields) = match &fields[..] {
                [(key, Value::Text(kind)), rest @ ..] if key == "kind" => (kind.as_str(), rest),
                all => ("", all),
            };
            let field =
                |(name, value): &(Name, _)| Ok((Some(name.to_string()), term_of_value(value)?));
            group(&format!("{kind}("), ')', fields.iter().map(field))
        }
        _ => Ok(Term::Word("None".into())),
    }
}

fn group(
    open: &str,
    close: char,
    items: impl Iterator<Item = Result<Item, SaveError>>,
) -> Result<Term, SaveError> {
    Ok(Term::group(open, close, items.collect::<Result<Vec<_>, _>>()?))
}
