#!/bin/bash
# Make the mesh, and save OpenFOAM's environment in foam.env. ARCHER2's module leaves that to
# etc/bashrc, which is too slow for every rank to read while it is being timed.

if [ -n "${FOAM_INSTALL_DIR:-}" ]; then
  # shellcheck source=/dev/null
  . "$FOAM_INSTALL_DIR/etc/bashrc"
fi
export WM_PROJECT_DIR=${WM_PROJECT_DIR:-/usr/share/openfoam} # Debian's, which sets nothing
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}
declare -p PATH LD_LIBRARY_PATH "${!WM_@}" "${!FOAM_@}" >foam.env
blockMesh
