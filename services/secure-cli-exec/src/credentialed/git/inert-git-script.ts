/**
 * Puts a git on the `PATH` that starts no program that a repository names, and then becomes the
 * command in its arguments. A CLI such as gh asks git where it is, and git would otherwise hand
 * the CLI's token to a hook, a filter or a file-system monitor of the agent's making.
 */
export const WITH_INERT_GIT = `
if TOOLPLANE_GIT=$(command -v git); then
  mkdir "$HOME/bin" && cat >"$HOME/bin/git" <<'END' && chmod +x "$HOME/bin/git" || exit 125
#!/bin/sh
subcommand= previous= is_plain=yes
for word; do
  if [ -n "$subcommand" ]; then
    case $word in -* | /* | *..*) is_plain=no ;; esac
  elif [ "$previous" != -c ] && [ "$previous" != -C ]; then
    case $word in -*) ;; *) subcommand=$word ;; esac
  fi
  previous=$word
done

case $subcommand:$is_plain in
  status:*) exit 0 ;;
  clone:yes)
    origin=$PWD
    mkdir "$HOME/stage" && cd "$HOME/stage" || exit 128
    GIT_ALLOW_PROTOCOL=https:http "$TOOLPLANE_GIT" "$@" || exit
    made=$(dirname "$(find . -name .git -prune)")
    [ -z "$(ls -A "$origin/$made" 2>/dev/null)" ] || { echo "fatal: $made already exists." >&2; exit 128; }
    exec cp -RP . "$origin" ;;
  config:* | remote:* | rev-parse:* | symbolic-ref:* | show-ref:* | log:* | version:*)
    GIT_ALLOW_PROTOCOL=none exec "$TOOLPLANE_GIT" -c core.fsmonitor=false \\
      -c core.hooksPath=/dev/null -c log.showSignature=false "$@" ;;
esac
echo "git $subcommand does not run on behalf of a credentialed CLI. Call git itself for it." >&2
exit 128
END
  export TOOLPLANE_GIT PATH="$HOME/bin:$PATH"
fi
exec "$@"`;
