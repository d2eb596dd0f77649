#!/bin/sh
# Which is the fastest zstd level that gets a log under 134 kB?
set -eu
. "$(dirname "$0")/scratch.sh"
server_log 20000 > log

# The command prints the size. A level always gives the same size, so one run settles whether it fits.
nearbest run 'zstd -{level} -c log | wc -c' --int level=1..9 \
    --limit 'stdout<=134000,noise=deterministic' --within 10% --max-time 2m "$@"
