#!/usr/bin/env bash
# Turns the Action's inputs into arguments. They arrive in the environment and leave in an array, so none is ever code.
set -euo pipefail

refuse() {
  echo "sureline: $1" >&2
  exit 2
}

# Joined by "=", a value that starts with a dash stays a value.
pass() { [[ -z $2 ]] || arguments+=("--$1=$2"); }

only_for() { [[ -z $3 ]] || refuse "the input $2 is only for $1. Remove it, or change the command."; }

command=${INPUT_COMMAND:-eval}
candidate=${INPUT_CANDIDATE_MODEL:-${INPUT_TO:-}}
arguments=()

[[ -n ${INPUT_CONTRACT:-} ]] || refuse "the input contract is missing. Give the path of a contract."
[[ -z ${INPUT_TO:-} || $INPUT_TO == "$candidate" ]] || refuse "candidate-model and to disagree. Give one of them."

case $command in
  eval) pass candidate-model "$candidate" ;;
  compare) pass to "$candidate" ;;
  record) only_for "eval and compare" candidate-model "$candidate" ;;
  *) refuse "the input command is unknown. Use eval, record or compare." ;;
esac

if [[ $command == record ]]; then
  [[ -n ${INPUT_OUT:-} ]] || refuse "record needs the input out. Give the file to write."
  only_for "eval and compare" junit "${INPUT_JUNIT:-}"
  pass out "$INPUT_OUT"
else
  [[ -n $candidate || -n ${INPUT_ENGINE:-} ]] || refuse "$command needs the input candidate-model. Name a pinned model."
  only_for record out "${INPUT_OUT:-}"
  pass junit "${INPUT_JUNIT:-}"
  pass markdown "${GITHUB_STEP_SUMMARY:-}"
fi

if [[ $command == compare ]]; then
  live=${INPUT_FROM_MODEL:-}${INPUT_FROM_ENGINE:-}
  [[ -z ${INPUT_FROM:-} || -z $live ]] || refuse "from and from-model each name a baseline. Give one of them."
  [[ -n ${INPUT_FROM:-}$live ]] || refuse "compare needs a baseline. Give the input from or from-model."
  pass from "${INPUT_FROM:-}"
  pass from-model "${INPUT_FROM_MODEL:-}"
  pass from-engine "${INPUT_FROM_ENGINE:-}"
else
  only_for compare from "${INPUT_FROM:-}"
  only_for compare from-model "${INPUT_FROM_MODEL:-}"
  only_for compare from-engine "${INPUT_FROM_ENGINE:-}"
fi

case ${INPUT_ALLOW_UNPINNED:-} in
  true | True | TRUE | yes | Yes | YES | 1) arguments+=(--allow-unpinned) ;;
esac
pass baseline-model "${INPUT_BASELINE_MODEL:-}"
pass answers "${INPUT_ANSWERS:-}"
pass engine "${INPUT_ENGINE:-}"
pass config "${INPUT_CONFIG:-}"
pass repeats "${INPUT_REPEATS:-}"
pass concurrency "${INPUT_CONCURRENCY:-}"

# A case's id is printed, and the runner would obey one that looks like a workflow command.
token=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT
node "$GITHUB_ACTION_PATH/dist/cli/main.js" contract "$command" "${arguments[@]}" -- "$INPUT_CONTRACT" 2>&1
