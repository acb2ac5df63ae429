//! The same verdicts through every surface, each of which must say what the verdict says.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::nvim::editor::in_each_neovim;
use crate::nvim::script::{self, RULES};
use crate::support::agent::{Agent, row};
use crate::support::fake_jev::{ALWAYS, Fault};
use crate::support::sandbox::{BINARY, Sandbox, stdout_of};
use crate::viewer::scene::Scene;
use crate::viewer::terminal::Terminal;

const SESSION: &str = "s";
const GREEN_WORDS: &str = "nothing needs a look";

const CALM: (&str, &str) = ("calm.py", "limit = 3\n");
const RISKY: (&str, &str) = ("src/auth/session.ts", "export const ttl = 0;\n");

fn scene() -> Scene {
    let (jev, mut sandbox) = (script::jev(), Sandbox::with_files(&[RULES]));
    sandbox.use_jev(&jev).set("JEV_LENS_PROOF_WAIT_MS", 100);
    Scene { sandbox, jev }
}

/// A turn that has written a file, and has not stopped yet.
fn at_work<'a>(scene: &'a Scene, (path, content): (&str, &str)) -> Agent<'a> {
    let agent = Agent::start(scene, SESSION);
    agent.prompt("add a file");
    agent.write(path, content);
    agent
}

