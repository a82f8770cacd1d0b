name: Windows and macOS

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  # The whole suite needs Linux: it uses signals, mount namespaces and Google's emulators.
  local:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      METADATA_SERVER_DETECTION: none
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: node scripts/onenote-mcp.mjs doctor --demo
      - run: npm run -s cli -- export "${{ runner.temp }}/my notes" --demo
      - run: node --test test/e2e/transports.test.ts test/e2e/data-folder.test.ts "test/{ink,page,oauth,tools}/**/*.test.ts"
