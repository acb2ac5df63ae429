#!/usr/bin/env python3
"""Judge whole agent commits with no model, and count what is flagged and folded. See README.md."""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Films, archives and binaries are large, and tell nothing.
LARGE_EXTENSIONS = "gif jpeg mov mp4 png webm webp gz zip exe node wasm db"
LEFT_OUT = [f"!*.{extension}" for extension in LARGE_EXTENSIONS.split()]


def verdicts(binary: str, git_dir: Path, commits: list[str]) -> Iterator[tuple[str, Json]]:
    """The verdict on each commit against its parent, with the whole repository checked out."""
    with tempfile.TemporaryDirectory() as home:
        work = Path(home, "work")
        env = {"PATH": os.environ["PATH"], "HOME": home, "JEV_LENS_DIR": f"{home}/data"}

        def run(*argv: str) -> bytes:
            return subprocess.run(argv, cwd=work, env=env, capture_output=True, check=True).stdout

        work.mkdir()
        run("git", "init", "-q")
        (work / ".git/objects/info/alternates").write_text(f"{git_dir.resolve()}/objects\n")
        run("git", "sparse-checkout", "set", "--no-cone", "/*", *LEFT_OUT)
        for commit in commits:
            try:
                run("git", "checkout", "-qf", "--detach", commit)
                run("git", "clean", "-qfdx")
                printed = run(binary, "judge", "--base", f"{commit}^", "--force", "--json")
            except subprocess.CalledProcessError as error:
                print(f"{commit}: {error.stderr.decode(errors='replace')}", file=sys.stderr)
                continue
            yield commit, json.loads(printed) or {"files": []}


def tally(verdict: Json, counts: collections.Counter[str]) -> None:
    files = verdict["files"]
    counts["commits"] += 1
    counts["commits that flag a file"] += any(file["flagged"] for file in files)
    counts["changed lines"] += sum(file["added"] + file["removed"] for file in files)
    for file in files:
        counts.update(f"reason {reason['code']}" for reason in file["reasons"])
        for hunk in file.get("hunks", []):
            if hunk["fold"]:
                counts["lines folded"] += hunk["added"] + hunk["removed"]
                counts[f"lines folded as {hunk['fold']}"] += hunk["added"] + hunk["removed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", type=Path, help="JSON lines with `repo` and `commit`")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--git-dirs", required=True, help="pattern with {owner} and {name}")
    parser.add_argument("--save", type=Path, help="write each verdict here, as a line of JSON")
    args = parser.parse_args()
    by_repo: dict[str, list[str]] = collections.defaultdict(list)
    for row in map(json.loads, args.commits.read_text().splitlines()):
        by_repo[row["repo"]].append(row["commit"])

    counts: collections.Counter[str] = collections.Counter()
    with Path(args.save or os.devnull).open("w") as saved:
        for repo, commits in by_repo.items():
            owner, name = repo.split("/")
            git_dir = Path(args.git_dirs.format(owner=owner, name=name))
            if not git_dir.is_dir():
                sys.exit(f"no clone of {repo}")
            for commit, verdict in verdicts(str(Path(args.bin).absolute()), git_dir, commits):
                tally(verdict, counts)
                print(json.dumps({"repo": repo, "commit": commit, "verdict": verdict}), file=saved)
    print(json.dumps(dict(sorted(counts.items())), indent=1))


if __name__ == "__main__":
    main()
