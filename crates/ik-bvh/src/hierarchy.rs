//! The `HIERARCHY` section: joints, their offsets and their channels.

use ik_core::glam::Vec3;
use ik_core::{Node, Transform};

use crate::scanner::Scanner;
use crate::{Cause, Error};

const MAX_NODES: usize = 10_000;
/// An End Site copies its joint's name, so without this a small file could fill the memory.
const MAX_NAME_BYTES: usize = 1024;

/// One column of the motion.
#[derive(Clone, Copy)]
pub(crate) struct Channel {
    pub node: usize,
    pub is_rotation: bool,
    /// 0, 1 or 2, for X, Y or Z.
    pub axis: usize,
}

#[derive(Default)]
pub(crate) struct Hierarchy {
    pub nodes: Vec<Node>,
    /// In the order of a frame's numbers. Those of one node are together.
    pub channels: Vec<Channel>,
}

impl Hierarchy {
    /// Reads up to and including the word `MOTION`.
    pub fn parse(scanner: &mut Scanner) -> Result<Self, Error> {
        scanner.expect("`HIERARCHY`")?;
        scanner.expect("`ROOT`")?;
        let mut hierarchy = Self::default();
        // The innermost joint whose brace is still open.
        let mut open = Some(hierarchy.joint(scanner, None)?);
        loop {
            match open {
                None if scanner.accept("MOTION") => return Ok(hierarchy),
                None if scanner.accept("ROOT") => open = Some(hierarchy.joint(scanner, None)?),
                None => return Err(scanner.unexpected("`MOTION` or another `ROOT`")),
                Some(_) if scanner.accept("JOINT") => open = Some(hierarchy.joint(scanner, open)?),
                Some(joint) if scanner.accept("End") => hierarchy.end_site(scanner, joint)?,
                Some(joint) if scanner.accept("}") => open = hierarchy.nodes[joint].parent,
                Some(_) => return Err(scanner.unexpected("`JOINT`, `End Site` or `}`")),
            }
        }
    }

    /// Reads a joint up to its children, and returns its index.
    fn joint(&mut self, scanner: &mut Scanner, parent: Option<usize>) -> Result<usize, Error> {
        let name = name(scanner)?;
        let name = if name.is_empty() { format!("node_{}", self.nodes.len()) } else { name };
        let node = self.node(scanner, name, parent)?;
        if scanner.accept("CHANNELS") {
            let count = scanner.word("a number of channels from 0 to 6", |word| {
                word.parse().ok().filter(|&count: &usize| count <= 6)
            })?;
            for _ in 0..count {
                let expected = "a channel such as `Xposition` or `Zrotation`";
                self.channels.push(scanner.word(expected, |word| channel(word, node))?);
            }
        }
        Ok(node)
    }

    fn end_site(&mut self, scanner: &mut Scanner, joint: usize) -> Result<(), Error> {
        // The word `Site`, or whatever an exporter puts in its place.
        name(scanner)?;
        self.node(scanner, format!("{}_end", self.nodes[joint].name), Some(joint))?;
        scanner.expect("`}`")
    }

    /// Reads an opening brace and an offset, and returns the new node's index.
    fn node(
        &mut self,
        scanner: &mut Scanner,
        name: String,
        parent: Option<usize>,
    ) -> Result<usize, Error> {
        if self.nodes.len() == MAX_NODES {
            let cause = Cause::TooLarge { limit: MAX_NODES, of: "joints and End Sites" };
            return Err(cause.at(scanner.line()));
        }
        scanner.expect("`{`")?;
        scanner.expect("`OFFSET`")?;
        let offset = Vec3::new(scanner.number()?, scanner.number()?, scanner.number()?);
        self.nodes.push(Node::new(name, parent, Transform::at(offset)));
        Ok(self.nodes.len() - 1)
    }
}

/// The words up to a brace or the end of their line: `Bip01 L Thigh` is one name.
fn name(scanner: &mut Scanner) -> Result<String, Error> {
    let line = scanner.line();
    let mut name = String::new();
    while scanner.line() == line && !matches!(scanner.peek(), "" | "{" | "}") {
        name.extend((!name.is_empty()).then_some(' '));
        name.push_str(scanner.word("a name", Some)?);
        if name.len() > MAX_NAME_BYTES {
            return Err(Cause::TooLarge { limit: MAX_NAME_BYTES, of: "bytes in a name" }.at(line));
        }
    }
    Ok(name)
}

fn channel(word: &str, node: usize) -> Option<Channel> {
    let (axis, kind) = word.split_at_checked(1)?;
    let axis = ["X", "Y", "Z"].iter().position(|name| name.eq_ignore_ascii_case(axis))?;
    let is_rotation = kind.eq_ignore_ascii_case("rotation");
    let is_known = is_rotation || kind.eq_ignore_ascii_case("position");
    is_known.then_some(Channel { node, is_rotation, axis })
}
