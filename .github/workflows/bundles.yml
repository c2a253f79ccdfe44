# Runs the tests on each system, builds its bundle, tries it, and keeps it for downloading.
name: Bundles

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-2025, macos-15] # a Linux bundle runs on nothing older than what built it
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Qt's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 fonts-dejavu-core \
              libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 libwayland-cursor0
      - run: pip install -e ".[test,bundle]"

      - run: pyinstaller -y resources/bundle/annstudio.spec
      - name: Make the installer
        if: runner.os == 'Windows'
        run: |
          choco install -y --no-progress nsis
          "/c/Program Files (x86)/NSIS/makensis" -V2 'resources\bundle\installer.nsi'
      - run: pytest tests/bundle.py

      - name: Pack it, keeping links and permissions
        if: runner.os == 'Linux'
        run: tar -C dist -czf dist/ANN-Studio-linux.tar.gz annstudio
      - name: Pack it as Finder does
        if: runner.os == 'macOS'
        run: ditto -c -k --keepParent "dist/ANN Studio.app" dist/ANN-Studio-macos.zip
      - uses: actions/upload-artifact@v7
        with:
          name: ANN-Studio-${{ runner.os }}
          path: dist/ANN-Studio-*
          if-no-files-found: error

      - run: pytest -n auto
        if: ${{ !cancelled() }}
