"""Puts the crates that the R package needs inside it, and lists their authors, as CRAN asks.

The argument is a copy of the package whose src/rust holds the workspace.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from typing import Any

TARGETS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-gnu",
]


def cargo(workspace: Path, *arguments: str) -> str:
    return subprocess.run(["cargo", *arguments], cwd=workspace, check=True, stdout=subprocess.PIPE, text=True).stdout


def compiled_crates(workspace: Path) -> dict[str, set[str]]:
    """The vendored folder of each crate that some system compiles, with its features."""
    options = ["--locked", "--package=stickbreak-r", "--edges=no-dev", "--prefix=none", "--format={p} {f}"]
    tree = cargo(workspace, "tree", *options, *(f"--target={target}" for target in TARGETS))
    crates: dict[str, set[str]] = {}
    for name, version, *rest in filter(None, map(str.split, tree.splitlines())):
        crates.setdefault(f"{name}-{version[1:]}", set()).update(",".join(rest).split(","))
    return crates


def unused_folders(crate: Path, features: set[str]) -> list[Path]:
    """Without these the tarball is under CRAN's 10 MB."""
    folders = [crate / name for name in ("tests", "benches", "examples/data")]
    if crate.name.startswith("kuva-"):
        folders.append(crate / "assets/fonts")
    if crate.name.startswith("windows-sys-"):
        # Each module is compiled only under the feature of its own name.
        top = crate / "src/Windows"
        modules = (file.parent for file in top.glob("*/**/mod.rs"))
        folders += [module for module in modules if "_".join(module.relative_to(top).parts) not in features]
    return folders


def trim(crate: Path, features: set[str] | None) -> None:
    """Cargo reads the manifest of every crate in the lock file, but needs the source only of those that it compiles."""
    manifest, checksums = crate / "Cargo.toml", crate / ".cargo-checksum.json"
    kept = {manifest: manifest.read_bytes()}
    kept[checksums] = json.dumps(json.loads(checksums.read_text()) | {"files": {}}).encode()
    for folder in [crate] if features is None else unused_folders(crate, features):
        shutil.rmtree(folder, ignore_errors=True)
    if features is None:
        (crate / "src").mkdir(parents=True)
        (crate / "src/lib.rs").touch()
    for file, content in kept.items():
        file.write_bytes(content)


def credit(crate: dict[str, Any]) -> str:
    authors = ", ".join(crate.get("authors") or [f"The {crate['name']} authors"])
    lines = [f"{crate['name']} {crate['version']}", f"Authors: {authors}", f"Licence: {crate['license']}"]
    return "\n  ".join(lines + ([f"Source: {crate['repository']}"] if "repository" in crate else []))


def main(package: Path) -> None:
    workspace = package / "src/rust"
    vendor = workspace / "vendor"
    cargo(workspace, "vendor", "--locked", "--quiet", "--versioned-dirs")
    compiled = compiled_crates(workspace)
    credits = ["The package's source holds these Rust crates in src/rust/vendor.tar.xz, each under its own licence."]
    for crate in sorted(vendor.iterdir()):
        trim(crate, compiled.get(crate.name))
        if crate.name in compiled:
            credits.append(credit(tomllib.loads((crate / "Cargo.toml").read_text("utf-8"))["package"]))
    with tarfile.open(workspace / "vendor.tar.xz", "w:xz") as archive:
        archive.add(vendor, "vendor")
    shutil.rmtree(vendor)
    (package / "inst/AUTHORS").write_text("\n\n".join(credits) + "\n", "utf-8")
    with (package / "DESCRIPTION").open("a") as description:
        description.write("Copyright: The Stickbreak authors, and the authors of the Rust crates, who are\n")
        description.write("    listed with their licences in the file inst/AUTHORS.\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
