//! A scene with its files loaded and its names looked up: the work that a crowd's copies share.

mod crowd;
mod fitting;

use std::sync::Arc;

pub(crate) use crowd::{Grid, Member};
pub(crate) use fitting::{Fitting, Site};
use glam::{Affine3A, Vec3};
use ik_core::{Model, Name, Transform};

use crate::format::{Component, Tree, WrittenEntity};
use crate::models::{Models, SceneModel, Use};
use crate::pose::scale_of;
use crate::problem::Problems;
use crate::source::Spanned;
use crate::{Cause, Noun};

/// About 150,000 mannequins, which take several gigabytes.
pub(crate) const MAX_ENTITIES: u128 = 10_000_000;

/// A top-level entity and all under it, ready to be spawned once for each place on its grid.
pub(crate) struct Blueprint {
    /// Parents first.
    pub parts: Vec<Part>,
    pub grid: Grid,
}

/// One written entity.
pub(crate) struct Part {
    /// An index into the same blueprint.
    pub parent: Option<usize>,
    pub socket: Option<Socket>,
    pub name: Name,
    pub transform: Transform,
    pub model: Option<Arc<Model>>,
    pub fittings: Vec<Fitting>,
}

/// A node of the parent's model, to hang on.
#[derive(Clone, Copy)]
pub(crate) struct Socket {
    pub node: usize,
    /// Goes between the node and the child, and undoes the scale that the node has at rest.
    pub mount: Transform,
}

/// Resolves every tree. None is returned if together they are too large to spawn.
pub(crate) fn resolve(
    trees: Vec<Tree>,
    crowd_count: Option<usize>,
    problems: &mut Problems,
) -> Vec<Blueprint> {
    if crowd_count.is_some()
        && !problems.has_errors()
        && trees.iter().all(|tree| tree.crowd.is_none())
    {
        problems.found.push(
            Cause::Needs { what: "a number of characters", needs: "a scene with a `crowd`" }.into(),
        );
    }
    let mut resolver = Resolver { problems, models: Models::default() };
    let (mut blueprints, mut entities, mut largest_crowd) = (Vec::new(), 0, (0, 0..0));
    for tree in trees {
        let grid = Grid::new(tree.crowd.as_ref().map(|crowd| crowd.value), crowd_count);
        let known = resolver.problems.found.len();
        let blueprint = Blueprint { parts: resolver.parts(tree.entities), grid };
        let warnings =
            resolver.problems.found[known..].iter_mut().filter(|problem| !problem.is_error());
        warnings.for_each(|warning| warning.copies = grid.count);

        entities += blueprint.entities();
        if let Some(crowd) = tree.crowd.filter(|_| blueprint.entities() > largest_crowd.0) {
            largest_crowd = (blueprint.entities(), crowd.span);
        }
        blueprints.push(blueprint);
    }
    if entities > MAX_ENTITIES {
        problems.add(&largest_crowd.1, Cause::TooManyEntities(entities));
        return Vec::new();
    }
    blueprints
}

impl Blueprint {
    fn entities(&self) -> u128 {
        let nodes =
            |part: &Part| part.model.as_ref().map_or(0, |model| model.skeleton().nodes().len());
        let in_one_copy: usize = self.parts.iter().map(|part| 1 + nodes(part)).sum();
        in_one_copy as u128 * self.grid.count as u128
    }
}

struct Resolver<'p> {
    problems: &'p mut Problems,
    models: Models,
}

/// What an entity's components and children need to know about it.
#[derive(Default)]
struct Host {
    /// Where it is as written, before anything moves.
    world: Affine3A,
    model: Option<SceneModel>,
    /// Its model was asked for and could not be loaded, which has been reported.
    is_broken: bool,
}

impl Resolver<'_> {
    fn parts(&mut self, entities: Vec<WrittenEntity>) -> Vec<Part> {
        let (mut parts, mut hosts, outside) = (Vec::new(), Vec::new(), Host::default());
        for entity in entities {
            let parent = entity.parent.map_or(&outside, |parent| &hosts[parent]);
            let (part, host) = self.part(entity, parent);
            parts.push(part);
            hosts.push(host);
        }
        parts
    }

    fn part(&mut self, entity: WrittenEntity, parent: &Host) -> (Part, Host) {
        let socket = entity.socket.and_then(|name| self.node(parent, &name, Noun::Socket));
        let model = entity.model.as_ref().and_then(|name| {
            self.models.get(&name.value, &name.span, Use::Skeleton, self.problems)
        });
        let host = Host {
            world: socket.map_or(parent.world, |socket| parent.world_at(socket))
                * entity.transform.to_affine(),
            is_broken: entity.model.is_some() && model.is_none(),
            model,
        };

        let mut components: Vec<_> =
            entity.components.into_iter().map(|component| (None, component)).collect();
        for (name, on_bone) in entity.bones {
            if let Some(bone) = self.node(&host, &name, Noun::Bone) {
                components.extend(on_bone.into_iter().map(|component| (Some(bone), component)));
            }
        }
        let part = Part {
            parent: entity.parent,
            socket,
            name: entity.name,
            transform: entity.transform,
            model: host.model.as_ref().map(|model| model.model.clone()),
            fittings: self.fittings(&host, components),
        };
        (part, host)
    }

    fn node(&mut self, host: &Host, name: &Spanned<String>, noun: Noun) -> Option<Socket> {
        let found = match (&host.model, noun) {
            (Some(model), _) => {
                model.find_node(&name.value, noun).map(|node| Socket::on(model, node))
            }
            (None, _) if host.is_broken => return None,
            (None, Noun::Socket) => {
                Err(Cause::Needs { what: "`socket`", needs: "a parent that has a `model`" })
            }
            (None, _) => {
                Err(Cause::Needs { what: "`bones`", needs: "a `model` on the same entity" })
            }
        };
        self.problems.or_add(&name.span, found)
    }

    fn fittings(
        &mut self,
        host: &Host,
        components: Vec<(Option<Socket>, Spanned<Component>)>,
    ) -> Vec<Fitting> {
        let (mut seen, mut fittings) = (Vec::new(), Vec::new());
        for (bone, component) in components {
            let (node, name) = (bone.map(|bone| bone.node), component.value.name());
            if seen.contains(&(node, name)) {
                self.problems.add(
                    &component.span,
                    Cause::Duplicate { noun: Noun::Component, name: name.into() },
                );
            } else if !host.is_broken {
                // Without their model, they would only report its bones and clips as missing.
                fittings.extend(self.fitting(host, bone, component));
            }
            seen.push((node, name));
        }
        fittings
    }
}

impl Host {
    /// Where a node of its model is at rest, with none of the model's own scales.
    fn world_at(&self, socket: Socket) -> Affine3A {
        let node = self.model.as_ref().map_or(Affine3A::IDENTITY, |model| model.rest[socket.node]);
        self.world * node * socket.mount.to_affine()
    }
}

impl Socket {
    fn on(model: &SceneModel, node: usize) -> Self {
        let inverse = scale_of(&model.rest[node]).recip();
        // Nothing undoes a scale of zero.
        let inverse = Vec3::select(inverse.is_finite_mask(), inverse, Vec3::ONE);
        Self { node, mount: Transform::IDENTITY.with_scale(inverse) }
    }
}
