packages:
  - annotator
  - benchmarks
  - deploy
  - packages/*
  - runtimes/builder
  - runtimes/node
  - snapshotter
allowBuilds:
  esbuild: true
  protobufjs: false
