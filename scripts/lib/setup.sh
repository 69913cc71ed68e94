# shellcheck shell=bash
# Configures and builds a CMake preset, with all that it needs. All output goes to standard error.

# shellcheck source=scripts/lib/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"

install_grafana_schema() {
  [[ -d $deps/grafana/node_modules ]] && return
  command -v npm >/dev/null || need npm
  mkdir -p "$deps/grafana"
  cp "$root/tests/grafana/package.json" "$deps/grafana"
  npm install --loglevel=error --ignore-scripts --no-audit --prefix "$deps/grafana" >&2
}

install_zig() {
  local tool
  need_from_conda zig
  mkdir -p "$deps/zig-macos"
  for tool in "cc -target aarch64-macos" "c++ -target aarch64-macos" ar ranlib; do
    printf '#!/usr/bin/env bash\nexec %q %s "$@"\n' "$deps/zig/bin/zig" "$tool" >"$deps/zig-macos/${tool%% *}"
  done
  chmod +x "$deps"/zig-macos/*
}

install_portable_compiler() {
  need_from_conda "$1"
  # It would make every program look for libraries in the builder's folder first.
  sed -i 's/%{!static:-rpath [^}]*}//' "$deps/$1"/lib/gcc/*/*/specs
  PATH=$PATH:$deps/$1/bin
}

# configure PRESET
configure() {
  case $1 in
    macos) need tools bundled; install_zig ;;
    windows) need tools bundled; need windows ;;
    x86_64 | aarch64) need tools bundled; install_portable_compiler "$1" ;;
    *) need tools build ;;
  esac
  # A build folder keeps its compiler and libraries, so it starts anew when their origin changes.
  local cache=$root/build/$1/CMakeCache.txt
  if [[ -f $cache ]] && ! grep -qxF "GPUTALLY_TEST_PYTHON:FILEPATH=$python" "$cache"; then rm -rf "$root/build/$1"; fi
  [[ -f $root/build/$1/build.ninja ]] || cmake -S "$root" --preset "$1" "-DGPUTALLY_TEST_PYTHON:FILEPATH=$python" >&2
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  ninja -C "$root/build/$1" -j "$(nproc)" "${@:2}" >&2
}
