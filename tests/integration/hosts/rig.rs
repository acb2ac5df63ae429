//! Runs the real hosts against a scripted model. Linux only.
//!
//! A *rig* is a sandbox with its own network, mount and process namespaces: loopback only, and
//! everything started in it, detached judges included, ends when it is dropped. Files are not
//! isolated, and scripted tool calls really run. `tests/rigs/scripted_model.py` defines the steps.

use std::io::{self, BufRead, BufReader};
use std::net::{Shutdown, TcpStream};
use std::ops::Deref;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::support::agent::eventually;
use crate::support::sandbox::{BINARY, CHECKOUT, Sandbox, stdout_of, tools, write_program};

const MODEL_PORT: &str = "8787";
/// Twenty characters, which is how much of a key Claude Code remembers as approved.
const MODEL_KEY: &str = "made-up-for-the-rigs";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Rig {
    world: Child,
    sandbox: Sandbox,
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        // Waiting closes the world's standard input, which ends it.
        let _ = self.world.wait();
    }
}

impl Rig {
    /// Hosts and their hooks get the sandbox's environment, so set it first. A fake Jev at
    /// `JEV_LENS_BASE_URL` is reachable under the same address.
    pub fn new(mut sandbox: Sandbox) -> Self {
        let dir = sandbox.home.join("rig");
        fs::create_dir(&dir).unwrap();
        let hosts = hosts_dir();
        prepare_environment(&mut sandbox, &hosts);
        prepare_host_configs(&sandbox);

        let mut world = sandbox.command("unshare");
        world
            .args(["--map-root-user", "--net", "--mount", "--pid", "--fork"])
            .args(["--kill-child", "--mount-proc", "python3", "-B"])
            .args([&Path::new(CHECKOUT).join("tests/rigs/world.py"), &dir])
            .args(["--model-port", MODEL_PORT, "--keep", CHECKOUT])
            .args([&sandbox.home, &hosts, Path::new(BINARY).parent().unwrap()]);
        if let Some(url) = sandbox.env.get("JEV_LENS_BASE_URL") {
            let port = reqwest::Url::parse(url).unwrap().port().unwrap();
            serve_bridge(&dir.join("jev.sock"), port);
            world.args(["--jev-port", &port.to_string()]);
        }
        let world = world.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut world = world.spawn().expect("a rig needs Linux, with `unshare`");
        let mut line = String::new();
        let mut output = BufReader::new(world.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        assert_eq!(
            line, "ready\n",
            "a rig needs user namespaces, python3 and ip"
        );
        Self { world, sandbox }
    }

    /// `program`, to be run in the repository inside the rig.
    pub fn inside(&self, program: &str) -> Command {
        self.inside_for(program, PATIENCE)
    }

    /// Like `inside`, for a program that may run for `lifetime`.
    pub fn inside_for(&self, program: &str, lifetime: Duration) -> Command {
        let namespaces = format!("/proc/{}/ns", self.world.id());
        let mut command = self.command("nsenter");
        command
            .arg(format!("--user={namespaces}/user"))
            .arg(format!("--net={namespaces}/net"))
            .arg(format!("--mount={namespaces}/mnt"))
            .arg(format!("--pid={namespaces}/pid_for_children"))
            .args(["--preserve-credentials", "env", "-C"])
            .arg(&self.repo)
            .args(["timeout", "-s", "KILL", &lifetime.as_secs().to_string()])
            .arg(program);
        command
    }

    /// Runs `program` inside the rig. It must succeed.
    #[track_caller]
    pub fn exec(&self, program: &str, args: &[&str]) -> String {
        stdout_of(self.inside(program).args(args).output().unwrap())
    }

    /// Installs jev-lens for the host with this id.
    pub fn setup(&self, host: &str) {
        self.exec(BINARY, &["setup", "--host", host, "--yes"]);
    }

    /// Replaces the model's script. `{{repo}}` stands for the repository's path.
    pub fn script(&self, steps: Value) {
        let repo = self.repo.to_str().unwrap();
        let text = steps.to_string().replace("{{repo}}", repo);
        let path = self.home.join("rig/script.json");
        jev_lens::platform::write_private(&path, text.as_bytes()).unwrap();
    }

    /// Plays one turn of `claude -p`, with edits, Bash and our MCP tools allowed.
    #[track_caller]
    pub fn claude(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        let mode = "--permission-mode=acceptEdits";
        let tools = "--allowedTools=Bash,mcp__plugin_jev-lens_jev";
        self.exec("claude", &["-p", prompt, mode, tools])
    }

    /// Plays one turn of `codex exec`, taking the hooks as trusted.
    #[track_caller]
    pub fn codex(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        self.exec(
            "codex",
            &["exec", "--dangerously-bypass-hook-trust", prompt],
        )
    }

    /// Plays one turn of `opencode run`, through its background service.
    #[track_caller]
    pub fn opencode(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        self.exec("opencode", &["run", prompt])
    }

    /// Plays one turn of `copilot -p`, with the repository trusted and every tool allowed.
    #[track_caller]
    pub fn copilot(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        self.exec("copilot", &["--allow-all", "-p", prompt])
    }

    /// Plays one turn of `gemini -p`, with every tool allowed.
    #[track_caller]
    pub fn gemini(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        self.exec("gemini", &["--yolo", "-p", prompt])
    }

    /// Plays one turn of `pi -p`, with the repository trusted.
    #[track_caller]
    pub fn pi(&self, prompt: &str, steps: Value) -> String {
        self.script(steps);
        self.exec("pi", &["--approve", "-p", prompt])
    }

    /// The pending verdict, once every recorded stop has been judged.
    #[track_caller]
    pub fn verdict(&self) -> Value {
        serde_json::from_str(&self.exec(BINARY, &["show", "--wait", "--json"])).unwrap()
    }

    /// The `field` of each event of this `kind`. From outside the rig, a command would take the
    /// host, whose process it cannot see, for dead.
    pub fn facts(&self, kind: &str, field: &str) -> Value {
        let log = self.exec(BINARY, &["log", "--json"]);
        let events = log
            .lines()
            .map(|it| serde_json::from_str::<Value>(it).unwrap());
        let of_kind = events.filter(|it| it["type"] == kind);
        of_kind.map(|it| it[field].clone()).collect()
    }

    /// All that the model was sent, one request a line.
    pub fn model_log(&self) -> String {
        fs::read_to_string(self.home.join("rig/requests.jsonl")).unwrap()
    }

    /// Starts an interactive program in the rig's one terminal.
    pub fn open_terminal(&self, command: &[&str]) {
        self.tmux(&[&["new-session", "-d", "-x", "160", "-y", "60"], command].concat());
    }

    /// Starts Claude Code in the terminal, with edits and Bash allowed.
    pub fn open_claude(&self) {
        self.open_terminal(&[
            "claude",
            "--permission-mode=acceptEdits",
            "--allowedTools=Bash",
        ]);
        self.wait_for_screen("accept edits on");
    }

    /// Starts Codex in the terminal, and trusts its hooks as a person would.
    pub fn open_codex(&self) {
        self.open_terminal(&["codex", "--no-daemon", "--no-alt-screen"]);
        self.wait_for_screen("Trust all and continue");
        eventually("Codex has stored the trust", || {
            self.tmux(&["send-keys", "2", "Enter"]);
            thread::sleep(Duration::from_secs(2));
            self.read("../.codex/config.toml").contains("trusted_hash")
        });
    }

    /// Types a line into the terminal and submits it.
    pub fn submit(&self, line: &str) {
        self.tmux(&["send-keys", "-l", line]);
        self.wait_for_screen(line);
        // Hosts take an Enter that comes with the text for part of a paste.
        thread::sleep(Duration::from_millis(500));
        self.tmux(&["send-keys", "Enter"]);
    }

    /// Returns the screen as soon as it shows `text`.
    #[track_caller]
    pub fn wait_for_screen(&self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return screen;
            }
            assert!(Instant::now() < deadline, "no {text:?} on:\n{screen}");
            thread::sleep(Duration::from_millis(100));
        }
    }

    /// Takes the first choice of every dialog until `text` shows. A dialog ignores keys at first.
    #[track_caller]
    pub fn agree_until(&self, text: &str) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return;
            }
            assert!(Instant::now() < deadline, "no {text:?} on:\n{screen}");
            self.tmux(&["send-keys", "Enter"]);
            thread::sleep(Duration::from_secs(1));
        }
    }

    #[track_caller]
    pub fn tmux(&self, args: &[&str]) -> String {
        let socket = self.home.join("rig/tmux.sock");
        self.exec("tmux", &[&["-S", socket.to_str().unwrap()], args].concat())
    }
}

