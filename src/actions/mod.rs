//! What a person does about a verdict, from any surface.

pub mod accept;
mod forget;
pub mod send;
pub mod strip;

pub use self::forget::forget;
