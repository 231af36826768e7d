//! What scenes and profiles have in common: they are read from text, and written afresh or into it.

use std::path::Path;
use std::sync::Arc;

use super::patch::patch_file;
use super::term::Term;
use super::write::Writer;
use super::{Outfit, WrittenScene, read_profile, read_scene};
use crate::diagnostics::{LoadError, Problems, SaveError, Source};

/// A whole file's values.
pub(crate) trait Written: Sized {
    /// Reads as much as makes sense.
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self;

    fn term(&self, writer: Writer) -> Result<Term, SaveError>;

    /// Reads all of it, or fails.
    fn parse(source: &Arc<Source>) -> Result<Self, LoadError> {
        let mut problems = Problems::default();
        let written = Self::read(source, &mut problems);
        problems.refuse_any().map(|()| written)
    }

    /// Written afresh, with its paths as they are.
    fn to_ron(&self) -> Result<String, SaveError> {
        Ok(self.term(Writer { folder: None })?.to_file())
    }

    /// The text of `layout`, edited to hold these values in a file at `path`.
    fn laid_out_as(&self, layout: &Arc<Source>, path: &Path) -> Result<String, SaveError> {
        let term_of = |source: &Arc<Source>| {
            Self::parse(source)?.term(Writer { folder: Some(source.folder()) })
        };
        let new = self.term(Writer { folder: path.parent() })?;
        let lost = || SaveError::Unwritable("the edited text would not hold these values".into());
        let text = patch_file(&layout.text, &term_of(layout)?, &new).ok_or_else(lost)?;
        // Read back, so that a slip in editing can cost no file.
        if term_of(&Source::new(&text, path))? == new {
            Ok(layout.as_stored(&text))
        } else {
            Err(lost())
        }
    }
}

impl Written for WrittenScene {
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self {
        read_scene(source, problems)
    }

    fn term(&self, writer: Writer) -> Result<Term, SaveError> {
        writer.scene(self)
    }
}

impl Written for Outfit {
    fn read(source: &Arc<Source>, problems: &mut Problems) -> Self {
        read_profile(source, problems)
    }

    fn term(&self, writer: Writer) -> Result<Term, SaveError> {
        writer.profile(self)
    }
}
