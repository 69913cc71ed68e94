# shellcheck shell=bash
# Installs what the scripts need on Debian, and builds. All output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/build/deps
export PATH=$PATH:$deps/programs/usr/bin

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "The scripts need apt-get. Elsewhere, build as docs/building.md says." >&2
    exit 1
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2 || true # one broken repository need not stop the install
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# apt-get with package lists of its own, sources included, so that the system's are left alone.
private_apt() {
  local state=$deps/apt file
  local options=(-qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$state/parts"
    -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state/cache"
    -o "APT::Sandbox::User=$(id -un)")
  if [[ -z ${private_apt_is_fresh-} ]]; then
    mkdir -p "$state"/{parts,lists/partial,cache/archives/partial}
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
      [[ -f $file ]] || continue
      sed -E 's/^Types:.*/Types: deb deb-src/; s/^deb (.*)/deb \1\ndeb-src \1/' "$file" \
        >"$state/parts/${file##*/}"
    done
    apt-get "${options[@]}" update 2>"$state/update.log" || true # not every repository has sources
    private_apt_is_fresh=1
  fi
  apt-get "${options[@]}" "$@" >&2
}

# Sets $scratch to a new folder and enters it.
enter_scratch() {
  mkdir -p "$deps"
  scratch=$(mktemp -d "$deps/scratch.XXXXXX")
  pushd "$scratch" >/dev/null || exit
}

leave_scratch() {
  popd >/dev/null || exit
  rm -rf "$scratch"
}

# fetch_source PACKAGE: Debian's source package, as build/deps/PACKAGE.
fetch_source() {
  [[ -d $deps/$1 ]] && return
  echo "Fetching the source of $1" >&2
  enter_scratch
  private_apt source "$1"
  mv ./*/ "$deps/$1"
  leave_scratch
}

# fetch_program PACKAGE: unpacked and not installed, which would start a network service.
fetch_program() {
  command -v "$1" >/dev/null && return
  echo "Fetching $1" >&2
  enter_scratch
  private_apt download "$1"
  dpkg-deb -x ./*.deb "$deps/programs"
  leave_scratch
}

# fetch_conda FOLDER MICROMAMBA_ARGS...: packages from conda-forge, as build/deps/FOLDER.
fetch_conda() {
  [[ -d $deps/$1 ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not installed, so whatever needs ${*:2} is skipped." >&2
    return
  fi
  echo "Fetching ${*:2}" >&2
  micromamba create -q -y -p "$deps/$1" -c conda-forge "${@:2}" >&2
}

install_libraries() {
  install_packages catch2 cmake dpkg-dev g++ libcli11-dev libcrypt-dev libdrm-dev libisal-dev \
    libplist-dev libspdlog-dev libssl-dev libtomlplusplus-dev libyaml-cpp-dev ninja-build pci.ids \
    pkgconf prometheus-cpp-dev
  fetch_source civetweb
}

install_test_packages() {
  install_packages faketime file git groff-base openssl python3 python3-bcrypt \
    python3-prometheus-client python3-yaml
  fetch_program prometheus
}

# A browser, a JVM and Mesa.
install_real_programs() {
  install_packages chromium chromium-driver fonts-dejavu-core libegl1 libegl-mesa0 libgl1-mesa-dri \
    openjdk-17-jdk-headless python3-selenium
}

install_linters() {
  install_packages clang-format clang-tidy clang-tidy-19 shellcheck
}

install_grafana_schema() {
  [[ -d $deps/grafana/node_modules ]] && return
  command -v npm >/dev/null || install_packages npm
  mkdir -p "$deps/grafana"
  cp "$root/tests/grafana/package.json" "$deps/grafana"
  npm install --loglevel=error --ignore-scripts --no-audit --prefix "$deps/grafana" >&2
}

install_cross_sources() {
  local package
  for package in prometheus-cpp libisal libplist; do fetch_source "$package"; done
  mkdir -p "$deps/include"
  ln -sf /usr/include/{CLI,fmt,isa-l,spdlog,toml++} "$deps/include"
}

install_zig() {
  local tool
  fetch_conda zig zig=0.15.2
  [[ -x $deps/zig/bin/zig ]]
  mkdir -p "$deps/zig-macos"
  for tool in "cc -target aarch64-macos" "c++ -target aarch64-macos" ar ranlib; do
    printf '#!/usr/bin/env bash\nexec %q %s "$@"\n' "$deps/zig/bin/zig" "$tool" >"$deps/zig-macos/${tool%% *}"
  done
  chmod +x "$deps"/zig-macos/*
}

# configure PRESET
configure() {
  install_libraries
  if [[ $1 == macos || $1 == windows ]]; then install_cross_sources; fi
  if [[ $1 == macos ]]; then install_zig; fi
  if [[ $1 == windows ]]; then install_packages g++-mingw-w64-x86-64-posix; fi
  [[ -f $root/build/$1/build.ninja ]] || cmake -S "$root" --preset "$1" >&2
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  ninja -C "$root/build/$1" -j "$(nproc)" "${@:2}" >&2
}
