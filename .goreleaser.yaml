version: 2
project_name: trigger-probe

builds:
  - main: ./cmd/trigger-probe
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files: [README.md, CHANGELOG.md, docs, skills]

changelog:
  disable: true
