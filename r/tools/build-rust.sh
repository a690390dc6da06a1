#!/bin/sh
# Builds the Rust library, and copies it to the current folder, src/. The argument, if any, is a target triple.
set -e
PATH="$PATH:$HOME/.cargo/bin"
if ! cargo --version || ! rustc --version; then
  echo "stickbreak is written in Rust. Install Rust 1.95 or later, with cargo, and try again." >&2
  exit 1
fi
profile="${STICKBREAK_PROFILE:-release}"
target="${CARGO_TARGET_DIR:-rust/target}"
scratch=rust/scratch
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"

field() { tr -d '\r' <../DESCRIPTION | sed -n "/^$1:/{N;s/^$1:[[:space:]]*//;P;}" | head -n 1; }

if [ -f ../../crates/stickbreak-r/Cargo.toml ]; then
  workspace=../..
elif [ -d rust/crates ]; then
  workspace=rust
elif [ -n "$(field RemoteUrl)" ] && [ -n "$(field RemoteSha)" ]; then
  # Git made no links, and remotes has built the package apart from its clone. It did record the commit.
  workspace=$scratch/repository
  git clone --quiet --no-checkout -- "$(field RemoteUrl)" "$workspace"
  git -C "$workspace" checkout --quiet "$(field RemoteSha)"
else
  echo "The Rust sources are missing. Install pkgbuild and try again, or run R CMD INSTALL r in a clone." >&2
  exit 1
fi

set -- ${1:+--target "$1"}
triple=$2
if [ -f rust/vendor.tar.xz ]; then
  # CRAN's rules: no downloads, two jobs, and nothing written outside this folder.
  tar -xJf rust/vendor.tar.xz -C "$scratch"
  CARGO_HOME=$(pwd)/$scratch/home
  export CARGO_HOME
  set -- "$@" --offline --jobs 2 --config 'source.crates-io.replace-with="vendored"' \
    --config "source.vendored.directory=\"$scratch/vendor\""
  target="${CARGO_TARGET_DIR:-$scratch/target}"
fi
cargo build --locked --manifest-path "$workspace/Cargo.toml" --package stickbreak-r \
  --profile "$profile" --target-dir "$target" "$@"
if [ "$profile" = dev ]; then profile=debug; fi
cp "$target/$triple/$profile/libstickbreak_r.a" .
