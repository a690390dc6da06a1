"""Runs the code blocks of the README and the docs.

A page's blocks run in order, in a scratch folder that holds the example files both directly and under examples/.
Those in one language share a session.
"""

import contextlib
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if page.exists()]
FENCE = re.compile(r"^( *)```(\S*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
NOT_CODE = {"text", "json", "toml", "csv"}
DONE = "<block done>"
# Each reads the names of files, runs them, and says when one is done. A failure ends it.
SESSIONS = {
    "sh": ["bash", "-ec", f'while read -r block; do source "$block" </dev/null; echo "{DONE}"; done'],
    "python": [
        sys.executable,
        "-c",
        "import sys\n"
        "for _block in sys.stdin:\n"
        "    exec(compile(open(_block.strip()).read(), _block.strip(), 'exec'))\n"
        f"    print('{DONE}', flush=True)",
    ],
    "r": [
        "Rscript",
        "-e",
        '.blocks <- file("stdin", "r"); while (length(.block <- readLines(.blocks, 1))) '
        f'{{ source(.block, print.eval = TRUE); writeLines("{DONE}"); flush(stdout()) }}',
    ],
}


@functools.cache
def rust_flags():
    """Links a block to the libraries that `cargo test` builds."""
    command = ["cargo", "test", "--no-run", "--message-format=json"]
    messages = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    flags = []
    for message in map(json.loads, messages.splitlines()):
        for file in map(Path, message.get("filenames", [])):
            if file.suffix == ".rlib" and message["target"]["name"].startswith("stickbreak"):
                flags += ["--extern", f"{message['target']['name']}={file}", "-L", file.parent]
    return flags


def run_rust(file, folder):
    if "fn main" not in (code := file.read_text()):
        file.write_text(f"fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{code}\nOk(())\n}}")
    subprocess.run(["rustc", "--edition=2024", file, "-o", file.with_suffix(""), *rust_flags()], check=True)
    subprocess.run([file.with_suffix("")], cwd=folder, check=True)


def run_page(text, scratch):
    folder = scratch / "work"
    for place in (folder, folder / "examples"):
        shutil.copytree(ROOT / "examples", place)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "errors": "replace"}
    with contextlib.ExitStack() as stack:

        @functools.cache
        def session(language):
            environment = os.environ | {"MPLBACKEND": "agg"}
            return stack.enter_context(subprocess.Popen(SESSIONS[language], cwd=folder, env=environment, **pipes))

        for block in FENCE.finditer(text):
            language, line = block[2], text.count("\n", 0, block.start()) + 1
            assert language in {*SESSIONS, "rust", *NOT_CODE}, f"line {line}: no way to run a block of {language!r}"
            file = scratch / f"line_{line}.{language}"
            file.write_text(textwrap.dedent(block[3]))
            if language == "rust":
                run_rust(file, folder)
            elif language in SESSIONS:
                print(file, file=session(language).stdin, flush=True)
                is_done = any(output.endswith(DONE + "\n") for output in session(language).stdout)
                assert is_done, f"the block at line {line} failed"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_block_runs(page, tmp_path):
    run_page(page.read_text(), tmp_path)


@pytest.mark.parametrize("language", SESSIONS)
def test_a_broken_block_is_noticed(language, tmp_path):
    with pytest.raises(AssertionError, match="line 4 failed"):
        run_page(f"```{language}\nx=1\n```\n```{language}\nno_such_thing\nx=2\n```\n", tmp_path)
