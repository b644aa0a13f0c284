name: blastonb
display_name: blastonb
categories: [Annotation, Segmentation, Measurement]
contributions:
  commands:
    - id: blastonb.read
      title: Open results of blastonb
      python_name: blastonb.plugin.correcting:reader_for
    - id: blastonb.correct
      title: Correct results
      python_name: blastonb.plugin.correcting:CorrectingPanel
    - id: blastonb.segment
      title: Segment an image
      python_name: blastonb.plugin.segmenting:SegmentingPanel
    - id: blastonb.sample
      title: Open the sample
      python_name: blastonb.plugin.layers:sample_layers
  readers:
    - command: blastonb.read
      filename_patterns: ["*labels.png"]
      accepts_directories: true
  widgets:
    - command: blastonb.correct
      display_name: Correct results
    - command: blastonb.segment
      display_name: Segment an image
  sample_data:
    - command: blastonb.sample
      key: embryos
      display_name: Three embryos in seven focal planes
