name: mutbox
description: Find the bugs that a change's tests would miss

inputs:
  diff:
    description: Test only what has changed since this ref, such as origin/main.
    default: ""
  fail-under:
    description: Fail if the score is below this percentage.
    default: ""
  working-directory:
    description: The project's folder. MUTBOX_ variables and its mutbox.toml set all else.
    default: .

outputs:
  score:
    description: The mutation score in percent, or nothing if no mutant counts.
    value: ${{ steps.run.outputs.score }}

runs:
  using: composite
  steps:
    - name: Build mutbox
      shell: bash
      run: |
        if ! command -v mutbox >/dev/null; then
          # The job's Go settings are for the project. actions/setup-go forbids any newer toolchain, which mutbox may need.
          GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly "$GITHUB_ACTION_PATH/scripts/build" "$RUNNER_TEMP/mutbox/mutbox"
          echo "$RUNNER_TEMP/mutbox" >>"$GITHUB_PATH"
        fi
    - name: Fetch the base
      shell: bash
      env:
        DIFF: ${{ inputs.diff }}
        FOLDER: ${{ inputs.working-directory }}
      run: |
        # actions/checkout fetches one commit by default. If this fails, the run says what is missing.
        cd "$FOLDER"
        if [[ -n $DIFF && $(git rev-parse --is-shallow-repository) == true ]]; then
          wanted=("$(git rev-parse HEAD)")
          base=${DIFF%%[~^]*}
          case $base in
            origin/*) wanted+=("+refs/heads/${base#origin/}:refs/remotes/$base") ;;
            *) if [[ $base =~ ^[0-9a-f]{40,64}$ ]]; then wanted+=("$base"); fi ;;
          esac
          git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin "${wanted[@]}" || true
        fi
    - name: Run mutbox
      id: run
      shell: bash
      env:
        DIFF: ${{ inputs.diff }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        FOLDER: ${{ inputs.working-directory }}
      run: |
        # A copy of mutbox in the workspace is neither the project's code nor its tests. This tag keeps it out of the sandbox.
        if [[ $(cd "$GITHUB_ACTION_PATH" && pwd -P) == "$(cd "$GITHUB_WORKSPACE" && pwd -P)"/* ]]; then
          trap 'rm -f "$GITHUB_ACTION_PATH/CACHEDIR.TAG"' EXIT
          touch "$GITHUB_ACTION_PATH/CACHEDIR.TAG"
        fi
        mutbox run -C "$FOLDER" ${DIFF:+"--diff=$DIFF"} ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"}
