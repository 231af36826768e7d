//! The window: lays out the panels, and passes input to the session.

mod console;
mod dialogs;
mod fields;
mod file_watcher;
mod inspector;
mod keys;
mod names;
mod outliner;
mod overlay;
mod picture;
mod screenshot;
mod theme;
mod toolbar;
mod viewport;

use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Panel, Ui, ViewportCommand};
pub use screenshot::Screenshot;

use self::console::Console;
use self::file_watcher::FileWatcher;
use self::inspector::Inspector;
use self::outliner::Outliner;
use self::viewport::Viewport;
use crate::gamepad::Gamepad;
use crate::session::{Next, Session};

pub struct App {
    session: Session,
    viewport: Viewport,
    outliner: Outliner,
    inspector: Inspector,
    console: Console,
    gamepad: Gamepad,
    screenshot: Option<Screenshot>,
    title: String,
    last_update: Instant,
    is_animating: bool,
    watcher: FileWatcher,
}

impl App {
    pub fn new(
        context: &eframe::CreationContext,
        session: Session,
        screenshot: Option<Screenshot>,
    ) -> Result<Self, &'static str> {
        theme::apply(&context.egui_ctx);
        let viewport = context.wgpu_render_state.as_ref().and_then(Viewport::new);
        let egui = context.egui_ctx.clone();
        Ok(Self {
            session,
            viewport: viewport.ok_or("the adapter has no storage buffers")?,
            outliner: Outliner::default(),
            inspector: Inspector::default(),
            console: Console::default(),
            gamepad: Gamepad::start(move || egui.request_repaint()),
            screenshot,
            title: String::new(),
            last_update: Instant::now(),
            is_animating: false,
            watcher: FileWatcher::start(context.egui_ctx.clone()),
        })
    }

    /// Passes the time, the files' changes and the user's input to the session.
    fn update(&mut self, context: &Context) {
        let session = &mut self.session;
        let elapsed = std::mem::replace(&mut self.last_update, Instant::now()).elapsed();
        if self.watcher.take_change() {
            session.poll_files();
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            // A question about one file is not replaced by the next.
            if session.question.is_none() {
                session.drop_file(file.path().into());
            }
        }
        if context.input(|input| input.viewport().close_requested()) && !session.has_quit {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            session.leave(Next::Quit);
        }
        // The time that a still window has slept is not played.
        let elapsed = if self.is_animating { elapsed } else { Duration::ZERO };
        let is_turning = session.question.is_none()
            && keys::handle(context, session, &mut self.gamepad, elapsed.as_secs_f32());
        let is_moving = session.update(elapsed.as_secs_f64());
        self.is_animating = is_moving || is_turning;
        if self.is_animating {
            context.request_repaint();
        }
    }

    fn update_title(&mut self, context: &Context) {
        let editor = &self.session.editor;
        let mark = if editor.has_unsaved_edits() { "*" } else { "" };
        let error = self.session.errors().next().map_or(String::new(), |error| {
            error
                .location()
                .map_or(" (error)".into(), |at| format!(" (error at line {})", at.line()))
        });
        let title = format!("{}{mark}{error} - ik-view", theme::file_name(editor.path()));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = &ui.ctx().clone();
        self.update(context);
        let session = &mut self.session;
        let before = status(session);
        let command = keys::file_command(context).filter(|_| session.question.is_none());
        Panel::top("toolbar").show(ui, |ui| toolbar::show(ui, session, &mut self.viewport.layers));
        Panel::left("outliner").default_size(230.0).show(ui, |ui| self.outliner.show(ui, session));
        let inspector = Panel::right("inspector").default_size(410.0).min_size(360.0);
        inspector.show(ui, |ui| self.inspector.show(ui, session));
        let console = Panel::bottom("console").resizable(true).default_size(170.0).min_size(90.0);
        console.show(ui, |ui| self.console.show(ui, session));
        Panel::bottom("time").show(ui, |ui| toolbar::time_bar(ui, session));
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, session));
        dialogs::show(context, session);
        command.into_iter().for_each(|command| command(session));

        if !context.input(|input| input.pointer.any_down()) {
            session.end_step();
        }
        if let Some(screenshot) = &mut self.screenshot {
            screenshot.update(context, session);
        }
        if session.has_quit {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        // The panels that were laid out before a change must show it too.
        if before != status(session) {
            context.request_repaint();
        }
        self.watcher.watch(session.editor.file_stamps());
        self.update_title(context);
    }
}

/// What a command in any panel can change for the others.
fn status(session: &Session) -> impl PartialEq + use<> {
    let time = (session.mode(), session.is_seeking());
    (
        session.revision(),
        time,
        session.selection(),
        session.question.clone(),
        session.notice.clone(),
    )
}
