#!/usr/bin/env bash
# Installs the package as users do, from a tarball and from a git URL, and scans a repository with each,
# from the command line and from TypeScript.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
max_megabytes=150

(cd "$project" && npm pack --silent --pack-destination "$work")
for source in "$work"/codeprov-*.tgz "git+file://$project"; do
  cd "$(mktemp -d -p "$work")"
  npm install "$source"

  git init --quiet repository
  cp "$project/test/fixtures/generated-style.py" repository/
  git -C repository add .
  git -C repository -c user.name=Test -c user.email=test@example.com commit --quiet --message "Add a file"
  report=$(node_modules/.bin/codeprov scan HEAD --repo repository)
  grep "^Likely AI-generated" <<<"$report"

  cp "$project/test/fixtures/consumer.mts" .
  "$project/node_modules/.bin/tsc" --strict --module nodenext --target es2025 consumer.mts
  [ "$(node consumer.mjs repository)" = "$report" ]

  megabytes=$(du -sm node_modules | cut -f1)
  echo "Installed from $source: $megabytes MB"
  [ "$megabytes" -lt "$max_megabytes" ]
done
