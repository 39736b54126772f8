name: Set up trigger-probe
description: Builds trigger-probe from this checkout, installs pinned agent CLIs, and puts all on the PATH. For Linux and macOS runners.

inputs:
  clis:
    description: Which of claude, codex, copilot, gemini and opencode to install, separated by spaces or commas. Each gets the version that trigger-probe is tested with, or the one given as NAME@VERSION.
    default: claude
  claude-version:
    description: The exact version of Claude Code. Routing can change between versions, so change it in a pull request of its own.
    default: 2.1.361

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - if: contains(inputs.clis, 'gemini') # which needs a newer Node than some runners have
      uses: actions/setup-node@v5
      with:
        node-version: 26
        package-manager-cache: false
    - shell: bash
      env:
        CLIS: ${{ inputs.clis }}
        CLAUDE_VERSION: ${{ inputs.claude-version }}
      run: |
        bin=$RUNNER_TEMP/trigger-probe/bin
        go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$bin/trigger-probe" ./cmd/trigger-probe
        set -f
        for cli in ${CLIS//,/ }; do
          if [ "$cli" = claude ]; then
            cli=claude@$CLAUDE_VERSION
          fi
          program=$(bash "$GITHUB_ACTION_PATH/.ci/install-cli" "$cli" "$RUNNER_TEMP/trigger-probe")
          ln -sf "$program" "$bin/${cli%%@*}"
        done
        echo "$bin" >> "$GITHUB_PATH"
