name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
      - run: scripts/task release
      - name: Set up the example project
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install pytest dist/*manylinux2014_x86_64.whl
          echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
      - name: Try the wheel through the action
        id: example
        uses: ./
        with:
          working-directory: testdata/example
          fail-under: "1"
      - run: test -n "$SCORE"
        env:
          SCORE: ${{ steps.example.outputs.score }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  archives:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  wheels:
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: rm dist/*.tar.gz dist/SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1

  image:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_TOKEN }}
      - run: docker buildx build --platform linux/amd64,linux/arm64 --push -t "$IMAGE:${GITHUB_REF_NAME#v}" -t "$IMAGE:latest" .
        env:
          IMAGE: ${{ vars.IMAGE }}
