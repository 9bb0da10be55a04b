# Builds the release files into dist/:  goreleaser release --snapshot --clean
version: 2
project_name: memkeep

before:
  hooks:
    - packaging/generate.sh

builds:
  - main: ./cmd/memkeep
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/memkeep/memkeep/cmd/memkeep/internal/cli.release={{ .Version }}
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README*
      - LICENSE*
      - docs/**
      - { src: packaging/generated/completions/*, dst: completions, strip_parent: true }
      - { src: packaging/generated/man/*, dst: man, strip_parent: true }
      - { src: packaging/memkeep*, dst: services, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The memkeep authors
    homepage: https://github.com/memkeep/memkeep
    section: devel
    description: |-
      give AI agents the fix when an error returns
      memkeep sees commands fail and what clears them, and hands the fix to the
      next agent that meets the error. It keeps the agents' shared memory small
      and valid, and loses nothing that leaves it.
    recommends: [git]
    contents:
      - { src: packaging/generated/man/memkeep.1.gz, dst: /usr/share/man/man1/memkeep.1.gz }
      - { src: packaging/generated/completions/memkeep.bash, dst: /usr/share/bash-completion/completions/memkeep }
      - { src: packaging/generated/completions/_memkeep, dst: /usr/share/zsh/vendor-completions/_memkeep }
      - { src: packaging/generated/completions/memkeep.fish, dst: /usr/share/fish/vendor_completions.d/memkeep.fish }
      - { src: packaging/memkeep-watch@.service, dst: /usr/lib/systemd/user/memkeep-watch@.service }
      - { src: README.md, dst: /usr/share/doc/memkeep/README.md }
      - { src: docs, dst: /usr/share/doc/memkeep/docs, type: tree }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-dev.{{ .ShortCommit }}"
