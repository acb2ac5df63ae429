pub mod fake_jev;
pub mod sandbox;
