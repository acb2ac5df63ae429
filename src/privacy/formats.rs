//! Secrets that a pattern finds: providers' key formats, and credentials in URLs, headers and
//! command lines.

use super::Secret;
use super::pattern::Pattern;
use super::values::{has_digit, has_random_run, is_literal, is_opaque, is_placeholder, is_wordy};

struct Format {
    kind: &'static str,
    /// Lower case. The pattern is compiled only for text that holds one of these.
    keywords: &'static [&'static str],
    pattern: Pattern,
    accepts: fn(&str) -> bool,
    /// The start of a text that matches, and how many generated characters complete it.
    #[cfg(test)]
    sample: (&'static str, usize),
}

macro_rules! formats {
    ($name:ident: $($kind:literal, $keywords:expr, $accepts:expr, $pattern:literal, $sample:expr;)*) => {
        static $name: [Format; [$($kind),*].len()] = [$(Format {
            kind: $kind,
            keywords: &$keywords,
            pattern: Pattern::new($pattern),
            accepts: $accepts,
            #[cfg(test)]
            sample: $sample,
        }),*];
    };
}

// `\\n` beside `\b` lets a key follow an escaped line break inside a string.
formats! { PROVIDERS:
    "typesafe-key", ["ts_"], is_typesafe_key, r"(?:\b|\\n)(ts_[\w-]{10,})", ("ts_live_", 32);
    "anthropic-key", ["sk-ant-"], always, r"sk-ant-[\w-]{20,}", ("sk-ant-api03-", 90);
    "api-key", ["sk-"], is_generated, r"(?:\b|\\n)(sk-[\w-]{16,})", ("sk-proj-", 48);
    "github-token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], always, r"gh[pousr]_[A-Za-z0-9]{20,}", ("ghp_", 36);
    "github-token", ["github_pat_"], is_generated, r"github_pat_\w{20,}", ("github_pat_11", 80);
    "gitlab-token", ["glpat-", "glrt-", "gldt-", "glptt-"], always, r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w+\.\w+)?", ("glpat-", 20);
    "aws-key-id", ["akia", "asia"], always, r"(?:\b|\\n|_)((?:AKIA|ASIA)[A-Z0-9]{16})\b", ("AKIAQ7RZ2M4XW6TB3K", 2);
    "google-key", ["aiza"], always, r"(?:\b|\\n|_)(AIza[\w-]{30,})", ("AIza", 35);
    "google-token", ["ya29.", "gocspx-"], always, r"(?:ya29\.(?:c\.)?|GOCSPX-)[\w-]{20,}", ("GOCSPX-", 28);
    "azure-secret", ["q~"], always, r"\b[\w~.]{3}\dQ~[\w~.-]{31,34}", ("abc8Q~", 34);
    "slack-token", ["xox", "xapp-"], always, r"(?:xox[abceprs]|xapp)-\d[A-Za-z0-9-]{9,}", ("xoxb-1234-5678-", 24);
    "stripe-key", ["k_live_", "k_test_"], always, r"(?:\b|\\n)([sr]k_(?:live|test)_[A-Za-z0-9]{16,})", ("sk_live_", 24);
    "webhook-secret", ["whsec_"], always, r"whsec_[A-Za-z0-9+/]{20,}=*", ("whsec_", 32);
    "npm-token", ["npm_"], is_generated, r"npm_[A-Za-z0-9]{30,}", ("npm_", 36);
    "pypi-token", ["pypi-age"], always, r"pypi-AgE[\w-]{30,}", ("pypi-AgE", 70);
    "rubygems-key", ["rubygems_"], is_generated, r"rubygems_[A-Za-z0-9]{40,}", ("rubygems_", 48);
    "docker-token", ["dckr_"], always, r"dckr_[po]at_[\w-]{20,}", ("dckr_pat_", 27);
    "huggingface-token", ["hf_"], is_generated, r"(?:\b|\\n)(hf_[A-Za-z0-9]{30,})", ("hf_", 34);
    "api-key", ["gsk_", "xai-", "pplx-", "r8_", "nvapi-", "lsv2_", "tvly-"], is_generated, r"\b(?:gsk_|xai-|pplx-|r8_|nvapi-|lsv2_|tvly-)[\w-]{30,}", ("gsk_", 52);
    "sendgrid-key", ["sg."], is_generated, r"\bSG\.[\w-]{16,}\.[\w-]{16,}", ("SG.q7Rz2M4xW6tB3kD9fH1jL5.", 43);
    "shopify-token", ["shpat_", "shpca_", "shppa_", "shpss_"], always, r"shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,}", ("shpat_", 32);
    "square-token", ["sq0"], always, r"sq0(?:atp|csp)-[\w-]{22,}", ("sq0atp-", 22);
    "digitalocean-token", ["_v1_"], always, r"\bdo[opr]_v1_[A-Za-z0-9]{40,}", ("dop_v1_", 64);
    "databricks-token", ["dapi"], is_generated, r"\bdapi[A-Za-z0-9]{32}\b", ("dapi", 32);
    "vault-token", ["hvs.", "hvb."], is_generated, r"\bhv[sb]\.[\w-]{24,}", ("hvs.", 90);
    "terraform-token", [".atlasv1."], always, r"\w{14}\.atlasv1\.[\w=-]{40,}", ("q7Rz2M4xW6tB3k.atlasv1.", 67);
    "doppler-token", ["dp."], is_generated, r"\bdp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?[A-Za-z0-9]{40,}", ("dp.pt.", 43);
    "supabase-key", ["sbp_", "sb_secret_"], is_generated, r"\b(?:sbp_|sb_secret_)[\w-]{24,}", ("sbp_", 40);
    "planetscale-token", ["pscale_"], always, r"pscale_(?:tkn|pw|oauth)_[\w-]{30,}", ("pscale_tkn_", 43);
    "grafana-token", ["glsa_", "glc_"], is_generated, r"\bgl(?:sa|c)_[\w+/]{32,}=*", ("glsa_", 41);
    "sentry-token", ["sntry"], always, r"sntry[su]_[\w+/=]{40,}", ("sntryu_", 64);
    "linear-key", ["lin_api_"], always, r"lin_api_[A-Za-z0-9]{32,}", ("lin_api_", 40);
    "notion-token", ["ntn_"], is_generated, r"\bntn_[A-Za-z0-9]{40,}", ("ntn_", 46);
    "atlassian-token", ["atatt3"], always, r"ATATT3[\w=-]{40,}", ("ATATT3", 180);
    "postman-key", ["pmak-"], always, r"PMAK-[A-Za-z0-9-]{40,}", ("PMAK-", 59);
    "tailscale-key", ["tskey-"], is_generated, r"tskey-[A-Za-z0-9-]{20,}", ("tskey-auth-", 40);
    "telegram-token", [":aa"], always, r"\d{8,10}:AA[\w-]{32,}", ("123456789:AA", 33);
    "age-key", ["age-secret-key-"], always, r"AGE-SECRET-KEY-1[A-Za-z0-9]{50,}", ("AGE-SECRET-KEY-1", 58);
    // A whole key block, encoded once more. The three spellings are the alignments of "PRIVATE KEY".
    "private-key", ["ls0tls1crudjti"], always, r"LS0tLS1CRUdJTi\w{0,20}(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[\w+/]*=*", ("LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVkt", 60);
    "jwt", ["eyj"], always, r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]{4,}(?:\.[\w-]{16,})*", ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", 43);
    "webhook", ["hooks.slack.com"], is_generated, r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})", ("https://hooks.slack.com/services/T01/B02/", 24);
    "webhook", ["/api/webhooks/"], is_generated, r"discord(?:app)?\.com/api/webhooks/(\d+/[\w-]{20,})", ("https://discord.com/api/webhooks/123/", 68);
    "webhook", ["webhook.office.com"], is_generated, r"webhook\.office\.com/webhookb2/([\w@/-]{30,})", ("https://a.webhook.office.com/webhookb2/", 80);
}

