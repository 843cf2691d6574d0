# A nightly campaign for GitHub Actions: copy this to .github/workflows/. It fails only on a bug whose
# signature is not in ci/known-bugs.txt, which may start out empty.
#
# It is written for a runner of your own with a GPU and culprit on PATH. Without a GPU, use
# `--oracle host`, `--oracle amdgpu-emu` or `--oracle interp --target nvptx`.
name: nightly fuzz

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-fuzz

jobs:
  fuzz:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v4
      - run: culprit doctor
      - name: Fuzz
        # Each night gets seeds of its own.
        run: |
          culprit fuzz --oracle cuda -o night --time 5h \
            --seed "$((GITHUB_RUN_NUMBER * 1000000000))" \
            --known ci/known-bugs.txt --junit night/junit.xml
      - name: Show the findings
        if: always() && hashFiles('night/index.md') != ''
        run: cat night/index.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: findings
          path: night
