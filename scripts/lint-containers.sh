#!/usr/bin/env bash
# Lints the Dockerfile, and checks the compose file against its schema. Neither needs a Docker engine.
set -euo pipefail
cd "$(dirname "$0")/.."

npx --yes dockerfile-utils@0.16.3 lint Dockerfile
# Keys merged from an anchor come first, which the rule on their order cannot allow for.
npx --yes dclint@3.1.0 compose.yaml --max-warnings 0 --disable-rule service-keys-order
