name: Check and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs only on systems at least as new as the one that built it.
          - { system: ubuntu-24.04, container: "debian:12", launcher: ./run }
          - { system: windows-2025, launcher: ./run.bat }
          - { system: macos-15, launcher: ./run }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - name: Install Python and a display
        if: matrix.container
        run: apt-get -qq update && apt-get -qq install --no-install-recommends ca-certificates python3 xvfb xauth
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        if: ${{ !matrix.container }}
        with:
          python-version: "3.11"
      - name: Build, smoke-test every command and the window, and pack
        run: ${{ matrix.launcher }} build
      - name: Open a real window from the archive
        if: runner.os == 'Linux'
        run: |
          tar -xf dist/svr-lab-*.tar.gz -C "$RUNNER_TEMP"
          xvfb-run --auto-servernum "$RUNNER_TEMP/svr-lab/svr-lab" --smoke-test
      - name: Open a real window from the archive
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Expand-Archive dist/svr-lab-*.zip $env:RUNNER_TEMP
          exit (Start-Process "$env:RUNNER_TEMP/svr-lab/svr-lab.exe" "--smoke-test" -Wait -PassThru).ExitCode
      - name: Open a real window from the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/svr-lab-*.dmg -mountpoint "$RUNNER_TEMP/image"
          "$RUNNER_TEMP/image/SVR Lab.app/Contents/MacOS/svr-lab" --smoke-test
      - uses: actions/upload-artifact@v4
        with:
          name: svr-lab-${{ runner.os }}
          path: dist/svr-lab-*
          if-no-files-found: error
          compression-level: 0
