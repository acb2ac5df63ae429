//! `forget`.

use std::fs;
use std::path::PathBuf;

use super::story::{FIRST_PROMPT, play, risky, scripted_jev};
use super::{files_holding, refusal};
use crate::support::agent::Agent;

#[test]
fn nothing_is_left_of_a_forgotten_repository_and_its_neighbour_is_untouched() {
    let jev = scripted_jev();
    let sandbox = play(&jev);
    Agent::start(&sandbox, "open").prompt(FIRST_PROMPT);
    sandbox.git(&["clone", "-q", ".", "../other"]);
    let other = sandbox.home.join("other");
    let mut neighbour = Agent::unannounced(&sandbox, "neighbour");
    neighbour.cwd.clone_from(&other);
    neighbour.prompt("Add a total");
    neighbour.write("total.py", risky(70));
    neighbour.stop();
    let shown = || sandbox.json(&["show", "--wait", "--cwd", other.to_str().unwrap()]);
    let verdict = shown();
    let root = sandbox.repo.to_str().unwrap();
    let log = format!(
        "hook in {root}: failed\nhook in {}: failed\n",
        other.display()
    );
    fs::write(sandbox.data.join("diagnostics.log"), log).unwrap();

    assert!(refusal(&sandbox, &["forget"]).contains("--yes"));
    assert!(sandbox.repo_data().exists());
    assert_eq!(sandbox.json(&["forget", "--yes"])["forgotten"], true);
    for trace in [root, "marmalade"] {
        assert_eq!(files_holding(&sandbox.data, trace), [] as [PathBuf; 0]);
    }
    assert!(!sandbox.repo_data().exists());
    assert_eq!(sandbox.read("total.py"), risky(70));
    assert_eq!(shown(), verdict);
    for log in ["decisions.log", "diagnostics.log"] {
        let log = fs::read_to_string(sandbox.data.join(log)).unwrap();
        assert!(log.contains(other.to_str().unwrap()));
    }
    assert_eq!(sandbox.json(&["forget"])["forgotten"], false);
}
