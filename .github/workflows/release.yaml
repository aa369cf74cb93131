name: Release

on:
  push:
    tags: ["v*"]

# Each job asks for its own, so that no npm package runs where it could read a token that may publish.
permissions: {}

concurrency: release-${{ github.ref }}

defaults:
  run:
    # Naming it turns on pipefail.
    shell: bash

jobs:
  files:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      image: ${{ steps.name.outputs.image }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check the tag, and name the image
        id: name
        run: |
          expected=v$(jq -r .version package.json)
          if [[ $GITHUB_REF_NAME != "$expected" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json asks for $expected."
            exit 1
          fi
          # A registry takes no capitals in a repository's name.
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}:$expected" >>"$GITHUB_OUTPUT"
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - name: Write the clusterctl files, the SBOM and the npm package
        env:
          IMAGE: ${{ steps.name.outputs.image }}
        run: |
          make release
          npm run build
          npm pack --pack-destination "out/infrastructure-nested/$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release
          path: out/infrastructure-nested/${{ github.ref_name }}
          if-no-files-found: error

  check:
    uses: ./.github/workflows/check.yaml
    permissions:
      contents: read

  image:
    needs: [files, check]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # No QEMU: the Dockerfile runs nothing on the target's architecture.
      - uses: docker/setup-buildx-action@37fe631027851001ddb9b187196cc803df7f5f0e # v4.3.0
      - uses: docker/login-action@4907a6ddec9925e35a0a9e82d7399ccc52663121 # v4.1.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@53b7df96c91f9c12dcc8a07bcb9ccacbed38856a # v7.3.0
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ needs.files.outputs.image }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}

  # Last, so that no release names an image that is not there.
  publish:
    needs: image
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: release
      - name: Make the GitHub release, and attach those files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" release/*
