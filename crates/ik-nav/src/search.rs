//! Any-angle search, after Lazy Theta* (Nash, Koenig and Tovey, 2010).
//!
//! This is A* over the nodes of the mesh, in which a node may also be reached straight from the
//! parent of its neighbour. The line of sight for such a shortcut is checked only when it reaches
//! the front of the queue.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::mesh::{Location, Mesh, Node};
use crate::raycast::line_of_sight;
use crate::rect::{SIDES, axis_along};

/// The cost of a bend, in cells. It makes one straight segment beat two collinear ones.
const BEND_COST: f64 = 1e-3;

struct Search<'a> {
    mesh: &'a Mesh,
    /// The start and the goal, which are numbered after the mesh's nodes.
    ends: [Location; 2],
    /// For each node, its index in `labels`. A zeroed allocation costs nothing until it is touched.
    slots: Vec<u32>,
    labels: Vec<Label>,
    queue: BinaryHeap<Reverse<Entry>>,
}

/// The best path to a node so far.
#[derive(Clone, Copy)]
struct Label {
    cost: f64,
    parent: usize,
    /// The latest node from which a shortcut was queued.
    queued_from: Option<usize>,
    is_closed: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The estimated cost of the whole path, as bits: positive floats sort as their bits do.
    estimate: u64,
    node: usize,
    /// The node that an unchecked shortcut comes from.
    shortcut: Option<usize>,
}

/// The corners of a path, including both ends. A path exists between any two locations on one
/// island.
pub(crate) fn find_path(mesh: &Mesh, start: Location, goal: Location) -> Option<Vec<Location>> {
    // An end may be too near to a wall to have a line of sight, but the cell centres beside it do.
    let ends = [start, goal].map(|end| mesh.inset(end));
    let start_node = mesh.nodes.len();
    let goal_node = mesh.nodes.len() + 1;
    let unseen =
        Label { cost: f64::INFINITY, parent: start_node, queued_from: None, is_closed: false };
    let slots = vec![0; goal_node + 1];
    let queue = BinaryHeap::new();
    let mut search = Search { mesh, ends, slots, labels: vec![unseen], queue };
    search.relax(start_node, start_node, 0.0);

    while !search.label(goal_node).is_closed {
        let Reverse(Entry { node, shortcut, .. }) = search.queue.pop()?;
        match shortcut {
            _ if search.label(node).is_closed => {}
            Some(from) => search.check_shortcut(node, from),
            None => search.expand(node),
        }
    }
    let parent = |&node: &usize| (node != start_node).then(|| search.label(node).parent);
    let nodes = std::iter::successors(Some(goal_node), parent).map(|node| search.location(node));
    let mut corners = Vec::from_iter([goal].into_iter().chain(nodes).chain([start]));
    corners.reverse();
    Some(corners)
}

impl Search<'_> {
    /// Closes a node and relaxes its neighbours: the other nodes of its patch, and those just
    /// across a portal. Also queues a shortcut to the goal, since the best path need not pass any
    /// node of the goal's patch.
    fn expand(&mut self, node: usize) {
        self.label_mut(node).is_closed = true;
        let mesh = self.mesh;
        let here = self.location(node);
        let patch = &mesh.patches[here.patch];
        let goal = mesh.nodes.len() + 1;
        for next in patch.nodes.clone().chain((self.goal().patch == here.patch).then_some(goal)) {
            self.step(node, next, patch.cost());
        }
        self.queue_shortcut(goal, node);
        let Some(&Node { cell, .. }) = mesh.nodes.get(node) else { return };
        for (side, outward) in SIDES.into_iter().enumerate() {
            if !patch.rect.contains(cell + outward)
                && let Some(beyond) = mesh.neighbour(here.patch, side, cell[axis_along(side)])
                && let beyond = &mesh.patches[beyond]
                && let Some(next) =
                    beyond.nodes.clone().find(|&next| mesh.nodes[next].cell == cell + outward)
            {
                self.step(node, next, patch.cost().max(beyond.cost()));
            }
        }
    }

    fn step(&mut self, from: usize, to: usize, cost_per_length: f64) {
        if !self.label(to).is_closed {
            let Label { cost, parent, .. } = *self.label(from);
            self.relax(to, from, cost + self.distance(from, to) * cost_per_length + BEND_COST);
            self.queue_shortcut(to, parent);
        }
    }

    fn relax(&mut self, node: usize, parent: usize, cost: f64) {
        if cost < self.label(node).cost {
            let label = self.label_mut(node);
            label.cost = cost;
            label.parent = parent;
            self.enqueue(node, cost, None);
        }
    }

    /// Queues a shortcut, if it could be an improvement.
    fn queue_shortcut(&mut self, node: usize, from: usize) {
        if self.label(node).queued_from != Some(from)
            && let Some(cost) = self.shortcut_lower_bound(node, from)
        {
            self.label_mut(node).queued_from = Some(from);
            self.enqueue(node, cost, Some(from));
        }
    }

    fn check_shortcut(&mut self, node: usize, from: usize) {
        if self.shortcut_lower_bound(node, from).is_some()
            && let Some(segment) =
                line_of_sight(self.mesh, self.location(from), self.location(node))
        {
            self.relax(node, from, self.label(from).cost + segment + BEND_COST);
        }
    }

    /// A lower bound on the cost of reaching `node` by a shortcut, if that beats the best path so
    /// far.
    fn shortcut_lower_bound(&self, node: usize, from: usize) -> Option<f64> {
        let cost = self.label(from).cost + self.distance(from, node) + BEND_COST;
        (cost < self.label(node).cost).then_some(cost)
    }

    fn enqueue(&mut self, node: usize, cost: f64, shortcut: Option<usize>) {
        let estimate = cost + self.location(node).point.distance(self.goal().point);
        self.queue.push(Reverse(Entry { estimate: estimate.to_bits(), node, shortcut }));
    }

    fn goal(&self) -> Location {
        let [_, goal] = self.ends;
        goal
    }

    fn distance(&self, from: usize, to: usize) -> f64 {
        self.location(from).point.distance(self.location(to).point)
    }

    fn location(&self, node: usize) -> Location {
        let nodes = &self.mesh.nodes;
        nodes.get(node).map_or_else(|| self.ends[node - nodes.len()], |node| node.location())
    }

    /// Nodes that have not been reached share label 0.
    fn label(&self, node: usize) -> &Label {
        &self.labels[self.slots[node] as usize]
    }

    fn label_mut(&mut self, node: usize) -> &mut Label {
        if self.slots[node] == 0 {
            self.slots[node] = self.labels.len() as u32;
            self.labels.push(self.labels[0]);
        }
        &mut self.labels[self.slots[node] as usize]
    }
}
