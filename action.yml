name: profconv compare
description: Fail a job when a command gets slower, and say where.
inputs:
  base:
    description: The shell command before the change. It must do the same work each time.
    required: true
  new:
    description: The shell command after the change.
    required: true
  fail-above:
    description: Fail if a run costs more by this many percent.
    default: "2"
  accept:
    description: A regular expression for functions whose growth is left out.
    default: ""
  max-time:
    description: The most seconds to spend on runs.
    default: "60"
  name:
    description: Of the folder and the artifact that hold the reports and the archives.
    default: profiles
  url:
    description: Where the static file is. By default, in the release that this action is of.
    default: ""
runs:
  using: composite
  steps:
    - name: Install profconv
      shell: bash
      env:
        URL: ${{ inputs.url }}
        RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
      run: |
        mkdir -p "$RUNNER_TEMP/profconv"
        curl -fsSL --retry 3 -o "$RUNNER_TEMP/profconv/profconv" "${URL:-$RELEASE/profconv-$(uname -m)}"
        chmod +x "$RUNNER_TEMP/profconv/profconv"
        echo "$RUNNER_TEMP/profconv" >>"$GITHUB_PATH"
    # Ubuntu forbids ordinary users to profile. A runner of your own is left as it is.
    - name: Allow profiling
      if: runner.environment == 'github-hosted'
      shell: bash
      run: sudo sysctl kernel.perf_event_paranoid=2
    - name: Compare
      shell: bash
      env:
        PROFCONV_BASE: ${{ inputs.base }}
        PROFCONV_NEW: ${{ inputs.new }}
        PROFCONV_FAIL_ABOVE: ${{ inputs.fail-above }}
        PROFCONV_ACCEPT: ${{ inputs.accept }}
        PROFCONV_MAX_TIME: ${{ inputs.max-time }}
        PROFCONV_FOLDER: ${{ inputs.name }}
      run: |
        rm -f "$PROFCONV_FOLDER/diff.md"
        profconv compare --fail-above "$PROFCONV_FAIL_ABOVE" --max-time "$PROFCONV_MAX_TIME" \
          ${PROFCONV_ACCEPT:+--accept "$PROFCONV_ACCEPT"} --keep "$PROFCONV_FOLDER" \
          -o - -o "$PROFCONV_FOLDER/diff.md" -o "$PROFCONV_FOLDER/diff.html" -o "$PROFCONV_FOLDER/junit.xml" \
          -- "$PROFCONV_BASE" "$PROFCONV_NEW"
    - name: Publish the summary
      if: always()
      shell: bash
      env:
        SUMMARY: ${{ inputs.name }}/diff.md
      run: if [ -f "$SUMMARY" ]; then cat "$SUMMARY" >>"$GITHUB_STEP_SUMMARY"; fi
    - name: Publish the page and the archives
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.name }}
