#!/bin/sh
# Cargo and rustdoc start each test program through this, one at a time. It does not run the program. It writes a numbered
# script that will, with the same variables, folder and arguments, and prints that number.
programs=$MUTBOX_SWITCH/programs
read -r number <"$programs/count"
echo $((number + 1)) >"$programs/count"

# Prints a word as the shell reads it, after a blank.
quote() {
  case $1 in
  *\'*) printf " '%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
  *) printf " '%s'" "$1" ;;
  esac
}

if [ -n "${MUTBOX_EXAMPLES-}" ]; then
  # The harness of merged examples, which is started below, wants one of them run.
  program=$MUTBOX_EXAMPLES
elif [ "${1#"$MUTBOX_SWITCH"/}" != "$1" ]; then
  program=$1
  shift
else
  # This is an example from a doc comment, which rustdoc is about to delete.
  program=$programs/$number
  cp "$1" "$program" || exit
  shift
  # From the 2024 edition on, one program holds many. It starts a process for each, if it is told what to start.
  if grep -q RUSTDOC_DOCTEST_BIN_PATH "$program"; then
    MUTBOX_EXAMPLES=$program RUSTDOC_DOCTEST_BIN_PATH=$0 exec "$program" "$@"
  fi
fi

# shellcheck source=/dev/null
. "${0%/*}/variables.sh"
dropped=$(dropped_variables | while IFS= read -r variable; do quote "$variable"; done)
unset MUTBOX_SWITCH MUTBOX_EXAMPLES MUTBOX_WORKER RUSTDOC_DOCTEST_BIN_PATH
{
  export -p
  printf 'cd' && quote "$PWD"
  printf '\n[ $# -gt 0 ] || set --'
  for argument; do quote "$argument"; done
  printf '\nexec%s' "${dropped:+ env$dropped}" && quote "$program"
  printf ' "$@"\n'
} >"$programs/$number.sh"
printf '\n\036captured %s\n' "$number" >&9
