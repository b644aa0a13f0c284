# `make docs` gathers the pages in .site and renders them with this file.
project:
  type: website
  render: ["**/*.md", "**/*.ipynb"]
  resources: [LICENSE, CITATION.cff, "figures/**/*.csv"]

format:
  html:
    theme: cosmo
    css: docs/site.css
    toc: true
    html-math-method: mathml # needs no script from another host
    code-overflow: scroll
    grid:
      sidebar-width: 320px
      body-width: 1000px
      margin-width: 200px

website:
  title: blastonb
  page-navigation: true
  page-footer: Research software, not a medical device.
  sidebar:
    style: docked
    search: true
    collapse-level: 2
    contents:
      - { text: Start, href: index.md }
      - { text: The tour, href: nbs/index.ipynb }
      - section: The papers
        contents:
          - { text: MASS-Net, href: nbs/papers/massnet.ipynb }
          - { text: ECS-Net, href: nbs/papers/ecsnet.ipynb }
          - nbs/papers/claims.ipynb
          - nbs/papers/polarnet.ipynb
          - nbs/papers/measurements.ipynb
          - nbs/papers/robustness.ipynb
          - { text: All figures and tables, href: figures/index.md }
      - section: Guides
        contents:
          - nbs/guides/segment-a-folder.ipynb
          - nbs/guides/fine-tune.ipynb
          - nbs/guides/add-a-network.ipynb
          - nbs/guides/full-budget.ipynb
      - section: Manual
        contents:
          - docs/segmenting.md
          - docs/measurements.md
          - docs/models.md
          - docs/own-data.md
          - docs/training.md
          - docs/onnx.md
          - docs/speed.md
          - nbs/reference.ipynb
          - docs/developing.md
          - CHANGELOG.md
      - section: The library
        contents:
          - { section: Basics, contents: nbs/lib/*.ipynb }
          - { section: io, contents: nbs/lib/io/*.ipynb }
          - { section: transforms, contents: nbs/lib/transforms/*.ipynb }
          - { section: analysis, contents: nbs/lib/analysis/*.ipynb }
          - { section: dataset, contents: nbs/lib/dataset/*.ipynb }
          - { section: networks, contents: nbs/lib/networks/*.ipynb }
          - { section: inference, contents: nbs/lib/inference/*.ipynb }
          - { section: runs, contents: nbs/lib/runs/*.ipynb }
          - { section: tables, contents: nbs/lib/tables/*.ipynb }
          - { section: plots, contents: nbs/lib/plots/*.ipynb }
          - { section: apps, contents: nbs/lib/apps/*.ipynb }
