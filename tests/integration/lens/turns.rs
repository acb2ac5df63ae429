//! Who changed what, and for which prompt.

use super::{level, project};
use crate::support::agent::{Agent, paths, row};

#[test]
fn a_calm_change_is_green_and_a_risky_one_is_flagged() {
    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    let calm = agent.turn("add a constant", || agent.write("calm.py", "k = 1\n"));
    assert_eq!((level(&calm), paths(&calm)), ("ok", vec!["calm.py"]));

    let risky = agent.turn("add the cleanup job", || {
        agent.write("job.py", "DANGER = 1\n")
    });
    assert_eq!(level(&risky), "look");
    assert_eq!(risky["files"][0]["path"], "job.py");
    assert_eq!(
        risky["prompts"],
        serde_json::json!(["add a constant", "add the cleanup job"])
    );
    for (path, flagged, prompt) in [("calm.py", false, 0), ("job.py", true, 1)] {
        let row = row(&risky, path);
        assert_eq!(
            (&row["flagged"], &row["prompt_index"]),
            (&flagged.into(), &prompt.into())
        );
        assert_eq!(row["author"], "agent");
    }
    assert_eq!(sandbox.projection("verdict.json"), risky);
    assert!(fake.rejections().is_empty());
}
