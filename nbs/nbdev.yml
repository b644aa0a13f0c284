project:
  output-dir: _docs

website:
  title: "blastonb"
  site-url: "/"
  description: "Notebooks and trained networks for two papers on blastocyst segmentation: MASS-Net and ECS-Net"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
