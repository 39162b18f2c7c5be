name: Canonkeep
description: Check a campaign's notes against each other, run its suites, and audit its played sessions.

inputs:
  vault:
    description: The vault's folder in the repository.
    default: .
  checks:
    description: Any of doctor, test and audit.
    default: doctor test audit
  doctor-baseline:
    description: A file from `canon doctor --write-baseline`, so that only new problems fail.
  audit-baseline:
    description: A file from `canon audit --write-baseline`, so that only new findings fail.

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "digest=$(find . -type f -not -path './.git/*' | sort | git hash-object --stdin-paths | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/canon
        key: canon-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build canon
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install stable --profile minimal
        cargo +stable install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/canon"

    # At once, since a job whose checks fail saves no cache at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/canon
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Check the vault
      shell: bash
      env:
        CANON_VAULT: ${{ inputs.vault }}
        CHECKS: ${{ inputs.checks }}
        DOCTOR_BASELINE: ${{ inputs.doctor-baseline }}
        AUDIT_BASELINE: ${{ inputs.audit-baseline }}
      run: |
        export PATH="$RUNNER_TEMP/canon/bin:$PATH"
        reports="$RUNNER_TEMP/canon-reports"
        status=0
        for check in $CHECKS; do
          files=(--if-any --markdown "$reports/$check.md" --junit "$reports/$check.xml" --html "$reports/$check.html")
          case "$check" in
            doctor) canon doctor --format github ${DOCTOR_BASELINE:+--baseline "$DOCTOR_BASELINE"} ;;
            test) canon test --format github "${files[@]}" ;;
            audit) canon audit --format github "${files[@]}" ${AUDIT_BASELINE:+--baseline "$AUDIT_BASELINE"} ;;
            *) echo "There is no check called $check; give doctor, test or audit." >&2; false ;;
          esac || status=1
          if [ -f "$reports/$check.md" ]; then cat "$reports/$check.md" >> "$GITHUB_STEP_SUMMARY"; fi
        done
        exit "$status"

    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v7
      with:
        name: canon-reports
        path: ${{ runner.temp }}/canon-reports
        if-no-files-found: ignore
        overwrite: true
