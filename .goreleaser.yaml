# GoReleaser's part of `make release`: the plugin's archives and their SBOMs, the krew manifest, and the checksums of all files.
# It runs as a snapshot, so it uploads nothing and needs no forge. The Makefile sets the variables.
version: 2
project_name: kubectl-appservice
dist: bin/goreleaser

release: {disable: true}
snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

# A build for each platform, as a list of targets cannot come from a variable.
builds:
  - &plugin
    id: linux-amd64
    targets: [linux_amd64]
    skip: '{{ not (contains .Env.PLUGIN_PLATFORMS "linux/amd64") }}'
    main: ./cmd/kubectl-appservice
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Env.VERSION }}"]
  - {<<: *plugin, id: linux-arm64, targets: [linux_arm64], skip: '{{ not (contains .Env.PLUGIN_PLATFORMS "linux/arm64") }}'}
  - {<<: *plugin, id: darwin-amd64, targets: [darwin_amd64], skip: '{{ not (contains .Env.PLUGIN_PLATFORMS "darwin/amd64") }}'}
  - {<<: *plugin, id: darwin-arm64, targets: [darwin_arm64], skip: '{{ not (contains .Env.PLUGIN_PLATFORMS "darwin/arm64") }}'}
  - {<<: *plugin, id: windows-amd64, targets: [windows_amd64], skip: '{{ not (contains .Env.PLUGIN_PLATFORMS "windows/amd64") }}'}

archives:
  - files: [LICENSE]
    format_overrides: [{goos: windows, formats: [zip]}]

sboms:
  - artifacts: archive
    args: [$artifact, --output, spdx-json=$document]
    env: [SYFT_CHECK_FOR_APP_UPDATE=false]

checksum:
  name_template: checksums.txt
  extra_files: [{glob: bin/dist/*}]

krews:
  - name: appservice
    short_description: Release, inspect and import AppServices
    description: Moves applications into AppServices, follows and undoes their releases, and explains their status.
    url_template: "{{ .Env.DOWNLOAD_URL }}/{{ .ArtifactName }}"
    # GoReleaser writes the manifest only if it has an index's name, though it uploads nothing.
    repository: {name: krew-index}
    skip_upload: true
