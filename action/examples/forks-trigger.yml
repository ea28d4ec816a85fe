# Its completion starts forks-review.yml, which runs from the default branch with a token that can write.
name: codeprov trigger

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft]

permissions: {}

jobs:
  trigger:
    runs-on: ubuntu-latest
    steps:
      - run: "true"
