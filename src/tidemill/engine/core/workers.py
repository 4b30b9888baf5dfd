"""A parallel `for`: the chunks of one job, shared between the caller and its worker threads.

Each thread starts with its own run of chunks, so a job that repeats finds its data in the same
core's cache. A chunk is claimed by decrementing its run's `unclaimed`, so a thread that finishes
its own run steals from the others with the same atomic step, and no lock is taken. The job is over
when `Pool.unfinished` reaches 0. Idle workers spin for a moment, since jobs come in bursts, and
then sleep on a lock. `runtime.native.workers` starts them.

Which thread runs a chunk must never show: a chunk writes only what is its own, and of several
failures the lowest chunk's is raised, as a plain loop would. A job that is started inside another
runs as a plain loop.
"""

from typing import Literal

from tidemill.engine.core.failure import Trace
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.scratch import release_scratch, share_scratch
from tidemill.engine.core.primitives.context import Context, Slot, context, current, install
from tidemill.engine.core.primitives.instructions import least, quotient, unlikely
from tidemill.engine.core.primitives.marks import cold, export, foreign, inline, native, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Code,
    Fixed,
    Ptr,
    address_of,
    atomic_add,
    atomic_load,
    atomic_store,
    atomic_swap,
    bit_cast,
    compiled_only,
    free,
    on_web,
    spin_hint,
)

Job = Code[[Bytes, int], None]

SPIN_NANOSECONDS = 50_000  # Longer than the gap between two systems.
SPINS_PER_CLOCK_READ = 32  # At the clock. One spin takes from 1 to 50 ns, by the processor.
TIME_UTC = 1
NO_FAILURE = 1 << 62
# The slots that a worker keeps. It borrows the others from the caller, job by job.
OWN_SLOTS = sum(1 << s for s in (Slot.SCRATCH, Slot.FAILURE, Slot.LOG, Slot.QUEUE, Slot.WORKERS))


@foreign
def acquire_lock(lock: Bytes, wait: int32) -> int32:
    """CPython's `PyThread_acquire_lock`."""
    compiled_only()


@foreign
def release_lock(lock: Bytes) -> None:
    """CPython's `PyThread_release_lock`."""
    compiled_only()


@record
class Timespec:
    """C's `struct timespec`, with only the low half of its `long`, as Windows has no more."""

    seconds: int
    nanoseconds: int32


@foreign
def timespec_get(time: Ptr[Timespec], base: int32) -> int32:
    """C's `timespec_get`, which is the one clock that every system's C library has."""
    compiled_only()


@foreign
def start_threads(caller: Bytes) -> None:
    """Start the workers of the thread with this context, calling `add_worker` for each thread."""
    compiled_only()


@native
class Worker:
    """One thread of a pool. The caller is the first."""

    unclaimed: int  # Chunks of its run that nobody has claimed. It goes below zero.
    end: int  # One past the last chunk of its run.
    asleep: int
    padding: Fixed[uint8, Literal[128]]  # Keeps the counters of two threads on separate lines.
    pool: "Pool"
    index: int
    thread: Context
    lock: Bytes  # Held, except when released to wake the thread.
    joined_job: int
    failed_chunk: int
    failure: Bytes
    trace: Trace


@native
class Pool:
    """The threads that work for one caller, and the job in hand."""

    unfinished: int
    padding: Fixed[uint8, Literal[128]]
    size: int  # Threads wanted, the caller included.
    workers: Buffer[Worker]  # Empty until a job needs them.
    job: Job
    data: Bytes
    job_number: int
    failed_chunk: int
    closing: int
    busy: bool
    borrowed: Context  # The caller's context as the job began.


@inline
def thread_count() -> int:
    """Count the threads that `run_chunks` may use."""
    return current(Worker, Slot.WORKERS).pool.size if context().slots[Slot.WORKERS] else 1


@inline
def thread_index() -> int:
    """Number the running thread, from 0 for the caller up to `thread_count() - 1`."""
    return current(Worker, Slot.WORKERS).index if context().slots[Slot.WORKERS] else 0


def run_chunks(job: Job, data: Bytes, count: int) -> None:
    """Call `job(data, chunk)` for each chunk below `count`, in any order, on any thread.

    If some fail, raise what the lowest of them raised. Every chunk below that one has run.
    """
    if not on_web() and count > 1 and thread_count() > 1:
        caller = current(Worker, Slot.WORKERS)
        if not caller.pool.busy:
            _run_shared(caller, job, data, count)
            return
    for chunk in range(count):
        _run_chunk(job, data, chunk)


@inline
def _run_chunk(job: Job, data: Bytes, chunk: int) -> None:
    if unlikely(atomic_load(address_of(context().interrupted)) != 0):
        raise KeyboardInterrupt
    job(data, chunk)


def _run_shared(caller: Worker, job: Job, data: Bytes, count: int) -> None:
    pool = caller.pool
    if unlikely(len(pool.workers) == 0):
        start_threads(bit_cast(Bytes, context()))
    pool.busy = True
    pool.job, pool.data = job, data
    pool.job_number += 1
    pool.unfinished, pool.failed_chunk = count, NO_FAILURE
    _copy_context(pool.borrowed, context())
    threads = least(len(pool.workers), count)
    for index in range(threads):
        worker = pool.workers[index]
        worker.end = quotient(count * (index + 1), threads)
        atomic_store(address_of(worker.unclaimed), worker.end - quotient(count * index, threads))
    for index in range(1, threads):
        _wake(pool.workers[index])
    _take_chunks(caller)
    _wait(caller)
    pool.busy = False
    if unlikely(pool.failed_chunk != NO_FAILURE):
        _raise_first_failure(pool)


