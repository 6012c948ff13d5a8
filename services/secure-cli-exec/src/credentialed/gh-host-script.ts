/**
 * gh sends an enterprise token from its environment to whichever host an argument or a repository
 * names. One in its settings goes to that host alone, so this moves it there.
 */
export const BIND_ENTERPRISE_TOKEN = `
token=\${GH_ENTERPRISE_TOKEN:-$GITHUB_ENTERPRISE_TOKEN}
unset GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN
if [ -n "$token" ]; then
  : "\${GH_HOST:?Ask an administrator to set it to the host of the enterprise token.}"
  echo 'version: "1"' >"$GH_CONFIG_DIR/config.yml" || exit 125
  printf '"%s": { user: x-access-token, oauth_token: "%s" }\\n' "$GH_HOST" "$token" \\
    >"$GH_CONFIG_DIR/hosts.yml" || exit 125
fi`;
