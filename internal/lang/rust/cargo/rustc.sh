#!/bin/sh
# Cargo starts the compiler through this, so that no lint rejects a mutant. RUSTFLAGS would hide the project's own flags.

# Adds a line with the crate's folder and its cfgs, parted by tabs.
note_cfgs() {
  line=$CARGO_MANIFEST_DIR previous='' tab=$(printf '\t')
  for argument; do
    case $previous:$argument in
    --cfg:*) line=$line$tab$argument ;;
    *:--cfg=*) line=$line$tab${argument#--cfg=} ;;
    esac
    previous=$argument
  done
  printf '%s\n' "$line" >>"$MUTBOX_CFGS"
}

# A crate that a test makes elsewhere keeps its lints, since the test may be about them.
case "${CARGO_MANIFEST_DIR-}/" in
"$MUTBOX_CRATES"/*)
  case " $* " in
  *" --cap-lints"*) ;;
  *) set -- "$@" --cap-lints=allow ;;
  esac
  # A build script and its probes are compiled without the cfgs that it sets.
  case " $* " in
  *" --crate-name build_script_"*) ;;
  *" --crate-name ${CARGO_CRATE_NAME-} "*) note_cfgs "$@" ;;
  esac
  ;;
esac
exec ${MUTBOX_RUSTC_WRAPPER:+"$MUTBOX_RUSTC_WRAPPER"} "$@"
