# shellcheck shell=bash
# Installs the packages of packages.txt, with apt or from conda-forge. All output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/build/deps
conda_prefix=$deps/conda
conda=$(type -P micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}" | head -n 1 || true)
python=/usr/bin/python3
export PATH=$PATH:$deps/programs/usr/bin

# names debian|conda PURPOSE...: prints one a line.
names() {
  local arch
  arch=$(uname -m)
  awk -v system_name="$1" -v purposes=" ${*:2} " -v arch="${arch/x86_64/64}" 'index(purposes, " " $1 " ") && NF {
    gsub("ARCH", arch)
    if (system_name == "debian") { if ($2 != "-") print $2 }
    else if ($3 != "-") for (i = 3; i <= NF; ++i) print $i
  }' "$root/scripts/lib/packages.txt"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  if [[ $1 == unpack:* ]]; then
    command -v "${1#*:}" >/dev/null
  else # a name may be one that another package provides
    dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' | tr , ' ' | grep "^installed" | grep -F " $1 " >/dev/null
  fi
}

# Unpacks a package under build/deps/programs, which needs no root.
unpack_with_apt() {
  local scratch status=0
  mkdir -p "$deps"
  scratch=$(mktemp -d "$deps/scratch.XXXXXX")
  (cd "$scratch" && apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "$1" && dpkg-deb -x ./*.deb "$deps/programs") ||
    status=1
  rm -rf "$scratch"
  return $status
}

# Fails where apt is absent, may not be used, or lacks one of the packages.
install_with_apt() {
  command -v apt-get >/dev/null || return
  local package missing=() to_install=()
  while read -r package; do
    is_installed "$package" || missing+=("$package")
  done < <(names debian "$@")
  ((${#missing[@]})) || return 0
  # conda-forge asks for no password.
  if ((EUID != 0)) && { [[ $conda && $(names conda "$@") ]] || ! command -v sudo >/dev/null || ! sudo true; }; then
    return 1
  fi
  as_root apt-get update -qq || true # one broken repository need not stop the install
  apt-get install --simulate -qq "${missing[@]#unpack:}" >/dev/null 2>&1 || return
  echo "Installing ${missing[*]#unpack:}"
  for package in "${missing[@]}"; do
    if [[ $package == unpack:* ]]; then unpack_with_apt "${package#*:}" || exit; else to_install+=("$package"); fi
  done
  ((${#to_install[@]} == 0)) ||
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${to_install[@]}" || exit
} >&2

# install_with_conda PREFIX PURPOSE...
install_with_conda() {
  local prefix=$1 verb=create wanted
  mapfile -t wanted < <(names conda "${@:2}")
  ((${#wanted[@]})) || return 0
  [[ -f $prefix/installed ]] && ! printf '%s\n' "${wanted[@]}" | grep -qvxFf "$prefix/installed" && return
  if [[ ! $conda ]]; then return 1; fi
  if [[ -f $prefix/installed ]]; then verb=install; else rm -rf "$prefix"; fi
  echo "Installing from conda-forge into $prefix: ${wanted[*]}"
  "$conda" "$verb" -q -y -p "$prefix" --override-channels -c conda-forge "${wanted[@]}" || exit
  printf '%s\n' "${wanted[@]}" >>"$prefix/installed"
} >&2

use_conda_prefix() {
  [[ $python == "$conda_prefix"/* ]] && return
  export PATH=$conda_prefix/bin:$PATH CMAKE_PREFIX_PATH=$conda_prefix PKG_CONFIG_PATH=$conda_prefix/lib/pkgconfig
  export CC=$conda_prefix/bin/gcc CXX=$conda_prefix/bin/g++
  python=$conda_prefix/bin/python3
}

# need PURPOSE...: once conda-forge has been used, everything comes from there, so that it fits together.
need() {
  if [[ ! -f $conda_prefix/installed && ${PACKAGES_FROM-} != conda ]] && install_with_apt "$@"; then return; fi
  if [[ ! $(names conda "$@") ]]; then
    echo "This needs Debian's packages, and root to install them: $(names debian "$@" | sed s/unpack:// | xargs)" >&2
    return 1
  fi
  if ! install_with_conda "$conda_prefix" "$@"; then
    cat >&2 <<END
gputally cannot install what it needs here. Do one of these, and run this again:
- Install micromamba or conda, which needs no root: https://mamba.readthedocs.io. These then come from conda-forge:
  $(names conda "$@" | xargs)
- On Debian 12, Ubuntu 24.04 or later, have an administrator run:
  apt-get install $(names debian "$@" | sed s/unpack:// | xargs)
docs/building.md says how to build with other packages, and without these scripts.
END
    return 1
  fi
  use_conda_prefix
}

# need_from_conda PURPOSE: as build/deps/PURPOSE.
need_from_conda() {
  install_with_conda "$deps/$1" "$1" && return
  echo "micromamba or conda is needed, to install $(names conda "$1" | xargs) from conda-forge." >&2
  return 1
}
