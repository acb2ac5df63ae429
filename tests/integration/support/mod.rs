pub mod agent;
pub mod fake_jev;
pub mod fake_reviewer;
pub mod sandbox;
