#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "tree-sitter", "tree-sitter-bash", "tree-sitter-c", "tree-sitter-c-sharp", "tree-sitter-cpp",
#   "tree-sitter-go", "tree-sitter-java", "tree-sitter-javascript", "tree-sitter-kotlin",
#   "tree-sitter-lua", "tree-sitter-php", "tree-sitter-python", "tree-sitter-ruby",
#   "tree-sitter-rust", "tree-sitter-swift", "tree-sitter-typescript",
# ]
# ///
"""Strip real source files with a stand-in for Jev that approves everything, and look for damage.

Each file's syntax tree, less comments and the statements that strip reported, must be unchanged.
Where a language's own parser is installed it must agree. Then undo must restore every byte.
"""

import argparse
import ast
import collections
import importlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import tree_sitter

# By extension: the grammar's package, and a command that fails on a syntax error in its input.
LANGUAGES: dict[str, tuple[str, list[str]]] = {
    "c": ("c", []),
    "cc": ("cpp", []),
    "cs": ("c_sharp", []),
    "go": ("go", ["gofmt", "-e"]),
    "java": ("java", []),
    "js": ("javascript", ["node", "--check", "--input-type=module"]),
    "kt": ("kotlin", []),
    "lua": ("lua", ["luac", "-p", "-"]),
    "php": ("php", ["php", "-l"]),
    "py": ("python", []),
    "rb": ("ruby", ["ruby", "-c"]),
    "rs": ("rust", ["rustfmt", "--edition", "2024"]),
    "sh": ("bash", ["bash", "-n"]),
    "swift": ("swift", []),
    "ts": ("typescript", []),
    "tsx": ("typescript", []),
}
FILES_PER_RUN = 100

Lines = set[tuple[int, int]]
Tally = dict[str, collections.Counter[str]]


