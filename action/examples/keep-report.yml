# Writes nothing to the pull request, and keeps each Report for later study.
name: codeprov

on: pull_request

permissions:
  contents: read
  pull-requests: read

jobs:
  provenance:
    runs-on: ubuntu-latest
    steps:
      - id: codeprov
        uses: codeprov/action@v0
        with:
          publish: false
      - if: ${{ !cancelled() && steps.codeprov.outputs.report }}
        uses: actions/upload-artifact@v7
        with:
          name: codeprov-report
          path: ${{ steps.codeprov.outputs.report }}
