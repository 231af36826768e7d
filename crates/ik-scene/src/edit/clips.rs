//! Adds the clips of another file to an entity.

use std::path::Path;

use super::{Change, Editor, Item};
use crate::diagnostics::{Cause, Located, Problem};
use crate::format::{ClipFile, model_path};
use crate::load::{load_model, takes};

impl Editor {
    pub(super) fn add_clips(&mut self, item: &Item, file: &Path) -> Result<Change, Problem> {
        let model = item.model.as_ref();
        let model =
            model.ok_or(Cause::Needs { what: "`clips`", needs: "a `model` on the same entity" })?;
        let from = load_model(file, &self.options.clone().textures(false))?.model;
        let path =
            model_path(self.source.folder(), file).map_err(|it| Cause::Edit(it.to_string()))?;
        let takes = takes(&from);
        if takes.is_empty() {
            return Err(Cause::Edit(format!("{} has no clips", file.display())).into());
        }
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut names = Vec::from_iter(model.clips().iter().map(|it| it.name().to_lowercase()));
        let mut content = self.content.clone();
        for &take in &takes {
            let own_name = from.clips()[take].name().as_str();
            // Exporters give a file's only clip a name such as `mixamo.com`.
            let wanted = if takes.len() == 1 || own_name.is_empty() { &stem } else { own_name };
            let mut name = wanted.to_owned();
            for number in 2.. {
                if !names.contains(&name.to_lowercase()) {
                    break;
                }
                name = format!("{wanted}_{number}");
            }
            names.push(name.to_lowercase());
            let clip = from.clip_ref(take);
            let location = self.new_location();
            let name = Located { value: name, location: location.clone() };
            let value = ClipFile { file: path.clone(), clip, ..ClipFile::default() };
            content.entity_mut(item.entity).clips.push((name, Located { value, location }));
        }
        self.commit(content);
        Ok(Change::default())
    }
}
