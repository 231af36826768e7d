//! The built-in animals. They have no clips: constraints move them.

mod builder;
mod mount;
mod shapes;
mod snake;
mod spider;

pub use mount::mount;
pub use snake::snake;
pub use spider::spider;
