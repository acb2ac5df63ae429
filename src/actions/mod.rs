//! What a person does about a verdict, from any surface.

pub mod accept;
mod disk;
mod forget;
mod kept;
pub mod notes;
pub mod places;
pub mod revert;
pub mod send;
pub mod status;
pub mod strip;

pub use self::forget::{forget, stores_to_forget};
