#!/bin/sh
# Installs the packages in the folders "$@" in place, with their metadata, scripts and extensions. It has no network.
set -eu
for folder; do
  python3 -m pip install --disable-pip-version-check --quiet --no-index --no-deps --no-build-isolation \
    --ignore-installed --no-warn-script-location --prefix /.mutbox/cache/own --editable "./$folder"
done
