name: sayso
description: Check a pull request's scope, premises, tests and runs under the base branch's policy.
inputs:
  base:
    description: The ref to compare with. Check out with `fetch-depth` 0 so that it is there.
    default: origin/${{ github.base_ref || github.event.repository.default_branch }}
  run:
    description: Run the policy's checks. Set up the project's toolchain in an earlier step.
    default: "true"
outputs:
  sarif:
    description: A SARIF file, for github/codeql-action/upload-sarif.
    value: ${{ steps.check.outputs.sarif }}
  receipt:
    description: A Markdown file, for a pull request comment.
    value: ${{ steps.check.outputs.receipt }}
runs:
  using: composite
  steps:
    # sayso brings its own interpreter, and leaves the project's `python3` as it is for the checks.
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.15"
        update-environment: false
    - shell: bash
      env:
        SAYSO_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$SAYSO_PYTHON" -I -m venv "$RUNNER_TEMP/sayso"
        "$RUNNER_TEMP/sayso/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        RUN: ${{ inputs.run }}
      run: |
        sarif="$RUNNER_TEMP/sayso.sarif"
        receipt="$RUNNER_TEMP/sayso.md"
        printf 'sarif=%s\nreceipt=%s\n' "$sarif" "$receipt" >> "$GITHUB_OUTPUT"
        flags=(--base "$BASE" --format github --save "sarif=$sarif" --save "markdown=$receipt")
        if [ "$RUN" = true ]; then flags+=(--run); fi
        # The checks' own output goes to standard error. Hold it apart, so that it cannot issue workflow commands.
        pause="sayso-$RANDOM$RANDOM$RANDOM"
        status=0
        echo "::stop-commands::$pause"
        "$RUNNER_TEMP/sayso/bin/python" -I -m sayso check "${flags[@]}" 2>&1 > "$RUNNER_TEMP/sayso.annotations" || status=$?
        printf '\n::%s::\n' "$pause"
        cat "$RUNNER_TEMP/sayso.annotations"
        if [ -f "$receipt" ]; then cat "$receipt" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
