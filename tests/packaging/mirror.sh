#!/usr/bin/env bash
# Commits the working tree, without its tests, to the branch main of a bare repository.
# Usage: mirror.sh REPOSITORY
set -euo pipefail
top=$(dirname "$(readlink -f "$0")")/../..
git init --quiet --bare --initial-branch=main "$1"
mirror=(git "--git-dir=$1" "--work-tree=$top" -c user.name=test -c user.email=test@example.org)
"${mirror[@]}" add --all -- :/{CMakeLists.txt,README.md,pyproject.toml,cmake,docs,include,python,src}
"${mirror[@]}" commit --quiet --allow-empty --no-gpg-sign --no-verify --message "The working tree"
