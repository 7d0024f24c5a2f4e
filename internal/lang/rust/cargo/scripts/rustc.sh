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

# Puts the switch's crate beside the output, where whatever depends on that will look for it.
offer_switch() {
  previous=''
  for argument; do
    if [ "$previous" = --out-dir ]; then ln "$MUTBOX_SWITCH/libmutbox_switch.rlib" "$argument/" 2>/dev/null; fi
    previous=$argument
  done
}

# Only Cargo's own builds of the project lose their lints. A crate that a test makes elsewhere keeps them, and so does
# a probe that a test or a build script compiles, since either may be about them.
case "${CARGO_MANIFEST_DIR-}/ $* " in
"$MUTBOX_CRATES"/*" --crate-name ${CARGO_CRATE_NAME-} "*)
  case " $* " in
  *" --cap-lints"*) ;;
  *) set -- "$@" --cap-lints=allow ;;
  esac
  # A build script is compiled without the cfgs that it sets.
  case $CARGO_CRATE_NAME in
  build_script_*) ;;
  *) note_cfgs "$@" ;;
  esac
  if [ -n "${MUTBOX_SWITCH-}" ]; then
    offer_switch "$@"
    set -- "$@" --extern "mutbox_switch=$MUTBOX_SWITCH/libmutbox_switch.rlib"
  fi
  ;;
esac

# shellcheck source=/dev/null
. "${0%/*}/variables.sh"
dropped=$(dropped_variables)
set -f -- ${MUTBOX_RUSTC_WRAPPER:+"$MUTBOX_RUSTC_WRAPPER"} "$@"
IFS='
'
# shellcheck disable=SC2086 # each line is one argument
if [ -n "$dropped" ]; then set -- env $dropped "$@"; fi
exec "$@"
