#!/bin/sh
# Runs mutbox as the owner of the mounted project, so that the reports are theirs, in the group of the engine's socket.
set -eu
export HOME=/tmp/mutbox-home
owner=$(stat -c %u .) group=$(stat -c %g .)
if [ "$(id -u)" != 0 ] || [ "$owner" = 0 ]; then
  exec mutbox "$@"
fi
socket=${DOCKER_HOST:-unix:///var/run/docker.sock}
exec setpriv --reuid "$owner" --regid "$group" --groups "$(stat -c %g "${socket#unix://}" 2>/dev/null || echo "$group")" --no-new-privs mutbox "$@"
