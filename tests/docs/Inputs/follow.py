"""Usage: follow.py PAGE ROOT FOLDER. Follows a tutorial as its reader would, with a new FOLDER for a home.

Blocks of these languages count. The first two are about the example that the page has last linked to.

    cuda      a listing, which the example must contain
    diff      an edit, which is made to the reader's copy
    console   commands, each after "$ " and before its output. One shell runs them all

A comment `<!-- varies: PATTERN | PATTERN -->` names the text that may differ in the next block's output.
"""

import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

STEP = re.compile(
    r"\]\((?P<example>[^)]+\.cu)\)"
    r"|^(?:<!-- varies: (?P<varies>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<text>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
END = "\0"


class Shell:
    def __init__(self, folder: Path):
        self.folder = folder
        self.process = subprocess.Popen(
            ["bash"],
            cwd=folder,
            env=os.environ | {"HOME": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, command: str) -> str:
        print(f"{command} </dev/null; printf '\\0%s\\n' \"$PWD\"", file=self.process.stdin, flush=True)
        output = ""
        for line in self.process.stdout:
            text, end, folder = line.partition(END)
            output += text
            if end:
                self.folder = Path(folder.removesuffix("\n"))
                return output
        sys.exit(f"the shell ended at: {command}\n{output}")


def lay_out_checkout(folder: Path, sources: Path, root: Path) -> None:
    (folder / "build").mkdir(parents=True)
    (folder / "build/root").symlink_to(root)
    (folder / "examples").symlink_to(sources / "examples")


def edit(path: Path, diff: str) -> None:
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] in (sign, " ")) for sign in "-+")
    text = path.read_text()
    if text.count(old) != 1:
        sys.exit(f"{path.name} does not have these lines exactly once:\n{old}")
    path.write_text(text.replace(old, new))


def replay(shell: Shell, session: str, varies: str | None) -> None:
    def steady(text: str) -> list[str]:
        return (re.sub(varies.replace(" | ", "|"), "…", text) if varies else text).splitlines(keepends=True)

    commands = re.findall(r"^\$ (.*)", session, re.MULTILINE)
    real = "".join(f"$ {command}\n{shell.run(command)}" for command in commands)
    if difference := "".join(difflib.unified_diff(steady(session), steady(real), "the page", "the product")):
        sys.exit(difference)


def main(page: Path, root: Path, folder: Path) -> None:
    lay_out_checkout(folder, page.parent.parent, root)
    shell, example = Shell(folder), None
    for step in STEP.finditer(page.read_text()):
        if step["example"]:
            example = page.parent / step["example"]
            continue
        if step["language"] == "console":
            replay(shell, step["text"], step["varies"])
        elif step["language"] == "diff":
            edit(shell.folder / example.name, step["text"])
        elif step["language"] != "cuda":
            sys.exit(f"nothing checks this block:\n{step['text']}")
        elif step["text"] not in example.read_text():
            sys.exit(f"{example.name} does not have this listing:\n{step['text']}")
        print(step["language"], "agrees")
    shell.process.communicate()


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
