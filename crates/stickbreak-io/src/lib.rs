//! Tables in; run folders out and back.
