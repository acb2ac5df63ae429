"""The first process of a rig's namespaces. It lives until its standard input closes.

It gives the namespaces a loopback interface, a private /tmp and the scripted model, and can
carry one loopback port to a Unix socket, behind which the test runs its fake Jev.
"""

import argparse
import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import scripted_model


def make_tmp_private(keep: list[Path]) -> None:
    """Hides /tmp, where a host could find the socket of a daemon that is not ours."""
    kept = {path: os.open(path, os.O_PATH) for path in keep if path.is_relative_to("/tmp")}
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/tmp"], check=True)
    for path, descriptor in kept.items():
        path.mkdir(parents=True, exist_ok=True)
        source = f"/proc/{os.getpid()}/fd/{descriptor}"
        subprocess.run(["mount", "--no-canonicalize", "--bind", source, path], check=True)


def copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def bridge(listener: socket.socket, path: Path) -> None:
    while True:
        inside, _ = listener.accept()
        outside = socket.socket(socket.AF_UNIX)
        outside.connect(str(path))
        for pair in ((inside, outside), (outside, inside)):
            threading.Thread(target=copy, args=pair, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="for the script, the log and jev.sock")
    parser.add_argument("--model-port", type=int, required=True)
    parser.add_argument("--jev-port", type=int)
    parser.add_argument("--keep", type=Path, nargs="*", default=[], help="stay visible in /tmp")
    args = parser.parse_args()
    if os.getpid() != 1:
        sys.exit("world.py runs only in new namespaces; see tests/integration/hosts/rig.rs")

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    make_tmp_private(args.keep)
    # Orphans become our children, and an unreaped one would still look alive.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    model = scripted_model.Server(args.model_port, args.directory)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    if args.jev_port:
        listener = socket.create_server(("127.0.0.1", args.jev_port))
        target = args.directory / "jev.sock"
        threading.Thread(target=bridge, args=(listener, target), daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
