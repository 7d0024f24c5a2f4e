#!/bin/sh
# Arguments: the folder with the lock file, the package manager, and its npm package if it is not npm.
cd "./$1" || exit
if [ -n "${3:-}" ]; then npm install --global --prefix /opt/mutbox/manager --no-audit --no-fund "$3"; fi
export CI=true NODE_ENV=development
case $2 in
  npm) npm ci --no-audit --no-fund ;;
  unlocked) npm install --no-audit --no-fund ;;
  pnpm) pnpm install --frozen-lockfile --store-dir "$HOME/store" ;;
  yarn) yarn install --frozen-lockfile --non-interactive ;;
  berry) YARN_NODE_LINKER=node-modules yarn install --immutable ;;
esac

# A link to a package of the workspace must lead to the box's copy, which node-setup.sh links to.
top=/opt/mutbox/project
find "$top" -type l -path '*/node_modules/*' | while IFS= read -r link; do
  target=$(realpath -m "$link")
  case $target in
    */node_modules/*) ;;
    "$top" | "$top"/*) ln -sfn "/.mutbox/cache/project${target#"$top"}" "$link" ;;
  esac
done
# These may hold a token, or the address of the user's registry.
find "$top" \( -name package-lock.json -o -name .package-lock.json -o -name .yarn-integrity -o -name .modules.yaml \) -exec rm {} +
find "$top" -name node_modules -prune -o \( -name .npmrc -o -name .yarnrc -o -name .yarnrc.yml \) -exec rm {} +
