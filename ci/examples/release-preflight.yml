# Copy this to .github/workflows in your own repository, and set two repository variables:
# REPOATLAS_REPOSITORY, the owner/name of a copy of the RepoAtlas source, and REPOATLAS_REF, a commit that you trust.
name: Release preflight

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  preflight:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          path: project
          fetch-depth: 0 # preflight fetches nothing, and needs origin's branches and tags
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.REPOATLAS_REPOSITORY }}
          ref: ${{ vars.REPOATLAS_REF }}
          path: repoatlas
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache-dependency-path: repoatlas/plugins/release-preflight/go.sum
      - run: make -C repoatlas build-release-preflight
      - run: ../repoatlas/bin/repoatlas-release-preflight --format github
        working-directory: project
