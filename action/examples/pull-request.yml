# A fork's pull request gets a read-only token here, and so only the job summary and the job's annotations.
name: codeprov

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft]
  merge_group:

permissions:
  contents: read
  checks: write
  pull-requests: write
  issues: write # only to create the labels that the policy names

# Two runs at once could both post the same comment. A cancelled run would leave its check unfinished.
concurrency: codeprov-${{ github.event.pull_request.number || github.ref }}

jobs:
  provenance:
    runs-on: ubuntu-latest
    steps:
      - uses: codeprov/action@v0
