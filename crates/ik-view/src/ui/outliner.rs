//! The tree of entities and bones, with its search.

use std::collections::HashMap;

use egui::collapsing_header::paint_default_icon;
use egui::{Button, Key, Modifiers, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};
use ik_scene::edit::Item;

use super::theme;
use crate::session::{Selection, Session};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 9.0;
/// Deeper rows are indented no further, so that a long chain stays readable.
const MAX_DEPTH: usize = 11;

#[derive(Default)]
pub struct Outliner {
    search: String,
    /// The items that the user, or a selection, has opened or closed.
    opened: HashMap<usize, bool>,
    /// The last selection that was scrolled into view.
    revealed: Option<usize>,
}

struct Row {
    item: usize,
    depth: usize,
    /// `None` if it has nothing to open.
    is_open: Option<bool>,
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_space(6.0);
        let search = TextEdit::singleline(&mut self.search).hint_text("Search (Ctrl+F)");
        let search = ui.add(search.desired_width(f32::INFINITY));
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)) {
            self.search.clear();
            search.request_focus();
        }
        if search.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !self.search.is_empty()
        {
            let first = self
                .rows(session.editor.items())
                .first()
                .map(|row| Selection { item: row.item, copy: 0 });
            session.select(session.find(self.search.trim()).or(first));
            self.search.clear();
        }

        let selected = session.selection().map(|selection| selection.item);
        let to_reveal = selected.filter(|_| self.revealed != selected);
        self.revealed = selected;
        let above = to_reveal.into_iter().flat_map(|item| session.self_and_ancestors(item).skip(1));
        self.opened.extend(above.map(|item| (item, true)));
        let rows = self.rows(session.editor.items());
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        ui.add_space(6.0);
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(row) = rows.iter().position(|row| Some(row.item) == to_reveal) {
            area = area.vertical_scroll_offset(
                (row as f32 * ROW_HEIGHT - ui.available_height() * 0.7).max(0.0),
            );
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
            rows[visible].iter().for_each(|row| self.row(ui, row, session));
        });
    }

    /// The matches of the search, or else the open part of the tree.
    fn rows(&self, items: &[Item]) -> Vec<Row> {
        if !self.search.trim().is_empty() {
            let found =
                (0..items.len()).filter(|&it| theme::matches(&items[it].name, &self.search));
            return found.map(|item| Row { item, depth: 0, is_open: None }).collect();
        }
        let mut children = vec![Vec::new(); items.len()];
        let mut pending = Vec::new();
        for (index, item) in items.iter().enumerate().rev() {
            match item.parent {
                Some(parent) => children[parent].push(index),
                None => pending.push((index, 0)),
            }
        }
        // By default, the way to each component is open.
        let mut leads_on = vec![false; items.len()];
        for item in items.iter().filter(|item| item.has_components() || item.node.is_none()) {
            let mut parent = item.parent;
            while let Some(above) = parent.filter(|&above| !leads_on[above]) {
                (leads_on[above], parent) = (true, items[above].parent);
            }
        }
        let mut rows = Vec::new();
        while let Some((item, depth)) = pending.pop() {
            let is_open = self.opened.get(&item).copied().unwrap_or(leads_on[item]);
            rows.push(Row {
                item,
                depth,
                is_open: (!children[item].is_empty()).then_some(is_open),
            });
            pending
                .extend(children[item].iter().filter(|_| is_open).map(|&child| (child, depth + 1)));
        }
        rows
    }

    fn row(&mut self, ui: &mut Ui, row: &Row, session: &mut Session) {
        let item = &session.editor.items()[row.item];
        let mut label = theme::shown_name(&item.name);
        if item.copies > 1 && item.parent.is_none() {
            label += &format!("  ×{}", item.copies);
        }
        let label = match (item.node, item.has_components()) {
            (None, _) => RichText::new(label).color(theme::BRIGHT),
            (_, true) => RichText::new(label).color(theme::ACCENT),
            _ => RichText::new(label).color(ui.visuals().text_color()),
        };
        let selection = session.selection();
        ui.horizontal(|ui| {
            ui.set_height(ROW_HEIGHT);
            ui.spacing_mut().button_padding = vec2(4.0, 1.0);
            ui.add_space(row.depth.min(MAX_DEPTH) as f32 * INDENT);
            let (_, arrow) = ui.allocate_exact_size(vec2(13.0, 13.0), Sense::CLICK);
            if let Some(is_open) = row.is_open {
                paint_default_icon(ui, f32::from(is_open), &arrow);
                self.opened.extend(arrow.clicked().then_some((row.item, !is_open)));
            }
            let response =
                ui.add(Button::selectable(selection.is_some_and(|it| it.item == row.item), label));
            if response.clicked() {
                let is_same_tree = |it: &Selection| session.tree_of(it.item).contains(&row.item);
                let copy = selection.filter(is_same_tree).map_or(0, |it| it.copy);
                session.select(Some(Selection { item: row.item, copy }));
                self.revealed = Some(row.item);
            }
            if response.double_clicked() {
                session.frame_selection();
            }
        });
    }
}
