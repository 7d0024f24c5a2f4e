#!/bin/sh
# Argument: the module's or the workspace's folder.
cd "./$1" || exit
[ -f vendor/modules.txt ] || go mod download
# Each box starts its own cache from these, which nearly every test needs.
cd /
GOCACHE=$MUTBOX_GO_STD go build testing testing/internal/testdeps encoding/json regexp math/big
