#!/usr/bin/env bash
# Builds terrabake, bakes the index sets, compares the modes, and opens the viewer if there is a display.
# Arguments go to `bench` and `view`: give a heightmap and its flags to use that in place of the built-in terrain.
set -euo pipefail
pushd "$(dirname "$0")/.." >/dev/null
. tools/packages.sh

display=${DISPLAY:-}${WAYLAND_DISPLAY:-}
if [[ $display ]]; then need_window_packages; else need_packages; fi
build_terrabake
popd >/dev/null

"$TERRABAKE" bake
echo
"$TERRABAKE" bench "$@"
if [[ $display ]]; then
    "$TERRABAKE" view "$@"
else
    echo "There is no display for the viewer. For a picture, run: $TERRABAKE render --output terrain.png" >&2
fi
