#!/bin/sh
# Fills a new box's build cache by running the build that its arguments give, after a head start from two places:
# the compiled standard library, and what the last run has built. Nothing but the build itself may fail.

# The host keeps no more than this, in KiB.
most_kept=60000
kept=$MUTBOX_GO_KEPT

files_in() { find "$1" -type f -name '*-[ad]' | wc -l; }

mkdir -p "$GOCACHE"
if [ -d "$kept" ]; then
  # go renews the time of each old entry that it uses, which later tells those from the rest.
  find "$kept" -type f -exec touch -t 200001010000 {} +
  mv "$kept"/?? "$GOCACHE"
  date +%s >"$GOCACHE/trim.txt"
  before=$(files_in "$GOCACHE")
fi 2>/dev/null
[ -z "$MUTBOX_GO_STD" ] || cp -Rs "$MUTBOX_GO_STD"/?? "$GOCACHE" 2>/dev/null

"$@" || exit
[ -d "$kept" ] || exit 0

cd "$GOCACHE" || exit 0
added=$(($(files_in .) - before))
find . -type f -name '*-[ad]' -mtime +1 -exec rm {} +
# An edit adds a few entries, which are quicker to build again than the whole cache is to save.
if [ $added -gt $((before / 10)) ] && [ "$(du -sk . | cut -f 1)" -lt $most_kept ]; then
  find . -type f -name '*-[ad]' | tar -cf - -T - | tar -xf - -C "$kept" && : >"$kept/.grown"
else
  rm -rf "$kept"
fi 2>/dev/null
exit 0
