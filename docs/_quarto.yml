# `make docs` gathers the pages in .site and renders them with this file.
project:
  type: website
  render: ["**/*.md", "**/*.ipynb"]
  resources: [LICENSE, blastonb/assets/sample/LICENSE, CITATION.cff, settings.ini, "figures/**/*.csv"]

format:
  html:
    theme: default # loads no font from another host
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
      - section: The course
        contents:
          - { text: 1. The tour, href: nbs/index.ipynb }
          - { text: 2. The data, href: nbs/lib/dataset/00_dataset.ipynb }
          - { text: 3. Layers, href: nbs/lib/networks/00_layers.ipynb }
          - { text: 4. U-Net, href: nbs/lib/networks/03_unet.ipynb }
          - { text: 5. MASS-Net, href: nbs/lib/networks/01_massnet.ipynb }
          - { text: 6. ECS-Net, href: nbs/lib/networks/02_ecsnet.ipynb }
          - { text: 7a. The Jaccard index, href: nbs/lib/03_metrics.ipynb }
          - { text: 7b. Losses, href: nbs/lib/runs/00_losses.ipynb }
          - { text: 8a. Training, href: nbs/lib/runs/01_loop.ipynb }
          - { text: 8b. Train ECS-Net yourself, href: nbs/lessons/train-a-network.ipynb }
          - { text: 9. Grad-CAM, href: nbs/lib/inference/03_gradcam.ipynb }
          - { text: "10. Do the papers hold?", href: nbs/lessons/do-the-papers-hold.ipynb }
      - section: The papers
        contents:
          - nbs/papers/massnet.ipynb
          - nbs/papers/ecsnet.ipynb
          - nbs/papers/claims.ipynb
          - nbs/papers/gap.ipynb
          - nbs/papers/control.ipynb
          - nbs/papers/ladder.ipynb
      - section: A second path
        contents:
          - nbs/lib/transforms/01_polar.ipynb
          - nbs/lib/networks/07_polarnet.ipynb
          - nbs/lib/networks/15_polarnet2.ipynb
          - nbs/lib/dataset/07_scenes.ipynb
          - nbs/lib/dataset/10_states.ipynb
          - nbs/lib/inference/01_locate.ipynb
          - nbs/lib/analysis/00_measure.ipynb
          - nbs/lib/analysis/01_review.ipynb
          - nbs/papers/polarnet.ipynb
          - nbs/papers/robustness.ipynb
          - nbs/papers/measurements.ipynb
          - nbs/papers/grades.ipynb
      - { text: All figures and tables, href: figures/index.md }
      - section: Guides
        contents:
          - nbs/guides/segment-a-folder.ipynb
          - nbs/guides/compare-two-groups.ipynb
          - nbs/guides/fine-tune.ipynb
          - nbs/guides/add-a-network.ipynb
          - nbs/guides/change-one-thing.ipynb
          - nbs/guides/full-budget.ipynb
      - section: Manual
        contents:
          - docs/segmenting.md
          - docs/embryos.md
          - docs/results-folder.md
          - docs/measurements.md
          - docs/models.md
          - docs/clusters.md
          - docs/own-data.md
          - docs/training.md
          - docs/settings.md
          - docs/run-files.md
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
          - { section: results, contents: nbs/lib/results/*.ipynb }
          - { section: dataset, contents: nbs/lib/dataset/*.ipynb }
          - { section: networks, contents: nbs/lib/networks/*.ipynb }
          - { section: inference, contents: nbs/lib/inference/*.ipynb }
          - { section: runs, contents: nbs/lib/runs/*.ipynb }
          - { section: tables, contents: nbs/lib/tables/*.ipynb }
          - { section: plots, contents: nbs/lib/plots/*.ipynb }
          - { section: views, contents: nbs/lib/views/*.ipynb }
          - { section: batch, contents: nbs/lib/batch/*.ipynb }
          - { section: plugin, contents: nbs/lib/plugin/*.ipynb }
          - { section: reproduction, contents: nbs/lib/reproduction/*.ipynb }
