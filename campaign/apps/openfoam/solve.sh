#!/bin/bash
# solve.sh RANKS is one rank of icoFoam, which refuses -parallel when it is alone.

# shellcheck source=/dev/null
. ./foam.env
[ "$1" = 1 ] && exec icoFoam
exec icoFoam -parallel
