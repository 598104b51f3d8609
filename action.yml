name: Sureline contract
description: Check a decision model against a contract of pinned cases. Takes the inputs of jevcheck's Action.

inputs:
  contract:
    description: The contract, as JSON or JSONL.
    required: true
  command:
    description: eval, record or compare.
    default: eval
  candidate-model:
    description: The pinned model to judge.
  to:
    description: Another name for candidate-model.
  baseline-model:
    description: Replaces the contract's baseline_model.
  from:
    description: For compare, the baseline's replay file.
  from-model:
    description: For compare, the baseline model to ask.
  from-engine:
    description: For compare, the engine to ask the baseline model on.
  answers:
    description: A replay file to read in place of calling the model.
  out:
    description: For record, the replay file to write.
  allow-unpinned:
    description: true admits moving names such as jev-latest.
    default: "false"
  engine:
    description: A provider, or an engine of config. Without it, jev.
  config:
    description: A suite or providers file that defines engines.
  repeats:
    description: How many times to ask each case.
  concurrency:
    description: Requests in flight.
  junit:
    description: A file to write JUnit XML to.
  working-directory:
    description: The folder that paths are relative to.
    default: .
  python-version:
    description: Ignored. It lets a workflow written for jevcheck run as it is.
  jevcheck-version:
    description: Ignored. The ref in `uses` sets Sureline's version.

runs:
  using: composite
  steps:
    - name: Build Sureline
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
    - name: Check the contract
      shell: bash
      working-directory: ${{ inputs.working-directory || '.' }}
      env:
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CANDIDATE_MODEL: ${{ inputs.candidate-model }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_BASELINE_MODEL: ${{ inputs.baseline-model }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_FROM_MODEL: ${{ inputs.from-model }}
        INPUT_FROM_ENGINE: ${{ inputs.from-engine }}
        INPUT_ANSWERS: ${{ inputs.answers }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_ALLOW_UNPINNED: ${{ inputs.allow-unpinned }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_REPEATS: ${{ inputs.repeats }}
        INPUT_CONCURRENCY: ${{ inputs.concurrency }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
