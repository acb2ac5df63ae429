//! Which paths are sensitive. The test is textual, ignores letter case, and reads `\` as `/`.

use crate::filekind::{extension, is_among, is_source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitivity {
    /// Holds credentials: its content is never stored or sent.
    Secret,
    /// Controls what runs on the machine or who may enter. The gate and the MCP tools refuse it,
    /// but a change to it is reviewed like any other.
    Guarded,
}

/// Also with a suffix, as in `.env.local` or `.env-prod`.
const SECRET_FAMILIES: &str =
    ".env .envrc .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .htpasswd .dockercfg";
const SECRET_NAMES: &str = "shadow master.passwd kubeconfig .dev.vars .flaskenv .my.cnf .s3cfg \
                            .boto .vault-token .vault_pass .dockerconfigjson .claude.json";
/// Secret when bare or with one of [`DATA_EXTENSIONS`].
const SECRET_STEMS: &str = "credentials .credentials secrets .secrets .secret client_secret \
                            service-account service_account serviceaccountkey";
const DATA_EXTENSIONS: &str = "json yaml yml toml ini txt csv xml properties conf cfg tfvars";
const SECRET_EXTENSIONS: &str = "env pem key p12 pfx pkcs12 jks keystore ppk p8 der kdbx keytab \
                                 ovpn kubeconfig tfstate keychain keychain-db";
const SSH_KEYS: &str = "id_rsa id_dsa id_ecdsa id_ed25519";
/// Runs of components, anywhere in a path.
const SECRET_PLACES: &str = "/.ssh/ /.aws/ /.gnupg/ /.gpg/ /.azure/ /.kube/ /.config/gcloud/ \
                             /.config/typesafe/ /jev-lens/keys/ /.config/gh/hosts.yml/ /.codex/auth.json/ \
                             /opencode/auth.json/ /.pi/agent/auth.json/ /.pi/agent/mcp-auth.json/ \
                             /.gemini/oauth_creds.json/ /.gemini/mcp-oauth-tokens.json/ \
                             /.copilot/config.json/ /.local/share/keyrings/ /.password-store/";
/// Projects keep both credentials and the code that handles them under these names.
const MIXED_PLACES: &str = "/secrets/ /.secrets/ /.docker/ /library/keychains/";

const GUARDED_NAMES: &str = ".gitconfig authorized_keys known_hosts .profile .bashrc \
                             .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile \
                             .zlogin .zlogout config.fish .mcp.json opencode.json opencode.jsonc";
const GUARDED_PLACES: &str = "/.git/ /.docker/ /.claude/settings/ /.claude/hooks/ \
                              /.codex/config.toml/ /.codex/hooks.json/ /.opencode/plugin/ \
                              /.opencode/plugins/ /.copilot/settings.json/ /.copilot/hooks/ \
                              /.copilot/mcp-config.json/ /.github/copilot/ /.github/hooks/ \
                              /.github/mcp.json/ /.gemini/settings.json/ /.gemini/hooks/ \
                              /.pi/settings.json/ /.pi/mcp.json/ /.pi/extensions/ \
                              /.pi/agent/settings.json/ /.pi/agent/mcp.json/ /.pi/agent/extensions/ \
                              /.cursor/hooks.json/ /.cursor/hooks/ /.cursor/mcp.json/ \
                              /.config/jev-lens/ /.jev/config.yaml/";

/// How carefully the file or directory at `path`, absolute or relative, must be treated.
pub fn sensitivity(path: &str) -> Option<Sensitivity> {
    let lower = path.to_lowercase();
    let components: Vec<&str> = lower
        .split(['/', '\\'])
        .filter(|component| !matches!(*component, "" | "."))
        .collect();
    // An editor's backup holds what the file held.
    let name = components.last()?.trim_end_matches('~');
    let name = match name.rsplit_once('.') {
        Some((original, "bak" | "backup" | "old" | "orig")) => original,
        _ => name,
    };
    let slashed = format!("/{}/", components.join("/"));
    let is_in = |places: &str| {
        let mut places = places.split_ascii_whitespace();
        places.any(|place| slashed.contains(place))
    };

    if is_in(SECRET_PLACES) {
        Some(Sensitivity::Secret)
    } else if has_secret_name(name) {
        Some(if is_meant_to_be_shared(name) {
            Sensitivity::Guarded
        } else {
            Sensitivity::Secret
        })
    } else if is_in(MIXED_PLACES) && !is_code_or_manual(name) {
        Some(Sensitivity::Secret)
    } else {
        let is_agent_settings = slashed.contains("/.claude/settings") && name.ends_with(".json");
        (is_among(name, GUARDED_NAMES) || is_in(GUARDED_PLACES) || is_agent_settings)
            .then_some(Sensitivity::Guarded)
    }
}

fn has_secret_name(name: &str) -> bool {
    let starts_as = |families: &str| {
        families.split_ascii_whitespace().any(|family| {
            let suffix = name.strip_prefix(family);
            suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(['.', '-', '_']))
        })
    };
    let extension = extension(name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    starts_as(SECRET_FAMILIES)
        || (starts_as(SSH_KEYS) && !is_code_or_manual(name))
        || is_among(name, SECRET_NAMES)
        || is_among(name, SECRET_STEMS)
        || is_among(&extension, SECRET_EXTENSIONS)
        || (is_among(stem, SECRET_STEMS) && is_among(&extension, DATA_EXTENSIONS))
        || name.ends_with(".env.local")
}

/// A public key, or a template such as `.env.example`. Templates are committed and often edited,
/// so withholding them would forbid a green for routine work; redaction still covers them.
fn is_meant_to_be_shared(name: &str) -> bool {
    let mut words = name.rsplit(['.', '-', '_']);
    words
        .next()
        .is_some_and(|last| is_among(last, "example sample template dist pub"))
}

fn is_code_or_manual(name: &str) -> bool {
    is_source(name)
        || is_among(
            &extension(name),
            "md mdx rst html css scss tf gitkeep gitignore",
        )
        || name.starts_with("dockerfile")
        || name == "makefile"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn all_are(expected: Option<Sensitivity>, paths: &str) {
        for path in paths.split_whitespace() {
            assert_eq!(sensitivity(path), expected, "{path}");
        }
    }

    #[test]
    fn credential_files_are_secret_in_any_case_and_place() {
        all_are(
            Some(Sensitivity::Secret),
            r".env .ENV a/.env.local .env-prod .env~ prod.env .npmrc secrets/db.txt secrets/db
              tls/Server.PEM server.key.bak id_rsa id_ed25519_work credentials secrets.yaml
              config/credentials.json ~/.ssh ~/.ssh/ C:\Users\a\.aws\config ~/.docker/config.json
              /home/a/.config/./gcloud/x.db terraform.tfstate.backup .env.example.local
              ~/Library/Keychains /Library/Keychains/System.keychain ci.keychain-db
              ~/.gemini/mcp-oauth-tokens.json ~/.pi/agent/mcp-auth.json",
        );
    }

    #[test]
    fn source_that_only_sounds_secret_is_ordinary() {
        all_are(
            None,
            "id_generator.py credentials_form.tsx src/secrets/rotate.go credentials.rs secrets.py
             src/env.ts .environment keys.json monkey secrets/README.md id_rsa_test.go .gitignore
             .github/ci.yml /a/.claude/worktrees/b/main.rs .env/lib/site.py / .
             Sources/Library/Keychains/Store.swift",
        );
    }

    #[test]
    fn settings_and_templates_are_guarded_but_readable() {
        all_are(
            Some(Sensitivity::Guarded),
            ".git/config ~/.zshrc .claude/settings.local.json .claude/hooks/a.sh .env.example
             .env.production.sample id_rsa.pub .docker/Dockerfile .gemini/hooks/a.sh
             .cursor/hooks/a.sh .pi/mcp.json ~/.pi/agent/mcp.json",
        );
    }
}
