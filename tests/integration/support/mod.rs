pub mod agent;
pub mod fake_jev;
pub mod sandbox;
