#!/bin/sh
# Arguments: the lock file's tool or "pip", then that tool's options or the requirement files.
python3 -m venv /opt/mutbox/venv
install() { /opt/mutbox/venv/bin/python -m pip install --disable-pip-version-check --progress-bar off "$@"; }
borrow() {
  python3 -m venv "$HOME/tools"
  "$HOME/tools/bin/python" -m pip install --disable-pip-version-check --progress-bar off "$@"
}

# Each lock goes through pip, so that one set of index settings serves them all.
tool=$1 locked=$HOME/locked.txt
shift
case $tool in
  uv)
    borrow uv
    "$HOME/tools/bin/uv" export --python /opt/mutbox/venv/bin/python --frozen --all-packages --no-default-groups --no-emit-local "$@" >"$locked"
    ;;
  poetry)
    borrow poetry poetry-plugin-export
    [ -f poetry.lock ] || "$HOME/tools/bin/poetry" lock
    "$HOME/tools/bin/poetry" export --output "$locked" "$@"
    ;;
  pipenv)
    borrow pipenv
    "$HOME/tools/bin/pipenv" requirements --dev --hash >"$locked"
    ;;
  *) for file; do install -r "$file"; done ;;
esac
if [ -f "$locked" ]; then
  # The default index must not hide the user's, and the project's own packages come with each box.
  sed -i -E '\#^-i https://pypi.org/simple#d; \#^(-e )?(\.|file:)#d; \# @ file:#d' "$locked"
  # pip wants a hash for all or for none.
  if grep -q 'git+' "$locked"; then sed -i -E '/^ +--hash=/d; s/ --hash=[^ ]+//g; s/ \\$//' "$locked"; fi
  install --no-deps -r "$locked"
fi
install -r mutbox-requirements.txt

# python-setup.sh installs the project there, since the environment is read-only.
for site in /opt/mutbox/venv/lib/*/site-packages; do
  echo "import site; site.addsitedir('/.mutbox/cache/own${site#/opt/mutbox/venv}')" >"$site/mutbox-own.pth"
done

# The tests keep their bytecode under PYTHONPYCACHEPREFIX, and the official images have none for the standard library.
# setup.sh gives each box this head start. Some packages hold files that are not meant to compile.
python=/opt/mutbox/venv/bin/python
library=$($python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
export PYTHONPYCACHEPREFIX=/opt/mutbox/bytecode
$python -W ignore -m compileall -qq -x '/(site-packages|dist-packages|test|idlelib|lib2to3|turtledemo)/' "$library" || true
$python -W ignore -m compileall -qq -x '/site-packages/pip/|/tests/' /opt/mutbox/venv/lib/*/site-packages || true
