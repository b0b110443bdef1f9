#!/usr/bin/env bash
# Tests `render submit` against a Slurm cluster of its own: one node, on loopback.
# Usage: tests/slurm.sh RENDER, where RENDER is the program.
set -euo pipefail

render=$(realpath "$1")
scene=$(realpath "$(dirname "$0")/../scenes/materials.bmt")
work=$(mktemp -d)
daemons=()
PATH=$PATH:/usr/sbin
unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$work/slurm.conf

fail() {
    echo "slurm.sh: $*" >&2
    find "$work" -name '*.log' -exec tail -n 15 '{}' + >&2
    exit 1
}

# await WHAT COMMAND...: runs the command until it succeeds.
await() {
    local deadline=$((SECONDS + 300))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $1"
        sleep 0.1
    done
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }

stop_cluster() {
    if ((${#daemons[@]} > 0)); then
        scancel --me || true
        for _ in {1..100}; do
            queue_is_empty && break
            sleep 0.1
        done
        kill "${daemons[@]}" || true
        wait
    fi
    rm -rf "$work"
}

start_cluster() {
    # The daemons trust anyone, and listen where the host's name points.
    local host address ports
    host=$(hostname -s)
    address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
    [[ $address == 127.* ]] || fail "this host's name must resolve to a loopback address, not to '$address'"
    read -ra ports < <(python3 -c 'import socket
print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))')
    mkdir "$work/state" "$work/spool"
    cat >"$SLURM_CONF" <<END
ClusterName=raykiln
SlurmctldHost=$host($address)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
# A requeued job waits this long.
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MaxArraySize=4
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=3
PartitionName=test Nodes=ALL Default=YES
END
    slurmctld -D >"$work/slurmctld.log" 2>&1 &
    daemons+=($!)
    slurmd -D >"$work/slurmd.log" 2>&1 &
    daemons+=($!)
    await "the node" node_is_idle
}

# The process of a running shard, as Slurm lists it.
shard_process() {
    local job process
    job=$(squeue --noheader --jobs="$1" --format=%A)
    for process in $(scontrol listpids "$job" | awk 'NR > 1 { print $1 }'); do
        [[ $(readlink "/proc/$process/exe") != "$render" ]] || echo "$process"
    done
}

# check_same MERGED OPTION...
check_same() {
    [[ -f $1 ]] || fail "the merge wrote no $1"
    "$render" "$scene" -o straight.exr -o straight.png --quiet "${@:2}"
    idiff -q -fail 0 -warn 0 "$1" straight.exr || fail "$1 differs from the straight render"
}

trap stop_cluster EXIT
start_cluster
mkdir "$work/it's \$HOME 100%j"
cd "$work/it's \$HOME 100%j"
options=(--size 96x40 --aov all --noise 0.001 --eye '-1,3,9' --transparent --exposure -1)

echo "== Three shards, of which one is killed and one is requeued"
jobs=$("$render" submit "$scene" -o out.exr -o out.png "${options[@]}" --spp 4096 --shards 3 --threads 1 \
    --checkpoint 0.05 --sbatch=--time=10)
array=${jobs%%$'\n'*}
await "a checkpoint of shard 1" test -f out.exr.shards/1-of-3.exr
kill -KILL "$(shard_process "${array}_1")"
await "a checkpoint of shard 2" test -f out.exr.shards/2-of-3.exr
scontrol requeue "${array}_2"
await "the jobs" queue_is_empty
grep -q Stopped out.exr.shards/2.log || fail "shard 2 did not save its work when it was requeued"
for shard in 1 2; do
    grep Resuming "out.exr.shards/$shard.log" || fail "shard $shard did not carry on from its checkpoint"
done
check_same out.exr "${options[@]}" --spp 4096
cmp out.png straight.png

echo "== More samples, on whole nodes"
"$render" submit "$scene" -o out.exr "${options[@]}" --spp 4200 --shards 3 --resume >/dev/null
await "the jobs" queue_is_empty
grep 'at 4096 spp' out.exr.shards/0.log || fail "shard 0 started again"
check_same out.exr "${options[@]}" --spp 4200

echo "== Shards that fail leave the output alone"
cp out.exr before.exr
"$render" submit "$scene" -o out.exr "${options[@]}" --seed 1 --shards 3 --threads 1 --resume >/dev/null
await "the jobs" queue_is_empty
grep 'seed (0 against 1)' out.exr.shards/0.log || fail "shard 0 did not say what differs"
cmp out.exr before.exr

echo "== A new render replaces the parts, but only once Slurm has accepted it"
cp out.exr.shards/0-of-3.exr part.exr
again=(submit "$scene" -o out.exr "${options[@]}" --seed 1 --spp 8 --shards 3 --threads 1)
if "$render" "${again[@]}" --sbatch=--partition=none; then fail "Slurm accepted a partition that it lacks"; fi
cmp out.exr.shards/0-of-3.exr part.exr
"$render" "${again[@]}" >/dev/null
await "the jobs" queue_is_empty
check_same out.exr "${options[@]}" --seed 1 --spp 8

echo "== More shards than the largest array, after a job of the user's"
first=$(sbatch --parsable --output=/dev/null --wrap=true)
"$render" submit "$scene" -o many.exr "${options[@]}" --spp 8 --shards 6 --threads 1 \
    --sbatch=--dependency="afterany:$first" >/dev/null
await "the jobs" queue_is_empty
check_same many.exr "${options[@]}" --spp 8

echo "== Shards that --time stops do not release the merge"
"$render" submit "$scene" -o late.exr "${options[@]}" --spp 10000000 --time 0.1 --shards 2 --threads 1 >/dev/null
await "the jobs" queue_is_empty
[[ -f late.exr.shards/0-of-2.exr && ! -e late.exr.shards/merge.log ]] || fail "the merge did not wait"

echo "slurm.sh: passed"
