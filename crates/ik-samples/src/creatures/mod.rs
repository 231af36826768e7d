//! The built-in animals. They have no clips: constraints move them.

mod mount;
mod shapes;
mod snake;
mod spider;
mod workshop;

pub use mount::mount;
pub use snake::snake;
pub use spider::spider;
