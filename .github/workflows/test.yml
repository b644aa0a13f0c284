name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m venv .venv && .venv/bin/pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - run: sudo apt-get update && sudo apt-get install -y xvfb libegl1 libxkbcommon-x11-0 libxcb-{cursor0,icccm4,keysyms1,shape0}
      - run: bash .ci/run

  lower-bounds:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install uv && uv venv
      - name: Install the oldest version of each declared dependency
        run: uv pip install --resolution lowest-direct --torch-backend cpu --editable '.[dev]'
      # These two compare with committed files, which newer libraries have written.
      - run: .venv/bin/pytest --numprocesses 2 --dist loadgroup --ignore tests/test_reproduce.py --ignore tests/test_project.py
        env:
          OMP_NUM_THREADS: 1

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip wheel --no-deps --wheel-dir dist . && pip install dist/*.whl
      - name: Segment a folder, away from the source
        working-directory: ${{ runner.temp }}
        run: python "$GITHUB_WORKSPACE/.ci/segment_a_folder.py"
