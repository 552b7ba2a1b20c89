#!/usr/bin/env bash
# The example backend, built outside the checkout from an install, as docs/backends.md says.
# Usage: own_backend.sh BUILD_DIR
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
install_and_move moved
read -ra flags <<<"$(pkg-config --cflags gpubin)"
cc -shared -fPIC "$examples/backend/inline.c" "${flags[@]}" -o gpubin-inline.so

# Its launches end before they return, so no wait can time out.
expect 0 "GPUBIN_BACKEND_PATH=$work" "$build/conformance/conformance" '--gtest_filter=*/inline*-*TimesOut*:Queues.*'
[[ $said == *"OK ] Launching.AxpyIsRightInEveryElement/inline"* ]]
