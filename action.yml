name: unscathed
description: Fails the job if the tests change anything outside their own scratch space.

inputs:
  run:
    description: The shell command that runs the tests. A survey of registries can do without.
    default: ""
  mode:
    description: >-
      audit, arm, watch or survey; arm and watch get --check. The default is arm if there is a
      baseline, and else audit.
    default: ""
  options:
    description: >-
      Any options of that command, and a survey's registries, quoted as in a shell.
    default: ""
  baseline:
    description: A file of known escapes.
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
  packages:
    description: >-
      A directory or URL with the static archive and SHA256SUMS. The default is this version's
      release in the action's own repository, or a build from source if that has none.
    default: ""
  sha256:
    description: The sum that the archive must have, in place of the one in SHA256SUMS.
    default: ""

outputs:
  reports:
    description: The directory with inventory.json, report.html, report.sarif and junit.xml.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Install unscathed
      id: install
      shell: bash
      env:
        GATE_REPOSITORY: ${{ github.action_repository }}
        GATE_PACKAGES: ${{ inputs.packages }}
        GATE_SHA256: ${{ inputs.sha256 }}
      run: |
        "$GITHUB_ACTION_PATH/build-aux/action-install"

    - name: Run the tests
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_PROGRAM: ${{ steps.install.outputs.program }}
        GATE_COMMAND: ${{ inputs.run }}
        GATE_MODE: ${{ inputs.mode }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_BASELINE: ${{ inputs.baseline }}
      run: |
        "$GITHUB_ACTION_PATH/build-aux/action-step"

    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.artifact }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}

    - if: ${{ !cancelled() && steps.gate.outputs.reports && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.reports }}/report.sarif
        category: ${{ inputs.artifact }}
