//! Random histories in real git, checked against a model that knows who wrote each line.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::agent::Agent;
use crate::support::sandbox::Sandbox;

const FILES: [&str; 2] = ["one.txt", "two.txt"];

struct World {
    sandbox: Sandbox,
    random: fastrand::Rng,
    /// The agent's lines that nobody has accepted, wherever they are.
    unreviewed: BTreeSet<String>,
    /// The person's lines, which are pending only while they are uncommitted.
    persons: BTreeSet<String>,
    story: Vec<String>,
}

impl World {
    fn lines_in(&self, revision: Option<&str>) -> BTreeSet<String> {
        let text = |file| {
            revision.map_or_else(
                || self.sandbox.read(file),
                |rev| self.sandbox.git(&["show", &format!("{rev}:{file}")]),
            )
        };
        FILES
            .into_iter()
            .flat_map(|file| text(file).lines().map(str::to_owned).collect::<Vec<_>>())
            .collect()
    }

    fn git(&mut self, args: &[&str]) {
        self.story.push(format!("git {}", args.join(" ")));
        self.sandbox.git(args);
    }

    fn act(&mut self, by_agent: bool) {
        let clean = self.sandbox.git(&["status", "--porcelain"]).is_empty();
        let other = if self.sandbox.git(&["branch", "--show-current"]) == "main" {
            "side"
        } else {
            "main"
        };
        match self.random.u8(0..8) {
            0..=2 => self.add_line(by_agent),
            3 | 4 if !clean => {
                let taken = &self.lines_in(None) - &self.lines_in(Some("HEAD"));
                self.unreviewed
                    .retain(|line| by_agent || !taken.contains(line));
                let message = format!("step {}", self.story.len());
                self.git(&["commit", "-qam", &message]);
            }
            5 if clean => self.git(&["switch", "-q", other]),
            6 if clean => self.git(&["merge", "-q", "--no-edit", other]),
            7 if clean => self.git(&["rebase", "-q", other]),
            _ => {}
        }
    }

    fn add_line(&mut self, by_agent: bool) {
        let file = FILES[self.random.usize(0..FILES.len())];
        let line = format!(
            "{} {}",
            if by_agent { "agent" } else { "person" },
            self.story.len()
        );
        let mut lines: Vec<String> = self.sandbox.read(file).lines().map(str::to_owned).collect();
        lines.insert(self.random.usize(0..=lines.len()), line.clone());
        self.sandbox.write(file, lines.join("\n") + "\n");
        self.story.push(format!("add `{line}` to {file}"));
        if by_agent {
            &mut self.unreviewed
        } else {
            &mut self.persons
        }
        .insert(line);
    }

    fn pending_lines(&self, verdict: &Value) -> BTreeSet<String> {
        let mut pending = BTreeSet::new();
        for file in crate::support::agent::paths(verdict) {
            let baseline = self.sandbox.stdout(&["baseline", file]);
            let text = self.sandbox.read(file);
            pending.extend(
                text.lines()
                    .filter(|line| !baseline.lines().any(|known| known == *line))
                    .map(str::to_owned),
            );
        }
        pending
    }
}

fn play(seed: u64) {
    let sandbox = Sandbox::with_files(&[
        (FILES[0], "a\nb\nc\nd\n"),
        (FILES[1], "e\nf\ng\nh\n"),
        (".gitattributes", "*.txt merge=union\n"),
    ]);
    sandbox.git(&["branch", "side"]);
    Agent::start(&sandbox, "s");
    let mut world = World {
        sandbox,
        random: fastrand::Rng::with_seed(seed),
        unreviewed: BTreeSet::new(),
        persons: BTreeSet::new(),
        story: Vec::new(),
    };
    for _ in 0..6 {
        (0..world.random.u8(0..4)).for_each(|_| world.act(false));
        Agent::unannounced(&world.sandbox, "s").prompt("carry on");
        world.story.push("-- prompt".into());
        (0..world.random.u8(1..6)).for_each(|_| world.act(true));
        Agent::unannounced(&world.sandbox, "s").stop();
        world.story.push("-- stop".into());

        let pending = world.pending_lines(&world.sandbox.verdict());
        let expected = &world.lines_in(None) & &world.unreviewed;
        assert_eq!(
            &pending - &world.persons,
            expected,
            "seed {seed}:\n{}",
            world.story.join("\n")
        );
        if !expected.is_empty() && world.random.u8(0..5) == 0 {
            world.sandbox.stdout(&["reviewed"]);
            world.story.push("-- reviewed".into());
            world.unreviewed = &world.unreviewed - &expected;
        }
    }
}

#[test]
fn exactly_the_agents_unreviewed_lines_are_pending() {
    let histories =
        std::env::var("JEV_LENS_TEST_HISTORIES").map_or(8, |count| count.parse().unwrap());
    (0..histories).for_each(play);
}
