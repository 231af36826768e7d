//! `ik inspect`: a model's nodes and clips.

use std::path::PathBuf;

use clap::Args;
use ik_core::Model;
use ik_scene::{Problem, WorldPose, find_clip, load_model, printable};
use serde::Serialize;

use crate::failure::Failure;
use crate::flags;
use crate::output::{self, counted};

/// Deeper nodes are indented no further, so that a long chain stays on the screen.
const DEEPEST_INDENT: usize = 32;

#[derive(Args)]
pub struct Inspect {
    /// A .gltf, .glb or .vrm file, or builtin:mannequin
    model: PathBuf,
    /// Pose the model with this clip: a name, or '#2' for the third
    #[arg(long)]
    clip: Option<String>,
    /// Seconds into the clip
    #[arg(long, value_name = "T", default_value = "0", requires = "clip", value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f64,
    /// Print one JSON object, with rotations too
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    nodes: Vec<Node<'a>>,
    clips: Vec<Clip<'a>>,
}

#[derive(Serialize)]
struct Node<'a> {
    index: usize,
    name: &'a str,
    parent: Option<usize>,
    position: [f32; 3],
    rotation: [f32; 4],
}

#[derive(Serialize)]
struct Clip<'a> {
    name: &'a str,
    duration: f32,
}

impl Inspect {
    pub fn execute(&self) -> Result<(), Failure> {
        let (model, warnings) = load_model(&self.model)?;
        output::problems(&warnings);
        let mut pose = model.skeleton().rest_pose();
        if let Some(clip) = &self.clip {
            let clip = find_clip(&model, &clip.as_str().into())
                .map_err(|cause| Problem::from(cause).into_error())?;
            model.clips()[clip].sample(self.time as f32, &mut pose);
        }
        let listing = Listing::new(&model, &pose);
        if self.json {
            output::json(&listing)?
        } else {
            output::lines(self.describe(&listing))?
        }
        Ok(())
    }

    fn describe(&self, listing: &Listing) -> Vec<String> {
        let file = printable(&self.model.to_string_lossy());
        let (nodes, clips) =
            (counted(listing.nodes.len(), "node"), counted(listing.clips.len(), "clip"));
        let posed = match &self.clip {
            Some(clip) => format!("{} s into {}", self.time, printable(clip)),
            None => "at rest".into(),
        };
        let mut lines = vec![
            format!("{file}: {nodes}, {clips}"),
            format!("\nNodes, with their positions {posed}:"),
        ];
        lines.extend(aligned(listing.tree()));
        if !listing.clips.is_empty() {
            lines.push("\nClips:".into());
            lines.extend(aligned(listing.clip_rows()));
        }
        lines
    }
}

/// An index, a name, and figures.
type Row = (String, String, String);

impl<'a> Listing<'a> {
    fn new(model: &'a Model, pose: &[ik_core::Transform]) -> Self {
        let nodes = model.skeleton().nodes().iter().zip(model.skeleton().model_pose(pose));
        let nodes = nodes.enumerate().map(|(index, (node, world))| {
            let WorldPose { position, rotation } = world.into();
            Node {
                index,
                name: &node.name,
                parent: node.parent,
                position: position.into(),
                rotation: rotation.into(),
            }
        });
        let clips =
            model.clips().iter().map(|clip| Clip { name: clip.name(), duration: clip.duration() });
        Self { nodes: nodes.collect(), clips: clips.collect() }
    }

    /// Each node, indented under its parent.
    fn tree(&self) -> Vec<Row> {
        let (mut children, mut waiting) = (vec![Vec::new(); self.nodes.len()], Vec::new());
        for node in self.nodes.iter().rev() {
            match node.parent {
                Some(parent) => children[parent].push(node),
                None => waiting.push((node, 0)),
            }
        }
        let mut rows = Vec::new();
        while let Some((node, depth)) = waiting.pop() {
            let name = "  ".repeat(depth.min(DEEPEST_INDENT)) + &printable(node.name);
            // Rounded first, so that a tiny negative number does not show as -0.000.
            let [x, y, z] = node.position.map(|axis| (f64::from(axis) * 1e3).round() / 1e3 + 0.0);
            rows.push((node.index.to_string(), name, format!("{x:8.3} {y:8.3} {z:8.3}")));
            waiting.extend(children[node.index].iter().map(|&child| (child, depth + 1)));
        }
        rows
    }

    fn clip_rows(&self) -> Vec<Row> {
        let clips = self.clips.iter().enumerate();
        clips
            .map(|(index, clip)| {
                (format!("#{index}"), printable(clip.name), format!("{:8.3} s", clip.duration))
            })
            .collect()
    }
}

fn aligned(rows: Vec<Row>) -> impl Iterator<Item = String> {
    // One very long name should not push every other row's figures off the screen.
    let width =
        rows.iter().map(|(_, name, _)| name.chars().count()).max().unwrap_or_default().min(100);
    rows.into_iter()
        .map(move |(index, name, figures)| format!("{index:>5}  {name:width$} {figures}"))
}
