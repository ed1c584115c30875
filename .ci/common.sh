# Helpers for the scripts in this directory.

# Shows a command and runs it.
step() {
    printf '\n== %s\n' "$*"
    "$@"
}

install_debian() {
    local sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}
