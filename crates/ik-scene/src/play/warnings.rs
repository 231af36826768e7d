//! Collects the runtime's diagnostics from every frame, and maps them to the scene's text.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

#[cfg(feature = "rapier")]
use hecs::Entity;
use ik_world::{ConstraintKind, Diagnostic, Field};

use crate::diagnostics::{Cause, Location, Problem, Problems, Source};
use crate::load::Owner;

/// Identifies a diagnostic, ignoring its entity and its details, which may change in each frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DiagnosticKey {
    constraint: Option<ConstraintKind>,
    field: Option<Field>,
    problem: Discriminant<ik_world::Problem>,
    layer: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Warnings {
    pub problems: Problems,
    /// Where each owner's components were written, by component name.
    origins: HashMap<Owner, Vec<(&'static str, Location)>>,
    seen: HashSet<(Option<Owner>, DiagnosticKey)>,
    /// Indices into `problems`. The copies in a crowd share a location, and so a warning.
    listed: HashMap<(Location, DiagnosticKey), usize>,
    #[cfg(feature = "rapier")]
    reported: HashSet<(Entity, &'static str, Discriminant<Cause>)>,
}

impl Warnings {
    pub fn new(problems: Problems) -> Self {
        Self { problems, ..Self::default() }
    }

    pub fn record_origin(&mut self, owner: Owner, component: &'static str, location: &Location) {
        self.origins.entry(owner).or_default().push((component, location.clone()));
    }

    pub fn record(&mut self, diagnostic: &Diagnostic) {
        let key = key_of(diagnostic);
        let is_new = self.seen.insert((owner_of(diagnostic), key));
        if !is_new {
            return;
        }
        let cause = Cause::Runtime(diagnostic.clone().into());
        let Some(component) = self.origin(diagnostic) else {
            return self.problems.found.push(Problem::from(cause));
        };
        let next = self.problems.found.len();
        let index = *self.listed.entry((component.clone(), key)).or_insert(next);
        if let Some(listed) = self.problems.found.get_mut(index) {
            listed.copies += 1;
        } else {
            let field = diagnostic.field.map(|field| component.field(field));
            let layer = key.layer.and_then(|layer| component.field("layers").items().nth(layer));
            self.problems.add(&field.or(layer).unwrap_or(component), cause);
        }
    }

    /// Reports a diagnostic at `location`, and suppresses it when the runtime raises it later.
    pub fn record_at(&mut self, diagnostic: Diagnostic, location: &Location) {
        self.seen.insert((owner_of(&diagnostic), key_of(&diagnostic)));
        self.problems.add(location, Cause::Runtime(diagnostic.into()));
    }

    /// Reports a problem with a component that the scene runs itself, once for each entity.
    #[cfg(feature = "rapier")]
    pub fn report_component(
        &mut self,
        entity: Entity,
        component: &str,
        field: &'static str,
        cause: Cause,
    ) {
        let kind = discriminant(&cause);
        let is_new = self.reported.insert((entity, field, kind));
        if !is_new {
            return;
        }
        let mut components = self.origins.get(&entity.into()).into_iter().flatten();
        let location =
            components.find(|(name, _)| *name == component).map(|(_, at)| at.field(field));
        let is_same = |problem: &&mut Problem| {
            problem.location() == location.as_ref() && discriminant(problem.cause()) == kind
        };
        match (self.problems.found.iter_mut().find(is_same), &location) {
            (Some(listed), _) => listed.copies += 1,
            (None, Some(location)) => self.problems.add(location, cause),
            (None, None) => self.problems.found.push(cause.into()),
        }
    }

    /// Sorts the problems so far by location: the scene's own file first, then each other file.
    pub fn sort(&mut self, scene: &Source) {
        let mut numbered: Vec<_> = self.problems.found.drain(..).enumerate().collect();
        numbered.sort_by_key(|(_, problem)| {
            problem.location().map(|at| (at.file() != scene.path, at.file().to_owned(), at.start()))
        });
        let moved_to: HashMap<_, _> = numbered.iter().map(|(old, _)| *old).zip(0..).collect();
        self.listed.values_mut().for_each(|index| *index = moved_to[index]);
        self.problems.found.extend(numbered.into_iter().map(|(_, problem)| problem));
    }

    /// The location of the diagnostic's constraint; if it names none, of the player or else the
    /// first component.
    fn origin(&self, diagnostic: &Diagnostic) -> Option<Location> {
        let kind = diagnostic.constraint.map(|kind| kind.to_string());
        let components = self.origins.get(&owner_of(diagnostic)?)?;
        let named = |kind: &str| components.iter().find(|(name, _)| *name == kind);
        let component = match kind {
            Some(kind) => named(&kind),
            None => named("AnimationPlayer").or(components.first()),
        };
        component.map(|(_, location)| location.clone())
    }
}

fn owner_of(diagnostic: &Diagnostic) -> Option<Owner> {
    Some(Owner { entity: diagnostic.entity?, node: diagnostic.node })
}

fn key_of(Diagnostic { constraint, field, problem, .. }: &Diagnostic) -> DiagnosticKey {
    DiagnosticKey {
        constraint: *constraint,
        field: *field,
        problem: discriminant(problem),
        layer: layer_of(problem),
    }
}

/// The index of the player's layer that a problem is about.
fn layer_of(problem: &ik_world::Problem) -> Option<usize> {
    use ik_world::Problem::{BadLayer, NoSuchClip, NoSuchMaskBone};
    match *problem {
        NoSuchClip { layer, .. } => layer,
        NoSuchMaskBone { layer, .. } | BadLayer(layer) => Some(layer),
        _ => None,
    }
}
