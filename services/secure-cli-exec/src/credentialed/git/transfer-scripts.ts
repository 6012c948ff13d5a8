/**
 * While git holds a credential, it must read no setting and run no hook that an agent wrote, even
 * one written while it runs. These fixed scripts arrange that. What an agent chose reaches them
 * only as arguments. `$HOME` is the private folder.
 */

/**
 * Clones inside the private folder, and copies the result into place afterwards.
 * Arguments: the working directory, the destination or nothing, then git and its arguments.
 */
export const CLONE_SCRIPT = `
cd -- "$1" || exit 128
origin=$PWD destination=$2
shift 2
require_empty() {
  [ ! -e "$1" ] || { [ -d "$1" ] && [ -z "$(ls -A "$1")" ]; } && return
  echo "fatal: destination path '$destination' already exists and is not an empty directory." >&2
  exit 128
}
locate() { case $destination in /*) target=$destination ;; *) target=$origin/$destination ;; esac; }

if [ -n "$destination" ]; then locate; require_empty "$target"; fi
mkdir "$HOME/stage" && cd "$HOME/stage" && "$@" || exit
made=$(ls -A)
destination=\${destination:-$made}
locate
require_empty "$target"
mkdir -p "$target" && cp -RP "./$made/." "$target"`;

/**
 * Runs git on a repository's objects and refs, but with a common folder of our own, which is where
 * git looks for settings and hooks. What `push -u` and the like record there is copied back.
 * Arguments: the working directory, the real common folder or nothing, then git and its arguments.
 */
export const FROZEN_SCRIPT = `
cd -- "$1" || exit 128
git=$3 real=$2 frozen=$HOME/common
shift 2
if [ -z "$real" ]; then GIT_DIR=$HOME/none exec "$@"; fi

mkdir "$frozen" && cp "$TOOLPLANE_GIT_CONFIG" "$frozen/config" || exit 128
for name in HEAD objects refs packed-refs reftable logs shallow worktrees; do
  ln -s "$real/$name" "$frozen/$name" || exit 128
done
export GIT_COMMON_DIR="$frozen"
"$@"
status=$?

[ -L "$frozen/shallow" ] || rm -f "$real/shallow"
recorded='^(branch\\..*\\.(remote|merge)|remote\\..*\\.(promisor|partialclonefilter))$'
before=$("$git" config --file "$TOOLPLANE_GIT_CONFIG" --get-regexp "$recorded")
"$git" config --file "$frozen/config" --get-regexp "$recorded" | while read -r key value; do
  printf '%s\\n' "$before" | grep -qxF "$key $value" && continue
  "$git" config --file "$real/config" --replace-all "$key" "$value"
done
exit $status`;