/// The npm prefix that holds the hosts.
fn hosts_dir() -> PathBuf {
    let dir = env::var_os("JEV_LENS_TEST_HOSTS").map_or(tools().join("hosts"), PathBuf::from);
    dir.canonicalize()
        .expect("the hosts are missing: run scripts/test, or set JEV_LENS_TEST_HOSTS")
}

fn prepare_environment(sandbox: &mut Sandbox, hosts: &Path) {
    let cpu = env::consts::ARCH;
    let arch = if cpu == "x86_64" { "x64" } else { "arm64" };
    let folders = [
        format!("@anthropic-ai/claude-code-linux-{arch}"),
        format!("@openai/codex-linux-{arch}/vendor/{cpu}-unknown-linux-musl/bin"),
        format!("@opencode/cli-linux-{arch}/bin"),
        format!("@github/copilot-linux-{arch}"),
    ];
    let mut path = format!("{}/rig/bin:", sandbox.home.display());
    for folder in folders.map(|folder| hosts.join("node_modules").join(folder)) {
        assert!(folder.is_dir(), "no {folder:?}: run scripts/test");
        path += &format!("{}:", folder.display());
    }
    let node = tools().join("node/bin/node");
    for host in ["gemini", "pi"] {
        let script = hosts.join("node_modules/.bin").join(host);
        let launcher = format!("exec '{}' '{}' \"$@\"", node.display(), script.display());
        write_program(&sandbox.home.join("rig/bin").join(host), &launcher);
    }
    let tmp = sandbox.home.join("rig/tmp");
    fs::create_dir(&tmp).unwrap();
    sandbox
        .set(
            "PATH",
            path + "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        )
        .set("SHELL", "/bin/bash")
        .set("TERM", "xterm-256color")
        .set("TMPDIR", tmp.display())
        .set("ANTHROPIC_API_KEY", MODEL_KEY)
        .set("ANTHROPIC_BASE_URL", model_url())
        .set("SCRIPTED_API_KEY", MODEL_KEY)
        .set("GEMINI_API_KEY", MODEL_KEY)
        .set("GEMINI_CLI_TRUST_WORKSPACE", true)
        .set("GOOGLE_GEMINI_BASE_URL", model_url())
        .set("COPILOT_OFFLINE", true)
        .set("COPILOT_ALLOW_ALL", true)
        .set("COPILOT_MODEL", "scripted")
        .set("COPILOT_PROVIDER_BASE_URL", model_url() + "/v1");
    for switch in [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_AUTOUPDATER",
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_FREE_MODELS",
        "PI_OFFLINE",
    ] {
        sandbox.set(switch, 1);
    }
}

fn model_url() -> String {
    format!("http://127.0.0.1:{MODEL_PORT}")
}

/// Points each host at the scripted model and answers its first-run questions.
fn prepare_host_configs(sandbox: &Sandbox) {
    let repo = sandbox.repo.to_str().unwrap();
    let url = model_url() + "/v1";
    let claude = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": [MODEL_KEY], "rejected": []},
        "projects": {repo: {"hasTrustDialogAccepted": true}},
    });
    let codex = format!(
        r#"model = "gpt-6.2-sol"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects."{repo}"]
trust_level = "trusted"
"#
    );
    let opencode = json!({
        "model": "scripted/scripted",
        "providers": {"scripted": {
            "package": "@opencode/ai/providers/openai-compatible",
            "env": ["SCRIPTED_API_KEY"],
            "settings": {"baseURL": url},
            "models": {"scripted": {"name": "Scripted"}},
        }},
    });
    let gemini = json!({
        "model": {"name": "gemini-2.5-flash"},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
    });
    let pi = json!({"defaultProvider": "scripted", "defaultModel": "scripted"});
    let pi_models = json!({"providers": {"scripted": {
        "baseUrl": url,
        "apiKey": MODEL_KEY,
        "api": "openai-completions",
        "models": [{"id": "scripted"}],
    }}});
    for (path, text) in [
        (".gemini/settings.json", gemini.to_string()),
        (".pi/agent/settings.json", pi.to_string()),
        (".pi/agent/models.json", pi_models.to_string()),
        (".claude.json", claude.to_string()),
        (".codex/config.toml", codex),
        (".config/opencode/opencode.json", opencode.to_string()),
    ] {
        sandbox.write(sandbox.home.join(path), text);
    }
}

/// Carries each connection to `socket` on to the fake Jev, outside the rig's network.
fn serve_bridge(socket: &Path, port: u16) {
    let listener = UnixListener::bind(socket).unwrap();
    thread::spawn(move || {
        for mut inside in listener.incoming().flatten() {
            let Ok(mut jev) = TcpStream::connect(("127.0.0.1", port)) else {
                continue;
            };
            let mut from_inside = inside.try_clone().unwrap();
            let mut to_jev = jev.try_clone().unwrap();
            thread::spawn(move || {
                let _ = io::copy(&mut from_inside, &mut to_jev);
                to_jev.shutdown(Shutdown::Write)
            });
            thread::spawn(move || {
                let _ = io::copy(&mut jev, &mut inside);
                inside.shutdown(Shutdown::Write)
            });
        }
    });
}
