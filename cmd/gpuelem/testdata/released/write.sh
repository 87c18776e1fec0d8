#!/bin/sh
# Writes the files beside it. Its argument is the command as built from the first release, 647753f.
# They stand for what users have stored, so they are never written again with a later one.
set -eu
old=$1
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
rm -rf cache kernels.toml ./*.bundle
# That release heeded -ffast-math, so this code takes no NaN for one. The other flags keep it small.
export GPUELEM_DEVICE=cpu CXX='g++ -ffast-math -s -Wl,-z,noseparate-code'

GPUELEM_CACHE_DIR=cache "$old" run 'out = isnan(a)' 'a=[nan,1]'
export GPUELEM_CACHE_DIR="$scratch"

cat >"$scratch/k.toml" <<'END'
[[kernel]]
name = "fill"
body = "out = where(isnan(a), 7, a)"
operands = { a = "float64[2]" }
END
"$old" warm "$scratch/k.toml" --arch cpu --bundle stale.bundle

cat >>"$scratch/k.toml" <<'END'

[[kernel]]
name = "noise"
body = "out = x + normal(0, 1)"
operands = { x = "float64[2]" }

[[kernel]]
name = "draw"
body = "o = normal(seed, index(0))"
shape = [1024]

[[kernel]]
name = "total"
lang = "cuda"
args = "T x -> T y"
body = "y += x;"
operands = { x = "float64[2]" }
END
"$old" warm "$scratch/k.toml" --arch cpu --bundle refused.bundle

# A recording with every key.
export GPUELEM_RECORD=kernels.toml
echo '__device__ int twice(int v) { return 2 * v; }' >"$scratch/twice.h"
"$old" run 'out = a*k' 'a=float32[3,4]' k=2 --fast-math --order F
"$old" run 'out = a*k' 'a=int8[4]' 'k=int8[4]' --fast-math --dtype int16 --casting unsafe --where 'bool[4]'
"$old" run add 'a=[0,0,0]' b=1 --at '[0,2,2]'
"$old" run --args 'a, b -> c' 'c = a | b' --associative --method reduce 'a=int32[2,3]' --axis 0 --keepdims
"$old" run --args 'x[n] -> y[m]' 'y[:n] = x' 'x=[1,2]' --dim m=3
"$old" run 'out = index(0)' --shape 3
"$old" run --lang cuda --preamble "$scratch/twice.h" --args 'int32 a -> int32 b' 'b = twice(a);' 'a=[1]'
