# Publishes when a tag such as v1.2.3 is pushed. The environments `marketplace` and `open-vsx` each
# hold one secret: VSCE_PAT and OVSX_PAT, tokens of the publisher that package.json names.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency: release

jobs:
  package:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Check the tag
        run: |
          version=$(node --print "require('./package.json').version")
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json has version $version."
            exit 1
          fi
      - run: npm ci --ignore-scripts
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - run: npm run test:system -- test/system/package.test.ts
      - name: Pack for each platform, and for any
        run: >-
          npm run package -- --target all
          --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: release/*.vsix
          if-no-files-found: error

  # These two run none of the project's code. If one fails halfway, run it again.
  marketplace:
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 20
    environment: marketplace
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: npm install --global --ignore-scripts @vscode/vsce@3.9.2
      - run: vsce publish --skip-duplicate --packagePath ./*.vsix
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}

  open-vsx:
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 20
    environment: open-vsx
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: npm install --global --ignore-scripts ovsx@1.5.0
      - run: ovsx publish --skip-duplicate --packagePath ./*.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
