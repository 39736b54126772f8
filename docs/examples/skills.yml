name: Skills

on:
  pull_request:
    paths: ["skills/**", ".trigger-evals/**", ".trigger-probe.yaml"]

permissions:
  contents: read

concurrency:
  group: skills-${{ github.ref }}
  cancel-in-progress: true

jobs:
  probe:
    # A fork's pull request gets no secrets, so it cannot be measured.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --base needs the history
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TRIGGER_PROBE_REPOSITORY }}
          ref: ${{ vars.TRIGGER_PROBE_REF }}
          path: .trigger-probe
          persist-credentials: false
      - uses: ./.trigger-probe
      - name: Lint, which is free
        run: trigger-probe lint skills --base "origin/$GITHUB_BASE_REF" --format github
      - name: Probe the skills that changed
        env:
          # Set one of the two secrets.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: >-
          trigger-probe sweep --skills-dir skills --base "origin/$GITHUB_BASE_REF"
          --model claude-opus-5-5 --stop-early --max-calls 200 --max-cost-usd 10
          --shard "$SHARD/$SHARDS" --journal "journals/$SHARD.jsonl" --format table
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: journal-${{ matrix.shard }}
          path: journals

  report:
    needs: probe
    if: ${{ !cancelled() && needs.probe.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TRIGGER_PROBE_REPOSITORY }}
          ref: ${{ vars.TRIGGER_PROBE_REF }}
          path: .trigger-probe
          persist-credentials: false
      - uses: ./.trigger-probe
      - uses: actions/download-artifact@v5
        with:
          pattern: journal-*
          merge-multiple: true
          path: journals
      - name: Merge, comment and gate
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          status=0
          trigger-probe report journals --check --format markdown > comment.md || status=$?
          if [ -s comment.md ]; then
            gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md
          fi
          exit "$status"