formats! { CONTEXTS:
    // A password may hold `@` or `/`, but digits before a `/` are a port.
    "url-password", ["@"], is_password,
        r#"://[^\s:/"'`<>\[]*:([^\s/"'`<>]+|[^\s/"'`<>@]*[^\s/"'`<>@\d][^\s/"'`<>@]*/[\w+/=]*)@(?:[\w\[${]|$)"#,
        ("redis://:q7Rz@", 0);
    "url-token", ["@"], is_generated, r"://([\w-]{16,})(?::|:x-oauth-basic)?@", ("https://q7Rz2M4xW6tB3kD9fH1j@", 8);
    "url-password", ["@tcp("], is_password, r#"\w:([^\s:"'`]+)@tcp\("#, ("root:q7Rz@tcp(", 0);
    "authorization", ["authorization"], is_header_value,
        r#"(?i)authorization\\?["']?\]?[ \t]*(?:[:=,]|=>)?[ \t]*\\?["'`]?(?:bearer|basic|token|bot|api-?key)[ \t]+([\w.~+/:-]{4,}=*)"#,
        ("Authorization: Basic ", 16);
    "authorization", ["bearer "], is_generated, r"(?i)\bbearer +([\w.~+/-]{16,}=*)", ("Bearer ", 24);
    "cookie", ["cookie"], is_generated,
        r#"(?i)cookie["']?[ \t]*:[ \t]*["']?[\w.-]+=([\w.%+/=:-]+(?:; ?[\w.-]+=[\w.%+/=:-]+)*)"#,
        ("Cookie: theme=dark; sid=", 24);
    "password", ["curl"], is_password,
        r#"\bcurl\b(?:[^\n]|\\\r?\n)*?\s(?:-[a-zA-Z]*u[ \t]*|--(?:proxy-)?user[ =])(?:'[^\s:']*:([^'\r\n]+)'|"[^\s:"]*:([^"\r\n]+)"|[^\s:]*:([^\s"'`;|&\\]+))"#,
        ("curl -s -u admin:", 12);
    "password", ["mysql", "mariadb"], is_password,
        r#"\b(?:mysql|mariadb)\w* (?:[^\n;|&]* )??-p(?:'([^'\r\n]+)'|"([^"\r\n]+)"|([^\s"'`;|&\\]{4,}))"#,
        ("mysql -u root -p", 12);
    "password", ["sshpass", "login ", "redis-cli"], is_password,
        r#"\b(?:sshpass +-p *|(?:docker|podman|az|oc|registry) login (?:[^\n;|&]* )??-p +|redis-cli (?:[^\n;|&]* )??-a +)(?:'([^'\r\n]+)'|"([^"\r\n]+)"|([^\s"'`;|&\\]+))"#,
        ("docker login -u me -p ", 12);
    "password", ["auth(", "auth=(", "auth = ("], is_password,
        r#"(?:\bauth ?= ?|BasicAuth)\(["'][^"'\r\n]*["'], ?["']([^"'\s]+)["']\)"#,
        ("auth=('admin', 'q7Rz')", 0);
    "password", ["sudo -s"], is_password, r#"\becho ["']?([^\s"'`;|&]+)["']? *\| *sudo -S\b"#, ("echo q7Rz | sudo -S ls", 0);
    "password", [" pass:"], is_password, r#"-pass(?:in|out|word)? pass:([^\s"'`;|&\\]+)"#, ("openssl enc -pass pass:", 12);
    "password", ["identified "], is_password, r"(?i)\bidentified (?:with \w+ )?by '([^'\r\n]+)'", ("CREATE USER a IDENTIFIED BY 'q7Rz'", 0);
}

