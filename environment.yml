name: blastonb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - jupyterlab
  - quarto
  - pip
  - pip:
      - --editable .[dev]
