#!/bin/sh
# Gives the box's copy each node_modules of the image, as a writable folder of links.
set -eu
copy=$PWD
ln -s "$copy" /.mutbox/cache/project
cd /opt/mutbox/project
find . -name node_modules -type d -prune | while IFS= read -r folder; do
  mkdir -p "$copy/$folder"
  find "$PWD/${folder#./}" -mindepth 1 -maxdepth 1 ! -name .cache -exec ln -sfn -t "$copy/$folder" {} +
done
