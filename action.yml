name: mcp-conformance
description: Check MCP servers from their sources, annotate the findings and write a job summary.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Folders or files to check, one a line.
    default: "."
  profile:
    description: Set of rules. By default, the configured one.
    default: ""
  strict:
    description: With true, also fail on warnings and on what is left undecided.
    default: "false"
  min-score:
    description: Also fail a server that scores under this, out of 10.
    default: ""
  lang:
    description: Language of the reports, en or fr.
    default: ""
  reports:
    description: Files to write, one FORMAT=FILE a line, such as code-scanning=mcp-conformance.sarif.
    default: ""
  diff-against:
    description: A git revision. With one, also fail on a change since then that breaks clients.
    default: ""

outputs:
  exit-status:
    description: 0 passed, 1 did not pass, 2 could not do the job.
    value: ${{ steps.check.outputs.exit-status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false

    # -I keeps the checked repository off the module path: its code must never run.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home=$(mktemp -d "$RUNNER_TEMP/mcp-conformance.XXXXXX")
        "$PYTHON" -I -m venv "$home"
        scripts=$home/bin
        if [ ! -d "$scripts" ]; then scripts=$home/Scripts; fi
        "$scripts/python" -I -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        echo "command=$scripts/mcp-conformance" >> "$GITHUB_OUTPUT"

    - id: check
      shell: bash
      env:
        COMMAND: ${{ steps.install.outputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_MIN_SCORE: ${{ inputs.min-score }}
        INPUT_LANG: ${{ inputs.lang }}
        INPUT_REPORTS: ${{ inputs.reports }}
      run: |
        summary=$(mktemp "$RUNNER_TEMP/summary.XXXXXX")
        arguments=(--format github "--report=markdown=$summary")
        if [ -n "$INPUT_PROFILE" ]; then arguments+=("--profile=$INPUT_PROFILE"); fi
        if [ -n "$INPUT_MIN_SCORE" ]; then arguments+=("--min-score=$INPUT_MIN_SCORE"); fi
        if [ -n "$INPUT_LANG" ]; then arguments+=("--lang=$INPUT_LANG"); fi
        case "$INPUT_STRICT" in
          true) arguments+=(--strict) ;;
          false | "") ;;
          *)
            echo "::error::the input 'strict' must be true or false"
            echo "exit-status=2" >> "$GITHUB_OUTPUT"
            exit 2
            ;;
        esac
        while read -r report; do
          # SARIF is for GitHub here, which would open an alert for each waived finding.
          if [ -n "$report" ]; then arguments+=("--report=${report/#sarif=/code-scanning=}"); fi
        done <<< "$INPUT_REPORTS"
        arguments+=(--)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$INPUT_PATHS"

        status=0
        "$COMMAND" check "${arguments[@]}" || status=$?
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        echo "exit-status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"

    - id: diff
      if: ${{ !cancelled() && inputs.diff-against != '' && steps.install.outcome == 'success' }}
      shell: bash
      env:
        COMMAND: ${{ steps.install.outputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_DIFF_AGAINST: ${{ inputs.diff-against }}
      run: |
        arguments=("--against=$INPUT_DIFF_AGAINST")
        if [ "$INPUT_STRICT" = true ]; then arguments+=(--strict); fi
        status=0
        while read -r path; do
          if [ -z "$path" ]; then continue; fi
          "$COMMAND" diff "${arguments[@]}" --format=github -- "$path" || status=$?
          "$COMMAND" diff "${arguments[@]}" --format=markdown -- "$path" >> "$GITHUB_STEP_SUMMARY" || status=$?
        done <<< "${INPUT_PATHS:-.}"
        exit "$status"