class Approver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answers = {name: approve(question) for name, question in request["questions"].items()}
        body = json.dumps({"model": "approver", "answers": answers}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def approve(question: dict[str, Any]) -> dict[str, Any]:
    if question["type"] == "noul":
        return {"type": "noul", "noul": 0.99}
    first, *others = question["criteria"]
    probabilities = {first: 1.0} | dict.fromkeys(others, 0.0)
    return {"type": "choice", "choice": first, "confidence": 1.0, "probabilities": probabilities}


def sample(git_dirs: list[str], per_language: int) -> list[tuple[str, bytes]]:
    """A seeded sample of the files at HEAD, under names that no ignore list matches."""
    found = collections.defaultdict(list)
    for git_dir in git_dirs:
        listing = subprocess.check_output(["git", "--git-dir", git_dir, "ls-tree", "-rl", "HEAD"])
        for entry in listing.decode().splitlines():
            mode, _, blob, size, path = entry.split(maxsplit=4)
            if mode.startswith("100") and size.isdigit() and 1000 < int(size) < 60_000:
                found[path.rpartition(".")[2]].append((blob, git_dir))
    files = []
    for extension in LANGUAGES:
        pool = sorted(dict(found[extension]).items())
        for blob, git_dir in random.Random(1).sample(pool, min(per_language, len(pool))):
            content = subprocess.check_output(
                ["git", "--git-dir", git_dir, "cat-file", "blob", blob]
            )
            files.append((f"{blob}.{extension}", content))
    return files


def tokens(extension: str, content: bytes, prints: Lines) -> list[object]:
    module = importlib.import_module(f"tree_sitter_{LANGUAGES[extension][0]}")
    entry = {"ts": "language_typescript", "tsx": "language_tsx", "php": "language_php"}
    grammar = tree_sitter.Language(getattr(module, entry.get(extension, "language"))())
    found: list[object] = []
    waiting = [(tree_sitter.Parser(grammar).parse(content).root_node, 0)]
    while waiting:
        node, depth = waiting.pop()
        text = node.text or b""
        first = node.start_point.row + 1
        is_print = (first, first + text.rstrip().count(b"\n")) in prints
        is_markup_comment = (
            node.type == "jsx_expression"
            and node.child_count == 3
            and node.children[1].type == "comment"
        )
        if "comment" in node.type or is_markup_comment or is_print or not text.strip():
            continue
        found.append((depth, node.type, None if node.children else text.strip()))
        waiting.extend((child, depth + 1) for child in reversed(node.children))
    return found


def python_tree(content: bytes, prints: Lines) -> str | None:
    try:
        tree = ast.parse(content)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                kept = [
                    v
                    for v in value
                    if not (isinstance(v, ast.Expr) and (v.lineno, v.end_lineno) in prints)
                ]
                setattr(node, field, kept)
    return ast.dump(tree)


def own_parser_agrees(extension: str, before: bytes, after: bytes, prints: Lines) -> bool | None:
    """None when there is no such parser here, or it rejects the file as it was."""
    if extension == "py":
        expected = python_tree(before, prints)
        return None if expected is None else expected == python_tree(after, set())
    command = LANGUAGES[extension][1]

    def accepts(content: bytes) -> bool:
        return (
            subprocess.run(command, input=content, capture_output=True, check=False).returncode == 0
        )

    return accepts(after) if command and shutil.which(command[0]) and accepts(before) else None


def examine(
    name: str, before: bytes, after: bytes, items: list[dict[str, Any]]
) -> collections.Counter[str]:
    extension = name.rpartition(".")[2]
    prints = {(item["line"], item["end_line"]) for item in items if item["kind"] == "debug"}
    gone = {line for item in items for line in range(item["line"], item["end_line"] + 1)}
    mark = b"\xef\xbb\xbf" if before.startswith(b"\xef\xbb\xbf") else b""
    lines = before.removeprefix(mark).splitlines(keepends=True)
    expected = mark + b"".join(line for number, line in enumerate(lines, 1) if number not in gone)
    agrees = own_parser_agrees(extension, before, after, prints) if items else None
    same_tree = tokens(extension, before, prints) == tokens(extension, after, set())
    damaged = after != expected or not same_tree or agrees is False
    if damaged:
        print(f"damaged: {name}", file=sys.stderr)
    return collections.Counter(
        files=1,
        stripped=bool(items),
        items=len(items),
        prints=len(prints),
        own_parser=agrees is not None,
        damaged=damaged,
    )


def check(binary: str, url: str, files: list[tuple[str, bytes]], tally: Tally) -> None:
    with tempfile.TemporaryDirectory() as home:
        work = Path(home, "work")
        work.mkdir()
        env = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "JEV_LENS_BASE_URL": url,
            "TYPESAFE_API_KEY": "none",
        }

        def run(*argv: str) -> bytes:
            return subprocess.check_output(argv, cwd=work, env=env)

        run("git", "init", "-qb", "main")
        run(
            "git",
            "-c",
            "user.name=x",
            "-c",
            "user.email=x@example.com",
            "commit",
            "-qm",
            "base",
            "--allow-empty",
        )
        for name, content in files:
            (work / name).write_bytes(content)
        report = json.loads(run(binary, "strip", "--base", "HEAD", "--yes", "--json"))
        if report["skipped"]:
            sys.exit(f"listed but not stripped: {report['skipped']}")
        for name, before in files:
            items = [item for item in report["removed"] if item["file"] == name]
            tally[name.rpartition(".")[2]].update(
                examine(name, before, (work / name).read_bytes(), items)
            )
        if report["removed"]:
            run(binary, "strip", "--undo")
        if any((work / name).read_bytes() != before for name, before in files):
            sys.exit("undo did not restore every byte")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_dirs", nargs="+", help="git directories to take files from")
    parser.add_argument("--bin", required=True)
    parser.add_argument("--per-language", type=int, default=150)
    args = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Approver)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1/systemone"
    files = sample(args.git_dirs, args.per_language)
    tally: Tally = collections.defaultdict(collections.Counter)
    for start in range(0, len(files), FILES_PER_RUN):
        check(str(Path(args.bin).absolute()), url, files[start : start + FILES_PER_RUN], tally)
    total = sum(tally.values(), collections.Counter[str]())
    for name, counts in [*tally.items(), ("all", total)]:
        columns = ("files", "stripped", "items", "prints", "own_parser", "damaged")
        print(f"{name:6}", *(f"{column} {counts[column]:<5d}" for column in columns))
    sys.exit(1 if total["damaged"] else 0)


if __name__ == "__main__":
    main()
