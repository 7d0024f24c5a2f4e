#!/bin/sh
# Runs a language's install script among the project's manifests, with the user's access, and leaves none of that behind.
set -eu
umask 022
export HOME=/opt/mutbox/private TMPDIR=/opt/mutbox/private/tmp
mkdir -p "$TMPDIR" /opt/mutbox/bin

if [ -s "$HOME/more.pem" ]; then
  bundle=$HOME/bundle.pem
  cat /etc/ssl/certs/ca-certificates.crt >"$bundle" 2>/dev/null || true
  cat "$HOME/more.pem" >>"$bundle"
  for name in SSL_CERT_FILE PIP_CERT REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO; do
    export "$name=$bundle"
  done
fi
# shellcheck source=/dev/null
. "$HOME/variables"

cd /opt/mutbox/project
sh -eu /opt/mutbox/recipes/recipe.sh "$@"

chmod -R u+w /opt/mutbox/private
rm -rf /opt/mutbox/private
# Boxes run as another user.
chmod -R a+rX /opt/mutbox
