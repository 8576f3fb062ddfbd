packages:
  - annotator
  - benchmarks
  - deploy
  - packages/*
  - runtimes/node
  - snapshotter
allowBuilds:
  esbuild: true
