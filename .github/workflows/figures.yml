name: figures

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  figures:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m venv .venv && .venv/bin/pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - run: rm -r figures && make figures
      - name: The rebuilt tables equal the committed ones
        run: |
          git add --intent-to-add figures
          git diff --exit-code -- README.md 'figures/*.csv' 'figures/*.md'
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: figures
          path: figures
          if-no-files-found: error
