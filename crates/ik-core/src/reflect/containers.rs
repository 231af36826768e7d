//! `FieldType` for containers: options, boxes and lists.

use super::{FieldError, FieldProblem, FieldTree, FieldType, Path, Schema, Value};

impl<T: FieldType> FieldType for Option<T> {
    fn field_schema() -> Schema {
        Schema::Optional(T::field_schema)
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::to_value)
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        self.as_mut().map_or(FieldTree::Value(Value::Nil), T::to_tree)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        match value {
            Value::Nil => Ok(None),
            _ => T::from_value(value).map(Some),
        }
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self.as_ref().ok_or(FieldProblem::Unset)?.get_part(part, rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        self.as_mut().ok_or(FieldProblem::Unset)?.set_part(part, rest, value)
    }

    fn merge(&mut self, before: &Self, after: &Self) {
        match (&mut *self, before, after) {
            (Some(current), Some(before), Some(after)) => current.merge(before, after),
            _ if before != after => self.clone_from(after),
            _ => {}
        }
    }
}

impl<T: FieldType> FieldType for Box<T> {
    fn field_schema() -> Schema {
        T::field_schema()
    }

    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        T::to_tree(self)
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        T::from_value(value).map(Self::new)
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        T::get_part(self, part, rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        T::set_part(self, part, rest, value)
    }

    fn merge(&mut self, before: &Self, after: &Self) {
        T::merge(self, before, after);
    }
}

impl<T: FieldType> FieldType for Vec<T> {
    fn field_schema() -> Schema {
        Schema::List(T::field_schema)
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn to_tree(&mut self) -> FieldTree<'_> {
        FieldTree::List(self.iter_mut().map(T::to_tree).collect())
    }

    fn from_value(value: &Value) -> Result<Self, FieldError> {
        let Value::List(items) = value else { return Err(FieldError::wrong_type("a list", value)) };
        let item = |(index, item): (usize, _)| {
            T::from_value(item).map_err(|error| error.within(&index.to_string()))
        };
        items.iter().enumerate().map(item).collect()
    }

    fn get_part(&self, part: &str, rest: Path) -> Result<Value, FieldError> {
        self[index(part, self.len())?].get_at(rest)
    }

    fn set_part(&mut self, part: &str, rest: Path, value: &Value) -> Result<(), FieldError> {
        let index = index(part, self.len())?;
        self[index].set_at(rest, value)
    }

    fn merge(&mut self, before: &Self, after: &Self) {
        if before != after {
            *self = super::lists::merged(self, before, after);
        }
    }
}

fn index(part: &str, count: usize) -> Result<usize, FieldProblem> {
    part.parse().ok().filter(|&index| index < count).ok_or(FieldProblem::NoSuchItem { count })
}
