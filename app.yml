# The GitHub App's manifest. docs/app.md says how to register and run it.
name: codeprov
description: Shows which parts of a pull request are likely AI-generated, and whether that was declared.
public: false

default_permissions:
  checks: write # the check run and its annotations
  pull_requests: write # review comments and labels
  issues: write # creating a label that the repository lacks
  members: read # private memberships, for exempt.associations
  contents: read # changed files, the policy and git-ai notes
  metadata: read # whether someone who dismisses findings has write access
  merge_queues: read # the merge_group event

default_events:
  - check_run
  - check_suite
  - merge_group
  - pull_request
