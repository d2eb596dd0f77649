#!/bin/sh
# Which settings of zstd's match finder pack a log smallest? Match the best 1% of them, without trying all.
set -eu
. "$(dirname "$0")/scratch.sh"
server_log 3000 > log

nearbest run 'zstd --zstd=strat=4,hlog={hash},slog={search},mml={match} -c log | wc -c' \
    --int hash=8..22 --int search=1..10 --int match=3..7 --where 'search < hash - 2' \
    --start hash=17,search=1,match=5 --top 1% \
    --metric stdout --minimize --within 1% --noise deterministic --max-time 2m "$@"