fn always(_: &str) -> bool {
    true
}

/// For prefixes that identifiers share, as `ts_parser_set_language` and `sk-fading-circle` do.
fn is_generated(value: &str) -> bool {
    let is_uuid_like = value.len() >= 32 && value.bytes().filter(u8::is_ascii_digit).count() >= 10;
    has_random_run(value, 14) || (is_uuid_like && !is_wordy(value))
}

/// No length is published for these, so a short one counts if it mixes in digits.
fn is_typesafe_key(value: &str) -> bool {
    is_generated(value) || (has_digit(value) && has_random_run(value, 10))
}

fn is_password(value: &str) -> bool {
    !is_placeholder(value) && !value.eq_ignore_ascii_case("password")
}

fn is_header_value(value: &str) -> bool {
    is_opaque(value) || (is_literal(value) && (!is_wordy(value) || value.contains(['-', '_'])))
}

pub fn is_provider(kind: &str) -> bool {
    PROVIDERS.iter().any(|format| format.kind == kind)
}

/// `lower` is `text` with its ASCII letters in lower case.
pub fn find(text: &str, lower: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for format in PROVIDERS.iter().chain(&CONTEXTS) {
        if format.keywords.iter().any(|word| lower.contains(word)) {
            let ranges = format.pattern.ranges(text);
            let accepted = ranges.filter(|range| (format.accepts)(&text[range.clone()]));
            found.extend(accepted.map(|range| Secret {
                kind: format.kind,
                range,
            }));
        }
    }
    found
}

#[cfg(test)]
pub fn samples() -> impl Iterator<Item = (&'static str, String)> {
    PROVIDERS.iter().chain(&CONTEXTS).map(|format| {
        let (start, length) = format.sample;
        (format.kind, start.to_owned() + &super::tests::noise(length))
    })
}
