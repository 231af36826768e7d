//! Keeps what the runtime reports in any frame, and traces it back to the scene's text.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

use hecs::Entity;
use ik_world::{ConstraintKind, Diagnostic, Field};

use crate::format::span_of_field;
use crate::problem::Problems;
use crate::source::Span;
use crate::{Cause, Place, Problem};

/// What a diagnostic says, apart from its entity and its details, which may change in each frame.
type Complaint = (Option<ConstraintKind>, Option<Field>, Discriminant<ik_world::Problem>);

pub(crate) struct Warnings {
    pub problems: Problems,
    /// Where each entity's components were written, by their names.
    origins: HashMap<Entity, Vec<(&'static str, Span)>>,
    seen: HashSet<(Option<Entity>, Complaint)>,
    /// Indices into `problems`. The copies in a crowd share a span, and so a warning.
    listed: HashMap<(Span, Complaint), usize>,
}

impl Warnings {
    pub fn new(problems: Problems) -> Self {
        Self { problems, origins: HashMap::new(), seen: HashSet::new(), listed: HashMap::new() }
    }

    pub fn note_origin(&mut self, entity: Entity, component: &'static str, span: &Span) {
        self.origins.entry(entity).or_default().push((component, span.clone()));
    }

    pub fn keep(&mut self, diagnostic: &Diagnostic) {
        let complaint =
            (diagnostic.constraint, diagnostic.field, discriminant(&diagnostic.problem));
        if !self.seen.insert((diagnostic.entity, complaint)) {
            return;
        }
        let cause = Cause::Runtime(diagnostic.clone());
        let Some(component) = self.origin(diagnostic) else {
            return self.problems.found.push(Problem::from(cause));
        };
        let next = self.problems.found.len();
        let index = *self.listed.entry((component.clone(), complaint)).or_insert(next);
        if let Some(listed) = self.problems.found.get_mut(index) {
            listed.copies += 1;
        } else {
            let field = diagnostic
                .field
                .map(|field| span_of_field(&self.problems.source, &component, &field.to_string()));
            self.problems.add(&field.unwrap_or(component), cause);
        }
    }

    /// Puts what has been found so far in the file's order.
    pub fn sort(&mut self) {
        let mut numbered: Vec<_> = self.problems.found.drain(..).enumerate().collect();
        numbered.sort_by_key(|(_, problem)| problem.place().map(Place::start));
        let moved_to: HashMap<_, _> = numbered.iter().map(|(old, _)| *old).zip(0..).collect();
        self.listed.values_mut().for_each(|index| *index = moved_to[index]);
        self.problems.found.extend(numbered.into_iter().map(|(_, problem)| problem));
    }

    /// The constraint that it is about; if it names none, the entity's first component.
    fn origin(&self, diagnostic: &Diagnostic) -> Option<Span> {
        let kind = diagnostic.constraint.map(|kind| kind.to_string());
        let mut components = self.origins.get(&diagnostic.entity?)?.iter();
        let written = components.find(|(name, _)| kind.as_ref().is_none_or(|kind| kind == name));
        written.map(|(_, span)| span.clone())
    }
}
