#!/bin/sh
# Cargo starts the compiler through this, so that no lint rejects a mutant. RUSTFLAGS would hide the project's own flags.

# A crate that a test makes elsewhere keeps its lints, since the test may be about them.
case "${CARGO_MANIFEST_DIR-}/" in
"$MUTBOX_CRATES"/*)
  case " $* " in
  *" --cap-lints"*) ;;
  *) set -- "$@" --cap-lints=allow ;;
  esac
  ;;
esac
exec ${MUTBOX_RUSTC_WRAPPER:+"$MUTBOX_RUSTC_WRAPPER"} "$@"
