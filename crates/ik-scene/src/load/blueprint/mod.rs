//! A scene with its files loaded and its names looked up: the work that a crowd's copies share.

mod crowd;
mod files;
mod fitting;
mod include;
mod overriding;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use crowd::{Grid, Member};
pub(crate) use fitting::{ComponentData, Fitting};
use glam::{Affine3A, Quat, Vec3};
use ik_core::{Model, Name, Transform};

use self::overriding::{Overridden, Overriding};
use crate::diagnostics::{Cause, MAX_ENTITIES, Noun, Placed, Problems};
use crate::format::{Component, Outfit, Tree, WrittenEntity};
use crate::load::Options;
use crate::load::models::{BorrowedClips, ModelFile, Models, SceneModel, Use, find_node};
use crate::load::world_pose::scale_of;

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
    pub is_packed: bool,
    pub keeps_springs: bool,
    pub model_file: Option<ModelFile>,
    pub borrowed_clips: Option<BorrowedClips>,
    pub overridden: Overridden,
    pub fittings: Vec<Fitting>,
}

/// A node of the parent's model, to hang on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Socket {
    pub node: usize,
    /// Goes between the node and the child, and undoes the scale that the node has at rest.
    pub mount: Transform,
}

/// Resolves every tree, and lists the files that they refer to. None is returned if together they
/// are too large to spawn.
pub(crate) fn resolve_blueprints(
    trees: &[Tree],
    options: &Options,
    problems: &mut Problems,
) -> (Vec<Blueprint>, Vec<PathBuf>) {
    let crowd_count = options.crowd_count;
    if crowd_count.is_some()
        && !problems.has_errors()
        && trees.iter().all(|tree| tree.crowd.is_none())
    {
        problems.found.push(
            Cause::Needs { what: "a number of characters", needs: "a scene with a `crowd`" }.into(),
        );
    }
    let overrides = options.overrides.iter().map(Overriding::new).collect();
    let packs = options.packing && !options.solved_transforms;
    let models = Models::new(options);
    let mut resolver = Resolver { problems, models, packs, profiles: HashMap::new(), overrides };
    let (mut blueprints, mut entities, mut largest_crowd) = (Vec::new(), 0, None);
    for tree in trees {
        let grid = Grid::new(tree.crowd.as_ref().map(|crowd| crowd.value), crowd_count);
        let known = resolver.problems.found.len();
        let blueprint = Blueprint { parts: resolver.parts(&tree.entities), grid };
        let warnings =
            resolver.problems.found[known..].iter_mut().filter(|problem| !problem.is_error());
        warnings.for_each(|warning| warning.copies = grid.count);

        entities += blueprint.entities();
        if let Some(crowd) = &tree.crowd
            && largest_crowd.is_none_or(|(most, _)| blueprint.entities() > most)
        {
            largest_crowd = Some((blueprint.entities(), &crowd.place));
        }
        blueprints.push(blueprint);
    }
    let files = resolver.files(trees);
    let Resolver { problems, overrides, .. } = resolver;
    // What could not be read may be what an override was meant for.
    if !problems.has_errors() {
        problems
            .found
            .extend(overrides.into_iter().filter_map(Overriding::complaint).map(Into::into));
    }
    problems.merge_repeats();
    if entities > MAX_ENTITIES {
        let cause = Cause::TooManyEntities(entities);
        match largest_crowd {
            Some((_, crowd)) => problems.add(crowd, cause),
            None => problems.found.push(cause.into()),
        }
        blueprints.clear();
    }
    (blueprints, files)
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
    models: Models<'p>,
    packs: bool,
    profiles: HashMap<PathBuf, Outfit>,
    overrides: Vec<Overriding<'p>>,
}

/// What an entity's components and children need to know about it.
#[derive(Default)]
struct Host {
    transform: Transform,
    /// Where it is as written, before anything moves.
    world: Affine3A,
    model: Option<SceneModel>,
    is_packed: bool,
    /// Its model was asked for and could not be loaded, which has been reported.
    is_broken: bool,
}

/// Components, each with the node of the model that takes it, if the entity itself does not.
type OnBones = Vec<(Option<Socket>, Placed<Component>)>;

