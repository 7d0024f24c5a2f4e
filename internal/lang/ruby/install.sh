#!/bin/sh
# Arguments: the Gemfile's folder, then the gems that the tests need if no lock file names them.
cd "./$1" || exit
shift
if [ -f Gemfile ] || [ -f gems.rb ]; then
  command -v bundle >/dev/null || gem install --no-document bundler
  bundle install
fi
[ $# = 0 ] || gem install --no-document --conservative "$@"
