#!/bin/sh
# Installs the packages in the folders "$@" in place, with their metadata, scripts and extensions. It has no network.
set -eu
# Links to the image's bytecode are only a head start, so a cp that cannot make them is no failure.
export PYTHONPYCACHEPREFIX=/.mutbox/cache/bytecode
mkdir -p $PYTHONPYCACHEPREFIX
cp -Rs /opt/mutbox/bytecode/* $PYTHONPYCACHEPREFIX 2>/dev/null || true
for folder; do
  python3 -m pip install --disable-pip-version-check --quiet --no-index --no-deps --no-build-isolation \
    --ignore-installed --no-warn-script-location --prefix /.mutbox/cache/own --editable "./$folder"
done