impl Resolver<'_> {
    fn parts(&mut self, entities: &[WrittenEntity]) -> Vec<Part> {
        let (mut parts, mut hosts, outside) = (Vec::new(), Vec::new(), Host::default());
        let mut from_profiles = vec![OnBones::new(); entities.len()];
        for (index, entity) in entities.iter().enumerate() {
            let parent = entity.parent.map_or(&outside, |parent| &hosts[parent]);
            let socket = entity
                .socket
                .as_ref()
                .and_then(|name| parent.node(name, Noun::Socket, self.problems));
            let lineage = overriding::lineage(entities, index);
            let transform = self.transform(entity, &lineage);
            let host =
                self.host(entity, transform, socket.map_or(parent.world, |on| parent.world_at(on)));
            self.include_profile(entities, index, &host, &mut from_profiles);

            let mut components = entity
                .outfit
                .on_bones(self.problems, |name, problems| host.node(name, Noun::Bone, problems));
            include::add_missing(&mut components, std::mem::take(&mut from_profiles[index]));
            let keeps_springs = entity.keeps_springs();
            let overridden =
                self.override_components(&mut components, &host, keeps_springs, &lineage);
            parts.push(Part {
                parent: entity.parent,
                socket,
                name: entity.name.clone(),
                transform: host.transform,
                model: host.model.as_ref().map(|model| model.model.clone()),
                is_packed: host.is_packed,
                keeps_springs,
                overridden,
                model_file: ModelFile::of(entity),
                borrowed_clips: host.model.as_ref().and_then(|model| model.borrowed.clone()),
                fittings: self.fittings(&host, components),
            });
            hosts.push(host);
        }
        parts
    }

    fn host(&mut self, entity: &WrittenEntity, transform: Transform, above: Affine3A) -> Host {
        let model = entity.model.as_ref().and_then(|name| {
            let model = self.models.get(&name.value, &name.place, Use::Skeleton, self.problems)?;
            self.models.with_clips(model, &entity.clips, self.problems)
        });
        let of_model = [
            ("`clips`", entity.clips.first().map(|(clip, _)| &clip.place)),
            ("`springs`", entity.springs.as_ref().map(|springs| &springs.place)),
            ("`packed`", entity.packed.as_ref().filter(|it| it.value).map(|packed| &packed.place)),
        ];
        for (what, place) in of_model.into_iter().filter(|_| entity.model.is_none()) {
            if let Some(place) = place {
                self.problems
                    .add(place, Cause::Needs { what, needs: "a `model` on the same entity" });
            }
        }
        let is_packed = self.packs && entity.is_packed() && model.is_some();
        let is_broken = entity.model.is_some() && model.is_none();
        Host { transform, world: above * transform.to_affine(), model, is_packed, is_broken }
    }

    fn fittings(&mut self, host: &Host, components: OnBones) -> Vec<Fitting> {
        if host.is_broken {
            // Without their model, they would only report its bones and clips as missing.
            return Vec::new();
        }
        let fitting = |(bone, component): &_| self.fitting(host, *bone, component, &components);
        components.iter().filter_map(fitting).collect()
    }
}

impl Host {
    fn node(&self, name: &Placed<String>, noun: Noun, problems: &mut Problems) -> Option<Socket> {
        let found = match (&self.model, noun) {
            (Some(model), _) => {
                let known = model.model.skeleton().nodes().iter().map(|node| node.name.as_str());
                let node = find_node(&model.model, name, problems);
                let node = node.ok_or_else(|| Cause::unknown(noun, &name.value, known));
                node.map(|node| Socket::on(model, node))
            }
            (None, _) if self.is_broken => return None,
            (None, Noun::Socket) => {
                Err(Cause::Needs { what: "`socket`", needs: "a parent that has a `model`" })
            }
            (None, _) => {
                Err(Cause::Needs { what: "`bones`", needs: "a `model` on the same entity" })
            }
        };
        problems.or_add(&name.place, found)
    }

    /// The local rotation of a node or of the entity itself, before any key, motion or clip.
    fn rest_of(&self, bone: Option<Socket>) -> Quat {
        let node = self.model.as_ref().zip(bone);
        node.map_or(self.transform, |(on, bone)| on.model.skeleton().nodes()[bone.node].rest)
            .rotation
    }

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
