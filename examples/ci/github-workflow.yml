# Save as .github/workflows/unscathed.yml.
name: unscathed

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  security-events: write # for upload-sarif

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install pytest
      # Name the repository that you have unscathed from, and the tag or commit of a release.
      - uses: OWNER/unscathed@v0.2.0
        with:
          run: pytest -q
          baseline: unscathed-baseline.json # leave it out once no escape is left
          upload-sarif: true

  survey:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install pytest ast-grep-cli
      - uses: OWNER/unscathed@v0.2.0
        with:
          mode: survey
          options: --guards . --jobs 2
          run: pytest -q
          artifact: unscathed-survey
