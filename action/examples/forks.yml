# Forks get the check run, comments and labels too, and a pull request cannot edit this workflow for its own run.
# The token can write, so never add a step that checks out or runs the pull request's code.
# A public repository must first allow pull_request_target in Settings, Actions, Policies.
# forks-review.yml needs no such setting.
name: codeprov

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft]
  merge_group:

permissions:
  contents: read
  checks: write
  pull-requests: write
  issues: write # only to create the labels that the policy names

concurrency: codeprov-${{ github.event.pull_request.number || github.ref }}

jobs:
  provenance:
    runs-on: ubuntu-latest
    steps:
      - uses: codeprov/action@v0
