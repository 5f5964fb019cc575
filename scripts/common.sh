# shellcheck shell=bash
# scripts/common.sh: what the commands of ./dev share. They run from the top of the checkout.
set -euo pipefail

say() {
    echo "dev: $*" >&2
}

die() {
    say "$@"
    exit 1
}

# need_packages PACKAGE...: installs those Debian packages that are missing.
need_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian, so assuming that you have the equivalents of: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing Debian packages: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || say "trying with the package lists at hand"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
        die "could not install: ${missing[*]}"
}

need_build_tools() {
    local packages=(gcc g++ pkgconf libucx-dev)
    command -v bazel >/dev/null || packages+=(bazel-bootstrap)
    need_packages "${packages[@]}"
}

# conda_prefix PACKAGE: installs it from conda-forge on first use, and prints where it is.
conda_prefix() {
    local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/osc/conda/$1"
    if [[ ! -e $prefix/.complete ]]; then
        command -v micromamba >/dev/null ||
            die "$1 comes from conda-forge, which needs micromamba: install that and try again"
        say "installing $1 from conda-forge into $prefix"
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$1" >&2 ||
            die "could not install $1 from conda-forge"
        touch "$prefix/.complete"
    fi
    echo "$prefix"
}

# Sets $scratch to a folder that is removed on exit.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

osc_version() {
    sed -n 's/^#define OSC_VERSION_STRING "\(.*\)"$/\1/p' osc/version.h
}

# from_caller PATH: makes a path absolute that was typed in the folder from which ./dev was called.
from_caller() {
    (cd "${DEV_CALLER_DIR:-.}" && realpath --canonicalize-missing -- "${1/#\~\//$HOME/}")
}
