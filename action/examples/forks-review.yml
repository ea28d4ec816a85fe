# With forks-trigger.yml, forks get the check run, comments and labels without pull_request_target.
# Require the check "codeprov": this job is not listed on the pull request.
# The token can write, so never add a step that checks out or runs the pull request's code.
name: codeprov

on:
  workflow_run:
    workflows: [codeprov trigger]
    types: [completed]
  merge_group:

permissions:
  contents: read
  checks: write
  pull-requests: write
  issues: write # only to create the labels that the policy names

concurrency: codeprov-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch || github.ref }}

jobs:
  provenance:
    runs-on: ubuntu-latest
    steps:
      - uses: codeprov/action@v0
