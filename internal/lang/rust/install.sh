#!/bin/sh
# Argument: the crate's or the workspace's folder.
# Past rustup, whose wish for the project's own toolchain file would need a network.
toolchain=$(cd / && rustc --print sysroot)/bin
for program in cargo rustc rustdoc; do
  if [ -x "$toolchain/$program" ]; then ln -s "$toolchain/$program" /opt/mutbox/bin/; fi
done
hash -r
cd "./$1" || exit
mkdir -p "$CARGO_HOME"
CARGO_HOME=$HOME/.cargo cargo vendor --respect-source-config --versioned-dirs /opt/mutbox/vendor >"$CARGO_HOME/config.toml"
