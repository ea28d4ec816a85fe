# Publishes the built Action as the root of codeprov/action, so that no built file is committed here.
name: Release the Action

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency: release-action

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: npm ci
      - run: npm test
      - uses: actions/upload-artifact@v7
        with:
          name: action
          path: build/action
          if-no-files-found: error

  # A job of its own, so that no dependency's code runs where the key is.
  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: action
      - name: Configure SSH
        env:
          DEPLOY_KEY: ${{ secrets.ACTION_DEPLOY_KEY }}
          GH_TOKEN: ${{ github.token }}
        run: |
          umask 077
          printf '%s\n' "$DEPLOY_KEY" > "$RUNNER_TEMP/deploy_key"
          gh api meta --jq '.ssh_keys[] | "github.com " + .' > "$RUNNER_TEMP/known_hosts"
      # actions/checkout fails on an empty repository, which codeprov/action is before the first release.
      - name: Commit, tag and move the major tag
        env:
          REMOTE: git@github.com:codeprov/action.git
          GIT_SSH_COMMAND: ssh -i ${{ runner.temp }}/deploy_key -o IdentitiesOnly=yes -o UserKnownHostsFile=${{ runner.temp }}/known_hosts
        run: |
          git -c init.defaultBranch=main clone --no-checkout "$REMOTE" "$RUNNER_TEMP/clone"
          mv "$RUNNER_TEMP/clone/.git" .git
          major="${GITHUB_REF_NAME%%.*}"
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add --all
          git commit --allow-empty --message "Release $GITHUB_REF_NAME" --message "Built from $GITHUB_REPOSITORY@$GITHUB_SHA."
          git tag "$GITHUB_REF_NAME"
          git tag --force "$major"
          git push --atomic origin HEAD "refs/tags/$GITHUB_REF_NAME" "+refs/tags/$major"
