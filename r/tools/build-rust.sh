#!/bin/sh
# Builds the Rust library, and copies it to the current folder, src/. The argument, if any, is a target triple.
# src/rust is the repository's own workspace: links in a checkout, and copies in a tarball.
set -e
PATH="$PATH:$HOME/.cargo/bin"
if ! cargo --version; then
  echo "stickbreak is written in Rust. Install Rust 1.95 or later, with cargo, and try again." >&2
  exit 1
fi
profile="${STICKBREAK_PROFILE:-release}"
target="${CARGO_TARGET_DIR:-rust/target}"
cargo build --locked --manifest-path rust/Cargo.toml --package stickbreak-r \
  --profile "$profile" --target-dir "$target" ${1:+--target "$1"}
if [ "$profile" = dev ]; then profile=debug; fi
cp "$target/$1/$profile/libstickbreak_r.a" .
