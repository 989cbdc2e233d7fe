#!/bin/sh
# prepare.sh N writes md.tpr: N^3 copies of GROMACS's own box of 216 waters, which is already at
# equilibrium. $GMX is the command that starts GROMACS's tools.
set -eu
n=$1

cat >topol.top <<TOPOLOGY
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
SOL $((216 * n * n * n))
TOPOLOGY
printf '%s\n' nsteps=200 dt=0.002 coulombtype=PME gen-vel=yes gen-seed=1 >md.mdp

prefix=$($GMX -version 2>&1 | sed -n 's/^Data prefix: *//p' | head -n 1)
$GMX genconf -f "$prefix/share/gromacs/top/spc216.gro" -nbox "$n" "$n" "$n" -o conf.gro
$GMX grompp -f md.mdp -c conf.gro -p topol.top -o md.tpr
rm conf.gro # it is large, and every run gets a copy of this folder
