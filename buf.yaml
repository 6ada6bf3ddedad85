version: v2
modules:
  - path: proto
  # Imported contracts, written by tools/protodeps so that no schema registry is needed.
  - path: .cache/proto
    lint:
      ignore: [.cache/proto]
    breaking:
      ignore: [.cache/proto]
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
