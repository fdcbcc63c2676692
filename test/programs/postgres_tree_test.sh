#!/usr/bin/env bash
# PostgreSQL's own lwlock.c passes, serves in the engine, and is caught with each of
# four faults planted. It needs LWSIM_POSTGRES_TREE to name a tree that was
# configured in place, which it does not change.
[[ -n ${LWSIM_POSTGRES_TREE:-} ]] || exit 77
tree=$(readlink -f "$LWSIM_POSTGRES_TREE")
# shellcheck source=test/programs/support.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/support.sh"

lwsim check --postgres "$tree" --quick
for on in xeon-64 native; do
  lwsim run --server pg18 --on $on -c 8 -s 2 -t 100 --lock "all=postgres:$tree" >/dev/null
done

locks=src/backend/storage/lmgr
mkdir -p copy/src/backend/storage
ln -s "$tree/src/include" copy/src/include
cp -rL "$tree/$locks" copy/$locks

# Applies a sed script to one function, and expects that kind of fault.
plant() {
  sed "/^$1(/,/^}/{$2}" "$tree/$locks/lwlock.c" >copy/$locks/lwlock.c
  exits_with 1 cmp -s "$tree/$locks/lwlock.c" copy/$locks/lwlock.c
  exits_with 1 lwsim check --postgres copy >found
  grep -E "^($3)" found
  grep -q 'lwlock.c:[0-9]* .* lock.state' found
}
release_ok='s/pg_atomic_fetch_or_u32(&lock->state, LW_FLAG_RELEASE_OK);/;/;'
release_ok+='s/pg_atomic_fetch_and_u32(&lock->state, ~LW_FLAG_WAKE_IN_PROGRESS);/;/;'
plant LWLockAcquire '/LWLockQueueSelf/,/^}/s/mustwait = LWLockAttemptLock.*//;' 'Lost wake-up'
plant LWLockAcquire "$release_ok" 'Lost wake-up'
plant LWLockDequeueSelf "$release_ok" 'Lost wake-up'
plant LWLockWakeup 's/pg_write_barrier();//;' 'Data race'
