#!/bin/sh
# Builds .native/lib/libtokenizers.a from the source in the Go module that links it.
set -eu
module=github.com/daulet/tokenizers
crate=.native/tokenizers
go mod download $module
mkdir -p $crate .native/lib
cp scripts/third_party/tokenizers/Cargo.toml scripts/third_party/tokenizers/Cargo.lock $crate/
install -m 644 "$(go list -m -f '{{.Dir}}' $module)/crates/tokenizers/src/lib.rs" $crate/lib.rs
cargo build --release --locked --manifest-path $crate/Cargo.toml --target-dir $crate/target
cp $crate/target/release/libtokenizers_ffi.a .native/lib/libtokenizers.a
