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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: rm -r figures && make figures
      - uses: actions/upload-artifact@v4
        with:
          name: figures
          path: figures
          if-no-files-found: error
