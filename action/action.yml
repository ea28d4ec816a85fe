name: codeprov
description: Shows which parts of a pull request are likely AI-generated, and whether that was declared.
branding:
  icon: search
  color: purple

inputs:
  token:
    description: Reads the pull request and, where it may, writes the check run, review comments and labels.
    default: ${{ github.token }}
  check-token:
    description: Writes the check run if `token` may not. GitHub accepts a check run from no personal access token.
    default: ${{ github.token }}
  publish:
    description: Set to false to write only the job summary and the job's own annotations.
    default: "true"
  pull-request:
    description: The number of the pull request to review. By default, the one that the event is about.
    required: false
  model:
    description: The folder of a model bundle to use instead of the shipped one.
    required: false
  host:
    description: The address of an inference host, which is sent the changed files. The model is then only the fallback.
    required: false
  host-token:
    description: The bearer token of that host, from a secret.
    required: false

outputs:
  conclusion:
    description: success, neutral or failure.
  verdict:
    description: likely-ai, uncertain, no-signal or too-short.
  score:
    description: From 0 to 1. Empty if nothing was analysed.
  undeclared:
    description: true if the change is likely AI where nothing declares it.
  added-lines:
    description: All added lines.
  declared-lines:
    description: The analysed lines that a declaration covers.
  likely-ai-lines:
    description: The lines in likely AI regions, declared or not.
  unread-lines:
    description: The added lines of source code that were not read.
  unread:
    description: How much source code was not read, and why. Empty if all was read.
  report:
    description: The path of the whole Report, as JSON.

runs:
  using: node24
  main: dist/index.js