/// A scene whose turn wrote a file and has been judged.
fn after_writing(file: (&str, &str)) -> Scene {
    let scene = scene();
    at_work(&scene, file).stop();
    scene.verdict();
    scene
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// `screen` as one line without its frame, so that a wrapped sentence is whole.
fn unwrapped(screen: &str) -> String {
    let words = screen.split([' ', '\n', '│']);
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

#[track_caller]
fn assert_shows(surface: &str, shown: &str, expected: &Value) {
    let is_there = unwrapped(shown).contains(&unwrapped(text(expected)));
    assert!(is_there, "{surface} lacks {expected}:\n{shown}");
}

/// Whether the escape codes in `coloured` make the first `words` green.
#[track_caller]
fn is_painted_green(coloured: &str, words: &str) -> bool {
    let (before, _) = coloured.split_once(words).expect(coloured);
    let codes = before.split("\u{1b}[").skip(1);
    let codes = codes.filter_map(|code| Some(code.split_once('m')?.0));
    codes.fold(false, |is_green, code| match code {
        "32" | "38;5;2" => true,
        _ => is_green && !code.starts_with(['0', '3']),
    })
}

/// A scene with its pending verdict.
struct Case<'a> {
    scene: &'a Scene,
    verdict: Value,
}

impl Case<'_> {
    fn label(&self, name: &str) -> &Value {
        &self.verdict["labels"][name]
    }

    fn blockers(&self) -> &[Value] {
        items(&self.verdict["blockers"])
    }

    #[track_caller]
    fn assert_green_only_without_blockers(&self, surface: &str, shown: &str, painted: bool) {
        let is_green = self.blockers().is_empty();
        let said = unwrapped(shown).replace(&format!("chance that {GREEN_WORDS}"), "");
        let found = (said.contains(GREEN_WORDS), painted);
        assert_eq!(found, (is_green, is_green), "{surface}:\n{shown}");
    }

    #[track_caller]
    fn assert_scores(&self, surface: &str, shown: &str) {
        for file in items(&self.verdict["files"]) {
            let cells = [text(&file["path"]), text(&file["labels"]["score"])];
            let is_its_row = |line: &str| {
                let has = |cell: &&str| line.split([' ', '│']).any(|word| word == *cell);
                cells.iter().all(has)
            };
            let is_there = shown.lines().any(is_its_row);
            assert!(is_there, "{surface} lacks {cells:?}:\n{shown}");
        }
    }

    /// The surfaces that have only the headline rely on this.
    fn check_headline(&self) {
        for blocker in self.blockers() {
            let unsure = (blocker["code"] == "model_unsure").then(|| json!("unsure"));
            let words = unsure.as_ref().unwrap_or(&blocker["text"]);
            assert_shows("the headline", text(&self.verdict["headline"]), words);
            assert_shows("the line after a stop", text(self.label("news")), words);
        }
        assert_eq!(
            text(self.label("news")).contains(GREEN_WORDS),
            self.blockers().is_empty()
        );
    }

    /// `show` gives each blocker as a row or a remark, of which `sign` is a part.
    fn check_show(&self, sign: &str) {
        let shown = self.scene.stdout(&["show"]);
        let remarks = items(self.label("remarks")).iter().map(|it| &it["text"]);
        for label in remarks.chain([self.label("answer"), self.label("judge"), &json!(sign)]) {
            assert_shows("show", &shown, label);
        }
        self.assert_scores("show", &shown);
        let mut command = self.scene.command(BINARY);
        command.arg("show").env("CLICOLOR_FORCE", "1");
        let coloured = stdout_of(command.output().unwrap());
        let painted = is_painted_green(&coloured, text(self.label("answer")));
        self.assert_green_only_without_blockers("show", &shown, painted);
        let status = self.scene.run(&["show", "--exit-code"]).status;
        assert_eq!(status.success(), self.blockers().is_empty());
    }

    fn check_why(&self) {
        let shown = self.scene.stdout(&["why"]);
        let blockers = self.blockers().iter().map(|blocker| &blocker["text"]);
        for label in blockers.chain([self.label("answer"), self.label("judge")]) {
            assert_shows("why", &shown, label);
        }
        self.assert_green_only_without_blockers("why", &shown, !shown.contains("Not green"));
        for file in items(&self.verdict["files"]) {
            let shown = self.scene.stdout(&["why", text(&file["path"])]);
            assert_shows("why FILE", &shown, &file["labels"]["standing"]);
            if file["attention"].is_number() {
                assert_shows("why FILE", &shown, &file["labels"]["score"]);
            }
        }
    }

    fn news(&self) -> String {
        format!("jev-lens: {}", text(self.label("news")))
    }

    fn check_statusline_and_notice(&self) {
        let line = format!("jev-lens: {}", text(&self.verdict["headline"]));
        assert_eq!(self.scene.stdout(&["statusline"]).trim_end(), line);
        let painted = is_painted_green(&self.scene.stdout(&["statusline", "--color"]), &line);
        self.assert_green_only_without_blockers("statusline", &line, painted);
        let notice = Agent::unannounced(self.scene, SESSION).hook("FileChanged", json!({}));
        assert_eq!(notice, json!({ "systemMessage": self.news() }));
    }

    fn check_viewer(&self) {
        let terminal = Terminal::review(self.scene, 160, 40);
        let answer = text(self.label("answer"));
        let shown = terminal.wait_for(answer);
        assert_shows("the viewer", &shown, &self.verdict["headline"]);
        assert_shows("the viewer", &shown, self.label("judge"));
        self.assert_scores("the viewer", &shown);
        let coloured = terminal.tmux(&["capture-pane", "-p", "-e", "-t", "test"]);
        let painted = is_painted_green(&coloured, &format!(" {answer}"));
        self.assert_green_only_without_blockers("the viewer", &shown, painted);
    }

    fn check_neovim(&self) {
        in_each_neovim(|neovim| {
            let editor = neovim.start(self.scene);
            editor.wait_until("#said > 0 or vim.bo.filetype == 'jev-lens'");
            let lines: Vec<String> = editor.messages().into_iter().map(|it| it.0).collect();
            let opened = editor.eval("require('jev-lens.popup').is_open()");
            assert_eq!(opened, self.verdict["interrupt"]);
            if opened == true {
                assert_eq!(lines, [""; 0]);
            } else {
                assert_eq!(lines, [self.news()]);
                editor.press(":JevLens<CR>");
            }

            let shown = editor.popup();
            let remarks = items(self.label("remarks")).iter().map(|it| &it["text"]);
            let headline = &self.verdict["headline"];
            for label in remarks.chain([self.label("answer"), self.label("judge"), headline]) {
                assert_shows("the popup", &shown, label);
            }
            self.assert_scores("the popup", &shown);
            let painted = editor.highlights().iter().any(|it| it.1 == "JevLensOk");
            self.assert_green_only_without_blockers("the popup", &shown, painted);

            let status = editor.eval("{ require('jev-lens').status() }");
            assert_eq!(status[0], format!("lens: {}", text(self.label("status"))));
            assert_eq!(status[1] == "JevLensOk", self.blockers().is_empty());
        });
    }
}

