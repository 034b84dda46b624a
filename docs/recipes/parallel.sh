#!/bin/bash
# parallel.sh 'DEVICE...' SHARDS [ARGUMENT...]
# One `clgauge run ARGUMENT...` over several devices of one model, with GNU parallel; it writes results.json.
# A device takes the next shard when it is free. After an interruption, the same command goes on.
export DEVICES=$1 SHARDS=$2 PARALLEL_SHELL=$BASH
shift 2

run_shard() {
    local slot=$1 shard=$2 devices
    shift 2
    read -ra devices <<<"$DEVICES"
    clgauge run "$@" --device "${devices[slot - 1]}" --shard "$shard/$SHARDS" --resume \
        -o "shard-$shard.json" >"shard-$shard.log" 2>&1
    [ $? -le 1 ] || tail -n 5 "shard-$shard.log" >&2 # 1 means that a test failed: the shard is complete
}
export -f run_shard

seq "$SHARDS" | parallel --jobs "$(wc -w <<<"$DEVICES")" --quote run_shard '{%}' '{}' "$@"
seq -f shard-%g.json "$SHARDS" | xargs clgauge merge -o results.json || exit 2
