#!/bin/sh
# Does either new checkout page beat the present one? An A/B/n test, fed one CSV a day.
set -eu
. "$(dirname "$0")/scratch.sh"

# Stands in for your site: splits 8,000 visitors by the shares, and reports the day. Weekends convert better.
serve() {
    awk -F, -v day="$1" 'BEGIN { srand(day); rate["control"] = 0.05; rate["short"] = 0.06; rate["bold"] = 0.04 }
        NR > 1 { name[NR] = $1; edge[NR] = sum += $2 }
        END {
            for (i = 0; i < 8000; i++) {
                draw = rand() * sum
                for (row = 2; draw > edge[row]; row++) continue
                visitors[row]++
                bought[row] += rand() < rate[name[row]] * (day % 7 < 2 ? 1.5 : 1)
            }
            print "day,variant,visitors,conversions"
            for (row = 2; row <= NR; row++) print day "," name[row] "," visitors[row] + 0 "," bought[row] + 0
        }'
}

nearbest new ab.db --list variant=control,short,bold --baseline control \
    --maximize --within 0.005 --noise bernoulli --periods "$@"

for day in $(seq 28); do
    nearbest ask ab.db > shares.csv             # setting,share; no rows once the test is settled
    [ "$(wc -l < shares.csv)" -gt 1 ] || break
    serve "$day" < shares.csv > today.csv
    nearbest tell ab.db today.csv > verdict.txt
done
cat verdict.txt
