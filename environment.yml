name: blastonb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - jupyterlab
  - pip
  - pip:
      - --editable .[baselines]
