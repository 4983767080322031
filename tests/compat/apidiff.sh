#!/usr/bin/env bash
# Fails if the Go API of some top-level folders is incompatible with that of a commit. `make apidiff` runs it.
set -euo pipefail
cd "$(dirname "$0")/../.."

: "${2:?usage: apidiff.sh COMMIT FOLDER...}"
commit=$1
shift
if ! git cat-file -e "$commit^{commit}"; then
	echo "The released commit $commit is not in git history. Use a full clone, or run: git fetch --unshallow" >&2
	exit 1
fi
module=$(go list -m)
apidiff=$(go tool -n apidiff)

source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
git archive "$commit" go.mod go.sum "$@" | tar -x -C "$source"

changes=
for folder; do
	# With -m, apidiff reads every package under a path, apart from internal ones.
	(cd "$source" && "$apidiff" -m -w "$folder.api" "$module/$folder")
	# It exits with 0 whatever changes it finds.
	found=$("$apidiff" -m -incompatible "$source/$folder.api" "$module/$folder")
	while read -r change; do
		# A struct that gains a list can no longer be compared with ==. That is allowed once the changelog says so.
		name=$(sed -n 's/.*\.\([A-Za-z]*\): old is comparable, new is not$/\1/p' <<<"$change")
		if [[ -z $name ]] || ! grep -q "\`${name%ApplyConfiguration}\`.*\`==\`" docs/changelog.md; then
			changes+=${change:+$change$'\n'}
		fi
	done <<<"$found"
done
if [[ -n $changes ]]; then
	printf 'These changes break programs that were written against %s:\n%s' "$commit" "$changes" >&2
	exit 1
fi
echo "The Go API of these folders is compatible with $commit: $*"
