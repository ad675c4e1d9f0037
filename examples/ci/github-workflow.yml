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
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install pytest
      # Name the repository that you have unscathed from, and pin a commit.
      - uses: OWNER/unscathed@COMMIT
        with:
          run: pytest -q
          baseline: unscathed-baseline.json # leave it out once no escape is left
          upload-sarif: true
