# shellcheck shell=bash
# Sourced by the other scripts, in the repository's root: installs what they lack, and says so.

# A C++ compiler for meshopt, and Mesa, which draws with or without a GPU.
BASE_PACKAGES=(g++ libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri)
# What a window loads at run time.
WINDOW_PACKAGES=(libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)

# Installs the packages that every script needs, and the given ones.
need_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; install the equivalents of: ${BASE_PACKAGES[*]} $*" >&2
        return
    fi
    for package in "${BASE_PACKAGES[@]}" "$@"; do
        dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

need_window_packages() {
    need_packages "${WINDOW_PACKAGES[@]}" "$@"
}

# Makes `python` an interpreter in target/venv that has the race's packages, and the given ones.
need_python() {
    need_packages python3-venv
    if [[ ! -x target/venv/bin/pip ]]; then
        echo "Installing Python packages into target/venv" >&2
        python3 -m venv --system-site-packages target/venv
    fi
    PATH=$PWD/target/venv/bin:$PATH
    python -m pip install --quiet --disable-pip-version-check --requirement benches/peers/requirements.txt "$@"
}

# Builds the program, and sets TERRABAKE to it.
build_terrabake() {
    cargo build --release --locked
    # shellcheck disable=SC2034
    TERRABAKE=$(realpath "${CARGO_TARGET_DIR:-target}/release/terrabake")
}

# Runs a command on an X server of its own, away from the user's windows.
on_virtual_display() {
    env -u WAYLAND_DISPLAY xvfb-run --auto-servernum --server-args "-screen 0 1920x1080x24" "$@"
}