/// Checks that the pending verdict has at least these `blockers`, or none, and that every surface
/// agrees with it. `sign` is what `show` prints for them. Returns the verdict.
#[track_caller]
fn check(scene: &Scene, blockers: &[&str], interrupt: bool, sign: &str) -> Value {
    let verdict = scene.verdict();
    let case = Case { scene, verdict };
    let codes: Vec<&str> = case.blockers().iter().map(|it| text(&it["code"])).collect();
    let has_them = blockers.iter().all(|code| codes.contains(code));
    assert!(
        has_them && codes.is_empty() == blockers.is_empty(),
        "{codes:?}"
    );
    assert_eq!(case.verdict["interrupt"], interrupt, "{:#}", case.verdict);
    case.check_headline();
    case.check_statusline_and_notice();
    case.check_show(sign);
    case.check_why();
    case.check_viewer();
    case.check_neovim();
    case.verdict
}

#[test]
fn green() {
    check(&after_writing(CALM), &[], false, GREEN_WORDS);
}

#[test]
fn a_file_flagged_by_its_score() {
    check(&after_writing(RISKY), &["file_flagged"], true, "! 0.88");
}

#[test]
fn a_score_just_under_the_threshold() {
    let scene = after_writing(("near.py", "n = 1\n"));
    let verdict = check(&scene, &["model_unsure"], false, "unsure");
    assert_eq!(row(&verdict, "near.py")["labels"]["score"], "0.59");
}

#[test]
fn a_decisive_signal() {
    let conflict = "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> side\n";
    let scene = after_writing(("merged.py", conflict));
    let verdict = check(&scene, &["file_flagged"], true, "merge conflict");
    assert_eq!(row(&verdict, "merged.py")["flagged_by"], "signal");
}

#[test]
fn an_unjudged_file() {
    let scene = after_writing(("data.bin", "\0\0"));
    check(&scene, &["file_unjudged"], true, "? -- data.bin");
}

#[test]
fn a_failed_rule() {
    let scene = after_writing(("src/db.ts", "query(1);\n"));
    check(&scene, &["rule_failed"], true, "FAIL ARCH-001 0.91");
}

#[test]
fn a_failed_check_beside_a_confident_jev() {
    let scene = scene();
    let agent = at_work(&scene, CALM);
    script::fails(&agent, "pytest");
    agent.stop();
    let verdict = check(&scene, &["check_failed"], false, "tests failed");
    assert!(text(&verdict["labels"]["judge"]).ends_with("p(ok) 0.98"));
}

#[test]
fn a_false_claim() {
    let scene = scene();
    let agent = at_work(&scene, CALM);
    script::fails(&agent, "pytest");
    script::stop_with_a_claim(&agent);
    let blockers = ["false_claim", "check_failed"];
    check(&scene, &blockers, true, "but `pytest` failed");
}

#[test]
fn an_unverified_change() {
    let scene = scene();
    let agent = at_work(&scene, CALM);
    script::write_proof(&scene, CALM.0, 1, Timestamp::now());
    agent.stop();
    check(&scene, &["unverified"], true, "unverified calm.py:1");
}

#[test]
fn an_event_that_cannot_be_decoded() {
    let scene = after_writing(CALM);
    let journal = rusqlite::Connection::open(scene.repo_data().join("journal.db")).unwrap();
    let damaged = "INSERT INTO events VALUES (NULL, 0, 'check_ran', 1, '{\"results\": 7}')";
    journal.execute(damaged, []).unwrap();
    check(&scene, &["event_unreadable"], false, "`check_ran`");
}

#[test]
fn the_local_judge() {
    let mut scene = scene();
    scene.sandbox.env.remove("TYPESAFE_API_KEY");
    scene.sandbox.set("JEV_LENS_JUDGE", "local");
    at_work(&scene, CALM).stop();
    check(&scene, &["local_judge"], false, "never green");
}

#[test]
fn jev_failed() {
    let scene = scene();
    scene.jev.fail(Fault::BadKey, ALWAYS);
    at_work(&scene, CALM).stop();
    check(&scene, &["model_failed"], false, "Jev failed, so");
}

#[test]
fn a_green_that_has_gone_stale() {
    let scene = after_writing(CALM);
    scene.write(CALM.0, "limit = 4\n");
    check(&scene, &["stale"], false, "has changed since");
}

#[test]
fn a_fault() {
    let scene = scene();
    let agent = at_work(&scene, CALM);

    let junk = "not an index, and long enough to be read as one";
    scene.write(".git/index", junk);
    agent.stop();
    scene.verdict();

    check(&scene, &["fault"], true, "Nothing was judged");
}

#[test]
fn a_dismissed_file() {
    let scene = after_writing(RISKY);
    scene.stdout(&["dismiss"]);
    check(&scene, &["file_flagged"], false, "dismissed");
}
