#!/bin/sh
# Other scripts read this one. Some shells drop a variable whose name they cannot spell, such as CARGO_BIN_EXE_my-tool.

# Prints those with which the script was started, one on each line.
dropped_variables() {
  { tr '\0' '\n' <"/proc/$$/environ" || env; } 2>/dev/null | grep '^[[:alnum:]_]*[-.][[:alnum:]_.-]*='
}
