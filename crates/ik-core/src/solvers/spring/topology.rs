//! How particles are connected: along each strand by bones, and across strands by links.

use std::ops::Range;

/// Particles are numbered row by row. Those of row 0 are the strands' roots, which follow the
/// animation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Topology {
    pub(super) strands: usize,
    pub(super) nodes: Vec<Node>,
    /// The rows after the roots.
    pub(super) rows: Vec<Row>,
    pub(super) links: Vec<Link>,
    /// The colliders that belong inside a closed cloth, by their indices.
    pub enclosed: Vec<usize>,
}

/// A particle's place on its strand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    /// A root is its own parent.
    pub parent: usize,
    pub child: Option<usize>,
    /// How many particles hang from the bone that ends here, this one included.
    pub load: u32,
    /// How many bones the whole strand has.
    pub bones: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub particles: Range<usize>,
    pub links: Range<usize>,
}

/// Joins the particles of neighbouring strands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Link {
    /// The first is in the link's row. The second is too, or is the tip of a shorter strand.
    pub ends: [usize; 2],
    pub is_in_one_row: bool,
}

impl Topology {
    /// Strands with these numbers of bones, each linked to the next, and the last to the first if
    /// `is_closed`.
    pub fn new(bones: &[usize], is_closed: bool) -> Self {
        let mut topology = Self::default();
        topology.connect(bones, is_closed, &mut vec![0; bones.len()]);
        topology
    }

    /// Makes it a single strand, in the memory that it has.
    pub(super) fn set_chain(&mut self, bones: usize) {
        if self.nodes.len() != bones + 1 {
            self.connect(&[bones], false, &mut [0]);
        }
    }

    /// `tips` is scratch, for each strand's last particle so far.
    fn connect(&mut self, bones: &[usize], is_closed: bool, tips: &mut [usize]) {
        let Self { nodes, rows, links, .. } = self;
        nodes.clear();
        rows.clear();
        links.clear();
        for (root, &count) in bones.iter().enumerate() {
            tips[root] = root;
            nodes.push(Node { parent: root, child: None, load: 0, bones: count as u32 });
        }
        for depth in 1..=bones.iter().copied().max().unwrap_or(0) {
            let (first, first_link) = (nodes.len(), links.len());
            for strand in (0..bones.len()).filter(|&strand| bones[strand] >= depth) {
                let parent = std::mem::replace(&mut tips[strand], nodes.len());
                nodes[parent].child = Some(tips[strand]);
                let load = (bones[strand] + 1 - depth) as u32;
                nodes.push(Node { parent, child: None, load, ..nodes[parent] });
            }
            for strand in 0..bones.len() - usize::from(!is_closed) {
                let (left, right) = (tips[strand], tips[(strand + 1) % bones.len()]);
                let ends = [left.max(right), left.min(right)];
                if ends[0] >= first {
                    links.push(Link { ends, is_in_one_row: ends[1] >= first });
                }
            }
            rows.push(Row { particles: first..nodes.len(), links: first_link..links.len() });
        }
        self.strands = bones.len();
    }

    pub fn particles(&self) -> usize {
        self.nodes.len()
    }

    /// The particles that swing: all but the roots.
    #[inline(always)]
    pub fn swinging(&self) -> Range<usize> {
        self.strands..self.nodes.len()
    }

    /// The particle after this one on its strand. A strand's root has the strand's own index.
    #[inline(always)]
    pub fn child(&self, particle: usize) -> Option<usize> {
        self.nodes[particle].child
    }

    /// The two particles of each link.
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        self.links.iter().map(|link| link.ends)
    }
}
