//! What the camera is there for, and how large it is.

use glam::{Affine3A, Vec3};

use super::Cast;
use super::solid::Role;
use crate::render::bounds::Bounds;
use crate::render::{RenderError, View};

pub struct Subject {
    /// For each member, whether it is framed.
    framed: Vec<bool>,
    /// The members that the view singles out. With none, all the characters are the subject.
    pub chosen: Vec<usize>,
    /// For each member, whether it is part of a rig or hangs on one.
    pub(super) in_character: Vec<bool>,
    /// The size of a character. Every length in the picture's style is a share of it.
    pub unit: f32,
}

impl Subject {
    pub fn new(cast: &Cast, poses: &[Affine3A], view: &View) -> Result<Self, RenderError> {
        let Cast { family, figures, skeletons, .. } = cast;
        let last = family.members.iter().map(|member| member.copy).max().unwrap_or_default();
        if let Some(copy) = view.copy.filter(|&copy| copy > last) {
            return Err(RenderError::NoSuchCopy { copy, last });
        }
        let mut chosen = Vec::new();
        for name in &view.subjects {
            chosen.extend(family.find(name, view.copy)?);
        }

        // Each rig's top and size. A model with no skin and no clip is scenery, if there are others.
        let size = |bounds: Bounds| bounds.size().max_element();
        let (mut rigs, mut scenery) = (Vec::new(), Vec::new());
        for figure in figures {
            let model = &figure.body.model;
            let is_still = model.skins().is_empty() && model.clips().is_empty();
            let entry = (figure.owner, size(Bounds::around(figure.outline(poses, |_| true))));
            if is_still { scenery.push(entry) } else { rigs.push(entry) }
        }
        for sticks in skeletons {
            rigs.extend(sticks.joints.first().map(|&top| (top, size(sticks.bounds(poses)))));
        }
        let in_character = family.under(rigs.iter().map(|&(top, _)| top));
        let rigs = if rigs.is_empty() { scenery } else { rigs };

        let mut tops: Vec<_> = rigs.iter().map(|&(top, _)| top).collect();
        if tops.is_empty() {
            tops.extend(0..poses.len());
        }
        if chosen.is_empty() {
            chosen.extend(tops.iter().filter(|&&top| Some(family.members[top].copy) == view.copy));
        }
        let tops = if chosen.is_empty() { &tops } else { &chosen };
        let framed = family.under(tops.iter().copied());

        let mut involved = framed.clone();
        tops.iter().flat_map(|&top| family.upward_from(top)).for_each(|up| involved[up] = true);
        let largest = |among: &dyn Fn(usize) -> bool| {
            let sizes = rigs.iter().filter(|&&(top, size)| among(top) && size.is_normal());
            sizes.map(|&(_, size)| size).reduce(f32::max)
        };
        let unit = largest(&|top| involved[top]).or_else(|| largest(&|_| true)).unwrap_or(1.8);
        Ok(Self { framed, chosen, in_character, unit })
    }

    pub fn has_chosen_character(&self) -> bool {
        self.chosen.iter().any(|&member| self.in_character[member])
    }

    /// Points around the subject, and apart from those, the targets near enough to fit in too.
    pub fn outline(&self, cast: &Cast, poses: &[Affine3A]) -> [Vec<Vec3>; 2] {
        let place = |member: usize| Vec3::from(poses[member].translation);
        let ball =
            |at: Vec3, radius: f32| Vec3::AXES.map(|axis| [at + axis * radius, at - axis * radius]);
        let mut points = Vec::new();
        for figure in cast.figures.iter().filter(|figure| !figure.is_bare) {
            points.extend(figure.outline(poses, |node| self.framed[node]));
        }
        for sticks in &cast.skeletons {
            for &joint in sticks.joints.iter().filter(|&&joint| self.framed[joint]) {
                points.extend(ball(place(joint), sticks.thickness).as_flattened());
            }
        }
        for solid in cast.solids.iter().filter(|solid| self.framed[solid.member]) {
            if solid.role != Role::Volume {
                points.extend(solid.corners(poses));
            }
        }
        let named = self.chosen.iter().filter(|member| cast.markers.binary_search(member).is_ok());
        points.extend(named.copied().map(place));
        if points.is_empty() {
            points.extend((0..poses.len()).filter(|&member| self.framed[member]).map(place));
        }

        let bounds = Bounds::around(points.iter().copied());
        let is_near = |at: &Vec3| at.distance(at.max(bounds.min).min(bounds.max)) < 0.5 * self.unit;
        let wanted = cast
            .markers
            .iter()
            .copied()
            .filter(|&marker| self.chosen.is_empty() || self.framed[marker]);
        let extras =
            wanted.map(place).filter(is_near).flat_map(|at| ball(at, super::MARKER * self.unit));
        [points, extras.flatten().collect()]
    }
}
