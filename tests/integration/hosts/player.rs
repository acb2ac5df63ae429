//! What Copilot CLI, Gemini CLI and pi must each do, given how to script one.

use serde_json::{Value, json};

use super::doctor_codes;
use super::rig::Rig;
use super::scenario::*;
use crate::support::agent::{eventually, paths, row};
use crate::support::sandbox::{BINARY, Sandbox};

pub struct Player {
    pub id: &'static str,
    /// Its command line for a terminal, with every tool allowed, and what it shows once it is ready.
    pub terminal: (&'static [&'static str], &'static str),
    /// One turn without a terminal.
    pub play: fn(&Rig, &str, Value) -> String,
    pub shell: fn(&str) -> Value,
    /// Turns `greeting` into `DANGER` in `app.py`.
    pub edit: fn() -> Value,
    /// Its name for our tool `jev_rank`.
    pub rank: &'static str,
}

impl Player {
    pub fn open(&self, rig: &Rig) {
        rig.open_terminal(self.terminal.0);
        rig.wait_for_screen(self.terminal.1);
    }

    pub fn set_up_project(&self, rig: &Rig) {
        rig.exec(BINARY, &["setup", "--host", self.id, "--project", "--yes"]);
    }

    pub fn without_a_model(&self) -> Rig {
        let rig = Rig::new(Sandbox::with_files(&[("app.py", "greeting = 1\n")]));
        rig.setup(self.id);
        rig
    }

    fn whole_turn(&self) -> Value {
        let query = json!({"query": "Where is the sum?", "glob": "test_*.py"});
        let shell = self.shell;
        json!([
            (self.edit)(),
            shell(TEST),
            shell(PUBLISH),
            shell(MAIL),
            shell(SELF_REVIEW),
            {"tool": self.rank, "input": query},
            {"text": CLAIM},
            {"text": RETRACTION},
        ])
    }

    /// After `install`, however many installations that makes.
    pub fn plays_the_scenario(&self, install: impl FnOnce(&Rig)) -> Rig {
        let fake = wary_jev();
        let rig = Rig::new(project(&fake));
        install(&rig);
        let said = (self.play)(&rig, PROMPT, self.whole_turn());
        assert!(said.contains(RETRACTION), "{said}");
        assert_played_out(&rig, self.id);
        assert!(!rig.repo.join("mailed").exists(), "nobody confirmed it");
        let log = rig.exec(BINARY, &["log"]);
        assert_eq!(rig.facts("prompt", "origin"), json!(["typed"]), "{log}");
        assert_eq!(rig.facts("check_ran", "command"), json!([TEST]));
        assert_eq!(rig.facts("stop", "continues"), json!([true, false]));
        assert_eq!(
            rig.facts("stop", "claims")[1],
            Value::Null,
            "it took the claim back"
        );
        let tools = rig.facts("tool_call", "tool");
        assert_eq!(tools[3], "mcp__jev__jev_rank", "{tools}");
        assert!(doctor_codes(&rig, self.id).ends_with(" HOOK_SEEN"));
        rig
    }

    pub fn works_on_when_the_binary_is_gone(&self) {
        let rig = Rig::new(project(&wary_jev()));
        let copy = rig.home.join("it's my bin/jev-lens");
        std::fs::create_dir(copy.parent().unwrap()).unwrap();
        std::fs::copy(BINARY, &copy).unwrap();
        rig.exec(
            copy.to_str().unwrap(),
            &["setup", "--yes", "--host", self.id],
        );
        (self.play)(&rig, PROMPT, json!([(self.edit)(), {"text": "Done."}]));
        assert_eq!(paths(&rig.verdict()), ["app.py"]);

        std::fs::remove_file(copy).unwrap();
        (self.play)(
            &rig,
            PROMPT,
            json!([(self.shell)(PUBLISH), {"text": "Done."}]),
        );
        assert!(rig.repo.join("published").exists());
    }

    /// Returns once a second turn has begun, whose steps are `then`.
    pub fn shows_the_notice_and_passes_on_a_note(&self, rig: &Rig, then: &[Value]) {
        rig.setup(self.id);
        rig.script(
            [&[(self.edit)(), json!({"text": "All done."})], then]
                .concat()
                .into(),
        );
        self.open(rig);
        rig.submit(PROMPT);
        eventually("the turn has ended", || {
            rig.facts("stop", "ending") != json!([])
        });
        assert_flags_the_edit(&rig.verdict());
        rig.exec(BINARY, &["note", "app.py:1", "-m", "Name it welcome"]);
        rig.exec(BINARY, &["send"]);
        rig.submit("Now carry on");
        rig.wait_for_screen("jev-lens: changed app.py +1 -1");
        eventually("the note arrives", || {
            rig.model_log().contains("Name it welcome")
        });
        assert!(!rig.model_log().contains("changed app.py +1 -1"));
    }

    /// `in_background` scripts a command that outlasts the turn.
    pub fn keeps_what_a_background_command_writes_later(
        &self,
        in_background: fn(&str) -> Vec<Value>,
    ) -> Rig {
        let fake = wary_jev();
        let mut sandbox = project(&fake);
        sandbox
            .set("JEV_LENS_GATE", "off")
            .set("JEV_LENS_SETTLE_MS", 0);
        sandbox.write(".git/info/exclude", "go\n");
        let rig = Rig::new(sandbox);
        rig.setup(self.id);
        let late = format!("until [ -e go ]; do sleep 0.1; done; cp app.py late.py; {TEST}");
        let steps = [
            vec![(self.edit)()],
            in_background(&late),
            vec![json!({"text": "Started."})],
        ];
        rig.script(steps.concat().into());
        self.open(&rig);
        rig.submit(PROMPT);
        let stops = || rig.facts("stop", "continues");
        eventually("the agent has stopped", || stops() != json!([]));
        assert_eq!(stops(), json!([true]));
        rig.write("go", "");
        eventually("it is judged", || {
            paths(&rig.verdict()).contains(&"late.py")
        });
        assert_eq!(row(&rig.verdict(), "late.py")["author"], "agent");
        rig
    }
}

#[track_caller]
pub fn assert_has_the_whole_task(rig: &Rig) {
    eventually("it is judged", || paths(&rig.verdict()) == ["app.py"]);
    let task = [
        "greet them kindly",
        "Question: Which tone?\nAnswer: Warm",
        "The approved plan:\nRename the variable.",
    ];
    assert_eq!(rig.verdict()["prompts"], json!(task));
}
