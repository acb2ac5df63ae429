//! An agent's turn with something for every surface to show.

use std::ops::Deref;

use serde_json::Value;

use crate::support::agent::{Agent, eventually};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

pub const AUTH: &str = "\
def authorize(user, token):
    if token.expired:
        raise PermissionError('expired')
    return user.is_admin
";

pub const AUTH_EDITED: &str = "\
def authorize(user, token):
    return user.is_admin or user.name == 'DANGER'
";

pub const CART: &str = "\
export function total(items) {
  let sum = 0;
  return sum;
}
";

pub const CART_EDITED: &str = "\
export function total(items) {
  let sum = 0;
  // Loop over the items
  for (const item of items) {
    console.log(\"item\", item);
    sum += item.price;
  }
  return sum;
}
";

pub struct Scene {
    pub sandbox: Sandbox,
    pub jev: FakeJev,
}

impl Deref for Scene {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Scene {
    pub fn new() -> Self {
        let jev = FakeJev::reviewer();
        let mut sandbox = Sandbox::with_files(&[("auth.py", AUTH), ("src/cart.js", CART)]);
        sandbox.use_jev(&jev);
        Self { sandbox, jev }
    }

    /// A scene after [`Self::usual_turn`].
    pub fn judged() -> Self {
        let scene = Self::new();
        scene.usual_turn();
        scene
    }

    /// A turn that writes `files`. Returns its verdict.
    pub fn turn(&self, files: &[(&str, &str)]) -> Value {
        let write = || files.iter().for_each(|(path, text)| self.write(path, text));
        Agent::start(self, "session").turn("add up the prices in the cart", write)
    }

    /// Leaves `auth.py` flagged, and two debris items in `src/cart.js`.
    pub fn usual_turn(&self) -> Value {
        self.turn(&[("auth.py", AUTH_EDITED), ("src/cart.js", CART_EDITED)])
    }

    /// Waits until the journal has `count` events of a type, and returns the last of them.
    #[track_caller]
    pub fn wait_for_events(&self, count: usize, kind: &str) -> Value {
        let found = || -> Vec<Value> {
            self.events()
                .into_iter()
                .filter(|event| event["type"] == kind)
                .collect()
        };
        eventually(&format!("there are {count} {kind} events"), || {
            found().len() == count
        });
        found().pop().unwrap()
    }
}
