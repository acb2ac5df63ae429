//! The search for names through the binary: its cache, its limits, and what `why` says of them.

use std::fs;

use serde_json::{Value, json};

use crate::support::agent::{Agent, row};
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

const OLD: &str = "def load_rates():\n    pass\n";
const USER: &str = "from rates import load_rates\n";

fn left(verdict: &Value) -> Option<&Value> {
    let reasons = row(verdict, "rates.py")["reasons"].as_array().unwrap();
    reasons.iter().find(|it| it["code"] == "reference_left")
}

#[test]
fn a_fact_flags_its_file_whatever_jev_says_and_goes_when_the_other_place_is_mended() {
    let (mut sandbox, jev) = (
        Sandbox::with_files(&[("rates.py", OLD), ("cart.py", USER)]),
        FakeJev::reviewer(),
    );
    sandbox.use_jev(&jev);
    let agent = Agent::start(&sandbox, "s");
    let verdict = agent.turn("Remove it", || agent.write("rates.py", "x = 1\n"));
    assert_eq!(
        left(&verdict).unwrap()["other"],
        json!({ "path": "cart.py", "line": 1 })
    );
    assert_eq!(verdict["look"]["verdict"], "look");

    let verdict = agent.turn("Mend the cart", || agent.write("cart.py", "y = 1\n"));
    assert_eq!(verdict["look"]["verdict"], "ok");
    let verdict = agent.turn("Add a shop", || agent.write("shop.py", USER));
    assert_eq!(left(&verdict).unwrap()["other"]["path"], "shop.py");
}

#[test]
fn a_damaged_cache_is_made_again_and_holds_no_text() {
    let sandbox = Sandbox::with_files(&[("rates.py", OLD), ("cart.py", USER)]);
    sandbox.write("rates.py", "x = 1\n");
    let (judge, cache) = (
        ["judge", "--base", "HEAD"],
        sandbox.repo_data().join("names.db"),
    );
    assert!(left(&sandbox.json(&judge)).is_some());
    let held = String::from_utf8_lossy(&fs::read(&cache).unwrap()).into_owned();
    assert!(held.contains("cart.py") && !held.contains("load_rates"));

    fs::write(&cache, "not a database, and longer than its header").unwrap();
    assert!(left(&sandbox.json(&judge)).is_some());
}

#[test]
fn a_warm_verdict_reads_no_file_that_lacks_the_name() {
    let sandbox = Sandbox::with_files(&[
        ("rates.py", OLD),
        ("cart.py", USER),
        ("other.py", "z = 1\n"),
    ]);
    sandbox.write("rates.py", "x = 1\n");
    sandbox.json(&["judge", "--base", "HEAD"]);
    let blob = sandbox.git(&["rev-parse", "HEAD:other.py"]);
    fs::remove_file(
        sandbox
            .repo
            .join(format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim())),
    )
    .unwrap();
    sandbox.write("rates.py", "x = 2\n");
    assert!(left(&sandbox.json(&["judge", "--base", "HEAD"])).is_some());
}

#[test]
fn a_file_that_does_not_parse_gives_no_fact_and_why_says_so() {
    for (path, text, words) in [
        ("rates.py", "def (:\n", "rates.py: It does not parse"),
        (
            "cart.py",
            "from rates import load_rates\ndef (:\n",
            "rates.py: Nothing is said of `load_rates`: cart.py does not parse.",
        ),
    ] {
        let sandbox = Sandbox::with_files(&[("rates.py", OLD), ("cart.py", USER)]);
        let verdict = Agent::start(&sandbox, "s").turn("Remove it", || {
            sandbox.write("rates.py", "x = 1\n");
            sandbox.write(path, text);
        });
        assert_eq!(left(&verdict), None);
        let why = sandbox.json(&["why"]).to_string();
        assert!(why.contains(words), "{why}");
    }
}

#[test]
fn a_search_past_its_limit_gives_no_fact_and_why_says_so() {
    let sandbox = Sandbox::with_files(&[("rates.py", OLD)]);
    (0..201).for_each(|n| sandbox.write(format!("user{n}.py"), USER));
    sandbox.commit("users");
    let verdict =
        Agent::start(&sandbox, "s").turn("Remove it", || sandbox.write("rates.py", "x = 1\n"));
    assert_eq!(left(&verdict), None);
    assert!(
        sandbox
            .json(&["why", "rates.py"])
            .to_string()
            .contains("the name is in more than 200 files")
    );
}
