name: unscathed
description: Fails the job if the tests change anything outside their own scratch space.

inputs:
  run:
    description: The shell command that runs the tests.
    required: true
  baseline:
    description: >-
      A file of known escapes. With one, the tests run in the shadow (arm --check), and without
      one their escapes are blocked (audit).
    default: ""
  working-directory:
    description: Where the tests run.
    default: .
  artifact:
    description: >-
      The name of the artifact for the inventory and the reports. Each job of a matrix needs its
      own. Empty for none.
    default: unscathed
  upload-sarif:
    description: "true to send the escapes to code scanning, which needs security-events: write."
    default: "false"

outputs:
  reports:
    description: The directory with inventory.json, report.html, report.sarif and junit.xml.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build unscathed
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/build-aux/setup" --in "$RUNNER_TEMP/unscathed-build"

    - name: Run the tests
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_COMMAND: ${{ inputs.run }}
        GATE_BASELINE: ${{ inputs.baseline }}
      run: |
        PATH="$PATH:$RUNNER_TEMP/unscathed-build" "$GITHUB_ACTION_PATH/build-aux/action-step"

    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.artifact }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}

    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.reports }}/report.sarif
        category: ${{ inputs.artifact }}
