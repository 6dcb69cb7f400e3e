#!/usr/bin/env bash
# Installs the peers, builds terrabake, and races the nine courses. Arguments go to courses.py.
set -euo pipefail
pushd "$(dirname "$0")/../.." >/dev/null
. tools/packages.sh

need_window_packages pkg-config xvfb xauth libirrlicht-dev libogre-1.12-dev
need_python
build_terrabake
race=(python "$PWD/benches/peers/courses.py" --terrabake "$TERRABAKE" "$@")
popd >/dev/null

# The peers draw into a window. On a virtual display they would miss the GPU that terrabake finds without one.
if [[ ${DISPLAY:-} ]]; then "${race[@]}"; else on_virtual_display "${race[@]}"; fi
