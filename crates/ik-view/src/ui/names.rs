//! Choosing a name from a list that can be searched.

use egui::{ComboBox, Key, PopupCloseBehavior, Response, ScrollArea, TextEdit, Ui};
use ik_core::{AnimationPlayer, Schema};

use super::theme;
use crate::session::Session;

const LIST_HEIGHT: f32 = 320.0;

pub struct Choice {
    pub name: String,
    pub about: String,
}

/// The names that the fields of one item's components can hold.
pub struct Names<'a> {
    pub session: &'a Session,
    pub item: usize,
}

impl Names<'_> {
    pub fn of(&self, schema: &Schema) -> Vec<Choice> {
        let items = self.session.editor.items();
        let tree = self.session.tree_of(self.item);
        let choice = |name: String, about: &str| Choice { name, about: about.into() };
        let entities = |of: &[ik_scene::edit::Item]| {
            let named = of.iter().filter(|item| item.node.is_none() && !item.name.is_empty());
            Vec::from_iter(named.map(|item| choice(item.name.to_string(), "entity")))
        };
        let bones = items[tree.clone()]
            .iter()
            .filter_map(|item| Some(item.model.as_ref()?.node_path(item.node?)));
        let bones = bones.map(|name| choice(name.to_string(), "bone"));
        match schema {
            Schema::Clip => self.clips(),
            Schema::Target => entities(items).into_iter().chain(bones).collect(),
            _ => bones.chain(entities(&items[tree])).collect(),
        }
    }

    /// The clips of the nearest model, and the blend spaces of its player.
    fn clips(&self) -> Vec<Choice> {
        let session = self.session;
        let items = session.editor.items();
        let mut near = session.self_and_ancestors(self.item).chain(session.tree_of(self.item));
        let Some(owner) = near.find(|&it| items[it].model.is_some() && items[it].node.is_none())
        else {
            return Vec::new();
        };
        let clips = items[owner].model.iter().flat_map(|model| {
            let clips = model.clips().iter().enumerate();
            clips.map(|(index, clip)| Choice {
                name: model.clip_ref(index).to_string(),
                about: format!("{:.2} s", clip.duration()),
            })
        });
        let entity = session.drawables.entity(items[owner].index_in_scene(0));
        let player =
            entity.and_then(|it| session.playback.scene.world().get::<&AnimationPlayer>(it).ok());
        let spaces = player.iter().flat_map(|player| &player.spaces);
        clips
            .chain(
                spaces.map(|it| Choice { name: it.name.to_string(), about: "blend space".into() }),
            )
            .collect()
    }
}

/// A button that opens a list. With `is_free`, the name may also be cleared, or be typed as it is.
pub fn choose(
    ui: &mut Ui,
    label: &str,
    width: f32,
    choices: impl FnOnce() -> Vec<Choice>,
    is_free: bool,
) -> (Option<String>, Response) {
    let id = ui.scope_id().with("search");
    let list = ComboBox::from_id_salt("choice").selected_text(label).width(width).truncate();
    let list =
        list.height(2.0 * LIST_HEIGHT).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = list.show_ui(ui, |ui| {
        ui.set_min_width(220.0);
        let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        ui.add(TextEdit::singleline(&mut search).hint_text("Search")).request_focus();
        let mut found = choices();
        found.retain(|choice| theme::matches(&choice.name, &search));
        found.sort_by_key(|choice| !choice.name.eq_ignore_ascii_case(&search));
        if is_free && search.is_empty() {
            found.insert(0, Choice { name: String::new(), about: "Leaves it empty".into() });
        } else if is_free && found.iter().all(|choice| choice.name != search) {
            found.push(Choice { name: search.clone(), about: "As it is typed".into() });
        }
        let mut chosen = found.first().filter(|_| is_entered).map(|choice| choice.name.clone());
        ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT).show(
            ui,
            |ui| {
                for Choice { name, about } in found {
                    let label =
                        if name.is_empty() { "(none)".into() } else { theme::shown_name(&name) };
                    if ui.selectable_label(false, label).on_hover_text(about).clicked() {
                        chosen = Some(name);
                    }
                }
            },
        );
        ui.data_mut(|data| data.insert_temp(id, search));
        chosen.inspect(|_| ui.close())
    });
    if shown.inner.is_none() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    (shown.inner.flatten(), shown.response)
}
