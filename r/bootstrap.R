# pkgbuild, and so pak, remotes and devtools, run this before they build the package apart from the repository.
# Where Git made no symbolic links, copies of the Rust workspace take their place.
if (!dir.exists("src/rust/crates")) {
  parts <- c("Cargo.toml", "Cargo.lock", "crates")
  unlink(file.path("src/rust", parts))
  dir.create("src/rust", showWarnings = FALSE)
  stopifnot(file.copy(file.path("..", parts), "src/rust", recursive = TRUE))
}
