#!/usr/bin/env bash
# Records `make demo` as recording.svg, for the README. Needs asciinema 2, and svg-term from the npm package svg-term-cli.
set -euo pipefail
cd "$(dirname "$0")/../.."

# asciinema runs this part. The output is as the demo prints it, and only the pauses are added, to give a reader time.
if [[ ${1:-} == --play ]]; then
	make --no-print-directory demo 2>&1 | while IFS= read -r line; do
		case $line in
		"== "*) sleep 2.5 ;;
		'$ '*) sleep 1 ;;
		esac
		printf '%s\n' "$line"
	done
	exec touch "$2"
fi

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
asciinema rec --quiet --cols 132 --rows 28 --idle-time-limit 3 --command "tests/demo/record.sh --play $dir/passed" "$dir/demo.cast"
[[ -e $dir/passed ]] || { echo "record.sh: the demo failed, so the recording stays as it was." >&2; exit 1; }
svg-term --in "$dir/demo.cast" --out tests/demo/recording.svg --window --no-cursor
