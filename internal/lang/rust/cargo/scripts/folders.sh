#!/bin/sh
# Moves built code into and out of a box's folders. The first argument says what to do.
set -e
action=$1 folder=$2

# Hard links save the room of a copy. Cargo replaces a library that it builds again, so no other folder sees that.
link_all() {
  mkdir -p "$2"
  cp -alf "$1/." "$2/" 2>/dev/null || cp -pRf "$1/." "$2/"
}

case $action in
pack-dependencies)
  # Prints an archive of the paths in a target folder that hold any of the hashes on standard input.
  cat >"$TMPDIR/hashes"
  cd "$folder"
  find . | grep -F -f "$TMPDIR/hashes" | tar -cf - --no-recursion -T -
  ;;
unpack-dependencies)
  # Keeps such an archive in a folder of its own, and links it into the target folder.
  mkdir -p "$folder.part"
  tar -xf - -C "$folder.part"
  mv "$folder.part" "$folder"
  link_all "$folder" "$CARGO_TARGET_DIR"
  ;;
open-vendored)
  # Reads each file of the vendored crates below a folder.
  find "$folder" -name .cargo-checksum.json | while IFS= read -r mark; do
    find "${mark%/*}" -type f -exec cat {} + >/dev/null
  done
  ;;
start)
  # Starts a further target folder from the dependencies in $3. Its scratch folder is the one that is emptied after each job.
  mkdir -p "$folder"
  if [ -d "$3" ]; then link_all "$3" "$folder"; fi
  ln -sfn "$TMPDIR" "$folder/tmp"
  ;;
build-once)
  # Runs the command that follows, unless the file in $2 says that it has passed.
  mark=$2
  shift 2
  if [ ! -e "$mark" ]; then
    "$@"
    mkdir -p "${mark%/*}"
    : >"$mark"
  fi
  ;;
finish-programs)
  # Marks a switched build as ready, and frees the room of what only the compiler needs.
  find "$folder/target" -maxdepth 3 -type d -name incremental -prune -exec rm -rf {} +
  : >"$folder/ready"
  ;;
pack-programs)
  # Prints an archive of a switched build, without the dependencies in $3.
  if [ -d "$3" ]; then (cd "$3" && find . | sed 's|^\.|./target|'); fi >"$TMPDIR/left-out"
  echo ./ready >>"$TMPDIR/left-out"
  cd "$folder"
  find . ! -type l | grep -vxF -f "$TMPDIR/left-out" | tar -cf - --no-recursion -T -
  ;;
unpack-programs)
  sh "$0" start "$folder/target" "$3"
  tar -xf - -C "$folder"
  : >"$folder/ready"
  ;;
esac
