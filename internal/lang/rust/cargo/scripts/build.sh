#!/bin/sh
# Runs cargo commands on the instrumented source until one fails, and then prints the probes that ran at compile time.
# Arguments: the folder of the switched build, that of the built dependencies, and each command, quoted for the shell.
export MUTBOX_SWITCH="$1"
dependencies=$2 tools=${0%/*}
shift 2

if [ ! -e "$MUTBOX_SWITCH/libmutbox_switch.rlib" ]; then
  sh "$tools/folders.sh" start "$MUTBOX_SWITCH/target" "$dependencies" || exit
  "${RUSTC:-rustc}" --edition 2018 --crate-type rlib --crate-name mutbox_switch -C opt-level=1 -C codegen-units=1 --cap-lints allow \
    --out-dir "$MUTBOX_SWITCH" "$tools/switch.rs" || exit
fi
rm -rf "$MUTBOX_SWITCH/programs" "$MUTBOX_SWITCH/ready"
mkdir "$MUTBOX_SWITCH/programs"
echo 0 >"$MUTBOX_SWITCH/programs/count"
echo '0 trace' >"$MUTBOX_SWITCH/settings"
: >"$MUTBOX_SWITCH/trace"

status=0
for command; do
  printf '\036command\n'
  # Descriptor 9 lets capture.sh speak past rustdoc, which hides what an example prints.
  eval "$command" 9>&1
  status=$?
  if [ $status -ne 0 ]; then break; fi
done
printf '\n\036trace\n'
cat "$MUTBOX_SWITCH/trace"
exit $status
