#!/bin/sh
# Starts captured test programs one after another, as cargo test would, and prints a mark before and after each.
# Arguments: the folder of the switched build, the switch's settings, "stop" or "go-on" for after a failure, and "files" or "nothing"
# for what to watch. Each further one is a start, quoted for the shell: "pass" or "fail" for what the program should do, its number,
# and any arguments that replace its own.
mutbox_folder=$1 mutbox_settings=$2 mutbox_failure=$3 mutbox_watch=$4
shift 4
if [ ! -e "$mutbox_folder/ready" ]; then
  printf '\036missing\n'
  exit 1
fi
echo "$mutbox_settings" >"$mutbox_folder/settings"
: >"$mutbox_folder/trace"
# The clock that stamps files moves in steps of up to 10 ms.
if [ "$mutbox_watch" = files ]; then sleep 0.02; fi

for mutbox_start; do
  echo start >>"$mutbox_folder/trace"
  printf '\036start\n'
  (
    eval "set -- $mutbox_start"
    mutbox_script=$mutbox_folder/programs/$2.sh
    shift 2
    # shellcheck source=/dev/null
    . "$mutbox_script"
  )
  mutbox_status=$?
  case $mutbox_start in
  fail*) mutbox_status=$((mutbox_status == 0)) ;;
  esac
  printf '\n\036status %s\n' $mutbox_status
  if [ $mutbox_status -ne 0 ] && [ "$mutbox_failure" = stop ]; then break; fi
done

# A folder changes with its entries, so this also finds a file that a test has made and removed.
if [ "$mutbox_watch" = files ] && [ -n "$(find "$MUTBOX_CRATES" "$HOME" "$TMPDIR" -newer "$mutbox_folder/settings" 2>/dev/null | head -n 1)" ]; then
  printf '\036wrote\n'
fi
if [ "${mutbox_settings#* }" != "$mutbox_settings" ]; then
  printf '\036trace\n'
  cat "$mutbox_folder/trace"
fi
