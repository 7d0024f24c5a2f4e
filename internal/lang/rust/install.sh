#!/bin/sh
# Argument: the crate's or the workspace's folder.
# Bypass rustup, which would need a network to fetch the toolchain that the project's own file names.
toolchain=$(cd / && rustc --print sysroot)/bin
for program in cargo rustc rustdoc; do
  if [ -x "$toolchain/$program" ]; then ln -s "$toolchain/$program" /opt/mutbox/bin/; fi
done
hash -r
cd "./$1" || exit
mkdir -p "$CARGO_HOME"
CARGO_HOME=$HOME/.cargo cargo vendor --respect-source-config --versioned-dirs /opt/mutbox/vendor >"$CARGO_HOME/config.toml"
