//! Keeps what the runtime reports in any frame, and traces it back to the scene's text.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

#[cfg(feature = "rapier")]
use hecs::Entity;
use ik_world::{ConstraintKind, Diagnostic, Field};

use crate::diagnostics::{Cause, Place, Problem, Problems, Source};
use crate::load::Spot;

/// What a diagnostic says, apart from its entity and its details, which may change in each frame.
type Complaint =
    (Option<ConstraintKind>, Option<Field>, Discriminant<ik_world::Problem>, Option<usize>);

#[derive(Default)]
pub(crate) struct Warnings {
    pub problems: Problems,
    /// Where each entity's components were written, by their names.
    origins: HashMap<Spot, Vec<(&'static str, Place)>>,
    seen: HashSet<(Option<Spot>, Complaint)>,
    /// Indices into `problems`. The copies in a crowd share a place, and so a warning.
    listed: HashMap<(Place, Complaint), usize>,
    #[cfg(feature = "rapier")]
    blamed: HashSet<(Entity, &'static str, Discriminant<Cause>)>,
}

impl Warnings {
    pub fn new(problems: Problems) -> Self {
        Self { problems, ..Self::default() }
    }

    pub fn note_origin(&mut self, spot: Spot, component: &'static str, place: &Place) {
        self.origins.entry(spot).or_default().push((component, place.clone()));
    }

    pub fn keep(&mut self, diagnostic: &Diagnostic) {
        let complaint @ (.., layer) = complaint_of(diagnostic);
        if !self.seen.insert((spot_of(diagnostic), complaint)) {
            return;
        }
        let cause = Cause::Runtime(diagnostic.clone().into());
        let Some(component) = self.origin(diagnostic) else {
            return self.problems.found.push(Problem::from(cause));
        };
        let next = self.problems.found.len();
        let index = *self.listed.entry((component.clone(), complaint)).or_insert(next);
        if let Some(listed) = self.problems.found.get_mut(index) {
            listed.copies += 1;
        } else {
            let field = diagnostic.field.map(|field| component.field(&field.to_string()));
            let layer = layer.and_then(|layer| component.field("layers").items().nth(layer));
            self.problems.add(&field.or(layer).unwrap_or(component), cause);
        }
    }

    /// Blames it on `place`, now and in place of when it arises.
    pub fn keep_at(&mut self, diagnostic: Diagnostic, place: &Place) {
        self.seen.insert((spot_of(&diagnostic), complaint_of(&diagnostic)));
        self.problems.add(place, Cause::Runtime(diagnostic.into()));
    }

    /// Notes what is wrong with a component that the scene runs itself, once for each entity.
    #[cfg(feature = "rapier")]
    pub fn blame(&mut self, entity: Entity, component: &str, field: &'static str, cause: Cause) {
        let kind = discriminant(&cause);
        if !self.blamed.insert((entity, field, kind)) {
            return;
        }
        let mut written = self.origins.get(&entity.into()).into_iter().flatten();
        let place = written.find(|(name, _)| *name == component).map(|(_, at)| at.field(field));
        let is_same =
            |it: &&mut Problem| it.place() == place.as_ref() && discriminant(it.cause()) == kind;
        match (self.problems.found.iter_mut().find(is_same), &place) {
            (Some(listed), _) => listed.copies += 1,
            (None, Some(place)) => self.problems.add(place, cause),
            (None, None) => self.problems.found.push(cause.into()),
        }
    }

    /// Puts what has been found so far in order: the scene's own file, then each other one.
    pub fn sort(&mut self, scene: &Source) {
        let mut numbered: Vec<_> = self.problems.found.drain(..).enumerate().collect();
        numbered.sort_by_key(|(_, problem)| {
            problem.place().map(|at| (at.file() != scene.path, at.file().to_owned(), at.start()))
        });
        let moved_to: HashMap<_, _> = numbered.iter().map(|(old, _)| *old).zip(0..).collect();
        self.listed.values_mut().for_each(|index| *index = moved_to[index]);
        self.problems.found.extend(numbered.into_iter().map(|(_, problem)| problem));
    }

    /// The constraint that it is about; if it names none, the player or else the first component.
    fn origin(&self, diagnostic: &Diagnostic) -> Option<Place> {
        let kind = diagnostic.constraint.map(|kind| kind.to_string());
        let components = self.origins.get(&spot_of(diagnostic)?)?;
        let named = |kind: &str| components.iter().find(|(name, _)| *name == kind);
        let written = match kind {
            Some(kind) => named(&kind),
            None => named("AnimationPlayer").or(components.first()),
        };
        written.map(|(_, place)| place.clone())
    }
}

fn spot_of(diagnostic: &Diagnostic) -> Option<Spot> {
    Some(Spot { entity: diagnostic.entity?, node: diagnostic.node })
}

fn complaint_of(Diagnostic { constraint, field, problem, .. }: &Diagnostic) -> Complaint {
    (*constraint, *field, discriminant(problem), layer_of(problem))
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
