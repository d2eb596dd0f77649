# Read by the other scripts: work in a folder that is removed at the end.
examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Print this many lines of a made-up server log, about 50 bytes each.
server_log() {
    awk -v lines="$1" 'BEGIN {
        srand(1); split("GET GET GET POST PUT", verb); split("users orders search cart login", page)
        for (i = 0; i < lines; i++)
            printf "%d %s /api/%s/%d status=%d ms=%d\n", 1700000000 + i / 9, verb[1 + int(5 * rand())],
                page[1 + int(5 * rand() ^ 2)], 900 * rand() ^ 3, rand() < 0.97 ? 200 : 500, 300 * rand() ^ 4
    }'
}
