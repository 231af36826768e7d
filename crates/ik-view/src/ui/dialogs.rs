//! The session's question, as a dialog.

use egui::{Align, Button, Context, Id, Key, Layout, Modal, RichText, TextEdit};

use super::theme;
use crate::session::{Answer, Question, Session};

pub fn show(context: &Context, session: &mut Session) {
    let Some(question) = &mut session.question else { return };
    let (title, text, yes, no) = wording(question);
    let modal = Modal::new(Id::unique("question")).show(context, |ui| {
        ui.set_width(440.0);
        ui.label(RichText::new(title).heading().color(theme::BRIGHT));
        ui.label(text);
        let mut answer = None;
        // Enter answers only where that loses nothing.
        if matches!(question, Question::SaveAs { .. } | Question::Unsaved(_))
            && ui.input(|it| it.key_pressed(Key::Enter))
        {
            answer = Some(Answer::Yes);
        }
        if let Question::SaveAs { path, .. } = question {
            ui.add(TextEdit::singleline(path).desired_width(f32::INFINITY)).request_focus();
        }
        ui.add_space(10.0);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let cancel = (!matches!(question, Question::Conflict(_))).then_some("Cancel");
            for (label, meaning) in
                [(Some(yes), Answer::Yes), (no, Answer::No), (cancel, Answer::Cancel)]
            {
                if label.is_some_and(|label| ui.add(Button::new(label)).clicked()) {
                    answer = Some(meaning);
                }
            }
        });
        answer
    });
    if let Some(answer) = modal.inner.or(modal.should_close().then_some(Answer::Cancel)) {
        session.answer(answer);
    }
}

/// The title, the text, and the labels of yes and no.
fn wording(question: &Question) -> (&'static str, String, &'static str, Option<&'static str>) {
    match question {
        Question::Unsaved(_) => {
            ("Save the edits?", "They are lost otherwise.".into(), "Save", Some("Discard"))
        }
        Question::SaveAs { .. } => (
            "Save the scene as",
            "Paths in it are made relative to its new folder.".into(),
            "Save",
            None,
        ),
        Question::Overwrite { file, .. } => {
            let text = format!(
                "{} holds values that this window has not read. They would be lost.",
                theme::file_name(file)
            );
            ("Overwrite the file?", text, "Overwrite", None)
        }
        Question::Conflict(files) => {
            let files = Vec::from_iter(files.iter().map(|file| theme::file_name(file))).join(", ");
            let text = format!("{files} changed on disk, and you have unsaved edits there too.");
            ("Reload and lose the edits?", text, "Reload", Some("Keep my edits"))
        }
        Question::Dropped(file) => {
            let text = format!("{} has both a model and clips.", theme::file_name(file));
            ("Open it, or add its clips?", text, "Open", Some("Add its clips"))
        }
    }
}