def _take_chunks(worker: Worker) -> None:
    pool = worker.pool
    finished = 0
    for step in range(len(pool.workers)):
        owner = pool.workers[(worker.index + step) % len(pool.workers)]
        while atomic_load(address_of(owner.unclaimed)) > 0:
            left = atomic_add(address_of(owner.unclaimed), -1)
            if left > 0:  # The job cannot end, and so cannot change, until this is counted.
                _attempt(worker, owner.end - left)
                finished += 1
    if finished and atomic_add(address_of(pool.unfinished), -finished) == finished:
        _wake(pool.workers[0])


def _attempt(worker: Worker, chunk: int) -> None:
    pool = worker.pool
    if worker.joined_job != pool.job_number:
        worker.joined_job = pool.job_number
        _copy_context(context(), pool.borrowed)
    if chunk > atomic_load(address_of(pool.failed_chunk)):
        return
    try:
        _run_chunk(pool.job, pool.data, chunk)
    except BaseException as error:
        atomic_store(address_of(pool.failed_chunk), chunk)
        if chunk < worker.failed_chunk:
            worker.failed_chunk, worker.failure = chunk, bit_cast(Bytes, error)
            _copy_trace(worker.trace, current(Trace, Slot.FAILURE))


def _copy_context(target: Context, source: Context) -> None:
    target.depth, target.writable, target.random = source.depth, source.writable, source.random
    for slot in range(len(source.slots)):
        if not OWN_SLOTS >> (slot & 63) & 1:
            target.slots[slot] = source.slots[slot]


def _copy_trace(target: Trace, source: Trace) -> None:
    target.count, target.frames = source.count, source.frames


@cold
def _raise_first_failure(pool: Pool) -> None:
    first, lowest = pool.workers[0], NO_FAILURE
    for worker in pool.workers:
        if worker.failed_chunk < lowest:
            first, lowest = worker, worker.failed_chunk
        worker.failed_chunk = NO_FAILURE
    try:
        raise bit_cast(BaseException, first.failure)
    finally:
        _copy_trace(current(Trace, Slot.FAILURE), first.trace)


@inline
def _is_wanted(worker: Worker) -> bool:
    """Say whether a worker has chunks or must leave, or whether the caller's job is done."""
    if worker.index == 0:
        return atomic_load(address_of(worker.pool.unfinished)) == 0
    closing = atomic_load(address_of(worker.pool.closing))
    return closing != 0 or atomic_load(address_of(worker.unclaimed)) > 0


def _nanoseconds() -> int:
    now = Timespec()
    timespec_get(address_of(now), TIME_UTC)
    return now.seconds * 1_000_000_000 + now.nanoseconds


@inline
def _spin(worker: Worker) -> bool:
    """Wait busily for a moment, and say whether the worker is wanted."""
    for _ in range(SPINS_PER_CLOCK_READ):
        if _is_wanted(worker):
            return True
        spin_hint()
    return False


def _wait(worker: Worker) -> None:
    if _spin(worker):
        return
    start = _nanoseconds()
    while 0 <= _nanoseconds() - start < SPIN_NANOSECONDS:  # The clock may be set back.
        if _spin(worker):
            return
    while not _is_wanted(worker):
        atomic_store(address_of(worker.asleep), 1)
        # Whoever clears the flag decides: if a waker did, its release must be taken.
        if not _is_wanted(worker) or atomic_swap(address_of(worker.asleep), 0) == 0:
            acquire_lock(worker.lock, 1)


def _wake(worker: Worker) -> None:
    if atomic_load(address_of(worker.asleep)) and atomic_swap(address_of(worker.asleep), 0):
        release_lock(worker.lock)


def _new_worker(pool: Pool, thread: Context) -> Worker:
    worker = Worker()
    worker.pool, worker.thread, worker.index = pool, thread, len(pool.workers)
    worker.failed_chunk, worker.trace = NO_FAILURE, Trace()
    thread.slots[Slot.WORKERS] = bit_cast(Bytes, worker)
    return worker


@export
def open_pool(size: int) -> Pool:
    """Let this thread's jobs use `size` threads, itself included."""
    pool = Pool()
    pool.size, pool.borrowed = size, Context()
    install(Slot.WORKERS, _new_worker(pool, context()))
    return pool


@export
def add_worker(thread: Context, lock: Bytes) -> None:
    """Add a thread to the caller's pool, with a held lock. The caller adds itself first."""
    worker = current(Worker, Slot.WORKERS)
    if len(worker.pool.workers) > 0:
        worker = _new_worker(worker.pool, thread)
        share_scratch(thread)
    worker.lock = lock
    worker.pool.workers.append(worker)


@export
def serve() -> None:
    """Work for the pool that this thread was added to, until it closes."""
    worker = current(Worker, Slot.WORKERS)
    while not atomic_load(address_of(worker.pool.closing)):
        _take_chunks(worker)
        _wait(worker)


@export
def stop_workers(pool: Pool) -> None:
    """Make every worker return from `serve`."""
    atomic_store(address_of(pool.closing), 1)
    for worker in pool.workers:
        _wake(worker)


@export
def close_pool(pool: Pool) -> None:
    """Free this thread's pool, once its workers have returned."""
    release_scratch()
    if len(pool.workers) == 0:
        pool.workers.append(current(Worker, Slot.WORKERS))
    for worker in pool.workers:
        worker.thread.slots[Slot.WORKERS] = Bytes()
        free(worker.trace)
        free(worker)
    pool.workers.release()
    free(pool.borrowed)
    free(pool)
